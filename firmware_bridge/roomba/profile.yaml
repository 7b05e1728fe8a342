# A Roomba 500 to 800, or a Create 2. `evosweep calibrate` saves a copy that fits your own robot.
name: roomba
radius_m: 0.174 # at the bumper
swath_m: 0.175 # the brush opening, without the side brush
speed_m_s: 0.285 # its speeds come in steps of 0.0285
approach_m_s: 0.1425
turn_deg_s: 125
acceleration_m_s2: 1.5
bump_s: 0.0
least_motion_s: 0.015
distance_scale: 1.0
turn_scale: 1.0
drift: # from other people's records of a Create and a Create 2; docs/roomba.md has the sources
  deg_per_quarter_turn: 0.3
  deg_per_bump: 0.5 # not measured
  deg_per_root_m: 0.5 # not measured
  turn_bias: 0.01
  bias_deg_per_m: 0.6
  distance_bias: 0.02
  twist_share: 0.05 # not measured
  deg_per_twist: 5.0
senses: [bumpers, cliff, wall, light_bumpers, dirt_hits, battery]

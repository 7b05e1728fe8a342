# A Roomba 500 to 800, or a Create 2. `evosweep calibrate` saves a copy with your own robot's two scales.
name: roomba
radius_m: 0.174 # at the bumper
swath_m: 0.175 # the brush opening, without the side brush
speed_m_s: 0.285 # its speeds come in steps of 0.0285
turn_deg_s: 125
acceleration_m_s2: 1.5
bump_s: 0.0
least_motion_s: 0.015
distance_scale: 1.0
turn_scale: 1.0
drift: # the reference robot's: a Roomba's own has not been measured
  deg_per_quarter_turn: 1.0
  deg_per_bump: 0.5
  deg_per_root_m: 0.5
  turn_bias: 0.005
  bias_deg_per_m: 0.25
senses: [bumpers, cliff, wall, light_bumpers, dirt_hits, battery]

# The reference robot. Copy this file and change what differs; anything left out keeps the value here.
name: reference
radius_m: 0.17
swath_m: 0.25
speed_m_s: 0.3
turn_deg_s: 90
acceleration_m_s2: null # speeds change at once
bump_s: 0.2
least_motion_s: 0.05
distance_scale: 1.0
turn_scale: 1.0
drift: # standard deviations of the error in its odometry
  deg_per_quarter_turn: 1.0
  deg_per_bump: 0.5
  deg_per_root_m: 0.5
  turn_bias: 0.005
  bias_deg_per_m: 0.25
  distance_bias: 0.0
  twist_share: 0.0 # of the bumps; not a deviation
  deg_per_twist: 5.0
senses: [bumpers, cliff]

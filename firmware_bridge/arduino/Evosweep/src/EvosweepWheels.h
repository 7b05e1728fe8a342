// Two wheels, moved together along one arc at a time with ramped speed, and their odometry.
#pragma once

#include "EvosweepHardware.h"

namespace evosweep {

// A sum that wraps like an integer, but loses no fractions.
class Tally {
 public:
  void add(float amount);
  uint32_t whole() const { return whole_; }

 private:
  uint32_t whole_ = 0;
  float fraction_ = 0;
};

class Wheels {
 public:
  enum class State : uint8_t { Rolling, Arrived, Stalled };

  Wheels(Hardware &hardware, const Config &config);

  // Drive a signed distance while the heading changes evenly, within both speeds.
  void begin(float distanceMm, float turnCdeg, float speedMmS, float turnCdegS);
  // Add what the wheels have turned to the odometry and to the arc's progress.
  void count();
  // Set the wheels' speeds for the time until the next call.
  State steer(uint16_t elapsedMs);
  void stop();
  void resetOdometry();

  uint32_t distanceMm() const { return distanceMm_.whole(); }
  uint32_t headingCdeg() const { return headingCdeg_.whole(); }

 private:
  struct Wheel {
    int32_t ticksLeft = 0;  // negative once it has overshot
    int8_t direction = 1;
  };

  bool hasArrived(Side side) const { return wheels_[side].ticksLeft <= static_cast<int32_t>(config_.toleranceTicks); }
  void drive(Side side, float ticksPerS);

  Hardware &hardware_;
  const Config &config_;
  const float mmPerTick_;    // of the robot's middle, for a tick of one wheel
  const float cdegPerTick_;  // likewise
  Tally distanceMm_, headingCdeg_;
  Wheel wheels_[2];
  Side leader_ = kLeft;  // the wheel with further to go; the other keeps pace with it
  float followerShare_ = 0;
  float topTicksPerS_ = 0, ticksPerS_ = 0;
  int32_t leastTicksLeft_ = 0;
  uint16_t stuckMs_ = 0;
};

}  // namespace evosweep

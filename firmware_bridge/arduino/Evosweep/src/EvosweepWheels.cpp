#include "EvosweepWheels.h"

#include <math.h>

namespace evosweep {
namespace {

constexpr float kCdegPerRadian = 5729.578f;
constexpr float kMostTicks = 1e9f;  // a longer arc is cut short, so that no count overflows
constexpr float kLeastTicksPerS = 5;
constexpr float kCatchUpPerS = 20;  // for each tick of lag, the follower speeds up and the leader slows by this much
constexpr float kSlackTicks = 2;    // lag that is only rounding
constexpr uint16_t kStalledAfterMs = 1000;

}  // namespace

void Tally::add(float amount) {
  fraction_ += amount;
  const int32_t whole = lround(fraction_);
  whole_ += static_cast<uint32_t>(whole);
  fraction_ -= whole;
}

Wheels::Wheels(Hardware &hardware, const Config &config)
    : hardware_(hardware),
      config_(config),
      mmPerTick_(0.5f / config.ticksPerMm),
      cdegPerTick_(kCdegPerRadian / config.ticksPerMm / config.trackMm) {}

void Wheels::begin(float distanceMm, float turnCdeg, float speedMmS, float turnCdegS) {
  const float along = distanceMm * config_.ticksPerMm, around = turnCdeg / cdegPerTick_ / 2;
  const float ticks[2] = {along - around, along + around};
  leader_ = fabs(ticks[kRight]) > fabs(ticks[kLeft]) ? kRight : kLeft;
  const float longest = fmax(fabs(ticks[leader_]), 0.1f);
  const float scale = fmin(1, kMostTicks / longest);
  for (uint8_t side = kLeft; side <= kRight; side++) {
    wheels_[side].ticksLeft = lround(fabs(ticks[side]) * scale);
    wheels_[side].direction = ticks[side] < 0 ? -1 : 1;
  }
  const float steadyS = fmax(fabs(distanceMm) / fmax(speedMmS, 1), fabs(turnCdeg) / fmax(turnCdegS, 1));
  topTicksPerS_ = fmax(longest / fmax(steadyS, 1e-6f), kLeastTicksPerS);
  followerShare_ = wheels_[1 - leader_].ticksLeft / fmax(wheels_[leader_].ticksLeft, 1);
  leastTicksLeft_ = wheels_[kLeft].ticksLeft + wheels_[kRight].ticksLeft;
  ticksPerS_ = 0;
  stuckMs_ = 0;
}

void Wheels::count() {
  const int32_t left = hardware_.takeTicks(kLeft), right = hardware_.takeTicks(kRight);
  if (!left && !right) return;
  distanceMm_.add((right + left) * mmPerTick_);
  headingCdeg_.add((right - left) * cdegPerTick_);
  if (!topTicksPerS_) return;  // pushed by hand, or coasting
  wheels_[kLeft].ticksLeft -= left * wheels_[kLeft].direction;
  wheels_[kRight].ticksLeft -= right * wheels_[kRight].direction;
}

Wheels::State Wheels::steer(uint16_t elapsedMs) {
  if (hasArrived(kLeft) && hasArrived(kRight)) return State::Arrived;
  const Side follower = leader_ == kLeft ? kRight : kLeft;
  const float lagTicks = wheels_[follower].ticksLeft - followerShare_ * wheels_[leader_].ticksLeft;
  const int32_t ticksLeft = wheels_[kLeft].ticksLeft + wheels_[kRight].ticksLeft;
  stuckMs_ += elapsedMs;
  if (ticksLeft < leastTicksLeft_) {
    leastTicksLeft_ = ticksLeft;
    stuckMs_ = 0;
  }
  if (stuckMs_ > kStalledAfterMs) return State::Stalled;

  const bool followerAlone = hasArrived(leader_);
  const float ticksPerS2 = config_.accelerationMmS2 * config_.ticksPerMm;
  const float brakingTicksPerS = sqrt(2 * ticksPerS2 * wheels_[followerAlone ? follower : leader_].ticksLeft);
  ticksPerS_ = fmin(fmin(ticksPerS_ + ticksPerS2 * 0.001f * elapsedMs, topTicksPerS_), brakingTicksPerS);
  const float keepingPace = ticksPerS_ * followerShare_ + kCatchUpPerS * lagTicks;
  drive(leader_, fmax(ticksPerS_ - kCatchUpPerS * fmax(lagTicks - kSlackTicks, 0), 0));
  drive(follower, followerAlone ? ticksPerS_ : fmin(fmax(keepingPace, 0), 1.1f * ticksPerS_));
  return State::Rolling;
}

void Wheels::drive(Side side, float ticksPerS) {
  if (hasArrived(side)) {
    hardware_.driveWheel(side, 0, 0);
  } else {
    hardware_.driveWheel(side, ticksPerS * wheels_[side].direction, wheels_[side].ticksLeft);
  }
}

void Wheels::stop() {
  hardware_.driveWheel(kLeft, 0, 0);
  hardware_.driveWheel(kRight, 0, 0);
  topTicksPerS_ = 0;
  count();
}

void Wheels::resetOdometry() { distanceMm_ = headingCdeg_ = Tally(); }

}  // namespace evosweep

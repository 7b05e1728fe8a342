#include "Evosweep.h"

#include <math.h>

namespace evosweep {
namespace {

constexpr uint16_t kControlEveryMs = 2;
constexpr uint16_t kLongestControlMs = 20;  // after a longer pause, the speed still rises only this much
constexpr uint16_t kReadingEveryMs = 80;
constexpr uint16_t kWatchdogMs = 300;
constexpr uint16_t kLeastMotionMs = 50;
constexpr uint8_t kNameBytes = 16;
constexpr uint8_t kBumperBits = 3, kCliffBit = 4;

uint8_t bumperBits(const Senses &senses) { return senses.leftBumper | senses.rightBumper << 1; }

}  // namespace

void Chassis::update(uint32_t nowMs, int received) {
  nowMs_ = nowMs;
  if (hostAlive_ && nowMs - fedMs_ >= kWatchdogMs) halt(End::Watchdog);
  const uint32_t elapsedMs = nowMs - controlledMs_;
  if (elapsedMs >= kControlEveryMs) {
    controlledMs_ = nowMs;
    control(elapsedMs < kLongestControlMs ? elapsedMs : kLongestControlMs);
  }
  if (hostAlive_ && nowMs - reportedMs_ >= kReadingEveryMs) sendReading();
  if (received >= 0 && frame_.feed(received)) answer();
}

void Chassis::control(uint16_t elapsedMs) {
  readSenses();
  wheels_.count();
  if (phase_ == Phase::Turning || phase_ == Phase::Driving) {
    const End end = obstacle();
    const Wheels::State state = end == End::Done ? wheels_.steer(elapsedMs) : Wheels::State::Arrived;
    if (state == Wheels::State::Stalled) {
      stopWheels(End::Stall);
    } else if (state == Wheels::State::Arrived) {
      if (phase_ == Phase::Turning && end == End::Done) {
        beginArc();
      } else {
        stopWheels(end);
      }
    }
  }
  if (phase_ == Phase::Resting && nowMs_ - beganMs_ >= kLeastMotionMs) finishMotion();
}

// A bump or cliff counts once two samples in a row show it, since motors put spikes on a switch's wires.
void Chassis::readSenses() {
  hardware_.sense(senses_);
  const uint8_t sampled = bumperBits(senses_) | (senses_.cliff ? kCliffBit : 0);
  touches_ = sampled & latestTouches_;
  latestTouches_ = sampled;
}

End Chassis::obstacle() const {
  if (senses_.fault != End::Done) return senses_.fault;
  if (phase_ != Phase::Driving || distanceMm_ <= 0) return End::Done;
  return touches_ & kCliffBit ? End::Cliff : static_cast<End>(touches_);
}

void Chassis::answer() {
  if (frame_.kind() == Kind::Hello) {
    greet();
  } else if (frame_.kind() == Kind::Stop) {
    halt(End::Stopped);
    accepting_ = false;
    FrameWriter(hardware_, Kind::Stopped, frame_.connection(), sequence_).finish();
  } else if (!accepting_ || frame_.connection() != connection_) {
    FrameWriter(hardware_, Kind::Stranger, frame_.connection(), sequence_).finish();
  } else if (frame_.sequence() == sequence_) {
    feedWatchdog();
    if (hasOutcome_) sendOutcome();
  } else if (frame_.sequence() == static_cast<uint16_t>(sequence_ + 1) && phase_ == Phase::Idle) {
    feedWatchdog();
    beginMotion();
  }
}

void Chassis::greet() {
  if (frame_.payload(0, 1) == kVersion) {
    if (frame_.connection() != connection_) {
      halt(End::Stopped);
      connection_ = frame_.connection();
      accepting_ = connection_ != 0;
      sequence_ = 0;
      hasOutcome_ = false;
      connectedMs_ = nowMs_;
      wheels_.resetOdometry();
      beganAtMm_ = beganAtCdeg_ = 0;
    }
    feedWatchdog();
  }
  sendWelcome();
}

void Chassis::beginMotion() {
  sequence_ = frame_.sequence();
  distanceMm_ = static_cast<int32_t>(frame_.payload(4, 4));
  curveCdegPerM_ = static_cast<int32_t>(frame_.payload(8, 4));
  speedMmS_ = fmin(frame_.payload(12, 2), config_.speedMmS);
  turnCdegS_ = fmin(frame_.payload(14, 2), config_.turnDegS * 100.0f);
  hardware_.setBrushes(frame_.payload(16, 1));
  hasOutcome_ = false;
  beganMs_ = nowMs_;
  wheels_.begin(0, static_cast<int32_t>(frame_.payload(0, 4)), speedMmS_, turnCdegS_);
  phase_ = Phase::Turning;
  sendReading();  // tells the host that the motion has arrived
}

void Chassis::beginArc() {
  stopWheels(End::Done);
  wheels_.begin(distanceMm_, distanceMm_ * 0.001f * curveCdegPerM_, speedMmS_, turnCdegS_);
  phase_ = Phase::Driving;
}

void Chassis::stopWheels(End end) {
  wheels_.stop();
  if (phase_ == Phase::Turning) outcome_.turnCdeg = wheels_.headingCdeg() - beganAtCdeg_;
  outcome_.end = end;
  phase_ = Phase::Resting;
}

void Chassis::finishMotion() {
  outcome_.distanceMm = wheels_.distanceMm() - beganAtMm_;
  outcome_.arcCdeg = wheels_.headingCdeg() - beganAtCdeg_ - outcome_.turnCdeg;
  beganAtMm_ = wheels_.distanceMm();
  beganAtCdeg_ = wheels_.headingCdeg();
  outcome_.durationMs = nowMs_ - beganMs_;
  outcome_.senses = senses_;
  hasOutcome_ = true;
  phase_ = Phase::Idle;
  sendOutcome();
}

void Chassis::halt(End end) {
  if (phase_ != Phase::Idle) {
    stopWheels(end);
    finishMotion();
  }
  hardware_.setBrushes(false);
  hostAlive_ = false;
}

void Chassis::feedWatchdog() {
  if (!hostAlive_) reportedMs_ = nowMs_;
  hostAlive_ = true;
  fedMs_ = nowMs_;
}

void Chassis::sendWelcome() {
  FrameWriter frame(hardware_, Kind::Welcome, frame_.connection(), sequence_);
  frame.u8(kVersion).u8(config_.senses).u16(config_.radiusMm).u16(config_.swathMm);
  frame.u16(config_.speedMmS).u16(config_.turnDegS * 100u).u16(config_.accelerationMmS2);
  const char *letter = config_.name;
  for (uint8_t index = 0; index < kNameBytes; index++) frame.u8(*letter ? *letter++ : 0);
  frame.finish();
}

void Chassis::sendReading() {
  reportedMs_ = nowMs_;
  FrameWriter frame(hardware_, Kind::Reading, connection_, sequence_);
  frame.u32(nowMs_ - connectedMs_).u32(wheels_.distanceMm()).u32(wheels_.headingCdeg());
  frame.u8(touches_ & kBumperBits).u8((touches_ & kCliffBit) != 0).u16(senses_.batteryMv).u16(senses_.dirtHits);
  frame.u8(phase_ != Phase::Idle).finish();
}

void Chassis::sendOutcome() {
  const Senses &senses = outcome_.senses;
  FrameWriter frame(hardware_, Kind::Outcome, connection_, sequence_);
  frame.u32(outcome_.turnCdeg).u32(outcome_.distanceMm).u32(outcome_.arcCdeg).u32(outcome_.durationMs);
  frame.u8(static_cast<uint8_t>(outcome_.end)).u8(bumperBits(senses)).u8(senses.wall).u8(senses.lightBumpers);
  for (uint8_t level : senses.dirt) frame.u8(level);
  frame.finish();
}

}  // namespace evosweep

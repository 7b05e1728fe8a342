// A two-wheeled chassis that evosweep drives over a serial port, at 115200 baud. It uses no heap.
//
// Derive a class from evosweep::Hardware, give it to a Chassis with a Config, and call update() from loop().
#pragma once

#include "EvosweepFrames.h"
#include "EvosweepHardware.h"
#include "EvosweepWheels.h"

namespace evosweep {

constexpr uint32_t kBaud = 115200;

class Chassis {
 public:
  // Both must outlive it.
  Chassis(Hardware &hardware, const Config &config) : hardware_(hardware), config_(config), wheels_(hardware, config) {}

  // Call it without pause, as update(millis(), Serial.read()). A negative `received` is no byte.
  void update(uint32_t nowMs, int received);

 private:
  enum class Phase : uint8_t { Idle, Turning, Driving, Resting };

  struct Outcome {
    uint32_t turnCdeg = 0, distanceMm = 0, arcCdeg = 0, durationMs = 0;
    End end = End::Done;
    Senses senses;
  };

  void control(uint16_t elapsedMs);
  void readSenses();
  End obstacle() const;
  void answer();
  void greet();
  void beginMotion();
  void beginArc();
  void stopWheels(End end);
  void finishMotion();
  void halt(End end);
  void feedWatchdog();
  void sendWelcome();
  void sendReading();
  void sendOutcome();

  Hardware &hardware_;
  const Config &config_;
  Wheels wheels_;
  FrameReader frame_;
  Senses senses_;
  uint8_t touches_ = 0, latestTouches_ = 0;  // bumper and cliff bits: steady ones, and as last sampled

  uint32_t nowMs_ = 0, controlledMs_ = 0, connectedMs_ = 0, fedMs_ = 0, reportedMs_ = 0;
  uint32_t connection_ = 0;
  uint16_t sequence_ = 0;
  bool accepting_ = false, hostAlive_ = false;

  Phase phase_ = Phase::Idle;
  int32_t distanceMm_ = 0, curveCdegPerM_ = 0;
  float speedMmS_ = 0, turnCdegS_ = 0;
  uint32_t beganMs_ = 0;
  uint32_t beganAtMm_ = 0, beganAtCdeg_ = 0;  // where the last outcome ended, so that the next includes any coasting
  Outcome outcome_;
  bool hasOutcome_ = false;
};

}  // namespace evosweep

// What the library needs to know about a robot, and what it asks of it.
#pragma once

#include <stdint.h>

namespace evosweep {

// The senses that a robot has. Combine them with |.
enum Sense : uint8_t {
  kBumpers = 1,
  kCliff = 2,
  kWall = 4,
  kLightBumpers = 8,
  kDirtGrid = 16,
  kDirtHits = 32,
  kBattery = 64,
};

// Why a motion ended. A bump's value is its bumper bits.
enum class End : uint8_t {
  Done,
  BumpLeft,
  BumpRight,
  BumpBoth,
  Cliff,
  VirtualWall,
  Stall,
  Lifted,
  Battery,
  Button,
  Watchdog,
  Overcurrent,
  Stopped,
};

// A tick is the least travel that a wheel can count: a microstep, or an encoder's edge.
struct Config {
  const char *name;  // up to 16 ASCII characters
  uint8_t senses;
  uint16_t radiusMm;
  uint16_t swathMm;  // the width that it sweeps
  uint16_t speedMmS;
  uint16_t turnDegS;
  uint16_t accelerationMmS2;  // of each wheel; more than 0
  float trackMm;              // between the middles of the wheels
  float ticksPerMm;
  uint16_t toleranceTicks;  // a wheel this near its target has arrived; 0 for steppers
};

struct Senses {
  bool leftBumper = false;
  bool rightBumper = false;
  bool cliff = false;
  bool wall = false;         // one is close on the right
  uint8_t lightBumpers = 0;  // six bits, from the left (bit 0) to the right
  uint8_t dirt[9] = {};      // the 3x3 cells around the robot
  uint16_t dirtHits = 0;     // a running count
  uint16_t batteryMv = 0;
  End fault = End::Done;  // Stall, Lifted, Battery, Button or Overcurrent ends any motion, and the run
};

enum Side : uint8_t { kLeft, kRight };

// No function may wait: the library sees a bump only between calls.
class Hardware {
 public:
  // Turn a wheel, forwards if ticksPerS is positive, and stop after at most ticksLeft. A rate of 0 stops it at once.
  // This is called every 2 ms while the robot moves.
  virtual void driveWheel(Side side, float ticksPerS, uint32_t ticksLeft) = 0;
  // The signed ticks that a wheel has turned since the last call.
  virtual int16_t takeTicks(Side side) = 0;
  virtual void sense(Senses &senses) = 0;
  virtual void setBrushes(bool on) = 0;
  virtual void send(uint8_t byte) = 0;

 protected:
  ~Hardware() = default;
};

}  // namespace evosweep

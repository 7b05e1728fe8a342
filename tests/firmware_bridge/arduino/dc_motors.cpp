// Drives one arc with a model of geared DC motors, set by power alone as in docs/arduino.md. They lag, coast and do
// not turn at low power, and the right one is a fifth weaker. Prints whether it arrived, and the odometry at rest.

#include <cmath>
#include <cstdio>
#include <cstdlib>

#include "EvosweepWheels.h"

using namespace evosweep;

constexpr float kTicksPerMm = 5, kFullTicksPerS = 600 * kTicksPerMm, kLeastPower = 40, kLagMs = 50;

struct DcRobot : Hardware {
  void driveWheel(Side side, float ticksPerS, uint32_t) override {
    const float power = kLeastPower + (255 - kLeastPower) * std::fabs(ticksPerS) / kFullTicksPerS;
    powers[side] = ticksPerS ? std::copysign(std::fmin(power, 255), ticksPerS) : 0;
  }
  int16_t takeTicks(Side side) override {
    const int16_t whole = ticks[side];
    ticks[side] -= whole;
    return whole;
  }
  void sense(Senses &) override {}
  void setBrushes(bool) override {}
  void send(uint8_t) override {}

  void pass(int ms) {
    for (int side = kLeft; side <= kRight; side++) {
      const float share = std::fmax(std::fabs(powers[side]) - 35, 0) / 220 * (side == kRight ? 0.8f : 1);
      rates[side] += (std::copysign(share * kFullTicksPerS, powers[side]) - rates[side]) * ms / kLagMs;
      ticks[side] += rates[side] * ms / 1000;
    }
  }

  float powers[2] = {}, rates[2] = {}, ticks[2] = {};
};

int main(int, char **arguments) {
  const Config config = {"dc", kBumpers, 170, 250, 300, 90, 500, 230, kTicksPerMm, 5};
  DcRobot robot;
  Wheels wheels(robot, config);
  wheels.begin(atof(arguments[1]), atof(arguments[2]), 300, 9000);
  Wheels::State state;
  while ((state = wheels.steer(2)) == Wheels::State::Rolling) {
    robot.pass(2);
    wheels.count();
  }
  wheels.stop();
  for (int step = 0; step < 250; step++) robot.pass(2);
  wheels.count();
  printf("%d %d %d\n", state == Wheels::State::Arrived, int32_t(wheels.distanceMm()), int32_t(wheels.headingCdeg()));
}

// An evosweep chassis on any Arduino board: two step/dir stepper drivers, two bumper switches and an optional cliff
// sensor. loop() makes the step pulses. On an Uno R3, a classic Nano or a Mega 2560, StepperUno makes them more evenly.
//
// Set the measurements below, upload, and try it with the wheels off the floor:
//   evosweep check --port PORT
//   evosweep run bounce --port PORT --steps 5

// Your robot's measurements.
constexpr float WHEEL_DIAMETER_MM = 70;
constexpr float TRACK_MM = 230;               // between the middles of the wheels
constexpr uint16_t STEPS_PER_TURN = 200 * 8;  // of a wheel: the motor's steps, times the driver's microsteps
constexpr uint16_t RADIUS_MM = 170;           // of the body, with its bumper
constexpr uint16_t SWATH_MM = 250;            // the width that it sweeps
constexpr uint16_t SPEED_MM_S = 300;
constexpr uint16_t TURN_DEG_S = 90;
constexpr uint16_t ACCELERATION_MM_S2 = 1000;  // lower it if the motors skip steps

// Its wiring. The pins are those of a CNC Shield V3, with the left motor on X and the right on Y.
constexpr uint8_t LEFT_STEP_PIN = 2, RIGHT_STEP_PIN = 3;
constexpr uint8_t LEFT_DIR_PIN = 5, RIGHT_DIR_PIN = 6;
constexpr uint8_t LEFT_FORWARDS = HIGH, RIGHT_FORWARDS = LOW;  // change one if its wheel turns the wrong way
constexpr uint8_t ENABLE_PIN = 8;                              // LOW powers both drivers
constexpr uint8_t LEFT_BUMPER_PIN = 9, RIGHT_BUMPER_PIN = 10;
constexpr uint8_t BUMPED = HIGH;  // normally closed switches to GND, so a broken wire stops the robot
constexpr bool HAS_CLIFF_SENSOR = false;
constexpr uint8_t CLIFF_PIN = 11;
constexpr uint8_t NO_FLOOR = HIGH;
constexpr uint8_t BRUSHES_PIN = 12;  // HIGH turns them on

#if defined(ARDUINO_ARCH_ESP32) || defined(ARDUINO_ARCH_ESP8266)
#error "On many ESP boards, the pins above belong to the flash memory. Choose free ones, then delete this line."
#endif

#include "EvosweepSteppers.h"

constexpr uint32_t US_PER_S = 1000000;
constexpr uint32_t LONGEST_PASS_US = 2000;  // steps that are later than this are not made up for in a burst
constexpr uint8_t PULSE_US = 3;             // a DRV8825 needs 1.9

static_assert(MOST_STEPS_PER_S < 4000, "Too many steps a second. Use fewer microsteps or lower speeds.");

// Makes one motor's step pulses, at most one for each pass of loop(). So it stops if loop() hangs.
class PolledMotor : public StepperPins {
 public:
  void drive(float stepsPerS, uint32_t stepsLeft) {
    stepsPerS_ = fabs(stepsPerS);
    stepsLeft_ = stepsLeft;
    if (!stepsPerS_ || face(stepsPerS < 0 ? -1 : 1)) dueMillionths_ = 0;
  }

  int16_t takeSteps() {
    const int16_t steps = steps_;
    steps_ = 0;
    return steps;
  }

  void poll(uint32_t elapsedUs) {
    if (!stepsLeft_) return;
    dueMillionths_ += stepsPerS_ * (elapsedUs < LONGEST_PASS_US ? elapsedUs : LONGEST_PASS_US);
    if (dueMillionths_ < US_PER_S) return;
    delayMicroseconds(PULSE_US);  // for the driver to see the direction, and the end of the last pulse
    digitalWrite(stepPin_, HIGH);
    delayMicroseconds(PULSE_US);
    digitalWrite(stepPin_, LOW);
    steps_ += direction_;
    stepsLeft_--;
    dueMillionths_ -= US_PER_S;
    const uint32_t mostMillionths = US_PER_S + stepsPerS_ * LONGEST_PASS_US;
    if (dueMillionths_ > mostMillionths) dueMillionths_ = mostMillionths;
  }

 private:
  uint32_t stepsPerS_ = 0, stepsLeft_ = 0;
  uint32_t dueMillionths_ = 0;  // of a step
  int16_t steps_ = 0;
};

const evosweep::Config config = stepperConfig("stepper portable");
StepperRobot<PolledMotor> robot;
evosweep::Chassis chassis(robot, config);
uint32_t polledUs = 0;

void setup() { robot.begin(); }

void loop() {
  const uint32_t nowUs = micros();
  for (PolledMotor &motor : robot.motors) motor.poll(nowUs - polledUs);
  polledUs = nowUs;
  chassis.update(millis(), Serial.read());
}

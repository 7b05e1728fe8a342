// An evosweep chassis on an Arduino Uno: two step/dir stepper drivers, two bumper switches, an optional cliff sensor.
//
// Set the measurements below, upload, and try it with the wheels off the floor:
//   evosweep check --port PORT
//   evosweep run bounce --port PORT --steps 5

#include <util/atomic.h>

#include "Evosweep.h"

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

constexpr float STEPS_PER_MM = STEPS_PER_TURN / (PI * WHEEL_DIAMETER_MM);
constexpr uint16_t BEATS_PER_S = 16000;  // of the timer; a pulse is high for one beat, and low for at least one
constexpr uint16_t LEASE_BEATS = BEATS_PER_S / 20;

// The outer wheel is fastest on an arc at both top speeds, and may need a tenth more to keep pace.
static_assert(1.1 * (SPEED_MM_S + TURN_DEG_S * DEG_TO_RAD * TRACK_MM / 2) * STEPS_PER_MM < BEATS_PER_S / 2,
              "Too many steps a second. Use fewer microsteps, or lower the speeds.");
static_assert(ACCELERATION_MM_S2 > 0 && TURN_DEG_S <= 600, "Give an acceleration, and at most 600 degrees a second.");
static_assert(LEFT_STEP_PIN < 8 && RIGHT_STEP_PIN < 8, "The step pins must be among pins 2 to 7.");

// Makes one motor's step pulses, from the timer's interrupt.
template <uint8_t STEP_PIN, uint8_t DIR_PIN, uint8_t FORWARDS>
class Stepper {
 public:
  void begin() {
    pinMode(STEP_PIN, OUTPUT);
    pinMode(DIR_PIN, OUTPUT);
    digitalWrite(DIR_PIN, FORWARDS);
  }

  void drive(float stepsPerS, uint32_t stepsLeft) {
    const int8_t direction = stepsPerS < 0 ? -1 : 1;
    const uint16_t pace = fabs(stepsPerS) * (65536.0 / BEATS_PER_S);
    ATOMIC_BLOCK(ATOMIC_RESTORESTATE) {
      if (pace && direction != direction_) {
        direction_ = direction;
        phase_ = 0;  // gives the driver two beats to see the new direction
        digitalWrite(DIR_PIN, direction > 0 ? FORWARDS : !FORWARDS);
      }
      pace_ = pace;
      // The library has not yet heard of the steps since it last took them.
      stepsLeft_ = static_cast<int16_t>(min(stepsLeft, 30000UL)) - abs(steps_);
      leaseBeats_ = LEASE_BEATS;
    }
  }

  int16_t takeSteps() {
    int16_t steps;
    ATOMIC_BLOCK(ATOMIC_RESTORESTATE) {
      steps = steps_;
      steps_ = 0;
    }
    return steps;
  }

  // The lease stops the motor if loop() hangs.
  void beat() {
    PORTD &= ~_BV(STEP_PIN);
    if (stepsLeft_ <= 0 || !leaseBeats_) return;
    leaseBeats_--;
    phase_ += pace_;
    if (phase_ >= pace_) return;  // a step is due each time that the phase wraps
    PORTD |= _BV(STEP_PIN);
    steps_ += direction_;
    stepsLeft_--;
  }

 private:
  uint16_t phase_ = 0, pace_ = 0, leaseBeats_ = 0;
  int16_t steps_ = 0, stepsLeft_ = 0;
  int8_t direction_ = 1;
};

Stepper<LEFT_STEP_PIN, LEFT_DIR_PIN, LEFT_FORWARDS> leftMotor;
Stepper<RIGHT_STEP_PIN, RIGHT_DIR_PIN, RIGHT_FORWARDS> rightMotor;

ISR(TIMER1_COMPA_vect) {
  leftMotor.beat();
  rightMotor.beat();
}

class StepperRobot : public evosweep::Hardware {
  void driveWheel(evosweep::Side side, float ticksPerS, uint32_t ticksLeft) override {
    side == evosweep::kLeft ? leftMotor.drive(ticksPerS, ticksLeft) : rightMotor.drive(ticksPerS, ticksLeft);
  }

  int16_t takeTicks(evosweep::Side side) override {
    return side == evosweep::kLeft ? leftMotor.takeSteps() : rightMotor.takeSteps();
  }

  void sense(evosweep::Senses &senses) override {
    senses.leftBumper = digitalRead(LEFT_BUMPER_PIN) == BUMPED;
    senses.rightBumper = digitalRead(RIGHT_BUMPER_PIN) == BUMPED;
    senses.cliff = HAS_CLIFF_SENSOR && digitalRead(CLIFF_PIN) == NO_FLOOR;
  }

  void setBrushes(bool on) override { digitalWrite(BRUSHES_PIN, on); }

  void send(uint8_t byte) override { Serial.write(byte); }
};

const evosweep::Config config = {
    "stepper uno",
    evosweep::kBumpers | (HAS_CLIFF_SENSOR ? evosweep::kCliff : 0),
    RADIUS_MM,
    SWATH_MM,
    SPEED_MM_S,
    TURN_DEG_S,
    ACCELERATION_MM_S2,
    TRACK_MM,
    STEPS_PER_MM,
    0,  // steppers stop on the very step
};

StepperRobot robot;
evosweep::Chassis chassis(robot, config);

void setup() {
  leftMotor.begin();
  rightMotor.begin();
  pinMode(ENABLE_PIN, OUTPUT);
  pinMode(BRUSHES_PIN, OUTPUT);
  pinMode(LEFT_BUMPER_PIN, INPUT_PULLUP);
  pinMode(RIGHT_BUMPER_PIN, INPUT_PULLUP);
  pinMode(CLIFF_PIN, INPUT_PULLUP);

  // Timer 1 counts every cycle, and interrupts and starts again at each beat.
  TCCR1A = 0;
  TCCR1B = _BV(WGM12) | _BV(CS10);
  OCR1A = F_CPU / BEATS_PER_S - 1;
  TIMSK1 = _BV(OCIE1A);

  Serial.begin(evosweep::kBaud);
}

void loop() { chassis.update(millis(), Serial.read()); }

// An evosweep chassis on an Arduino Uno, Nano or Mega 2560: two step/dir stepper drivers, two bumper switches and an
// optional cliff sensor. A timer makes the step pulses.
//
// Set the measurements below, upload, and try it with the wheels off the floor:
//   evosweep check --port PORT
//   evosweep run bounce --port PORT --steps 5

#if !(defined(__AVR_ATmega328P__) || defined(__AVR_ATmega2560__)) || F_CPU != 16000000
#error "This sketch is for an Uno R3, a classic Nano or a Mega 2560. For any other board, open StepperPortable."
#endif

#include <util/atomic.h>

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

#include "EvosweepSteppers.h"

constexpr uint16_t BEATS_PER_S = 16000;  // of the timer; a pulse is high for one beat, and low for at least one
constexpr uint16_t LEASE_BEATS = BEATS_PER_S / 20;

static_assert(MOST_STEPS_PER_S < BEATS_PER_S / 2, "Too many steps a second. Use fewer microsteps or lower speeds.");
static_assert(LEFT_STEP_PIN < NUM_DIGITAL_PINS && RIGHT_STEP_PIN < NUM_DIGITAL_PINS, "The board lacks a step pin.");

// Makes one motor's step pulses, from the timer's interrupt.
class TimedMotor : public StepperPins {
 public:
  // digitalWrite() is too slow for the interrupt, and each board has its own port for a pin.
  void findPort() {
    port_ = portOutputRegister(digitalPinToPort(stepPin_));
    bit_ = digitalPinToBitMask(stepPin_);
  }

  void drive(float stepsPerS, uint32_t stepsLeft) {
    const uint16_t pace = fabs(stepsPerS) * (65536.0 / BEATS_PER_S);
    ATOMIC_BLOCK(ATOMIC_RESTORESTATE) {
      if (pace && face(stepsPerS < 0 ? -1 : 1)) phase_ = 0;  // gives the driver two beats to see the new direction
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
    *port_ &= ~bit_;
    if (stepsLeft_ <= 0 || !leaseBeats_) return;
    leaseBeats_--;
    phase_ += pace_;
    if (phase_ >= pace_) return;  // a step is due each time that the phase wraps
    *port_ |= bit_;
    steps_ += direction_;
    stepsLeft_--;
  }

 private:
  volatile uint8_t *port_ = nullptr;
  uint8_t bit_ = 0;
  uint16_t phase_ = 0, pace_ = 0, leaseBeats_ = 0;
  int16_t steps_ = 0, stepsLeft_ = 0;
};

#ifdef __AVR_ATmega2560__
const evosweep::Config config = stepperConfig("stepper mega");
#else
const evosweep::Config config = stepperConfig("stepper uno");
#endif
StepperRobot<TimedMotor> robot;
evosweep::Chassis chassis(robot, config);

ISR(TIMER1_COMPA_vect) {
  for (TimedMotor &motor : robot.motors) motor.beat();
}

void setup() {
  robot.begin();
  for (TimedMotor &motor : robot.motors) motor.findPort();

  // Timer 1 counts every cycle, and interrupts and starts again at each beat.
  TCCR1A = 0;
  TCCR1B = _BV(WGM12) | _BV(CS10);
  OCR1A = F_CPU / BEATS_PER_S - 1;
  TIMSK1 = _BV(OCIE1A);
}

void loop() { chassis.update(millis(), Serial.read()); }

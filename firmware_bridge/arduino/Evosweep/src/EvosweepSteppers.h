// A robot with two step/dir drivers: all that the stepper sketches share. Each sketch makes the pulses in its own way.
//
// It uses the sketch's measurements and pins, so include it after them.
#pragma once

#include <Arduino.h>

#include "Evosweep.h"

constexpr float STEPS_PER_MM = STEPS_PER_TURN / (PI * WHEEL_DIAMETER_MM);
// The outer wheel is fastest on an arc at both top speeds, and may need a tenth more to keep pace.
constexpr float MOST_STEPS_PER_S = 1.1 * (SPEED_MM_S + TURN_DEG_S * DEG_TO_RAD * TRACK_MM / 2) * STEPS_PER_MM;

static_assert(ACCELERATION_MM_S2 > 0 && TURN_DEG_S <= 600, "Give an acceleration, and at most 600 degrees a second.");

constexpr evosweep::Config stepperConfig(const char *name) {
  return {
      name,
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
}

// One driver's inputs.
class StepperPins {
 public:
  void begin(uint8_t stepPin, uint8_t dirPin, uint8_t forwards) {
    stepPin_ = stepPin;
    dirPin_ = dirPin;
    forwards_ = forwards;
    pinMode(stepPin, OUTPUT);
    pinMode(dirPin, OUTPUT);
    digitalWrite(dirPin, forwards);
  }

 protected:
  // 1 is forwards, and -1 backwards. Returns whether that is a change.
  bool face(int8_t direction) {
    if (direction == direction_) return false;
    direction_ = direction;
    digitalWrite(dirPin_, direction_ > 0 ? forwards_ : !forwards_);
    return true;
  }

  uint8_t stepPin_ = 0;
  int8_t direction_ = 1;

 private:
  uint8_t dirPin_ = 0, forwards_ = 0;
};

// A Motor is StepperPins with drive() and takeSteps().
template <class Motor>
class StepperRobot : public evosweep::Hardware {
 public:
  void begin() {
    motors[evosweep::kLeft].begin(LEFT_STEP_PIN, LEFT_DIR_PIN, LEFT_FORWARDS);
    motors[evosweep::kRight].begin(RIGHT_STEP_PIN, RIGHT_DIR_PIN, RIGHT_FORWARDS);
    pinMode(ENABLE_PIN, OUTPUT);
    pinMode(BRUSHES_PIN, OUTPUT);
    pinMode(LEFT_BUMPER_PIN, INPUT_PULLUP);
    pinMode(RIGHT_BUMPER_PIN, INPUT_PULLUP);
    pinMode(CLIFF_PIN, INPUT_PULLUP);
    Serial.begin(evosweep::kBaud);
  }

  Motor motors[2];

 private:
  void driveWheel(evosweep::Side side, float ticksPerS, uint32_t ticksLeft) override {
    motors[side].drive(ticksPerS, ticksLeft);
  }

  int16_t takeTicks(evosweep::Side side) override { return motors[side].takeSteps(); }

  void sense(evosweep::Senses &senses) override {
    senses.leftBumper = digitalRead(LEFT_BUMPER_PIN) == BUMPED;
    senses.rightBumper = digitalRead(RIGHT_BUMPER_PIN) == BUMPED;
    senses.cliff = HAS_CLIFF_SENSOR && digitalRead(CLIFF_PIN) == NO_FLOOR;
  }

  void setBrushes(bool on) override { digitalWrite(BRUSHES_PIN, on); }

  void send(uint8_t byte) override { Serial.write(byte); }
};

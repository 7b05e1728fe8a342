// Stands in for a core such as the ESP32's, to check that sketches compile. It has no AVR registers, no pin A1, and
// min, max and abs from the standard library, where an AVR has macros that take mixed types.
#pragma once

#include <math.h>
#include <stdint.h>

#include <algorithm>

using std::abs;
using std::max;
using std::min;

#define PI 3.14159265358979
#define DEG_TO_RAD (PI / 180)
enum { LOW, HIGH, OUTPUT, INPUT_PULLUP, RISING };

void pinMode(uint8_t pin, uint8_t mode);
void digitalWrite(uint8_t pin, uint8_t level);
int digitalRead(uint8_t pin);
void analogWrite(uint8_t pin, int level);
uint8_t digitalPinToInterrupt(uint8_t pin);
void attachInterrupt(uint8_t interrupt, void (*handler)(), int mode);
void interrupts();
void noInterrupts();
unsigned long millis();
unsigned long micros();
void delayMicroseconds(uint32_t us);

extern struct Port {
  void begin(unsigned long baud);
  int read();
  void write(uint8_t byte);
} Serial;

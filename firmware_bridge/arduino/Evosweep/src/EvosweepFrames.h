// Frames of the native protocol: SLIP, with a CRC-32.
#pragma once

#include "EvosweepHardware.h"

namespace evosweep {

constexpr uint8_t kVersion = 1;
constexpr uint8_t kMaxFrameBytes = 48;

enum class Kind : uint8_t {
  Hello = 0x01,
  Motion = 0x02,
  Stop = 0x03,
  Welcome = 0x81,
  Reading = 0x82,
  Outcome = 0x83,
  Stopped = 0x84,
  Stranger = 0x85,
};

// Finds the host's whole, undamaged frames in a stream.
class FrameReader {
 public:
  // True if this byte completes a frame, whose fields can be read until the next call.
  bool feed(uint8_t byte);

  Kind kind() const { return static_cast<Kind>(bytes_[0]); }
  uint32_t connection() const { return number(1, 4); }
  uint16_t sequence() const { return static_cast<uint16_t>(number(5, 2)); }
  uint32_t payload(uint8_t offset, uint8_t size) const { return number(kHeaderBytes + offset, size); }

 private:
  static constexpr uint8_t kHeaderBytes = 7;

  uint32_t number(uint8_t offset, uint8_t size) const;
  bool isSound() const;

  uint8_t bytes_[kMaxFrameBytes] = {};
  uint8_t length_ = 0;
  bool escaped_ = false;
  bool spoilt_ = false;
};

// Sends a frame as it is built, so that it needs no buffer.
class FrameWriter {
 public:
  FrameWriter(Hardware &hardware, Kind kind, uint32_t connection, uint16_t sequence);

  FrameWriter &u8(uint8_t value);
  FrameWriter &u16(uint16_t value);
  FrameWriter &u32(uint32_t value);
  void finish();

 private:
  Hardware &hardware_;
  uint32_t crc_;
};

}  // namespace evosweep

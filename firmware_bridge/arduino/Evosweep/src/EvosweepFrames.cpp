#include "EvosweepFrames.h"

namespace evosweep {
namespace {

constexpr uint8_t kEnd = 0xC0, kEscape = 0xDB, kEscapedEnd = 0xDC, kEscapedEscape = 0xDD;
constexpr uint8_t kCrcBytes = 4, kMotionBytes = 17;
constexpr uint32_t kCrcStart = 0xFFFFFFFF;
constexpr uint32_t kCrcResidue = 0xDEBB20E3;  // what is left after any bytes and then their own CRC

uint32_t addToCrc(uint32_t crc, uint8_t byte) {
  crc ^= byte;
  for (uint8_t bit = 0; bit < 8; bit++) crc = crc & 1 ? (crc >> 1) ^ 0xEDB88320 : crc >> 1;
  return crc;
}

}  // namespace

bool FrameReader::feed(uint8_t byte) {
  if (byte == kEnd) {
    const bool sound = !spoilt_ && !escaped_ && isSound();
    length_ = 0;
    escaped_ = spoilt_ = false;
    return sound;
  }
  if (escaped_) {
    escaped_ = false;
    spoilt_ |= byte != kEscapedEnd && byte != kEscapedEscape;
    byte = byte == kEscapedEnd ? kEnd : kEscape;
  } else if (byte == kEscape) {
    escaped_ = true;
    return false;
  }
  spoilt_ |= length_ == kMaxFrameBytes;
  if (!spoilt_) bytes_[length_++] = byte;
  return false;
}

bool FrameReader::isSound() const {
  if (length_ < kHeaderBytes + kCrcBytes) return false;
  uint32_t crc = kCrcStart;
  for (uint8_t index = 0; index < length_; index++) crc = addToCrc(crc, bytes_[index]);
  if (crc != kCrcResidue) return false;
  const uint8_t size = length_ - kHeaderBytes - kCrcBytes;
  switch (kind()) {
    case Kind::Hello:  // another version's greeting may be longer
      return size == 1 || (size > 1 && payload(0, 1) != kVersion);
    case Kind::Motion:
      return size == kMotionBytes;
    case Kind::Stop:
      return size == 0;
    default:
      return false;
  }
}

uint32_t FrameReader::number(uint8_t offset, uint8_t size) const {
  uint32_t value = 0;
  while (size--) value = value << 8 | bytes_[offset + size];
  return value;
}

FrameWriter::FrameWriter(Hardware &hardware, Kind kind, uint32_t connection, uint16_t sequence)
    : hardware_(hardware), crc_(kCrcStart) {
  hardware_.send(kEnd);
  u8(static_cast<uint8_t>(kind)).u32(connection).u16(sequence);
}

FrameWriter &FrameWriter::u8(uint8_t value) {
  crc_ = addToCrc(crc_, value);
  if (value == kEnd || value == kEscape) {
    hardware_.send(kEscape);
    value = value == kEnd ? kEscapedEnd : kEscapedEscape;
  }
  hardware_.send(value);
  return *this;
}

FrameWriter &FrameWriter::u16(uint16_t value) { return u8(value & 0xFF).u8(value >> 8); }

FrameWriter &FrameWriter::u32(uint32_t value) { return u16(value & 0xFFFF).u16(value >> 16); }

void FrameWriter::finish() {
  u32(~crc_);
  hardware_.send(kEnd);
}

}  // namespace evosweep

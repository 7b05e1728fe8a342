// libFuzzer target for the Arduino library. docs/protocol.md has the command for a long campaign.
//
// An input is a script of raw bytes, frames with a true CRC, waits and changes of the senses. Besides what the
// sanitizers catch, it fails if a wheel turns unbidden or too fast, or if the chassis sends a misshapen frame.

#include <fuzzer/FuzzedDataProvider.h>

#include <cassert>
#include <cmath>
#include <vector>

#include "Evosweep.h"

using namespace evosweep;
using Bytes = std::vector<uint8_t>;

namespace {

const Config kConfig = {"a name too long for its field", kBumpers | kCliff, 170, 250, 300, 90, 1000, 230, 7.3f, 1};
constexpr float kMostTicksPerS = 1.11f * (300 + 181) * 7.3f;

class Recorder : public Hardware {
 public:
  void driveWheel(Side side, float ticksPerS, uint32_t) override {
    assert(std::fabs(ticksPerS) <= kMostTicksPerS);
    rates[side] = ticksPerS;
  }
  int16_t takeTicks(Side side) override {
    const int16_t whole = ticks[side];
    ticks[side] -= whole;
    return whole;
  }
  void sense(Senses &sensed) override { sensed = senses; }
  void setBrushes(bool on) override { brushesOn = on; }
  void send(uint8_t byte) override { sent.push_back(byte); }

  float rates[2] = {}, ticks[2] = {};
  Senses senses;
  bool brushesOn = false;
  Bytes sent;
};

class Bench {
 public:
  void receive(const Bytes &bytes) {
    for (uint8_t byte : bytes) update(byte);
    heardMs_ = nowMs_;
  }

  void receiveFrame(uint8_t kind, uint32_t connection, uint16_t sequence, const Bytes &payload) {
    Recorder host;
    FrameWriter frame(host, static_cast<Kind>(kind), connection, sequence);
    for (uint8_t byte : payload) frame.u8(byte);
    frame.finish();
    receive(host.sent);
  }

  void wait(int steps, uint32_t stepMs, bool jammed) {
    while (steps--) {
      nowMs_ += stepMs;
      for (int side : {kLeft, kRight}) robot.ticks[side] += jammed ? 0 : robot.rates[side] * stepMs / 1000;
      update(-1);
      assert(nowMs_ - heardMs_ < 500 || !(robot.rates[kLeft] || robot.rates[kRight] || robot.brushesOn));
    }
  }

  Recorder robot;

 private:
  void update(int received) {
    chassis_.update(nowMs_, received);
    size_t length = 0;
    for (uint8_t byte : robot.sent) {
      assert(length <= kMaxFrameBytes);
      length = byte == 0xC0 ? 0 : length + (byte != 0xDB);
    }
    assert(length == 0);
    robot.sent.clear();
  }

  Chassis chassis_{robot, kConfig};
  uint32_t nowMs_ = UINT32_MAX - 300, heardMs_ = nowMs_;  // so that the clock wraps
};

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  FuzzedDataProvider script(data, size);
  const auto byte = [&] { return script.ConsumeIntegral<uint8_t>(); };
  const auto bytes = [&](size_t count) { return script.ConsumeBytes<uint8_t>(count); };
  Bench bench;
  uint16_t sequence = 0;
  bench.receiveFrame(0x01, 1, 0, {kVersion});
  while (script.remaining_bytes()) {
    const uint8_t action = byte(), amount = byte();
    switch (action % 7) {
      case 0:
        bench.receive(bytes(amount));
        break;
      case 1:
        bench.receiveFrame(action / 7 % 5, amount >> 6, sequence, bytes(amount % 64));
        break;
      case 2:
        bench.receiveFrame(0x02, 1, sequence += amount % 3, bytes(17));
        break;
      case 3:  // a motion that is short enough to end
        bench.receiveFrame(0x02, 1, ++sequence, {amount, 0, 0, 0, action, 0, 0, 0, 0, byte(), 0, 0, 0, 9, 0, 99, 1});
        break;
      case 4:
        bench.wait(amount, 1 + action / 7, action & 1);
        break;
      case 5:
        bench.robot.senses.leftBumper = amount & 1;
        bench.robot.senses.rightBumper = amount & 2;
        bench.robot.senses.cliff = amount & 4;
        bench.robot.senses.fault = amount >= 0xF0 ? End::Lifted : End::Done;
        break;
      default:  // the wheel is pushed
        bench.robot.ticks[action & 1] = static_cast<int8_t>(amount) * 20;
    }
  }
  return 0;
}

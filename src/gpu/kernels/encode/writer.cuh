// Appends bits to a private row of shared memory.
#pragma once

#include "gpu/kernels/common/team.cuh"

// A Writer needs a spare word before its row, which for all rows but the first is in the slack of
// the one before.
template <int Dims>
DEVICE u32 encoder_rows(const gpu_tile &tile) {
  return tile_rows<Dims>(tile) + 4;
}

// Each put first stores the word of the latest bit again. So nothing is masked or branched on, bits
// beyond a count do no harm, and the latest bit can still be changed. The row has slack, so a plane
// may overshoot the budget.
struct Writer {
  u32 row;
  u32 budget;
  int countdown = 0; // minus the position, which is the shift that a store needs
  u32 recent = 0;    // the bits before the position, the latest on top

  MEMBER u32 position() const { return -countdown; }
  MEMBER bool has_room() const { return countdown > -(int)budget; }
  MEMBER u32 latest_address() const { return row - 4 - 4 * opaque((u32)(countdown >> 5)); }
  MEMBER u32 *latest_word() const { return shared_words(latest_address()); }

  MEMBER void set_latest() { recent |= 1U << 31; }
  MEMBER void clear_latest() { recent &= ~0U >> 1; }

  // Takes up to 32 bits, and stores nothing.
  MEMBER void hold(u32 bits, u32 count) {
    recent = (u32)(join(recent, bits) >> count);
    countdown -= (int)count;
  }

  MEMBER void put(u32 bits, u32 count) {
    *latest_word() = funnel_right(recent, bits, countdown);
    hold(bits, count);
  }

  // At least one bit.
  MEMBER void put(u64 bits, u32 count) {
    u32 low = (u32)bits;
    u32 high = (u32)(bits >> 32);
    u32 *words = latest_word();
    words[0] = funnel_right(recent, low, countdown);
    words[1] = funnel_right(low, high, countdown);
    recent = count > 32 ? funnel_left(low, high, -count) : funnel_left(recent, low, -count);
    countdown -= (int)count;
  }

  // Goes on after bits that are all stored.
  MEMBER void move_to(u32 bit) {
    countdown = -(int)bit;
    recent = funnel_left(0, *latest_word(), countdown);
  }

  // Cuts the row at `end` or pads it with zeros to there, and stores all of it.
  MEMBER void end_at(u32 end) {
    u32 address = latest_address();
    u32 word = funnel_right(recent, 0, countdown);
    countdown = -(int)end;
    ROLLED for (u32 last = latest_address(); address <= last; address += 4, word = 0) {
      *shared_words(address) = word;
    }
    move_to(end);
  }
};

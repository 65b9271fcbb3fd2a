// Copies bits from the buffer to a row of shared memory and ends them with zeros, so that the plane
// decoders check neither the budget's last bits nor the buffer's end.
#pragma once

#include "gpu/kernels/common/buffer.cuh"
#include "gpu/kernels/common/team.cuh"
#include "gpu/kernels/decode/parse.cuh"

// Copies packets `own`, `own + step` and so on, `InFlight` loads at once. `start`
// counts from the buffer's first packet.
template <int InFlight>
DEVICE Reader copy_packets(u32 address, const Buffer &buffer, u64 start, u32 count, u32 own,
                           u32 step) {
  constexpr u32 words = Packet<u32>::count;
  u64 first = start / GPU_PACKET_BITS * words;
  u32 *row = shared_words(address);
  u32 phase = start % GPU_PACKET_BITS;
  Reader in = {8 * address + phase, 8 * address + phase + count};
  u32 packets = count ? (phase + count + GPU_PACKET_BITS - 1) / GPU_PACKET_BITS : 0;
  if (!buffer.holds_words(first, words * packets)) {
    ROLLED for (u32 i = own; i < words * packets; i += step) { row[i] = buffer.load(first + i); }
    return in;
  }
  const Packet<u32> *from = in_global_memory((const Packet<u32> *)(buffer.words + first) + own);
  u32 *to = row + words * own;
  ROLLED for (int left = (int)(packets - own); left > 0; left -= InFlight * step) {
    Packet<u32> fetched[InFlight] = {}; // or they would hold registers throughout the caller's loop
    UNROLLED for (u32 i = 0; i < InFlight; i++) {
      if (!i || (int)(i * step) < left) {
        fetched[i] = *in_global_memory(from + i * step);
      }
    }
    UNROLLED for (u32 i = 0; i < InFlight; i++) {
      if (!i || (int)(i * step) < left) {
        UNROLLED for (u32 j = 0; j < words; j++) {
          to[words * i * step + j] = fetched[i].values[j];
        }
      }
    }
    from += InFlight * step;
    to += words * InFlight * step;
  }
  return in;
}

// Every bit of a stream is staged by some seat, which so prefetches for a later one.
DEVICE void prefetch_ahead(const Buffer &buffer, u64 start, u32 count) {
  constexpr u32 bytes_ahead = 1 << 20;
  constexpr u32 sector_pair = 64;
  u64 first = start / 8 + bytes_ahead;
  if (first + count / 8 < buffer.size) {
    ROLLED for (u32 byte = 0; byte < count / 8; byte += sector_pair) {
      prefetch((const u8 *)buffer.words + first + byte);
    }
  }
}

template <int InFlight, int Dims>
DEVICE Reader stage_row(u32 row, const Buffer &buffer, u64 start, u32 count,
                        const Team<Dims> &team) {
  Reader in = copy_packets<InFlight>(row, buffer, start, count, team.member, team.size);
  if constexpr (Dims == 3) {
    prefetch_ahead(buffer, start, count);
  }
  team.sync();
  if (team.member == 0 && (count || !GPU_PACKS_ROWS(Dims))) { // an empty packed row has no words
    u32 *last = shared_words(in.end / 32 * 4);
    *last &= low_mask(in.end % 32);
    UNROLLED for (u32 i = 1; i <= gpu_decoder_slack(Dims); i++) { last[i] = 0; }
  }
  team.sync();
  return in;
}

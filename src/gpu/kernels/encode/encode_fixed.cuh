// The kernel for lossy blocks at a fixed rate. A group codes a tile of consecutive blocks into
// shared memory, and then writes it to the stream.
#pragma once

#include "gpu/kernels/encode/encode_block.cuh"
#include "gpu/kernels/encode/encoded_tile.cuh"
#include "gpu/kernels/encode/news.cuh"
#include "gpu/kernels/encode/suspects.cuh"
#include "gpu/kernels/encode/write_tile.cuh"

template <bool Wide>
DEVICE void write_even_rows(const Buffer &buffer, u64 start, u32 length, const u32 *words,
                            const gpu_tile &tile) {
  if ((start | tile.row_capacity) % 32 == 0 && tile.row_capacity == (u32)tile.even_bits.value) {
    write_rows<Wide>(buffer, start, length,
                     WholeRows{words, tile.row_reciprocal, tile.pitch - tile.row_capacity / 32});
  } else {
    write_rows<Wide>(buffer, start, length, EvenRows{words, tile});
  }
}

// In 3D there is no register for the address of a table in global memory.
template <int Dims>
DEVICE const auto &checking_table() {
  if constexpr (Dims == 3) {
    const auto &table = share_table(decoding_table<Dims>());
    group_sync();
    return table;
  } else {
    return decoding_table<Dims>();
  }
}

// This comes last and finds everything again, so that it takes no register from the encoder.
template <class Word, int Dims, class Access>
DEVICE void check_own_rows(const gpu_encode_launch &launch) {
  const auto &table = checking_table<Dims>();
  auto own_tile = [&] { return EncodedTile<Dims>(launch, opaque(group_index())); };
  u32 done = 0;
  ROLLED do {
    u32 warnings = check_row<Word, PlainJudge<Access>>(
        launch, table, Team<Dims>(launch.tile, group_memory()), [&] {
          u32 row = opaque(Team<Dims>(launch.tile, group_memory()).seat) + done;
          EncodedTile<Dims> tile = own_tile();
          return RowBlocks<Dims>{8 * encoder_rows<Dims>(launch.tile) + 32 * row * launch.tile.pitch,
                                 tile.field, tile.block(row), row < tile.blocks};
        });
    tell_warnings(launch, own_tile().field, warnings);
    done += launch.tile.seats;
  }
  while (Dims < 3 && done < own_tile().blocks)
    ;
}

// The tile is found again, to keep the registers free until here.
template <int Dims, int Threads>
DEVICE void write_even_tile(const gpu_encode_launch &launch) {
  EncodedTile<Dims> tile(launch, opaque(group_index()));
  Item item = find_item(launch.buffer, tile.field);
  u64 start = launch.start + (u64)tile.first_block * launch.coding.maxbits;
  u32 length = tile.blocks * launch.coding.maxbits;
  const u32 *words = shared_words(encoder_rows<Dims>(launch.tile));
  if (start + length <= item.buffer.bits()) {
    write_even_rows<Threads == GPU_WIDE_GROUP>(item.buffer, item.buffer.lead + start, length, words,
                                               launch.tile);
  }
  finish_stream(launch, tile, item, start + length);
  tell_warnings(launch, tile.field, noted_warnings<Dims, Threads>() & ~SUSPECT_BLOCK);
}

// Each block has a row, and neighbouring seats take neighbouring blocks. A Coder chooses the bits.
template <class Word, int Dims, class Coder, int Threads = GROUP_THREADS<Dims>>
DEVICE void encode_even_tile(const gpu_encode_launch &given) {
  const gpu_encode_launch launch = Coder::narrowed(given);
  FetchedTable fetched(encoding_table<Dims>());
  share_box(reread(given), locate_tile(launch, group_index()).field);
  const auto &table = fetched.share();
  Team<Dims> team(launch.tile, group_memory());
  noted_warnings<Dims, Threads>() = 0;
  group_sync();
  {
    EncodedTile<Dims> tile(launch, group_index());
    u32 rows = encoder_rows<Dims>(launch.tile);
    u32 row = team.seat;
    ROLLED do {
      Word coefficients[Team<Dims>::values];
      BlockHeader header = Coder::prepare(coefficients, launch, tile.block(row), team);
      Writer out = {rows + 4 * row * launch.tile.pitch, launch.tile.content_bits};
      put_block(out, header, coefficients, table, team);
      if (team.member == 0) {
        out.end_at(launch.tile.content_bits);
      }
      row += launch.tile.seats;
    }
    while (Dims < 3 && row < tile.blocks)
      ;
  }
  bool has_suspects = group_any(noted_warnings<Dims, Threads>() & SUSPECT_BLOCK);

  write_even_tile<Dims, Threads>(reread(given));
  if (has_suspects) {
    check_own_rows<Word, Dims, typename Coder::Access>(Coder::narrowed(reread(given)));
  }
}

// Chooses the bits that zfp does.
template <class Word, class Given = FieldAccess>
struct PlainRateCoder {
  using Access = Given;

  // Known to the compiler, these free registers.
  DEVICE gpu_encode_launch narrowed(gpu_encode_launch launch) {
    launch.coding.keep_missing = launch.coding.has_fill = false;
    launch.coding.checks &= ZEST_WARNING_OVERFLOW;
    return launch;
  }

  template <int Dims, int Values>
  DEVICE BlockHeader prepare(Word (&coefficients)[Values], const gpu_encode_launch &launch,
                             BlockNumber<Dims> number, const Team<Dims> &team) {
    return prepare_block<false, Access>(coefficients, launch.coding, number, team);
  }
};

template <class Word, int Dims>
KERNEL(GROUP_THREADS<Dims>, (ENCODING_GROUPS[sizeof(Word) / 8][GPU_ENCODE_FIXED][Dims - 1]))
encode_fixed_kernel(const gpu_encode_launch given) {
  encode_even_tile<Word, Dims, PlainRateCoder<Word>>(given);
}

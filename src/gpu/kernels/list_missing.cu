// Writes an array's list of missing values in its stored form. Where the text starts depends on the
// number of runs, and a run's bytes on its number, so one kernel marks and counts, and a second
// writes each run from the place after its last value.
#include "gpu/kernels/marks.cuh"

DEVICE bool has_work(const gpu_listing_launch &launch) {
  return !launch.draft.result || gpu_draft_has_missing(&launch.draft);
}

DEVICE gpu_marks &kept_marks(const gpu_listing_launch &launch, u32 tile, u32 round) {
  return launch.marks[((u64)tile * launch.rounds + round) * GPU_LISTING_GROUP + thread_index()];
}

// Replaces each tile's tally with that of all before it.
DEVICE void add_up_tallies(const gpu_listing_launch &launch) {
  u32 share = (launch.tiles + GPU_LISTING_GROUP - 1) / GPU_LISTING_GROUP;
  u32 first = thread_index() * share;
  u32 end = lesser(first + share, launch.tiles);
  auto fetch = [&](u32 tile) {
    const volatile gpu_tally &posted = launch.tallies[tile];
    return gpu_tally{posted.runs, posted.last_start, posted.last_end};
  };
  gpu_tally own = {};
  IN_FOURS for (u32 tile = first; tile < end; tile++) { own = merged(own, fetch(tile)); }
  gpu_tally total;
  gpu_tally before = group_tally_below(own, total);
  ROLLED for (u32 tile = first; tile < end; tile++) {
    own = fetch(tile);
    launch.tallies[tile] = before;
    before = merged(before, own);
  }
  if (thread_index() == 0) {
    launch.tallies[launch.tiles] = total;
  }
}

// The whole squad calls this.
template <class Word>
DEVICE void post_bits(u32 (&halves)[2], Word bits) {
  UNROLLED for (u32 distance = 1; distance < GPU_SQUAD; distance *= 2) {
    bits |= squad_read(bits, squad_lane() ^ distance);
  }
  if (squad_lane() < sizeof(Word) / 4) {
    auto half = (u32)((u64)bits >> 32 * squad_lane());
    if (half & ~*(volatile u32 *)&halves[squad_lane()]) {
      atomic_or(&halves[squad_lane()], half);
    }
  }
}

template <class Word>
KERNEL(GPU_LISTING_GROUP, GPU_LISTING_GROUPS)
mark_runs_kernel(const gpu_listing_launch launch) {
  allow_next_launch();
  await_earlier_launch();
  if (!has_work(launch)) {
    return;
  }
  Seen<Word> seen = {};
  ROLLED for (u32 tile = group_index(); tile < launch.tiles; tile += group_count()) {
    gpu_tally own = {};
    ROLLED for (u32 round = 0; round < launch.rounds; round++) {
      gpu_marks marks = find_marks(launch, tile, round, seen);
      if (tile < launch.kept_tiles) {
        kept_marks(launch, tile, round) = marks;
      }
      own = merged(own, tally_of(marks, first_place_of(launch, tile) + round * GPU_ROUND_PLACES +
                                            32 * thread_index()));
    }
    gpu_tally total;
    group_tally_below(own, total);
    if (thread_index() == 0) {
      launch.tallies[tile] = total;
    }
    group_sync();
  }
  post_bits(launch.state->ones, seen.ones);
  post_bits(launch.state->zeros, seen.zeros);
  u64 all_values;
  group_sum_below(seen.count, all_values);
  bool is_last = false;
  if (thread_index() == 0) {
    atomic_add(&launch.state->values, all_values);
    memory_fence();
    is_last = atomic_add(&launch.state->groups_done, 1) == group_count() - 1;
    memory_fence();
  }
  if (group_any(is_last)) {
    add_up_tallies(launch);
  }
}

// The bytes of the list, of which those that fall outside the launch's are dropped.
struct ListOutput {
  u8 *bytes;
  u64 size;
  u64 origin; // wraps below 0 if bytes are skipped

  MEMBER explicit ListOutput(const gpu_listing_launch &launch)
      : bytes(launch.bytes), size(launch.size), origin(-launch.skipped) {
    if (launch.draft.result) {
      origin = zest_padded_bytes(gpu_final_bits(&launch.draft)) + 8 * ZEST_HEAD_WORDS +
               gpu_draft_index_bytes(&launch.draft);
    }
  }

  MEMBER bool has_aligned(u64 at, u32 count) const {
    return at < size && at + count <= size && ((uintptr_t)bytes + at) % count == 0;
  }

  MEMBER void put(u64 offset, u64 value, u32 count) const {
    ROLLED for (u64 at = origin + offset; count; count--, at++, value >>= 8) {
      if (at < size) {
        bytes[at] = (u8)value;
      }
    }
  }

  MEMBER void put_word(u64 offset, u64 word) const {
    u64 at = origin + offset;
    if (has_aligned(at, 8)) {
      *(u64 *)(bytes + at) = word;
    } else {
      put(offset, word, 8);
    }
  }

  // Puts all four bytes if they make an aligned word, or else the first. Returns how many.
  MEMBER u32 put_some(u64 offset, u32 word) const {
    u64 at = origin + offset;
    if (has_aligned(at, 4)) {
      *(u32 *)(bytes + at) = word;
      return 4;
    }
    put(offset, word, 1);
    return 1;
  }
};

DEVICE u32 varint_bytes(u64 value) {
  u32 bits = value >> 32 ? 32 + bit_length((u32)(value >> 32)) : bit_length((u32)value | 1);
  return (bits + 6) / 7;
}

// A thread's part of the text. Each store of a squad goes to 32 sectors, so they are made few.
struct TextWriter {
  const ListOutput &out;
  u64 offset; // of the held bytes
  u64 held = 0;
  u32 count = 0;

  MEMBER void put(u32 word, u32 size) {
    held |= (u64)word << 8 * count;
    ROLLED for (count += size; count >= 4;) {
      u32 stored = out.put_some(offset, (u32)held);
      held >>= 8 * stored;
      offset += stored;
      count -= stored;
    }
  }

  MEMBER void put_varint(u64 value) {
    auto spread = [](u32 bits) {
      return (bits & 0x7f) | (bits << 1 & 0x7f00) | (bits << 2 & 0x7f0000) |
             (bits << 3 & 0x7f000000);
    };
    ROLLED for (; value >> 28; value >>= 28) { put(spread((u32)value) | 0x80808080, 4); }
    u32 size = varint_bytes((u32)value);
    put(spread((u32)value) | (0x808080 & low_mask(8 * size - 8)), size);
  }

  MEMBER void finish() const { out.put(offset, held, count); }
};

// A run as the text has it.
struct Record {
  u64 number;
  u64 previous_end;
  u64 gap;
  u64 length_code;
  u64 value;

  MEMBER bool opens_chapter() const { return number % ZEST_CHAPTER_RUNS == 0; }
  MEMBER bool has_value() const { return length_code % 2; }
};

// The places of a thread, which follow each other, and the tally of all before them.
struct OwnPlaces {
  const gpu_marks *marks;
  u64 first;
  gpu_tally before;
};

template <class Word, class Visit>
DEVICE void for_each_run(const gpu_listing_launch &launch, const OwnPlaces &own, Visit visit) {
  const gpu_listing_state &state = *launch.state;
  auto ones = (Word)join(state.ones[0], state.ones[1]);
  bool are_alike = !(ones & join(state.zeros[0], state.zeros[1]));
  auto value_before = [&](u64 end) { // opaque, or AMD's compiler puts `ones` in scratch memory
    return are_alike ? opaque(ones) : *(const Word *)address_of(launch.places, end - 1);
  };
  gpu_tally seen = own.before;
  u32 word = 0;
  gpu_marks marks = own.marks[0];
  // One loop, so that lanes fetch their next values together wherever their runs are.
  auto advance = [&] {
    ROLLED while (!marks.ends && word + 1 < launch.rounds) {
      seen.last_start = last_mark(marks.starts, own.first + 32 * word, seen.last_start);
      marks = own.marks[++word];
    }
    return opaque(marks.ends) != 0;
  };
  Word previous = advance() && seen.runs ? value_before(seen.last_end) : 0;
  ROLLED while (marks.ends) {
    u32 bit = trailing_zeros(marks.ends);
    u64 end = own.first + 32 * word + bit;
    u64 start = last_mark(marks.starts & low_mask(bit), end - bit, seen.last_start);
    Word value = value_before(end);
    bool has_value = seen.runs % ZEST_CHAPTER_RUNS == 0 || value != previous;
    visit(Record{seen.runs++, seen.last_end, start - seen.last_end,
                 zest_length_code(end - start, has_value), value});
    previous = value;
    seen.last_end = end;
    marks.ends &= marks.ends - 1;
    advance();
  }
}

// The whole group calls this.
template <class Word>
DEVICE OwnPlaces take_tile(const gpu_listing_launch &launch, u32 tile) {
  SHARED gpu_marks marks[GPU_MOST_LISTING_ROUNDS * GPU_LISTING_GROUP];
  if (tile < launch.kept_tiles) {
    UNROLLED for (u32 round = 0; round < GPU_MOST_LISTING_ROUNDS; round++) {
      marks[round * GPU_LISTING_GROUP + thread_index()] =
          kept_marks(launch, tile, lesser(round, launch.rounds - 1));
    }
  } else {
    ROLLED for (u32 round = 0; round < launch.rounds; round++) {
      Seen<Word> already_posted = {};
      marks[round * GPU_LISTING_GROUP + thread_index()] =
          find_marks(launch, tile, round, already_posted);
    }
  }
  group_sync();
  u32 first_word = thread_index() * launch.rounds;
  OwnPlaces own = {marks + first_word, first_place_of(launch, tile) + 32 * first_word, {}};
  gpu_tally tally = {};
  ROLLED for (u32 word = 0; word < launch.rounds; word++) {
    tally = merged(tally, tally_of(own.marks[word], own.first + 32 * word));
  }
  gpu_tally total;
  own.before = merged(launch.tallies[tile], group_tally_below(tally, total));
  return own;
}

DEVICE void finish_list(const gpu_listing_launch &launch, u64 runs, u64 text_bytes) {
  ListOutput out(launch);
  out.put_word(8 * ZEST_RUNS_HEAD_VALUES, launch.state->values);
  out.put_word(8 * ZEST_RUNS_HEAD_RUNS, runs);
  out.put_word(8 * ZEST_RUNS_HEAD_TEXT_BYTES, text_bytes);
  out.put(zest_text_offset(runs) + text_bytes, 0, -text_bytes % 8);
  launch.state->stored_bytes = zest_stored_runs_bytes(runs, text_bytes);
}

template <class Word>
DEVICE void list_tile(const gpu_listing_launch &launch, u32 tile, u64 runs) {
  OwnPlaces own = take_tile<Word>(launch, tile);
  u32 own_bytes = 0;
  for_each_run<Word>(launch, own, [&](const Record &run) {
    own_bytes += varint_bytes(run.gap) + varint_bytes(run.length_code) +
                 (run.has_value() ? sizeof(Word) : 0);
  });
  u32 tile_bytes;
  u32 below = group_sum_below(own_bytes, tile_bytes);
  post_length(launch.progress + 1, tile, tile_bytes);
  u64 tile_start = find_tile_start(launch.progress + 1, tile, tile_bytes, 0);

  ListOutput out(launch);
  u64 text = zest_text_offset(runs);
  TextWriter writer = {out, text + tile_start + below};
  for_each_run<Word>(launch, own, [&](const Record &run) {
    if (run.opens_chapter()) {
      u64 entry = zest_text_offset(run.number);
      out.put_word(entry + 8 * ZEST_CHAPTER_PLACE, run.previous_end);
      out.put_word(entry + 8 * ZEST_CHAPTER_OFFSET, writer.offset + writer.count - text);
    }
    writer.put_varint(run.gap);
    writer.put_varint(run.length_code);
    if (run.has_value()) {
      UNROLLED for (u32 byte = 0; byte < sizeof(Word); byte += 4) {
        writer.put((u32)(run.value >> 8 * byte), 4);
      }
    }
  });
  writer.finish();
  if (thread_index() == 0 && launch.tallies[tile + 1].runs == runs) {
    finish_list(launch, runs, tile_start + tile_bytes);
  }
}

template <class Word>
KERNEL(GPU_LISTING_GROUP, GPU_LISTING_GROUPS)
list_runs_kernel(const gpu_listing_launch launch) {
  allow_next_launch();
  await_earlier_launch();
  u64 runs = has_work(launch) ? launch.tallies[launch.tiles].runs : 0;
  ROLLED for (u32 tile; runs && (tile = claim_tile(launch.progress)) < launch.tiles; group_sync()) {
    if (launch.tallies[tile].runs != launch.tallies[tile + 1].runs) {
      list_tile<Word>(launch, tile, runs);
    } else if (thread_index() == 0) {
      ((volatile u64 *)launch.progress)[1 + tile] =
          launch.tallies[tile].runs ? POSTED_LENGTH : POSTED_END;
    }
  }
}

const void *gpu_listing_kernel(gpu_lister kind, unsigned width) {
  if (kind == GPU_MARK_RUNS) {
    return width == 32 ? KERNEL_HANDLE(mark_runs_kernel<u32>)
                       : KERNEL_HANDLE(mark_runs_kernel<u64>);
  }
  return width == 32 ? KERNEL_HANDLE(list_runs_kernel<u32>) : KERNEL_HANDLE(list_runs_kernel<u64>);
}

// Finds the blocks of a variable-rate stream that has no index.
//
// A parse begun at an arbitrary bit soon falls onto true block boundaries. So the stream is cut
// into segments, each is parsed from a guess, and then again from where its predecessor ended,
// until nothing changes. The first segment starts on a true boundary, so the settled result is the
// serial one. Periodic data may never fall into step; it then settles one thread at a time.
//
// The walk takes as long as the one parse that is slowest to fall into step. A guided parse
// finds the first true boundary instead: when it meets an unlikely header it starts again, one bit
// after where it last started. Plain parses then redo the segments in which that happened. Each
// stops early if it meets the tail of the parse before it.
#include "gpu/kernels/common/prefix.cuh"
#include "gpu/kernels/decode/stage.cuh"
#include "gpu/launch/walk.h"

DEVICE bool is_unlikely(const zest_block_header &header, const gpu_exponents &likely) {
  return header.length > 1 && (header.exponent < likely.least || header.exponent > likely.most);
}

// One field's stream and its segments.
struct Walk {
  const gpu_walk_launch &launch;
  const SqueezingTable &table;
  u32 row;
  u32 field;
  u32 group; // among those of the field
  Item item;
  volatile gpu_segment *segments;
  u64 limit; // no block starts here or later
  u64 segment_bits;
  gpu_exponents likely;

  MEMBER Walk(const gpu_walk_launch &given, u32 overall)
      : launch(given), table(share_table(squeezing_table)),
        row(shared_address(group_memory()) + 4 * GPU_WALK_PITCH * thread_index()),
        field(overall / launch.groups), group(overall % launch.groups),
        item(find_item(launch.buffer, nullptr, field)),
        segments(launch.segments + (u64)field * launch.segment_count) {
    u64 bits = item.buffer.bits();
    u64 room = bits > start_of(launch.buffer, launch.start) + launch.margin
                   ? bits - start_of(launch.buffer, launch.start) - launch.margin
                   : 0;
    room = lesser(room, launch.blocks * zest_block_max_bits(&launch.coding));
    limit = start_of(launch.buffer, launch.start) + room;
    segment_bits = greater<u64>(zest_divide_up(room, launch.segment_count), 8 * GPU_SEGMENT_BYTES);
    likely = launch.possible;
    if (launch.guided && launch.pass == 0 && !is_unlikely(first_header(), launch.usual)) {
      likely = launch.usual;
    }
  }

  MEMBER zest_block_header first_header() const {
    const zest_coding &coding = launch.coding;
    return zest_parse_block_header(&coding, coding.width, coding.dims, false,
                                   item.buffer.peek(start_of(launch.buffer, launch.start)));
  }

  MEMBER u64 boundary(u32 segment) const {
    return lesser(start_of(launch.buffer, launch.start) + segment * segment_bits, limit);
  }
};

// The distance to the next likely header of a block with planes, or 32. All places are compared at
// once, from their exponents' lowest bits upward.
DEVICE u32 to_likely_header(u64 bits, const Walk &walk) {
  u32 width = walk.launch.coding.width;
  u32 least = walk.likely.least + zest_exponent_bias(width);
  u32 most = walk.likely.most + zest_exponent_bias(width);
  u32 high_enough = ~0U;
  u32 low_enough = ~0U;
  ROLLED for (u32 i = 0; i < zest_exponent_bits(width); i++) {
    u32 ones = funnel_right((u32)bits, (u32)(bits >> 32), 1 + i);
    high_enough = least >> i & 1 ? high_enough & ones : high_enough | ones;
    low_enough = most >> i & 1 ? low_enough | ~ones : low_enough & ~ones;
  }
  return trailing_zeros((u32)bits & high_enough & low_enough & ~1U);
}

// Where a guided parse last started, unless enough likely headers have followed to trust it.
struct Trial {
  static constexpr u32 CONVINCING_HEADERS = 8;
  u32 passed = 0; // bits since the first likely header
  u32 headers = 0;

  // The bits from this block's start to the next that is parsed. An unlikely one's length is the
  // distance to a likelier.
  MEMBER int step(u32 length, bool unlikely) {
    int onward = unlikely && passed ? 1 - (int)passed : (int)length;
    headers = unlikely ? 0 : headers + (length > 1);
    passed = headers && headers < CONVINCING_HEADERS ? passed + length : 0;
    return onward;
  }
};

// Parses blocks from `bit`, and calls goes_on(bit, likely headers in a row) at the end of each.
// Returns whether it strayed. A step is one plane, with any empty ones that start a block, so that
// lanes stay together whatever their blocks' lengths. What follows a block that the budget cuts is
// parsed as its rest, which changes nothing before the cut.
template <class GoesOn>
DEVICE bool parse_blocks(const Walk &walk, u64 &bit, bool guided, GoesOn goes_on) {
  constexpr u32 ROW_BITS = 32 * (GPU_WALK_PITCH - 1);
  const zest_coding &coding = walk.launch.coding;
  u32 values = zest_block_values(coding.dims);
  u32 content_bits = zest_block_content_bits(&coding);
  u32 last_step = ROW_BITS - (zest_block_header_bits(&coding) + 2 * values + 96);
  u32 used = 0;
  u32 known = 0;
  int planes = 0;
  bool strayed = false;
  Trial trial;
  // Left to see that `going` comes from the inner loop, clang 15 to 19 for AMD gather this loop's
  // exit mask there, and a lane that finishes before its neighbours goes on parsing.
  for (bool going = true; going; going = opaque((u32)going)) {
    u64 start = walk.item.buffer.lead + bit + used;
    Reader in = copy_packets<8>(walk.row, walk.item.buffer, start,
                                ROW_BITS - start % GPU_PACKET_BITS, 0, 1);
    in.end = INT32_MAX;
    u32 origin = in.position - used;
    do {
      bool unlikely = false;
      if (!planes) {
        u32 bits = in.peek();
        zest_block_header header = zest_parse_block_header(&coding, coding.width, coding.dims,
                                                           zest_is_reversible(&coding), bits);
        unlikely = guided && is_unlikely(header, walk.likely);
        planes = unlikely ? 0 : header.planes;
        u32 empty =
            lesser(trailing_zeros(bits >> header.length), lesser(32 - header.length, (u32)planes));
        in.position += unlikely ? to_likely_header(in.peek64(), walk) : header.length + empty;
        planes -= (int)empty;
        known = 0;
      }
      if (planes) {
        skip_plane(in, known, values, walk.table);
        planes--;
      }
      used = in.position - origin;
      if (!planes || known == values - 1 || used >= content_bits) {
        used = greater(lesser(used + planes * values, content_bits), coding.minbits);
        int onward = guided ? trial.step(used, unlikely) : (int)used;
        strayed |= unlikely;
        bit += onward;
        in.position = origin += onward;
        used = planes = 0;
        going = goes_on(bit, trial.headers);
      }
    } while (going && in.position - 8 * walk.row <= last_step);
  }
  return strayed;
}

DEVICE void parse_segment(const Walk &walk, u32 number, u64 entry, bool is_first) {
  // After this many likely headers a parse is on true boundaries, even if it did not start on one.
  constexpr u32 HEADERS_BEFORE_TAIL = 5;
  volatile gpu_segment &segment = walk.segments[number];
  u64 end = walk.boundary(number + 1);
  u64 old_tail = is_first ? UINT64_MAX : segment.exit - segment.tail_bits;
  u64 bit = entry;
  u64 tail = entry;
  u32 blocks = 0;
  u32 before_tail = 0;
  segment.strayed =
      bit < end && parse_blocks(walk, bit, walk.launch.guided, [&](u64 next, u32 headers) {
        blocks++;
        tail = headers < HEADERS_BEFORE_TAIL ? next : tail;
        before_tail = headers < HEADERS_BEFORE_TAIL ? blocks : before_tail;
        return next < end && next != old_tail;
      });
  segment.entry = entry;
  if (bit == old_tail) {
    segment.blocks = blocks + segment.tail_blocks;
    return;
  }
  segment.blocks = blocks;
  segment.tail_blocks = blocks - before_tail;
  segment.tail_bits = (u32)(bit - tail);
  segment.exit = bit;
}

// After passes of many groups, only their first segments can disagree with those before.
DEVICE bool seams_agree(const Walk &walk) {
  bool differs = false;
  for (u32 first = (thread_index() + 1) * GPU_GROUP; first < walk.launch.segment_count;
       first += GPU_GROUP * GPU_GROUP) {
    differs |= walk.segments[first].entry != walk.segments[first - 1].exit;
  }
  return !group_any(differs);
}

DEVICE void clear_progress(const Walk &walk) {
  u32 tiles = gpu_walk_groups(&walk.launch);
  for (u32 tile = thread_index(); tile < tiles; tile += GPU_GROUP) {
    walk.launch.progress[1 + walk.field * tiles + tile] = 0;
  }
  if (group_index() == 0 && thread_index() == 0) {
    walk.launch.progress[0] = 0;
  }
}

// Each group settles its own segments against whatever the group before it has so far. A launch
// with one group a field therefore settles everything.
KERNEL(GPU_GROUP, 4) settle_kernel(const gpu_walk_launch launch) {
  Walk walk(launch, group_index());
  if (launch.groups == 1) {
    clear_progress(walk);
    if (launch.pass && seams_agree(walk)) {
      return;
    }
  }
  u32 share = (u32)zest_divide_up(launch.segment_count, launch.groups * GPU_GROUP);
  u32 first = (walk.group * GPU_GROUP + thread_index()) * share;
  u32 end = lesser(first + share, launch.segment_count);
  bool guessing = launch.pass == 0;
  bool redoing = true;
  for (bool changed = true; group_any(changed); guessing = redoing = false) {
    changed = false;
    for (u32 number = first; number < end; number++) {
      // On the first pass the previous group's exit may not be written yet.
      bool guess = !number || guessing || (launch.pass == 0 && number == first && !thread_index());
      u64 entry = guess ? walk.boundary(number) : walk.segments[number - 1].exit;
      if (guessing || entry != walk.segments[number].entry ||
          (redoing && walk.segments[number].strayed)) {
        parse_segment(walk, number, entry, guessing);
        changed = true;
      }
    }
  }
}

DEVICE void mark_end(const Walk &walk, u64 *marks, u64 blocks, u64 bit) {
  const gpu_walk_launch &launch = walk.launch;
  marks[zest_shift_up(blocks + launch.phase, zest_unit_shift(launch.coding.dims))] = bit;
  report_end(walk.item, bit);
  u32 status = check_opening(launch.buffer, walk.item, walk.field);
  if (launch.walked) {
    *launch.walked = blocks;
  } else if (status != ZEST_OK || blocks < launch.blocks || bit > walk.item.buffer.bits()) {
    walk.item.result->status = status != ZEST_OK ? status : (u32)ZEST_ERROR_TRUNCATED;
  }
}

// Numbers the blocks, and parses the settled segments once more to mark where each unit starts.
KERNEL(GPU_GROUP, 4) mark_kernel(const gpu_walk_launch launch) {
  Walk walk(launch, claim_tile(launch.progress));
  u32 number = walk.group * GPU_GROUP + thread_index();
  u64 count = number < launch.segment_count ? walk.segments[number].blocks : 0;
  u64 *posts = launch.progress + 1 + walk.field * launch.groups;
  u64 total;
  u64 block = group_sum_below(count, total);
  post_length(posts, walk.group, total);
  block += find_tile_start(posts, walk.group, total, 0);
  if (number >= launch.segment_count || block >= launch.blocks) {
    return;
  }

  u32 shift = zest_unit_shift(launch.coding.dims);
  u64 *marks =
      launch.start_bits + walk.field * (zest_shift_up(launch.blocks + launch.phase, shift) + 1);
  u64 end = lesser(block + count, launch.blocks);
  auto mark = [&](u64 start, u32 /*headers*/ = 0) {
    if (block < end && ((block + launch.phase) % (1U << shift) == 0 || block == 0)) {
      marks[(block + launch.phase) >> shift] = start;
    }
    return block++ < end;
  };
  u64 bit = walk.segments[number].entry;
  if (mark(bit)) {
    parse_blocks(walk, bit, false, mark);
  }
  if (end == launch.blocks || number == launch.segment_count - 1) {
    mark_end(walk, marks, end, bit);
  }
}

const void *gpu_walk_kernel(gpu_walker kind) {
  return kind == GPU_WALK_SETTLE ? KERNEL_HANDLE(settle_kernel) : KERNEL_HANDLE(mark_kernel);
}

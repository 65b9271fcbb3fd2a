// Finds the blocks of a variable-rate stream that has no index.
//
// A parse begun at an arbitrary bit soon falls onto true block boundaries. So the stream is cut
// into segments, each is parsed from a guess, and then again from where its predecessor ended,
// until nothing changes. The first segment starts on a true boundary, so the settled result is the
// serial one. Periodic data may never fall into step; it then settles one thread at a time.
#include "gpu/kernels/buffer.cuh"
#include "gpu/kernels/parse.cuh"
#include "gpu/kernels/prefix.cuh"

// Shorter segments would be parsed many times over before they agree.
constexpr u64 SHORTEST_SEGMENT_BITS = 8 * 8192;

// Reads one block straight from the buffer.
struct BlockReader {
  const Buffer &buffer;
  u64 origin;
  u32 position;
  u32 end;

  MEMBER u32 peek() const {
    return position < end ? buffer.peek(origin + position) & low_mask(end - position) : 0;
  }
};

DEVICE u32 block_length(const Buffer &buffer, u64 start, const zest_coding &coding,
                        const SqueezingTable &table) {
  u32 values = zest_block_values(coding.dims);
  BlockReader in = {buffer, start, 0, zest_block_content_bits(&coding)};
  int planes =
      read_block_head(in, coding, coding.width, coding.dims, zest_is_reversible(&coding)).planes;
  for (u32 known = 0; planes > 0 && known < values - 1 && in.position < in.end; planes--) {
    in.position += known;
    bool more = in.peek() & 1;
    in.position++;
    if (more) {
      read_search(in, known, values, table, [](u32 /*found*/, u32 /*first*/) {});
    }
  }
  return greater(lesser(in.position + planes * values, in.end), coding.minbits);
}

// One field's stream and its segments.
struct Walk {
  u32 field;
  u32 group; // among those of the field
  Item item;
  volatile gpu_segment *segments;
  u64 limit; // no block starts here or later
  u64 segment_bits;

  MEMBER explicit Walk(const gpu_walk_launch &launch)
      : field(group_index() / launch.groups), group(group_index() % launch.groups),
        item(find_item(launch.buffer, nullptr, field)),
        segments(launch.segments + (u64)field * launch.segment_count) {
    u64 bits = item.buffer.bits();
    u64 room = bits > launch.start + launch.margin ? bits - launch.start - launch.margin : 0;
    room = lesser(room, launch.blocks * zest_block_max_bits(&launch.coding));
    limit = launch.start + room;
    segment_bits = greater(zest_divide_up(room, launch.segment_count), SHORTEST_SEGMENT_BITS);
  }

  MEMBER u64 boundary(const gpu_walk_launch &launch, u32 segment) const {
    return lesser(launch.start + segment * segment_bits, limit);
  }
};

DEVICE void parse_segment(const gpu_walk_launch &launch, const Walk &walk, u32 segment, u64 entry,
                          const SqueezingTable &table) {
  u64 end = walk.boundary(launch, segment + 1);
  u64 bit = entry;
  u64 blocks = 0;
  for (; bit < end; blocks++) {
    bit += block_length(walk.item.buffer, bit, launch.coding, table);
  }
  walk.segments[segment].entry = entry;
  walk.segments[segment].blocks = blocks;
  walk.segments[segment].exit = bit;
}

// Each group settles its own segments against whatever the group before it has so far. A launch
// with one group a field therefore settles everything, and then numbers the blocks.
KERNEL(GPU_GROUP, 1) settle_kernel(const gpu_walk_launch launch) {
  const SqueezingTable &table = share_table(squeezing_table);
  Walk walk(launch);
  u32 share = (u32)zest_divide_up(launch.segment_count, launch.groups * group_size());
  u32 first = (walk.group * group_size() + thread_index()) * share;
  u32 end = lesser(first + share, launch.segment_count);
  bool guessing = launch.first_pass;
  for (bool changed = true; group_any(changed); guessing = false) {
    changed = false;
    for (u32 segment = first; segment < end; segment++) {
      // On the first pass the previous group's exit may not be written yet.
      bool guess =
          !segment || guessing || (launch.first_pass && segment == first && !thread_index());
      u64 entry = guess ? walk.boundary(launch, segment) : walk.segments[segment - 1].exit;
      if (guessing || entry != walk.segments[segment].entry) {
        parse_segment(launch, walk, segment, entry, table);
        changed = true;
      }
    }
  }
  if (launch.groups == 1) {
    u64 own = 0;
    for (u32 segment = first; segment < end; segment++) {
      own += walk.segments[segment].blocks;
    }
    u64 total;
    u64 block = group_sum_below(own, total);
    for (u32 segment = first; segment < end; segment++) {
      walk.segments[segment].first_block = block;
      block += walk.segments[segment].blocks;
    }
  }
}

// Parses the settled segments once more, to mark where each unit starts.
KERNEL(GPU_GROUP, 1) mark_kernel(const gpu_walk_launch launch) {
  const SqueezingTable &table = share_table(squeezing_table);
  Walk walk(launch);
  group_sync();
  u32 segment = walk.group * group_size() + thread_index();
  u32 last = launch.segment_count - 1;
  u64 blocks = lesser(walk.segments[last].first_block + walk.segments[last].blocks, launch.blocks);
  if (segment == 0) {
    u32 status = check_opening(launch.buffer, walk.item, walk.field);
    if (launch.walked) {
      *launch.walked = blocks;
    } else if (status != ZEST_OK || blocks < launch.blocks) {
      walk.item.result->status = status != ZEST_OK ? status : (u32)ZEST_ERROR_TRUNCATED;
    }
  }
  if (segment > last) {
    return;
  }

  u32 shift = zest_unit_shift(launch.coding.dims);
  u64 *marks = launch.marks + walk.field * (zest_shift_up(launch.blocks + launch.phase, shift) + 1);
  u64 bit = walk.segments[segment].entry;
  u64 first = walk.segments[segment].first_block;
  u64 end = lesser(first + walk.segments[segment].blocks, blocks);
  for (u64 block = first; block < end; block++) {
    if ((block + launch.phase) % (1U << shift) == 0 || block == 0) {
      marks[(block + launch.phase) >> shift] = bit;
    }
    bit += block_length(walk.item.buffer, bit, launch.coding, table);
  }
  if (first < end && end == blocks) {
    marks[zest_shift_up(blocks + launch.phase, shift)] = bit;
    report_end(walk.item, bit);
    if (!launch.walked && bit > walk.item.buffer.bits()) {
      report_failure(walk.item.result, ZEST_ERROR_TRUNCATED);
    }
  }
}

const void *gpu_walk_kernel(gpu_walker kind) {
  return kind == GPU_WALK_SETTLE ? KERNEL_HANDLE(settle_kernel) : KERNEL_HANDLE(mark_kernel);
}

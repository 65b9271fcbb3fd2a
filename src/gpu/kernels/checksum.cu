// Stores or verifies a stream's checksum, of either kind.
#include "gpu/kernels/common/stream_words.cuh"
#include "gpu/kernels/xxh3.cuh"

// It has no words if there is nothing to do.
DEVICE Message message_of(const gpu_checksum_launch &launch) {
  u64 size = launch.size;
  if (launch.found_size) { // volatile, or AMD's compiler chooses between the two in scratch memory
    size = *(const volatile u64 *)launch.found_size;
  }
  return {launch.bytes, size ? size / 8 - 1 : 0};
}

DEVICE void deliver(const gpu_checksum_launch &launch, const Message &message, u64 checksum) {
  if (!launch.verdict) {
    write_word(launch.bytes, message.checksum_word(), checksum);
  } else if (zest_load_word(launch.bytes, message.checksum_word()) != checksum) {
    *launch.verdict = ZEST_ERROR_CHECKSUM;
  }
}

DEVICE Pair first_accumulators() {
  return {FIRST_ACCUMULATORS[own_lanes()], FIRST_ACCUMULATORS[own_lanes() + 1]};
}

constexpr u32 LEAF_BLOCKS = ZEST_LEAF_BYTES / GPU_HASH_BLOCK_BYTES;

// The whole squad calls this.
DEVICE u64 hash_leaf(const Message &message, u64 leaf) {
  Pair own = first_accumulators();
  Pair keys = own_keys(SCRAMBLING_KEYS);
  ROLLED for (u32 block = 0; block < LEAF_BLOCKS; block++) {
    if (block) {
      own = {scramble_and_add(own.even, keys.even, 0), scramble_and_add(own.odd, keys.odd, 0)};
    }
    add_block(own, message, leaf * LEAF_BLOCKS + block, block == LEAF_BLOCKS - 1);
  }
  return merge_accumulators(own, LEAF_BLOCKS * BLOCK_WORDS);
}

// Leaves are taken from the end, which an encoder leaves in the cache. That in turn leaves the
// start there for a decoder.
KERNEL(GPU_GROUP, GPU_HASHING_GROUPS) parallel_checksum_kernel(const gpu_checksum_launch launch) {
  await_earlier_launch();
  constexpr u32 AT_ONCE = GPU_GROUP / GPU_HASH_THREADS;
  Message message = message_of(launch);
  u64 end = zest_divide_up(launch.end ? launch.end / 8 : message.words, LEAF_BLOCKS * BLOCK_WORDS);
  u64 leaves = end - launch.begin / ZEST_LEAF_BYTES;
  auto busy_groups = (u32)lesser<u64>(zest_divide_up(leaves, AT_ONCE), group_count());
  if (group_index() >= busy_groups) {
    return;
  }
  u64 own = 0;
  ROLLED for (u64 done = (u64)group_index() * AT_ONCE; done < leaves;
              done += (u64)group_count() * AT_ONCE) {
    u64 behind = done + thread_index() / GPU_HASH_THREADS;
    u64 leaf = end - 1 - lesser(behind, leaves - 1);
    u64 term = hash_word(hash_leaf(message, leaf), leaf);
    own += behind < leaves && !own_lanes() ? term : 0;
  }
  u64 total;
  group_sum_below(own, total);
  if (thread_index() == 0) {
    atomic_add(&launch.state->sum, total);
    memory_fence();
    if (!launch.end && atomic_add(&launch.state->counter, 1) == busy_groups - 1) {
      memory_fence();
      deliver(launch, message, *(volatile u64 *)&launch.state->sum);
    }
  }
}

// The chain waits once for a tile's sums, and about as long as 64 blocks' at each relay. Their
// total is least with about this many blocks in a tile.
DEVICE u32 blocks_in_a_tile(const gpu_checksum_launch &launch, u64 blocks) {
  return lesser(8U << (bit_length((u32)lesser<u64>(blocks, UINT32_MAX)) + 1) / 2,
                launch.most_blocks);
}

DEVICE u64 take_relay(const volatile u64 *halves, u32 block) {
  u64 low;
  u64 high;
  do {
    low = halves[0];
    high = halves[1];
  } while ((low >> 32 ^ block) | (high >> 32 ^ block));
  return join((u32)low, (u32)high);
}

// Takes one accumulator through a tile's blocks, whose sums are GPU_HASH_LANES apart.
DEVICE u64 run_chain(u64 accumulator, const u64 *sums, u32 blocks) {
  constexpr u32 AHEAD = 16; // so that no step waits for shared memory
  u64 key = SECRET[SCRAMBLING_KEYS / 8 + thread_index()];
  if (!blocks) {
    return accumulator;
  }
  accumulator += sums[0];
  u32 done = 1;
  u64 fetched[AHEAD];
  UNROLLED for (u32 i = 0; i < AHEAD; i++) {
    fetched[i] = sums[lesser(done + i, blocks - 1) * GPU_HASH_LANES];
  }
  ROLLED for (; done + 2 * AHEAD <= blocks; done += AHEAD) {
    UNROLLED for (u32 i = 0; i < AHEAD; i++) {
      accumulator = scramble_and_add(accumulator, key, fetched[i]);
      fetched[i] = (sums + done * GPU_HASH_LANES)[(AHEAD + i) * GPU_HASH_LANES];
    }
  }
  ROLLED for (; done < blocks; done++) {
    accumulator = scramble_and_add(accumulator, key, sums[done * GPU_HASH_LANES]);
  }
  return scramble_and_add(accumulator, key, 0);
}

// The first squad calls this, with the accumulators after `blocks` blocks in its first lanes.
DEVICE u64 end_chain(const Message &message, u64 blocks, u64 accumulator) {
  Pair own = {squad_read(accumulator, own_lanes()), squad_read(accumulator, own_lanes() + 1)};
  u64 first = blocks * BLOCK_WORDS;
  auto stripes = (u32)(message.words - 1 - first) / STRIPE_WORDS;
  ROLLED for (u32 stripe = 0; stripe < stripes; stripe++) {
    add_stripe(own, message.pair(first + stripe * STRIPE_WORDS + own_lanes()),
               own_keys(8 * stripe));
  }
  add_stripe(own, message.pair(message.words - STRIPE_WORDS + own_lanes()),
             own_keys(LAST_STRIPE_KEYS));
  return merge_accumulators(own, message.words);
}

// Groups gather their tiles' sums side by side. Then each takes the accumulators from the one
// before, runs its part of the chain from shared memory, and passes them on.
KERNEL(GPU_LARGE_GROUP, 1) chained_checksum_kernel(const gpu_checksum_launch launch) {
  await_earlier_launch();
  Message message = message_of(launch);
  if (message.words <= LONGEST_SHORT_WORDS) {
    if (message.words && group_index() == 0 && thread_index() == 0) {
      deliver(launch, message, hash_short(message));
    }
    return;
  }
  u64 begin = launch.begin / GPU_HASH_BLOCK_BYTES;
  u64 end = launch.end ? launch.end / GPU_HASH_BLOCK_BYTES : (message.words - 1) / BLOCK_WORDS;
  u32 tile_blocks = blocks_in_a_tile(launch, end - begin);
  u64 tiles = (end - begin) / tile_blocks + 1;
  auto *sums = (u64 *)group_memory();
  ROLLED for (u32 tile; (tile = claim_tile(&launch.state->counter)) < tiles; group_sync()) {
    u64 first = begin + (u64)tile * tile_blocks;
    auto count = (u32)lesser<u64>(end - first, tile_blocks);
    ROLLED for (u32 block = thread_index() / GPU_HASH_THREADS; block < count;
                block += GPU_LARGE_GROUP / GPU_HASH_THREADS) {
      Pair own = {};
      add_block(own, message, first + block, false);
      sums[block * GPU_HASH_LANES + own_lanes()] = own.even;
      sums[block * GPU_HASH_LANES + own_lanes() + 1] = own.odd;
    }
    group_sync();
    u64 accumulator = 0;
    if (thread_index() < GPU_HASH_LANES) {
      volatile u64 *halves = launch.state->relay + 2 * thread_index();
      accumulator = first ? take_relay(halves, (u32)first) : FIRST_ACCUMULATORS[thread_index()];
    }
    if (thread_index() < GPU_SQUAD) {
      squad_sync(); // or lanes that got the relay at different times would run the chain in turn
    }
    if (thread_index() < GPU_HASH_LANES) {
      volatile u64 *halves = launch.state->relay + 2 * thread_index();
      accumulator = run_chain(accumulator, sums + thread_index(), count);
      halves[0] = join((u32)accumulator, (u32)first + count);
      halves[1] = join((u32)(accumulator >> 32), (u32)first + count);
    }
    if (tile == tiles - 1 && !launch.end && thread_index() < GPU_SQUAD) {
      u64 checksum = end_chain(message, end, accumulator);
      if (thread_index() == 0) {
        deliver(launch, message, checksum);
      }
    }
  }
}

const void *gpu_checksum_kernel(zest_checksum kind) {
  return kind == ZEST_CHECKSUM_CHAINED ? KERNEL_HANDLE(chained_checksum_kernel)
                                       : KERNEL_HANDLE(parallel_checksum_kernel);
}

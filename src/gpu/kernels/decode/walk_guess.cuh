// Guesses a block boundary near the start of each segment.
//
// A candidate is parsed block by block until its headers speak for or against it. Nothing is known
// of the headers at first, so a whole group tries every bit of one segment. Those that it finds
// there are the only candidates in its other segments, and if some of these yield nothing, one of
// them is tried bit by bit in turn. Threads that are free share the segments that are still open.
#pragma once

#include "gpu/kernels/decode/walk_evidence.cuh"
#include "gpu/kernels/decode/walk_segments.cuh"

// What a search starts from. Where its headers are not found within `stage_bits`, it takes in
// exponents further from them.
struct Lead {
  static constexpr u32 STAGES = 4;
  Likely likely;
  u32 stage_bits;

  MEMBER u32 stage(u32 searched) const {
    return stage_bits ? lesser(searched / stage_bits, STAGES - 1) : STAGES - 1;
  }

  MEMBER Likely at(u32 stage, const gpu_walk_launch &launch) const {
    return likely.widened(stage_bits ? 1 << stage : 0, launch.possible);
  }
};

// Places for free threads to search, `claim` each.
struct Offer {
  u32 site;
  u32 stage;
  u32 first;
  u32 end;
  u32 claim;
};

// What a group's threads share about its segments, or sites.
struct Sites {
  static constexpr u32 OPEN = ~0U;
  u32 found[GPU_GROUP]; // a place, or OPEN
  bool promising[GPU_GROUP];
  Offer offers[GPU_GROUP];
  u32 scouted;
  Lead lead; // what was found there
};

// A thread's part in a search.
struct Searcher {
  Offer own = {};     // the places that it has yet to look at
  u64 candidates = 0; // those among the 64 places before these that are yet to be tried
  Trail trail;

  MEMBER bool is_free() const { return !trail.goes_on() && !candidates && own.first >= own.end; }

  // Starts a trail from the next candidate, if there is one.
  MEMBER void take_candidate(const Row &in, const Likely &likely, const gpu_walk_launch &launch) {
    for (; !candidates && own.first < own.end; own.first += 64) {
      Places places = {{in.peek(own.first), in.peek(own.first + 32), in.peek(own.first + 64)}};
      u32 count = own.end - own.first;
      candidates =
          places.starting(likely, launch.coding) & (count < 64 ? low_mask64(count) : UINT64_MAX);
    }
    if (candidates) {
      trail = Trail(own.first - 64 + trailing_zeros(candidates), likely);
      trail.open(in.peek(trail.place), launch);
      candidates &= candidates - 1;
    }
  }

  // Takes the trail over one block and the empty ones after it. Returns the evidence gained.
  MEMBER int follow(Row &in, const gpu_walk_launch &launch) {
    constexpr u32 MOST_EMPTY_WORDS = 16;
    u32 before = trail.place;
    pass_blocks(in, trail.place, launch.rules, 1);
    trail.longest = greater(trail.longest, trail.place - before);
    u32 bits = 0;
    ROLLED for (u32 i = 0; i < MOST_EMPTY_WORDS; i++) {
      if (in.is_past_end(trail.place)) {
        trail.evidence = -1;
        break;
      }
      bits = in.fetch(trail.place);
      if (!(launch.rules.coded_flag & ~bits)) {
        return trail.step_to(bits, trail.place - before, launch);
      }
      trail.place += launch.rules.least_bits > 1 ? launch.rules.least_bits : trailing_zeros(bits);
    }
    return 0;
  }

  MEMBER int step(Row &in, const Lead &lead, const gpu_walk_launch &launch) {
    in.fill(trail.goes_on() ? trail.place : candidates ? own.first - 64 : own.first);
    if (!trail.goes_on()) {
      take_candidate(in, lead.at(own.stage, launch), launch);
    }
    return trail.goes_on() ? follow(in, launch) : 0;
  }
};

// Searches places [first, end) of each thread's own site, where these differ. It gives up once
// `patience` rounds have closed few sites, which is left to a better lead.
DEVICE void search(Sites &sites, Row &in, const gpu_walk_launch &launch, u32 first, u32 end,
                   Lead lead, u32 patience) {
  constexpr u32 CLAIMED_CANDIDATES = 2;
  constexpr u32 LONGEST_CLAIM = 256; // a row holds this and a block's opening
  constexpr u32 SPANS = 8;
  constexpr u32 STAGE_QUARTERS = 6; // of the longest block that the scout has seen
  u32 thread = thread_index();
  u32 untried = first;
  Searcher searcher;
  sites.promising[thread] = false;
  for (u32 waited = 0, were_open = 0; waited < patience; waited++) {
    group_sync();
    if (sites.found[searcher.own.site] != Sites::OPEN) {
      searcher = Searcher();
    }
    bool is_open = first < end && sites.found[thread] == Sites::OPEN;
    bool is_wanting = is_open && untried < end && !sites.promising[thread];
    bool is_free = searcher.is_free();
    u32 open;
    u32 wanting;
    u32 free;
    group_rank<0>(is_open, open);
    u32 turn = group_rank<1>(is_wanting, wanting);
    u32 rank = group_rank<2>(is_free, free);
    if (!wanting && free == GPU_GROUP) {
      break;
    }
    if (!were_open || open + were_open / 8 < were_open) {
      waited = 0;
      were_open = open;
    }
    sites.promising[thread] = false;
    if (is_wanting) {
      u32 stage = lead.stage(untried - first);
      u32 claim =
          lesser(CLAIMED_CANDIDATES * lead.at(stage, launch).spacing(launch.coding), LONGEST_CLAIM);
      // A find far into a site would leave its predecessor a long parse.
      u32 span = lesser(claim * ((free + wanting - 1 - turn) / wanting),
                        greater(claim, (end - first) / SPANS));
      sites.offers[turn] = {thread, stage, untried, lesser(untried + span, end), claim};
      untried += span;
    }
    group_sync();

    if (is_free && wanting) {
      Offer &own = searcher.own = sites.offers[rank % wanting];
      own.first += own.claim * (rank / wanting);
      own.end = lesser(own.end, own.first + own.claim);
    }
    const Trail &trail = searcher.trail;
    u32 site = searcher.own.site;
    if (!searcher.is_free() && searcher.step(in, lead, launch) >= Trail::TELLING) {
      sites.promising[site] = true;
      if (trail.evidence >= Trail::CONVINCING &&
          atomic_swap_if(&sites.found[site], Sites::OPEN, trail.guess) == Sites::OPEN &&
          site == sites.scouted) {
        sites.lead = {trail.seen, trail.longest * STAGE_QUARTERS / 4};
      }
    }
  }
  group_sync();
}

DEVICE Lead any_header(const zest_coding &coding, gpu_interval exponents) {
  gpu_interval planes = {1, (int)coding.width};
  Likely likely = {exponents, zest_is_reversible(&coding) ? planes : no_numbers()};
  return {likely, 0};
}

// Reversible reals change form from block to block, and bit patterns mostly have every plane. Among
// integers, each leading zero fewer would double the candidates.
DEVICE Lead refined(Lead lead, const zest_coding &coding) {
  if (zest_is_reversible(&coding) && !size_of(lead.likely.planes)) {
    lead.likely.planes = {(int)coding.width, (int)coding.width};
  }
  if (!coding.floating) {
    gpu_interval &zeros = lead.likely.exponents;
    zeros.most = size_of(zeros) ? zeros.most : GPU_MOST_LEADING_ZEROS;
    zeros.least = zeros.least > zeros.most ? 0 : (zeros.least + zeros.most + 1) / 2;
  }
  return lead;
}

// `first` is where the thread's own site starts, and `end` equals it if that needs no search. The
// stream's last site may be too short for a trail, and is then not scouted.
DEVICE void search_sites(Sites &sites, Row &in, const gpu_walk_launch &launch, u32 first, u32 end,
                         bool is_short) {
  constexpr u32 MOST_SCOUTS = 6;
  constexpr u32 PATIENCE = 10;
  constexpr u32 MOST_TRIES = 160;
  const zest_coding &coding = launch.coding;
  // Exponents alone are strong evidence, so a scout that finds none has most likely met noise. The
  // long blocks of the reversible coder are the slowest to trace, so its scouts try harder.
  bool reversible = zest_is_reversible(&coding);
  u32 most_failures = coding.floating && !reversible ? 3 : 5;
  Lead lead = any_header(coding, launch.usual);
  u32 failures = 0;
  ROLLED for (u32 step = 0; step < 2 * MOST_SCOUTS && failures < most_failures; step++) {
    bool scouting = step % 2 == 0;
    bool is_open =
        first < end && sites.found[thread_index()] == Sites::OPEN && !(scouting && is_short);
    u32 open;
    u32 rank = group_rank<3>(is_open, open);
    if (!open) {
      break;
    }
    bool is_chosen = is_open && (!scouting || rank == open / 2);
    if (scouting && is_chosen) {
      sites.scouted = thread_index();
    }
    // A block's candidates must all be tried before much is found.
    u32 tries = launch.rules.content_bits * (reversible && failures ? 3 : 1);
    if (!scouting) {
      tries = open * lesser(lead.stage_bits / lead.at(0, launch).spacing(coding), MOST_TRIES);
    }
    search(sites, in, launch, first, is_chosen ? end : first, lead, PATIENCE + tries / GPU_GROUP);
    bool failed = scouting && sites.found[sites.scouted] == Sites::OPEN;
    end = failed && failures && is_chosen ? first : end;
    failures += failed;
    lead = scouting && !failed ? refined(sites.lead, coding)
                               : any_header(coding, failures ? launch.possible : launch.usual);
    step += failed;
  }
}

// Whether the longest block's bits from `place` are those that expected(offset) gives.
template <class Expected>
DEVICE bool repeats(Row &in, u32 place, const gpu_block_rules &rules, Expected expected) {
  u32 same = 0;
  in.fill(place);
  while (same < rules.content_bits && in.fetch(place + same) == expected(same)) {
    same += 32;
  }
  return same >= rules.content_bits;
}

// In a constant stream, and where all blocks are padded or cut, all are as long as the first.
DEVICE u64 guess_by_period(const Walk &walk, Row &in, u32 number) {
  u32 head = in.start_at(walk.start);
  u32 head_end = head;
  in.fill(head);
  pass_blocks(in, head_end, walk.launch.rules, 1);
  u32 period = head_end - head;
  return walk.start + zest_divide_up((u64)number * walk.segment_bits, period) * period;
}

KERNEL(GPU_GROUP, 4) guess_kernel(const gpu_walk_launch launch) {
  SHARED Sites sites;
  Walk walk(launch);
  const zest_coding &coding = launch.coding;
  u32 number = walk.group() * launch.share + thread_index();
  bool has_site = thread_index() < launch.share && number < walk.segment_count;

  Row in = walk.row();
  u64 guess = guess_by_period(walk, in, number);
  in.start_at(walk.boundary(walk.group() * launch.share));
  u32 place = in.place_of(guess);
  auto head_bits = [&](u32 offset) { return walk.item.buffer.peek(walk.start + offset); };
  bool supported = has_site && repeats(in, place, launch.rules, head_bits);
  // Any block ends within so many zeros, and each that follows it is an empty block.
  if (has_site && !supported && coding.floating && coding.minbits <= 1 &&
      repeats(in, place, launch.rules, [](u32 /*offset*/) { return 0U; })) {
    supported = true;
    guess += launch.rules.content_bits;
  }
  sites.found[thread_index()] = Sites::OPEN;
  // Parses of 1D blocks soon fall into step by themselves, so weak evidence is not worth a search.
  if (coding.dims > 1 ||
      (coding.minbits <= 1 && (coding.floating || zest_is_reversible(&coding)))) {
    u32 end = in.place_of(walk.boundary(number + 1));
    search_sites(sites, in, launch, place, has_site && !supported ? end : place,
                 end < place + walk.segment_bits / 2);
  }
  if (has_site) {
    u32 found = sites.found[thread_index()];
    walk.segments[number].guess =
        lesser(found == Sites::OPEN ? guess : in.bit_at(found), walk.limit);
    walk.segments[number].supported = supported || found != Sites::OPEN;
  }
}

#include "trials.h"

#include <stdio.h>
#include <string.h>

#include "codec/fit.h"
#include "random.h"
#include "reference.h"
#include "serial/engine.h"
#include "serial/single_block.h"
#include "serial/walk_across.h"

static bool report(bool passed, const char *what, const sample *made, uint64_t seed) {
  const zest_coding *coding = &made->coding;
  if (!passed) {
    fprintf(stderr, "%s fails on seed %llu: %s%u, %uD, bits %u to %u, precision %u, minexp %d\n",
            what, (unsigned long long)seed, coding->floating ? "f" : "i", coding->width,
            coding->dims, coding->minbits, coding->maxbits, coding->maxprec, coding->minexp);
  }
  return passed;
}

static bool passes_on_threads(check *run, sample *made, uint64_t seed) {
#if defined(ZEST_HAVE_OPENMP)
  subject tested = {&zest_omp_backend, {.threads = 2 + seed % 3}};
  tested.context.chunk = 1 + random_below(&made->random, seed % 2 ? 8 : made->blocks / 2);
  bool passed = tested.backend->open(&tested.context) == ZEST_OK && run(&tested, made);
  tested.backend->close(&tested.context);
  return report(passed, "OpenMP", made, seed);
#else
  (void)run, (void)made, (void)seed;
  return true;
#endif
}

static bool passes_on_engines(check *run, sample *made, uint64_t seed) {
  const zest_engine *engines[ZEST_MAX_ENGINES];
  unsigned count = zest_list_engines(engines);
  bool passed = true;
  for (unsigned i = 0; i < count; i++) {
    subject tested = {&zest_serial_backend, {.state = (void *)engines[i]}};
    passed &= report(run(&tested, made), engines[i]->name, made, seed);
  }
  return passed;
}

bool passes_everywhere(check *run, uint64_t first_seed, uint64_t samples) {
  bool passed = true;
  for (uint64_t seed = first_seed; seed < first_seed + samples; seed++) {
    sample made = random_sample(seed, seed % 4 ? 1000 : 12000);
    passed &= passes_on_engines(run, &made, seed);
    passed &= passes_on_threads(run, &made, seed);
    free_sample(&made);
  }
  return passed;
}

bool fits_alike(uint64_t samples) {
  bool passed = true;
  for (uint64_t seed = 0; seed < samples; seed++) {
    sample made = fitted_sample(seed, 2000);
    passed &= passes_on_engines(encodes_alike, &made, seed);
    passed &= passes_on_threads(encodes_alike, &made, seed);
    free_sample(&made);
  }
  return passed;
}

/* The thorough fit has no plain form, so the portable engine's stream takes the place of the fast
 * fit's. No block of it may be longer, and a shorter one must keep the bound. */
static bool adopt_thorough_fit(sample *made) {
  const zest_engine *engines[ZEST_MAX_ENGINES];
  zest_list_engines(engines);
  made->coding.fit.thorough = true;
  guarded room = guarded_allocate(made->stream.size);
  zest_encode_job job = {made->coding, made->field.view, room.bytes,
                         room.size,    made->starts[0],  {0}};
  zest_outcome outcome = {0};
  bool sound = zest_serial_backend.encode(&(zest_context){.state = (void *)engines[0]}, &job,
                                          &outcome) == ZEST_OK;
  uint64_t fast_start = made->starts[0], bit = fast_start;
  made->warnings &= ~(uint32_t)ZEST_WARNING_DECODES_AS_FILL;
  for (uint64_t block = 0; block < made->blocks; block++) {
    uint64_t fast_bits = made->starts[block + 1] - fast_start;
    uint32_t losses = reference_losses(&job, block, &bit);
    uint64_t bits = bit - made->starts[block];
    sound &= bits == fast_bits || (bits < fast_bits && !(losses & ~ZEST_WARNING_DECODES_AS_FILL));
    made->warnings = verdict_on(made->warnings | losses);
    fast_start += fast_bits;
    made->starts[block + 1] = bit;
  }
  guarded_free(made->stream);
  made->stream = guarded_copy(room.bytes, zest_min(zest_divide_up(bit, 8), room.size));
  guarded_free(room);
  return sound;
}

bool fits_thoroughly_alike(uint64_t samples) {
  bool passed = true;
  uint64_t fitted = 0, shortened = 0;
  for (uint64_t seed = 0; fitted < samples; seed++) {
    sample made = fitted_sample(seed, 500);
    if (zest_fits_to_bound(&made.coding)) {
      uint64_t fast_end = made.starts[made.blocks];
      passed &= report(adopt_thorough_fit(&made), "the thorough fit", &made, seed);
      passed &= passes_on_engines(encodes_alike, &made, seed);
      passed &= passes_on_threads(encodes_alike, &made, seed);
      fitted++;
      shortened += made.starts[made.blocks] < fast_end;
    }
    free_sample(&made);
  }
  return passed && shortened > samples / 3;
}

/* A bundle then mixes strips of different depths that went through different decoders. */
bool decodes_boxes_of_long_strips(uint64_t samples) {
  bool passed = true;
  for (uint64_t seed = 0; samples; seed++) {
    sample trial = textured_sample(seed, 1, TEXTURE_SMOOTH);
    bool suits = trial.coding.dims == 3 && !zest_is_reversible(&trial.coding);
    free_sample(&trial);
    if (suits) {
      sample made = textured_sample(seed, 16000, TEXTURE_SMOOTH);
      for (unsigned box = 0; box < 6; box++) {
        passed &= passes_on_engines(decodes_a_box, &made, seed);
      }
      free_sample(&made);
      samples--;
    }
  }
  return passed;
}

/* Long enough for the decoders of free lengths, and for whole bundles of the index's entries. */
bool decodes_long_free_streams(uint64_t samples) {
  static const texture textures[] = {TEXTURE_UNEVEN, TEXTURE_SMOOTH, TEXTURE_UNEVEN, TEXTURE_NOISE};
  check *const checks[] = {decodes_alike,         decodes_within_an_overstated_size,
                           walks_alike,           decodes_with_an_index,
                           notices_a_wrong_index, judges_damage_by_an_index};
  bool passed = true;
  for (uint64_t seed = 0; samples; seed++) {
    sample trial = textured_sample(seed, 1, TEXTURE_SMOOTH);
    bool suits = trial.coding.dims <= 3 && zest_has_free_lengths(&trial.coding);
    free_sample(&trial);
    if (suits) {
      sample made = textured_sample(seed, 20000, textures[--samples % 4]);
      for (size_t i = 0; i < sizeof checks / sizeof *checks; i++) {
        passed &= passes_on_engines(checks[i], &made, seed);
      }
      free_sample(&made);
    }
  }
  return passed;
}

/* Blocks that start at any bit are what wrong guesses give the lanes. */
static bool lanes_measure_alike(const zest_engine *engine, sample *made) {
  const zest_lane_coder *across = engine->lane_coders[1];
  uint64_t margin = zest_block_read_bits(&made->coding) + 8 * ZEST_LANE_READ_AHEAD_BYTES;
  uint32_t limit = (uint32_t)(8 * made->stream.size - margin);
  bool same = true;
  for (unsigned round = 0; across && 8 * made->stream.size > margin && round < 20; round++) {
    uint32_t starts[ZEST_BUNDLE_BLOCKS], ends[ZEST_BUNDLE_BLOCKS], bits;
    for (unsigned lane = 0; lane < ZEST_BUNDLE_BLOCKS; lane++) {
      starts[lane] = (uint32_t)random_below(&made->random, limit + limit / 8);
    }
    across->measure(&made->coding, made->stream.bytes, limit, starts, ends);
    for (unsigned lane = 0; lane < ZEST_BUNDLE_BLOCKS; lane++) {
      zest_input input = {made->stream.bytes, made->stream.size, zest_min(starts[lane], limit),
                          false, false};
      zest_coder_for(engine, &made->coding)->measure(&made->coding, &input, &bits, 1);
      same &= ends[lane] == input.bit;
    }
  }
  return same;
}

static uint64_t blocks_walked_across(const zest_engine *engine, const sample *made) {
  zest_source source = sample_source(made);
  zest_block_stream stream;
  zest_walk_across walk;
  uint64_t walked = 0;
  zest_block_stream_open(&stream, engine, &made->coding, &source, NULL, made->blocks);
  zest_walk_across_open(&walk, &stream);
  zest_status status = zest_block_stream_seek(&stream, 0);
  while (!status && stream.block + ZEST_BUNDLE_BLOCKS <= made->blocks) {
    zest_walk_across_step(&walk, &stream, made->blocks);
    walked += stream.walked ? ZEST_BUNDLE_BLOCKS : 0;
    status = zest_block_stream_skip(&stream, ZEST_BUNDLE_BLOCKS);
  }
  return walked;
}

/* Long enough for several turns of the walk across lanes, which must serve some of the fields. */
bool walks_across_alike(uint64_t samples) {
  static const texture textures[] = {TEXTURE_SMOOTH, TEXTURE_UNEVEN, TEXTURE_CONSTANT,
                                     TEXTURE_SMOOTH, TEXTURE_EXTREME};
  check *const checks[] = {decodes_alike, decodes_out_of_a_longer_source, walks_alike,
                           decodes_damage_alike};
  const zest_engine *engines[ZEST_MAX_ENGINES];
  unsigned count = zest_list_engines(engines);
  const zest_engine *best = engines[count - 1];
  bool passed = true;
  uint64_t served = 0;
  for (uint64_t seed = 0, done = 0; done < samples; seed++) {
    sample trial = textured_sample(seed, 1, TEXTURE_SMOOTH);
    bool suits = trial.coding.dims == 2 && trial.coding.floating &&
                 !zest_is_reversible(&trial.coding) && zest_has_free_lengths(&trial.coding);
    free_sample(&trial);
    if (suits) {
      sample made = textured_sample(seed, 150000, textures[done++ % 5]);
      for (size_t i = 0; i < sizeof checks / sizeof *checks; i++) {
        passed &= passes_on_engines(checks[i], &made, seed);
      }
      passed &= report(lanes_measure_alike(best, &made), best->name, &made, seed);
      served += blocks_walked_across(best, &made) > made.blocks / 2;
      free_sample(&made);
    }
  }
  return passed && (!best->lane_coders[1] || served >= samples / 5);
}

/* Parses of constant and periodic data need never meet. */
bool resynchronizes(uint64_t samples) {
  static const texture textures[] = {TEXTURE_CONSTANT, TEXTURE_PERIODIC, TEXTURE_SPARSE,
                                     TEXTURE_SMOOTH};
  bool passed = true;
  for (uint64_t seed = 0; seed < samples; seed++) {
    sample made = textured_sample(seed, 40000, textures[seed % 4]);
    passed &= passes_on_threads(decodes_alike, &made, seed);
    passed &= passes_on_threads(decodes_out_of_a_longer_source, &made, seed);
    passed &= passes_on_threads(walks_alike, &made, seed);
    free_sample(&made);
  }
  return passed;
}

static bool encodes_single_block(const sample *made) {
  uint64_t start = made->starts[0], bits = made->starts[1] - start, held = start % 64;
  const uint8_t *expected = made->stream.bytes + start / 64 * 8;
  uint64_t stage[ZEST_SINGLE_STAGE_WORDS], size = zest_divide_up(held + bits, 8);
  memset(stage, 0xa5, sizeof stage);
  stage[0] = 0;
  memcpy(stage, expected, zest_min(size, 8));
  stage[0] &= ((uint64_t)1 << held) - 1;
  uint64_t filled = zest_encode_single_block(&made->coding, made->field.view.data, stage, held);
  bool same = zest_max(filled, made->coding.minbits) == bits;
  for (uint64_t byte = 0; byte < size; byte++) {
    same &= expected[byte] == (byte / 8 <= (held + filled) / 64 ? ((uint8_t *)stage)[byte] : 0);
  }
  return same;
}

static bool decodes_single_block(const sample *made) {
  array expected = array_like(&made->field), found = array_like(&made->field);
  zest_decode_job job = sample_decode_job(made);
  const uint8_t *stream = made->stream.bytes;
  uint64_t start = made->starts[0], end = 0;
  job.view = expected.view;
  bool same =
      reference_decode(&job, &end) == ZEST_OK &&
      zest_decode_single_block(&job.coding, found.view.data, stream, UINT64_MAX / 16, start) ==
          end - start &&
      memcmp(found.memory.bytes, expected.memory.bytes, found.memory.size) == 0 &&
      !zest_decode_single_block(&job.coding, found.view.data, stream, made->stream.size - 1, start);
  guarded_free(expected.memory);
  guarded_free(found.memory);
  return same;
}

bool codes_single_blocks(uint64_t samples) {
  const zest_engine *engines[ZEST_MAX_ENGINES];
  unsigned count = zest_list_engines(engines);
  bool passed = true;
  for (uint64_t seed = 0; seed < samples; seed++) {
    sample made = random_sample(seed, 1);
    zest_use_single_coders_of(engines[seed % count]);
    if (!made.coding.keep_missing && !made.coding.fit.search) {
      made.coding.checks = 0;
      passed &= report(encodes_single_block(&made), "encoding", &made, seed);
      passed &= report(decodes_single_block(&made), "decoding", &made, seed);
    }
    free_sample(&made);
  }
  return passed;
}

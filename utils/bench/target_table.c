#include "bench/target_table.h"

#include "bench/boxes.h"

#include <string.h>

#define VORTICITY "vorticity_128x128x40.f32"
#define CESM "cesm_ts_288x192.f32"
#define DEEPCONV "deepconv_u_100x100x50.f32"
#define POP "pop_temp_fill_320x384.f32"
#define UVEL "mitgcm_uvel_192x32x40.f64"
#define WMAG "wmag_91x91x91.f32"
#define WRF_U "wrf_u_49x48x14x4.f32"

/* clang-format off */
#define MIB(size, axes) {.bytes = (uint64_t)(size) << 20, .dims = (axes)}
#define BOX(nx, ny, nz) {.shape = {.dims = 3, .size = {nx, ny, nz}}}
#define BOXED BOX(BOXED_SIDE, BOXED_SIDE, BOXED_SIDE)
#define OCEAN(side) {.swap = {"9.96921e36", "nan"}, .shape = {.dims = 2, .size = {side, side}}}
#define WITH(how, amount, ...) {.mode = {.kind = MODE_##how, .value = (amount)}, __VA_ARGS__}
#define PLAIN(how, amount) WITH(how, amount, .index = false)
#define INDEXED(how, amount) WITH(how, amount, .index = true)
#define KEEPING(how, amount) WITH(how, amount, .index = true, .keep_missing = true)
#define RATE(bits) {.mode = {.kind = MODE_RATE, .value = (bits)}}
#define TOLERANCE(indexed) WITH(RELATIVE, 1e-3, .index = (indexed))
#define CHECKED(kind) WITH(RATE, 8, .checksum = ZEST_CHECKSUM_##kind)
#define FITTED_RATE(bits) WITH(RATE, bits, .fit = {.effort = ZEST_FIT_FAST})
/* With a header, each call scans for the largest magnitude. */
#define FITTED(how, headed, indexed) \
  {.mode = {.kind = MODE_RELATIVE, .value = 1e-3}, .header = (headed), .index = (indexed), .fit = {.effort = ZEST_FIT_##how}}

/* The first call leads, so that it is also the first of the process. Neighbours share a field where
 * they can, since it is then made once. */
static const target table[] = {
  {"gpu-latency", {"4 MiB 1D rate 8 first call"},  VORTICITY, MIB(4, 1), RATE(8), GPU_FIRST_CALL,  MEMORY_DEVICE, {80, 80}, {0, 0}},
  {"gpu-latency", {"4 MiB 1D rate 8 steady call"}, VORTICITY, MIB(4, 1), RATE(8), GPU_STEADY_CALL, MEMORY_DEVICE, {20, 20}, {14, 14}},

  {"gpu-rate", {"vorticity f32 3D rate 2"},      VORTICITY, MIB(512, 3),        RATE(2),   GPU_THROUGHPUT, MEMORY_DEVICE, {1800, 1700}, {2400, 2400}},
  {"gpu-rate", {"vorticity f32 3D rate 8"},      VORTICITY, MIB(512, 3),        RATE(8),   GPU_THROUGHPUT, MEMORY_DEVICE, {2000, 1850}, {2200, 2200}},
  {"gpu-rate", {"vorticity f32 3D rate 16"},     VORTICITY, MIB(512, 3),        RATE(16),  GPU_THROUGHPUT, MEMORY_DEVICE, {1250, 1100}, {1700, 1700}},
  {"gpu-rate", {"vorticity f32 2D rate 8"},      VORTICITY, MIB(512, 2),        RATE(8),   GPU_THROUGHPUT, MEMORY_DEVICE, {1100, 1100}, {2000, 2000}},
  {"gpu-rate", {"vorticity f32 1D rate 8"},      VORTICITY, MIB(512, 1),        RATE(8),   GPU_THROUGHPUT, MEMORY_DEVICE, {1000, 1000}, {2000, 2000}},
  {"gpu-rate", {"vorticity 500x500x100 rate 8"}, VORTICITY, BOX(500, 500, 100), RATE(8),   GPU_THROUGHPUT, MEMORY_DEVICE, {1050, 900},  {1600, 1600}},
  {"gpu-rate", {"deepconv f32 3D rate 8"},       DEEPCONV,  MIB(512, 3),        RATE(8),   GPU_THROUGHPUT, MEMORY_DEVICE, {1200, 1050}, {1800, 1800}},
  {"gpu-rate", {"wmag 501x499x509 rate 5.3"},    WMAG,      BOX(501, 499, 509), RATE(5.3), GPU_THROUGHPUT, MEMORY_DEVICE, {1000, 900},  {1800, 1800}},
  {"gpu-rate", {"wrf_u f32 4D rate 8"},          WRF_U,     MIB(512, 4),        RATE(8),   GPU_THROUGHPUT, MEMORY_DEVICE, {400, 400},   {1200, 1200}},
  {"gpu-rate", {"uvel f64 3D rate 8"},           UVEL,      MIB(512, 3),        RATE(8),   GPU_THROUGHPUT, MEMORY_DEVICE, {1850, 1500}, {2300, 2300}},
  {"gpu-rate", {"uvel f64 3D rate 32"},          UVEL,      MIB(512, 3),        RATE(32),  GPU_THROUGHPUT, MEMORY_DEVICE, {1300, 1000}, {1700, 1700}},

  {"gpu-tolerance", {"uvel f64 3D indexed"},      UVEL,      MIB(512, 3), TOLERANCE(true),        GPU_THROUGHPUT, MEMORY_DEVICE, {1000, 1100}, {1800, 1800}},
  {"gpu-tolerance", {"vorticity f32 3D indexed"}, VORTICITY, MIB(512, 3), TOLERANCE(true),        GPU_THROUGHPUT, MEMORY_DEVICE, {1350, 1450}, {1800, 1800}},
  {"gpu-tolerance", {"vorticity coarse"},         VORTICITY, MIB(512, 3), INDEXED(RELATIVE, 0.1), GPU_THROUGHPUT, MEMORY_DEVICE, {1350, 1450}, {2300, 2300}},

  {"gpu-trailer", {"checksum rate 8"}, VORTICITY, MIB(512, 3), CHECKED(PARALLEL),       GPU_THROUGHPUT, MEMORY_DEVICE, {700, 700},   {1600, 1600}},
  {"gpu-trailer", {"chained rate 8"},  VORTICITY, MIB(512, 3), CHECKED(CHAINED),        GPU_THROUGHPUT, MEMORY_DEVICE, {250, 250},   {0, 0}},
  {"gpu-trailer", {"none missing"},    VORTICITY, MIB(512, 3), KEEPING(RELATIVE, 1e-3), GPU_THROUGHPUT, MEMORY_DEVICE, {1200, 1300}, {1800, 1800}},
  {"gpu-trailer", {"ocean land kept"}, POP,       OCEAN(8192), KEEPING(ACCURACY, 0.01), GPU_THROUGHPUT, MEMORY_DEVICE, {500, 500},   {1000, 1000}},

  {"gpu-walk", {"wrf_u 4D tolerance"},     WRF_U,     MIB(512, 4), PLAIN(ACCURACY, 0.1), GPU_THROUGHPUT, MEMORY_DEVICE, {0, 150}, {0, 500}},
  {"gpu-walk", {"vorticity 3D tolerance"}, VORTICITY, MIB(512, 3), TOLERANCE(false),     GPU_THROUGHPUT, MEMORY_DEVICE, {0, 400}, {0, 800}},
  {"gpu-walk", {"vorticity 1D tolerance"}, VORTICITY, MIB(512, 1), TOLERANCE(false),     GPU_THROUGHPUT, MEMORY_DEVICE, {0, 150}, {0, 500}},
  {"gpu-walk", {"vorticity precision 16"}, VORTICITY, MIB(512, 3), PLAIN(PRECISION, 16), GPU_THROUGHPUT, MEMORY_DEVICE, {0, 100}, {0, 400}},
  {"gpu-walk", {"vorticity reversible"},   VORTICITY, MIB(512, 3), PLAIN(REVERSIBLE, 0), GPU_THROUGHPUT, MEMORY_DEVICE, {0, 40},  {0, 400}},

  {"gpu-repeating", {"constant 3D tolerance"},    "constant", MIB(32, 3), PLAIN(ACCURACY, 1e-3), GPU_TO_ONE_CORE, MEMORY_DEVICE, {0, 1}, {0, 0}},
  {"gpu-repeating", {"constant 1D reversible"},   "constant", MIB(32, 1), PLAIN(REVERSIBLE, 0),  GPU_TO_ONE_CORE, MEMORY_DEVICE, {0, 1}, {0, 0}},
  {"gpu-repeating", {"periodic 3D precision 16"}, "periodic", MIB(32, 3), PLAIN(PRECISION, 16),  GPU_TO_ONE_CORE, MEMORY_DEVICE, {0, 1}, {0, 0}},
  {"gpu-repeating", {"periodic 3D reversible"},   "periodic", MIB(32, 3), PLAIN(REVERSIBLE, 0),  GPU_TO_ONE_CORE, MEMORY_DEVICE, {0, 1}, {0, 0}},
  {"gpu-repeating", {"periodic 1D tolerance"},    "periodic", MIB(32, 1), PLAIN(ACCURACY, 1e-3), GPU_TO_ONE_CORE, MEMORY_DEVICE, {0, 1}, {0, 0}},

  {"gpu-fit", {"vorticity magnitude given"}, VORTICITY, MIB(512, 3), FITTED(FAST, false, true),  GPU_THROUGHPUT, MEMORY_DEVICE, {800, 1300}, {1200, 1800}},
  {"gpu-fit", {"vorticity scanning"},        VORTICITY, MIB(512, 3), FITTED(FAST, true, true),   GPU_THROUGHPUT, MEMORY_DEVICE, {620, 0},    {1000, 0}},
  {"gpu-fit", {"vorticity no index"},        VORTICITY, MIB(512, 3), FITTED(FAST, false, false), GPU_THROUGHPUT, MEMORY_DEVICE, {0, 400},    {0, 800}},
  {"gpu-fit", {"vorticity rate 8"},          VORTICITY, MIB(512, 3), FITTED_RATE(8),             GPU_THROUGHPUT, MEMORY_DEVICE, {700, 1850}, {1400, 2200}},

  {"gpu-host", {"512 MiB rate 8 pinned"},   VORTICITY, MIB(512, 3), RATE(8), GPU_THROUGHPUT, MEMORY_PINNED,   {45, 45}, {55, 55}},
  {"gpu-host", {"512 MiB rate 8 pageable"}, VORTICITY, MIB(512, 3), RATE(8), GPU_THROUGHPUT, MEMORY_PAGEABLE, {18, 18}, {0, 0}},

  {"gpu-batch", {"1000 boxes rate 8"},    VORTICITY, BOXED, RATE(8),         GPU_BOXES, MEMORY_DEVICE, {0.5, 0.5}, {0, 0}},
  {"gpu-batch", {"1000 boxes tolerance"}, VORTICITY, BOXED, TOLERANCE(true), GPU_BOXES, MEMORY_DEVICE, {0.5, 0.5}, {0, 0}},

  {"gpu-array", {"float16 rate 8"},       VORTICITY, MIB(512, 3),        RATE(8),         HALF_TO_FLOAT,     MEMORY_DEVICE, {0.7, 0.7}, {1, 1}},
  {"gpu-array", {"float16 tolerance"},    VORTICITY, MIB(512, 3),        TOLERANCE(true), HALF_TO_FLOAT,     MEMORY_DEVICE, {0.7, 0.7}, {1, 1}},
  {"gpu-array", {"components rate 8"},    VORTICITY, BOX(512, 512, 510), RATE(8),         VECTORS_TO_FIELDS, MEMORY_DEVICE, {0.5, 0.5}, {0, 0}},
  {"gpu-array", {"components tolerance"}, VORTICITY, BOX(512, 512, 510), TOLERANCE(true), VECTORS_TO_FIELDS, MEMORY_DEVICE, {0.5, 0.5}, {0, 0}},

  {"gpu-small", {"64 MiB rate 8"},    VORTICITY, MIB(64, 3), RATE(8),         GPU_THROUGHPUT, MEMORY_DEVICE, {1350, 1300}, {1700, 1700}},
  {"gpu-small", {"64 MiB tolerance"}, VORTICITY, MIB(64, 3), TOLERANCE(true), GPU_THROUGHPUT, MEMORY_DEVICE, {900, 1000},  {1400, 1400}},
  {"gpu-small", {"8 MiB tolerance"},  VORTICITY, MIB(8, 3),  TOLERANCE(true), GPU_THROUGHPUT, MEMORY_DEVICE, {300, 320},   {450, 450}},

  {"omp", {"vorticity f32 3D rate 8"},       VORTICITY, MIB(512, 3), RATE(8),          TIMES_ONE_CORE,   MEMORY_PAGEABLE, {12, 12}, {0, 0}},
  {"omp", {"vorticity tolerance indexed"},  VORTICITY, MIB(512, 3), TOLERANCE(true),  TIMES_ONE_CORE,   MEMORY_PAGEABLE, {12, 12}, {0, 0}},
  {"omp", {"vorticity tolerance no index"}, VORTICITY, MIB(512, 3), TOLERANCE(false), DECODING_SPEEDUP, MEMORY_PAGEABLE, {0, 6},   {0, 0}},
  {"omp", {"uvel f64 3D rate 16"},           UVEL,      MIB(512, 3), RATE(16),         TIMES_ONE_CORE,   MEMORY_PAGEABLE, {12, 12}, {0, 0}},
  {"omp", {"control: independent coders"},   VORTICITY, BOX(128, 32, 32), RATE(8),     CONTROL_SPEEDUP,  MEMORY_PAGEABLE, {0, 0},   {0, 0}},

  {"cpu-main", {"vorticity f32 3D rate 8"},  VORTICITY, MIB(64, 3), RATE(8),              TIMES_PEER,        MEMORY_PAGEABLE, {15, 12}, {20, 15}},
  {"cpu-main", {"AVX-512 vorticity rate 8"}, VORTICITY, MIB(64, 3), RATE(8),              TIMES_PEER_AVX512, MEMORY_PAGEABLE, {21, 17}, {28, 25}},
  {"cpu-main", {"uvel f64 3D rate 16"},      UVEL,      MIB(64, 3), RATE(16),             TIMES_PEER,        MEMORY_PAGEABLE, {12, 11}, {18, 15}},
  {"cpu-main", {"cesm f32 2D precision 16"}, CESM,      MIB(64, 2), PLAIN(PRECISION, 16), TIMES_PEER,        MEMORY_PAGEABLE, {9, 5},   {12, 9}},

  {"cpu-missing", {"ocean land kept"}, POP, OCEAN(2048), KEEPING(ACCURACY, 0.01), TIMES_FILLED_IN, MEMORY_PAGEABLE, {0.75, 0.75}, {1, 1}},

  {"cpu-array", {"float16 rate 8"},       VORTICITY, MIB(64, 3),         RATE(8),          HALF_TO_FLOAT,     MEMORY_PAGEABLE, {0.7, 0.7}, {1, 1}},
  {"cpu-array", {"float16 tolerance"},    VORTICITY, MIB(64, 3),         TOLERANCE(false), HALF_TO_FLOAT,     MEMORY_PAGEABLE, {0.7, 0.7}, {1, 1}},
  {"cpu-array", {"components rate 8"},    VORTICITY, BOX(256, 256, 258), RATE(8),          VECTORS_TO_FIELDS, MEMORY_PAGEABLE, {0.5, 0.5}, {0, 0}},
  {"cpu-array", {"components tolerance"}, VORTICITY, BOX(256, 256, 258), TOLERANCE(false), VECTORS_TO_FIELDS, MEMORY_PAGEABLE, {0.5, 0.5}, {0, 0}},
  {"cpu-array", {"components' ratio"},    WMAG,      BOX(88, 88, 87),    TOLERANCE(false), VECTORS_RATIO,     MEMORY_PAGEABLE, {0.97, 0.97}, {0, 0}},

  {"cpu-fit", {"vorticity f32 3D fast"},     VORTICITY, MIB(8, 3), FITTED(FAST, true, false),     TIMES_PEER, MEMORY_PAGEABLE, {7, 0},   {14, 0}},
  {"cpu-fit", {"uvel f64 3D fast"},          UVEL,      MIB(8, 3), FITTED(FAST, true, false),     TIMES_PEER, MEMORY_PAGEABLE, {5, 0},   {14, 0}},
  {"cpu-fit", {"cesm f32 2D fast"},          CESM,      MIB(8, 2), FITTED(FAST, true, false),     TIMES_PEER, MEMORY_PAGEABLE, {4, 0},   {14, 0}},
  {"cpu-fit", {"vorticity f32 3D thorough"}, VORTICITY, MIB(2, 3), FITTED(THOROUGH, true, false), TIMES_PEER, MEMORY_PAGEABLE, {0.1, 0}, {0.5, 0}},
};

/* Stands for every other type, dimension and mode. */
static const target matrix_cell =
  {"cpu-matrix", {""}, NULL, MIB(8, 0), RATE(8), TIMES_PEER, MEMORY_PAGEABLE, {4, 3}, {8, 8}};

/* These stand for every type and dimension. */
static const target block_cells[] = {
  {"cpu-block", {"smooth"}, DEEPCONV, {.bytes = 128 << 10}, RATE(4), SMOOTH_BLOCKS, MEMORY_PAGEABLE, {0, 1}, {0, 3}},
  {"cpu-block", {"zeros"},  DEEPCONV, {.bytes = 128 << 10}, RATE(4), ZERO_BLOCKS,   MEMORY_PAGEABLE, {1, 1}, {2, 2}},
};
/* clang-format on */

/* A header may cost a tenth. */
static target with_header(target row) {
  row.group = "gpu-header";
  row.form.header = true;
  for (direction way = COMPRESS; way < DIRECTIONS; way++) {
    row.must[way] *= 0.9;
    row.aim[way] *= 0.9;
  }
  return row;
}

static size_t list_matrix_modes(target *targets, zest_type type, unsigned dims) {
  bool wide = zest_type_size(type) == 8;
  const coding_mode modes[] = {{.kind = MODE_RATE, .value = wide ? 16 : 8},
                               {.kind = MODE_PRECISION, .value = wide ? 32 : 16},
                               {.kind = MODE_REVERSIBLE},
                               {.kind = MODE_RELATIVE, .value = 1e-3}};
  size_t count = COUNT_OF(modes) - !is_floating(type); /* integers have no tolerance */
  for (size_t at = 0; at < count; at++) {
    target *cell = &targets[at];
    *cell = matrix_cell;
    cell->name = short_format("%s %uD %s", type_codes[type], dims, mode_text(&modes[at]).text);
    cell->file = dims == 4 ? WRF_U : wide ? UVEL : VORTICITY;
    cell->steps.type = type;
    cell->steps.dims = dims;
    cell->form.mode = modes[at];
  }
  return count;
}

static size_t list_block_cells(target *targets, zest_type type, unsigned dims) {
  for (size_t at = 0; at < COUNT_OF(block_cells); at++) {
    target *cell = &targets[at];
    *cell = block_cells[at];
    cell->name = short_format("%s %uD %s", type_codes[type], dims, block_cells[at].name.text);
    cell->steps.type = type;
    cell->steps.dims = dims;
  }
  return COUNT_OF(block_cells);
}

static size_t list_each_kind(target *targets, size_t (*list_cells)(target *, zest_type, unsigned)) {
  size_t count = 0;
  for (zest_type type = ZEST_DOUBLE; type >= ZEST_INT32; type--) {
    for (unsigned dims = 1; dims <= 4; dims++) {
      count += list_cells(targets + count, type, dims);
    }
  }
  return count;
}

size_t list_targets(target targets[TARGET_LIMIT]) {
  size_t count = 0;
  for (const target *row = table; row < table + COUNT_OF(table); row++) {
    targets[count++] = *row;
    if (strcmp(row->group, "gpu-rate") == 0) {
      targets[count++] = with_header(*row);
    }
  }
  count += list_each_kind(targets + count, list_matrix_modes);
  return count + list_each_kind(targets + count, list_block_cells);
}

target with_synthetic_field(target row) {
  recipe *steps = &row.steps;
  if (strcmp(row.file, POP) == 0) {
    row.file = texture_names[TEXTURE_MASKED];
    *steps = (recipe){.swap = {SYNTHETIC_FILL, steps->swap.to},
                      .bytes = sizeof(float) * steps->shape.size[0] * steps->shape.size[1],
                      .dims = 2};
  } else if (looks_like_field(row.file)) {
    steps->type = !steps->type && strcmp(row.file, UVEL) == 0 ? ZEST_DOUBLE : steps->type;
    row.file = texture_names[TEXTURE_WAVES];
  }
  return row;
}

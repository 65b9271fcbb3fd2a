#include "command/report.h"

#include "command/given_shape.h"
#include "common/json.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

/* Of a complex value's part, as -r is. */
static double rate(const session *run) {
  uint64_t parts = array_parts(&run->array);
  return parts ? 8 * (double)run->summary.size / (double)parts : 0;
}

/* zfp's nx to nw, the last of which takes in any further axes. */
static zest_field four_lengths(const session *run) {
  zest_array shown = as_shown(&run->array);
  zest_field field = {.size = {1, 1, 1, 1}};
  for (unsigned axis = 0; axis < shown.dims; axis++) {
    field.size[smaller(axis, FIELD_AXES - 1)] *= shown.size[axis];
  }
  return field;
}

static zest_array numpy_shape(const session *run) {
  zest_array shown = as_shown(&run->array);
  return reversed(&shown);
}

static short_text numpy_shape_text(const session *run) {
  zest_array shape = numpy_shape(run);
  return lengths_text(shape.size, shape.dims, ',');
}

static bool was_derived(const session *run) {
  return run->chosen->work == TASK_COMPRESS && derives_tolerance(run->chosen->mode.kind);
}

/* A fit's parameters depend on the values, so its own flags cannot decode it. */
static bool needs_expert_flag(const session *run) {
  const options *chosen = run->chosen;
  return chosen->work == TASK_COMPRESS && !run->has_header &&
         fits_to_bound(&chosen->fit, chosen->mode.kind, run->array.type);
}

static short_text expert_flag(const session *run) {
  const zest_params *params = &run->summary.params;
  const zest_array *array = &run->array;
  return short_format("-c %u %u %u %d%s%s%s", params->minbits, params->maxbits, params->maxprec,
                      params->minexp, is_plain(array) ? "" : " --no-header",
                      array->separate ? " --separate " : "",
                      array->separate ? separate_text(array).text : "");
}

/* zfp's line, which scripts parse. What zest adds comes last. */
static void print_statistics(const session *run) {
  const zest_array *array = &run->array;
  zest_field field = four_lengths(run);
  const deviation *error = &run->error;
  fprintf(stderr,
          "type=%s nx=%" PRIu64 " ny=%" PRIu64 " nz=%" PRIu64 " nw=%" PRIu64 " raw=%" PRIu64
          " zfp=%" PRIu64 " ratio=%.3g rate=%.4g",
          type_names[array->type], field.size[0], field.size[1], field.size[2], field.size[3],
          array_bytes(array), run->summary.size, session_ratio(run), rate(run));
  if (run->chosen->statistics) {
    fprintf(stderr, " rmse=%.4g nrmse=%.4g maxe=%.4g psnr=%.2f", deviation_rmse(error),
            deviation_nrmse(error), error->max_error, deviation_psnr(error));
    if (error->missing) {
      fprintf(stderr, " missing=%" PRIu64, error->missing);
    }
  }
  if (was_derived(run)) {
    fprintf(stderr, " tolerance=%.17g", run->mode.value);
  }
  if (!is_plain(array)) {
    fprintf(stderr, " shape=%s", numpy_shape_text(run).text);
  }
  if (array->separate) {
    fprintf(stderr, " separate=%s", separate_text(array).text);
  }
  fputc('\n', stderr);
}

/* A header does not tell a fit from the same expert parameters, and keeps only a power of two that
 * is within a factor of two of its tolerance. That of a widened type has been tightened. */
static void print_fitted_tolerance(const session *run) {
  const zest_params *params = &run->mode.params;
  zest_type type = part_type(run->array.type);
  if (run->mode.kind == MODE_EXPERT && is_field_type(type) && is_floating(type) &&
      params->minbits <= 1 && params->maxbits == UNLIMITED_BITS &&
      params->minexp > DBL_MIN_EXP - DBL_MANT_DIG) {
    printf("tolerance:      if fitted, between %g and %g, plus any pointwise bound\n",
           ldexp(0.5, params->minexp), ldexp(2, params->minexp));
  }
}

static void print_array(const session *run) {
  const zest_array *array = &run->array;
  printf("type:           %s\n", type_names[array->type]);
  printf("dimensions:     %s (x first), or --shape %s\n", array_text(array).text,
         numpy_shape_text(run).text);
  if (!is_plain(array)) {
    printf("separate axes:  %s\n", array->separate ? separate_text(array).text : "none");
    printf("layout:         %s order, %s-endian\n", has_fortran_order(array) ? "Fortran" : "C",
           array->layout & ZEST_LAYOUT_BIG_ENDIAN ? "big" : "little");
  }
}

static void print_info(const session *run) {
  const zest_trailer_info *trailer = &run->summary.trailer;
  print_array(run);
  printf("mode:           %s\n", mode_text(&run->mode).text);
  print_fitted_tolerance(run);
  printf("raw:            %" PRIu64 " bytes\n", array_bytes(&run->array));
  printf("compressed:     %" PRIu64 " bytes, ratio %.3g, %.4g bits a value\n", run->summary.size,
         session_ratio(run), rate(run));
  printf("index:          %s\n", trailer->index_bytes
                                     ? short_format("%" PRIu64 " bytes", trailer->index_bytes).text
                                 : run->summary.fixed_rate ? "not needed"
                                                           : "none");
  printf("missing values: %" PRIu64 "\n", trailer->missing_values);
  printf("checksum:       %s%s\n", trailer->has_checksum ? "stored, " : "",
         checksum_names[trailer->has_checksum]);
}

typedef struct phase {
  const char *name;
  double seconds;
} phase;

enum { PHASES = 5 };

static void list_phases(const session *run, phase phases[PHASES]) {
  zest_timing timing;
  zest_stream_timing(run->stream, &timing);
  phases[0] = (phase){"setup", timing.setup};
  phases[1] = (phase){"transfers", timing.transfers};
  phases[2] = (phase){"kernels", timing.kernels};
  phases[3] = (phase){"io", file_seconds};
  phases[4] = (phase){"total", seconds_now() - run->start_seconds};
}

static void print_timing(const session *run) {
  phase phases[PHASES];
  list_phases(run, phases);
  fputs("seconds:", stderr);
  for (size_t at = 0; at < PHASES; at++) {
    fprintf(stderr, " %s=%.6f", phases[at].name, phases[at].seconds);
  }
  fprintf(stderr, " (%s, %s)\n", policy_names[zest_stream_execution(run->stream)],
          zest_stream_processor(run->stream));
}

static json_t *timing_as_json(const session *run) {
  phase phases[PHASES];
  list_phases(run, phases);
  json_t *timing = json_pack("{ss ss}", "policy", policy_names[zest_stream_execution(run->stream)],
                             "processor", zest_stream_processor(run->stream));
  for (size_t at = 0; at < PHASES; at++) {
    json_object_set_new(timing, phases[at].name, json_real(phases[at].seconds));
  }
  return timing;
}

static json_t *stream_as_json(const session *run) {
  const zest_array *array = &run->array;
  zest_field field = four_lengths(run);
  const zest_params *params = &run->summary.params;
  uint32_t maxbits = run->mode.kind == MODE_EXPERT ? run->mode.params.maxbits : params->maxbits;
  zest_array shape = numpy_shape(run);
  uint64_t missing = larger(run->summary.trailer.missing_values, run->error.missing);
  return json_pack("{ss si sI sI sI sI so ss s{sI sI sI si} sb sI sI sf sf sI sI sb}", "type",
                   type_names[array->type], "dims", (int)array->dims, "nx",
                   (json_int_t)field.size[0], "ny", (json_int_t)field.size[1], "nz",
                   (json_int_t)field.size[2], "nw", (json_int_t)field.size[3], "shape",
                   json_lengths(shape.size, shape.dims), "mode", mode_names[run->mode.kind],
                   "params", "minbits", (json_int_t)params->minbits, "maxbits", (json_int_t)maxbits,
                   "maxprec", (json_int_t)params->maxprec, "minexp", params->minexp, "header",
                   run->has_header, "raw", (json_int_t)array_bytes(array), "zfp",
                   (json_int_t)run->summary.size, "ratio", session_ratio(run), "rate", rate(run),
                   "index_bytes", (json_int_t)run->summary.trailer.index_bytes, "missing",
                   (json_int_t)missing, "checksum", run->summary.trailer.has_checksum);
}

static void add_arrangement(json_t *report, const zest_array *array) {
  uint64_t axes[ZEST_MAX_AXES];
  json_object_set_new(report, "separate", json_lengths(axes, list_separate_axes(array, axes)));
  json_object_set_new(report, "fortran_order", json_boolean(has_fortran_order(array)));
  json_object_set_new(report, "big_endian", json_boolean(array->layout & ZEST_LAYOUT_BIG_ENDIAN));
}

static void add_fit(json_t *report, const session *run) {
  const fit_choice *fit = &run->chosen->fit;
  json_object_set_new(report, "fit", json_string(effort_names[fit->effort]));
  json_object_set_new(report, "pointwise", json_real(fit->pointwise));
  json_object_set_new(report, "non_negative", json_boolean(fit->non_negative));
  if (needs_expert_flag(run)) {
    json_object_set_new(report, "decode_with", json_string(expert_flag(run).text));
  }
}

static void print_json(const session *run) {
  const options *chosen = run->chosen;
  json_t *report = stream_as_json(run);
  if (!is_plain(&run->array)) {
    add_arrangement(report, &run->array);
  }
  if (run->mode.kind == MODE_ACCURACY) {
    json_object_set_new(report, "tolerance", json_figure(run->mode.value));
  }
  if (chosen->work == TASK_COMPRESS &&
      is_fitted(&chosen->fit, chosen->mode.kind, run->array.type)) {
    add_fit(report, run);
  }
  if (chosen->statistics) {
    json_object_set_new(report, "rmse", json_figure(deviation_rmse(&run->error)));
    json_object_set_new(report, "nrmse", json_figure(deviation_nrmse(&run->error)));
    json_object_set_new(report, "maxe", json_figure(run->error.max_error));
    json_object_set_new(report, "psnr", json_figure(deviation_psnr(&run->error)));
  }
  if (chosen->timing) {
    json_object_set_new(report, "timing", timing_as_json(run));
  }
  json_object_set(report, "warnings", run->warnings);
  bool taken = run->outputs[STREAM_OUTPUT].is_standard || run->outputs[RAW_OUTPUT].is_standard;
  json_print(taken ? stderr : stdout, report, 0);
}

void print_report(const session *run) {
  const options *chosen = run->chosen;
  progress_clear();
  if (!chosen->json && chosen->stream && needs_expert_flag(run)) {
    notice("the stream has no header, so decode it with its type, its shape and %s",
           expert_flag(run).text);
  }
  if (chosen->json) {
    print_json(run);
  } else if (chosen->work == TASK_INFO) {
    print_info(run);
  } else if (!chosen->quiet) {
    print_statistics(run);
  }
  if (chosen->timing && !chosen->json) {
    print_timing(run);
  }
  finish_stdout();
}

#include "bench/report.h"

#include "bench/warnings.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>
#include <time.h>

static json_t *describe_system(const bench *state) {
  struct utsname system;
  uname(&system);
  char date[sizeof "2000-01-01"];
  time_t now = time(NULL);
  strftime(date, sizeof date, "%F", gmtime(&now));
  return json_pack("{ss ss? ss si ss ss ss}", "zest", zest_version(), "peer",
                   state->rival ? peer_version(state->rival) : NULL, "cpu", processor_model().text,
                   "cores", (int)available_threads(), "os",
                   short_format("%s %s %s", system.sysname, system.release, system.machine).text,
                   "compiler", ZEST_COMPILER, "date", date);
}

static void print_system(const report *out) {
  const bench *state = out->state;
  fprintf(out->table, "zest %s on %s, %u threads\n", zest_version(), processor_model().text,
          available_threads());
  for (zest_exec policy = 0; policy < POLICY_COUNT; policy++) {
    const backend *end = &state->host.backends[policy];
    if (end->available) {
      fprintf(out->table, "  %s: %s, set up in %s ms\n", policy_names[policy],
              zest_stream_processor(end->stream), figure_text(1e3 * end->setup_seconds).text);
    } else if (end->stream) {
      fprintf(out->table, "  %s: not run: %s\n", policy_names[policy],
              zest_stream_error(end->stream));
    }
  }
  if (state->rival) {
    fprintf(out->table, "  peer: %s\n", peer_version(state->rival));
  }
}

void report_open(report *out, bench *state, const char *csv_path, const char *json_path) {
  *out = (report){.state = state,
                  .system = describe_system(state),
                  .results = json_array(),
                  .targets = json_array()};
  report_file_open(&out->csv, csv_path);
  report_file_open(&out->json, json_path);
  out->table = out->csv.text == stdout || out->json.text == stdout ? stderr : stdout;
  print_system(out);
}

/* A leading apostrophe keeps spreadsheets from running a file's name as a formula. */
static void write_csv_text(FILE *csv, const char *text) {
  fputs(*text && strchr("=+-@\t\r\n ", *text) ? "\"'" : "\"", csv);
  for (; *text; text++) {
    if (*text == '"') {
      fputc('"', csv);
    }
    fputc(*text, csv);
  }
  fputc('"', csv);
}

static void write_csv_line(FILE *csv, json_t *row, bool names) {
  const char *separator = "";
  const char *name = NULL;
  json_t *value = NULL;
  json_object_foreach(row, name, value) {
    fputs(separator, csv);
    separator = ",";
    if (names) {
      fputs(name, csv);
    } else if (json_is_string(value)) {
      write_csv_text(csv, json_string_value(value));
    } else if (!json_is_null(value)) {
      json_dumpf(value, csv, JSON_ENCODE_ANY | JSON_REAL_PRECISION(6));
    }
  }
  fputc('\n', csv);
}

static json_t *joined(const json_t *sentences) {
  char *text = format_text("%s", "");
  for (size_t at = 0; at < json_array_size(sentences); at++) {
    char *longer = format_text("%s%s%s", text, at ? " " : "",
                               json_string_value(json_array_get(sentences, at)));
    free(text);
    text = longer;
  }
  json_t *string = json_string(text);
  free(text);
  return string;
}

static void add_options(json_t *row, const measurement *result) {
  const format *form = &result->expected->form;
  const fit_choice *fit = &form->fit;
  json_object_set_new(row, "fit", json_string(effort_names[fit->effort]));
  json_object_set_new(row, "pointwise", json_real(fit->pointwise));
  json_object_set_new(row, "non_negative", json_boolean(fit->non_negative));
  json_object_set_new(row, "checksum", json_string(checksum_choices[form->checksum]));
  json_object_set_new(row, "keep_missing", json_boolean(keeps_missing(form)));
  json_object_set_new(row, "fill", form->fill ? json_text(form->fill) : json_null());
  json_object_set_new(row, "scan", json_boolean(form->scans));
  json_object_set_new(row, "ghost_cells", json_boolean(result->on.ghosts));
}

/* Columns are only ever added at the end. */
static void write_csv(const report *out, json_t *record, const measurement *result) {
  FILE *csv = out->csv.text;
  json_t *row = json_copy(record);
  json_object_update(row, out->system);
  json_object_set_new(row, "warnings", joined(result->expected->warnings));
  add_options(row, result);
  if (json_array_size(out->results) == 0) {
    write_csv_line(csv, row, true);
  }
  write_csv_line(csv, row, false);
  fflush(csv);
  json_decref(row);
}

static void set_figure(json_t *row, const char *name, double value) {
  json_object_set_new(row, name, json_figure(value));
}

static json_t *describe_case(const report *out, const measurement *result) {
  const zest_field *field = &result->input->field;
  const format *form = &result->expected->form;
  const engine *on = &result->on;
  return json_pack(
      "{so ss si ss sI ss so sb sb ss ss ss si ss}", "field", json_text(result->input->name),
      "type", type_codes[field->type], "dims", (int)field->dims, "shape", shape_text(field).text,
      "bytes", (json_int_t)zest_field_bytes(field), "mode", mode_names[form->mode.kind], "value",
      json_figure(form->mode.kind == MODE_REVERSIBLE ? NAN : form->mode.value), "header",
      form->header, "index", form->index, "library", on->peer ? "peer" : "zest", "policy",
      policy_names[on->policy], "memory", memory_names[on->memory], "threads", (int)on->threads,
      "processor", zest_stream_processor(out->state->host.backends[on->policy].stream));
}

void report_add(report *out, const measurement *result) {
  const reference *expected = result->expected;
  double ratio = compression_ratio(result);
  json_t *row = describe_case(out, result);
  json_object_set_new(row, "compressed_bytes", json_integer((json_int_t)expected->result.size));
  set_figure(row, "ratio", ratio);
  set_figure(row, "rate", 8 * (double)zest_type_size(result->input->field.type) / ratio);
  set_figure(row, "psnr", deviation_psnr(&expected->error));
  set_figure(row, "max_error", expected->error.max_error);
  set_figure(row, "compress_gbps", throughput(result, COMPRESS));
  set_figure(row, "decompress_gbps", throughput(result, DECOMPRESS));
  set_figure(row, "roof_gbps", result->roof);
  set_figure(row, "compress_seconds", result->seconds[COMPRESS]);
  set_figure(row, "decompress_seconds", result->seconds[DECOMPRESS]);
  set_figure(row, "setup_seconds", result->setup_seconds);
  set_figure(row, "first_compress_seconds", result->first_seconds[COMPRESS]);
  set_figure(row, "first_decompress_seconds", result->first_seconds[DECOMPRESS]);
  json_object_set_new(row, "check", json_string(result->remark));
  if (out->csv.text) {
    write_csv(out, row, result);
  }
  add_options(row, result);
  json_object_set(row, "warnings", expected->warnings);
  json_array_append_new(out->results, row);
  out->any_wrong |= result->wrong;
}

short_text figure_text(double value) {
  if (isnan(value)) {
    return short_format("-");
  }
  return short_format("%.*f", value >= 100 ? 0 : value >= 10 ? 1 : value >= 1 ? 2 : 3, value);
}

short_text figure_pair_text(const double pair[DIRECTIONS]) {
  return short_format("%s / %s", figure_text(pair[COMPRESS]).text,
                      figure_text(pair[DECOMPRESS]).text);
}

static short_text percent_text(double share) {
  return isnan(share) ? short_format("-") : short_format("%.0f%%", 100 * share);
}

short_text engine_text(const engine *on) {
  const char *library = on->peer ? "peer " : "";
  const char *policy = policy_names[on->policy];
  if (is_gpu(on->policy)) {
    return short_format("%s%s %s", library, policy, memory_names[on->memory]);
  }
  return on->policy == ZEST_EXEC_OMP ? short_format("%s%s=%u", library, policy, on->threads)
                                     : short_format("%s%s", library, policy);
}

#define ROW "%-34s %-18s %7s %7s %9s %13s %5s %11s %5s"
#define FIRST_CALL_COLUMNS " %9s %8s %8s %8s"

static void print_heading(report *out, const sample *input) {
  short_text heading = sample_text(input);
  if (strcmp(heading.text, out->heading.text) == 0) {
    return;
  }
  out->heading = heading;
  fprintf(out->table, "\n%s\n" ROW, heading.text, "mode", "back end", "ratio", "PSNR", "max error",
          "compress GB/s", "roof", "decode GB/s", "roof");
  if (out->state->first_call) {
    fprintf(out->table, FIRST_CALL_COLUMNS, "us: first", "steady", "first", "steady");
  }
  fputs("  check\n", out->table);
}

void report_print(report *out, const measurement *result) {
  const reference *expected = result->expected;
  double in = throughput(result, COMPRESS);
  double back = throughput(result, DECOMPRESS);
  print_heading(out, result->input);
  fprintf(out->table, ROW, format_name(&expected->form).text, engine_text(&result->on).text,
          figure_text(compression_ratio(result)).text,
          short_format("%.2f", deviation_psnr(&expected->error)).text,
          short_format("%.3g", expected->error.max_error).text, figure_text(in).text,
          percent_text(in / result->roof).text, figure_text(back).text,
          percent_text(back / result->roof).text);
  if (out->state->first_call) {
    fprintf(out->table, FIRST_CALL_COLUMNS, figure_text(1e6 * result->first_seconds[COMPRESS]).text,
            figure_text(1e6 * result->seconds[COMPRESS]).text,
            figure_text(1e6 * result->first_seconds[DECOMPRESS]).text,
            figure_text(1e6 * result->seconds[DECOMPRESS]).text);
  }
  fprintf(out->table, "  %s\n", result->remark);
  fflush(out->table);
}

static json_t *report_copy_rates(const report *out) {
  json_t *backends = json_object();
  for (zest_exec policy = 0; policy < POLICY_COUNT; policy++) {
    const backend *end = &out->state->host.backends[policy];
    const char *name = policy_names[policy];
    if (end->copy_rate > 0) {
      fprintf(out->table, "%s copies at %s GB/s, reads plus writes\n", name,
              figure_text(end->copy_rate).text);
    }
    if (end->link_rate > 0) {
      fprintf(out->table, "%s's link carries %s GB/s\n", name, figure_text(end->link_rate).text);
    }
    if (end->available) {
      json_object_set_new(
          backends, name,
          json_pack("{ss sf so so}", "processor", zest_stream_processor(end->stream),
                    "setup_seconds", end->setup_seconds, "copy_gbps",
                    json_figure(end->copy_rate > 0 ? end->copy_rate : NAN), "link_gbps",
                    json_figure(end->link_rate > 0 ? end->link_rate : NAN)));
    }
  }
  return backends;
}

void report_close(report *out) {
  fputc('\n', out->table);
  bool has_results = json_array_size(out->results) > 0;
  bool has_targets = json_array_size(out->targets) > 0;
  json_t *document =
      json_pack("{so so so so so}", "system", out->system, "backends", report_copy_rates(out),
                "results", out->results, "targets", out->targets, "warnings", take_warnings());
  if (out->json.text) {
    json_print(out->json.text, document, JSON_INDENT(1) | JSON_REAL_PRECISION(6));
  } else {
    json_decref(document);
  }
  report_file_close(&out->csv, has_results);
  report_file_close(&out->json, has_results || has_targets);
  finish_stdout();
}

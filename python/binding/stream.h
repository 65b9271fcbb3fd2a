// A zest_stream, with its settings and its calls on whole arrays.
#pragma once

#include <nanobind/nanobind.h>
#include <sys/mman.h>
#include <zest.h>

#include <algorithm>
#include <exception>
#include <utility>

#include "errors.h"
#include "view.h"

class Stream {
public:
  zest_stream *const handle = zest_stream_open();
  uint32_t warnings = 0; // of the latest call that coded values

  Stream() {
    if (!handle) {
      throw std::bad_alloc();
    }
  }
  Stream(const Stream &) = delete;
  Stream &operator=(const Stream &) = delete;
  ~Stream() { zest_stream_close(handle); }

  void check(zest_status status, int error_number = 0) const {
    if (status != ZEST_OK) {
      raise_status(status, zest_stream_error(handle), error_number);
    }
  }

  // Makes calls that may take long, without the GIL.
  template <class Call>
  void run(Call call) const {
    zest_status status;
    int error_number;
    {
      nb::gil_scoped_release released;
      status = call();
      error_number = errno;
    }
    check(status, error_number);
  }

  // At most so many threads, or with 0 all that the build offers. Without OpenMP that is one.
  void use_host(int64_t threads) const {
    set_option(ZEST_OPTION_THREADS, threads);
    zest_status status =
        zest_stream_set_execution(handle, threads == 1 ? ZEST_EXEC_SERIAL : ZEST_EXEC_OMP);
    check(status == ZEST_ERROR_UNAVAILABLE ? ZEST_OK : status);
  }

  void set_option(zest_option option, int64_t value) const {
    check(zest_stream_set_option(handle, option, value));
  }

  // Withdraws all else that an earlier call may have set, since a GPU's stream is used again.
  void configure(int fit, double pointwise, bool non_negative, bool index, bool checksum,
                 bool keep_missing) {
    warnings = 0;
    check(zest_stream_set_reversible(handle));
    check(zest_stream_set_fill(handle, ZEST_FLOAT, nullptr));
    check(zest_stream_set_magnitude(handle, -1));
    check(zest_stream_set_pointwise(handle, pointwise));
    set_option(ZEST_OPTION_FIT, fit);
    set_option(ZEST_OPTION_NON_NEGATIVE, non_negative);
    set_option(ZEST_OPTION_INDEX, index);
    set_option(ZEST_OPTION_CHECKSUM, checksum ? ZEST_CHECKSUM_PARALLEL : ZEST_CHECKSUM_OFF);
    set_option(ZEST_OPTION_KEEP_MISSING, keep_missing);
  }

  void complete_axes(View &view) const { check(zest_array_params(handle, &view.array, nullptr)); }

  double set_relative(double fraction, const View &view, bool extends) const {
    double tolerance = 0;
    run([&] {
      return view.for_each_field([&](const zest_field &field, const void *data) {
        return std::exchange(extends, true)
                   ? zest_stream_extend_relative_accuracy(handle, &field, data, &tolerance)
                   : zest_stream_set_relative_accuracy(handle, fraction, &field, data, &tolerance);
      });
    });
    return tolerance;
  }

  // The largest magnitude among the valid values.
  double magnitude(const View &view) const {
    double largest = 0;
    run([&] {
      return view.for_each_field([&](const zest_field &field, const void *data) {
        zest_range range{};
        zest_status status = zest_field_range(handle, &field, data, &range);
        largest = std::max({largest, range.max, -range.min});
        return status;
      });
    });
    return largest;
  }

  // `slab_at` gives the view of each slab by its number. An exception of its own, such as Ctrl-C's,
  // ends the search and is raised again from here.
  void set_target(int target, double goal, const View &whole, const nb::callable &slab_at) const {
    Slabs slabs{slab_at, {}, {}};
    try {
      run([&] {
        return zest_stream_set_array_target(handle, zest_target(target), goal, &whole.array,
                                            nullptr, give_slab, &slabs, nullptr);
      });
    } catch (...) {
      std::rethrow_exception(slabs.failure ? slabs.failure : std::current_exception());
    }
  }

  // The bound allows for every value being a different NaN. Real masks take little, and one that
  // takes more than this costs a second try.
  size_t likely_capacity(const View &view) const {
    int64_t keeps_missing = zest_stream_option(handle, ZEST_OPTION_KEEP_MISSING);
    set_option(ZEST_OPTION_KEEP_MISSING, 0);
    size_t bound = zest_array_bound(handle, &view.array);
    check(bound ? ZEST_OK : ZEST_ERROR_ARGUMENT);
    set_option(ZEST_OPTION_KEEP_MISSING, keeps_missing);
    return bound + bound / 16 + 256;
  }

  // Gives the stream's size, which is above the capacity if nothing was written.
  size_t compress_into(const View &view, void *buffer, size_t capacity) {
    zest_result result{};
    run([&] {
      zest_status status =
          zest_compress_array(handle, &view.array, view.data, buffer, capacity, &result);
      return status == ZEST_ERROR_CAPACITY ? ZEST_OK : status;
    });
    warnings = result.warnings;
    return result.size;
  }

  nb::object compress(const View &view) {
    for (size_t capacity = likely_capacity(view);;) {
      nb::object bytes = allocate_bytes(capacity);
      size_t size = compress_into(view, PyBytes_AS_STRING(bytes.ptr()), capacity);
      if (size <= capacity) {
        return shorten(std::move(bytes), size);
      }
      capacity = size;
    }
  }

  // A header can claim any shape, so this also checks that the stream could hold it.
  std::unique_ptr<View> read_header(const View &bytes) {
    auto stored = std::make_unique<View>();
    zest_header header;
    run([&] {
      return zest_read_array_header(handle, bytes.data, bytes.values(), &stored->array, &header);
    });
    if (header.min_size > bytes.values()) {
      throw Damage("The stream is cut short: it has " + std::to_string(bytes.values()) +
                   " bytes and needs at least " + std::to_string(header.min_size) + ".");
    }
    bool is_plain = header.bits <= 8 * ZEST_HEADER_MAX_BYTES;
    latest = {stored->array, header.params, is_plain ? bytes.values() : 0};
    // A GPU that is told the mode need not fetch the header again.
    check(zest_stream_set_params(handle, &header.params));
    return stored;
  }

  // Fetching a header from a GPU takes a copy and two waits. So a stream as long as the
  // latest plain one is first taken to be like it, and `decompress_plain` checks that as it
  // decodes.
  std::unique_ptr<View> guess_header(const View &bytes) const {
    if (!latest.size || latest.size != bytes.values()) {
      return nullptr;
    }
    check(zest_stream_set_params(handle, &latest.params));
    auto stored = std::make_unique<View>();
    stored->array = latest.array;
    return stored;
  }

  void decompress_plain(const View &bytes, const View &into, nb::handle /*origin*/) {
    zest_result result{};
    run([&] {
      return into.for_each_field([&](const zest_field &field, void *data) {
        return zest_decompress(handle, &field, data, bytes.data, bytes.values(), &result);
      });
    });
    warnings = result.warnings;
  }

  void decompress(const View &bytes, const View &into, nb::handle origin) {
    Origin first(origin);
    zest_result result{};
    run([&] {
      return zest_decompress_array(handle, &into.array, first.get(), into.data, bytes.data,
                                   bytes.values(), &result);
    });
    warnings = result.warnings;
  }

private:
  struct {
    zest_array array;
    zest_params params;
    uint64_t size;
  } latest{};

  struct Slabs {
    const nb::callable &slab_at;
    nb::object latest;
    std::exception_ptr failure;
  };

  static zest_status give_slab(void *user, uint64_t number, zest_array *slab, const void **data) {
    auto *slabs = static_cast<Slabs *>(user);
    nb::gil_scoped_acquire acquired;
    try {
      slabs->latest = slabs->slab_at(number);
      const View &view = nb::cast<const View &>(slabs->latest);
      *slab = view.array;
      *data = view.data;
      return ZEST_OK;
    } catch (...) {
      slabs->failure = std::current_exception();
      return ZEST_ERROR_ARGUMENT;
    }
  }

  // glibc maps afresh what is larger than any block that was freed, so giving back a little would
  // make every later call fault its pages in.
  static nb::object shorten(nb::object bytes, size_t size) {
    if (8 * size >= 7 * size_t(PyBytes_GET_SIZE(bytes.ptr()))) {
      Py_SET_SIZE(bytes.ptr(), Py_ssize_t(size));
      PyBytes_AS_STRING(bytes.ptr())[size] = '\0';
      return bytes;
    }
    PyObject *shrunk = bytes.release().ptr();
    if (_PyBytes_Resize(&shrunk, Py_ssize_t(size)) != 0) {
      throw nb::python_error();
    }
    return nb::steal(shrunk);
  }

  // Faults on small pages would take longer than the coding. NumPy gives the same advice.
  static nb::object allocate_bytes(size_t size) {
    constexpr uintptr_t huge_page = 2 << 20;
    nb::object bytes = nb::steal(PyBytes_FromStringAndSize(nullptr, Py_ssize_t(size)));
    if (!bytes.is_valid()) {
      throw nb::python_error();
    }
    if (size >= 2 * huge_page) {
      char *start = PyBytes_AS_STRING(bytes.ptr());
      size_t skipped = -reinterpret_cast<uintptr_t>(start) % huge_page;
      madvise(start + skipped, size - skipped, MADV_HUGEPAGE); // only for speed, so it may fail
    }
    return bytes;
  }
};

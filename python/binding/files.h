// Readers and writers. Each needs its stream to outlive it.
#pragma once

#include <nanobind/nanobind.h>
#include <zest.h>

#include <algorithm>

#include "stream.h"
#include "view.h"

class Reader {
public:
  View stored;

  Reader(Stream &stream, int descriptor) : stream(stream) { open(zest_descriptor_io(descriptor)); }

  // The bytes may be on the stream's GPU.
  Reader(Stream &stream, const View &bytes) : stream(stream), bytes(&bytes) {
    open({this, read_bytes, nullptr, 0, bytes.values(), {}});
  }

  Reader(const Reader &) = delete;
  Reader &operator=(const Reader &) = delete;
  ~Reader() { zest_reader_close(handle, nullptr); }

  zest_summary describe() const {
    zest_summary summary;
    stream.check(zest_reader_describe(handle, &summary));
    return summary;
  }

  void read(const View &into, nb::handle origin) {
    Origin first(origin);
    stream.run([&] { return zest_reader_next_array(handle, &into.array, first.get(), into.data); });
    stream.warnings = describe().warnings;
  }

private:
  Stream &stream;
  const View *bytes = nullptr;
  zest_reader *handle = nullptr;

  void open(const zest_io &io) {
    stream.run([&] { return zest_reader_open_array(stream.handle, &io, &stored.array, &handle); });
  }

  static zest_status read_bytes(void *user, uint64_t offset, void *to, size_t *size) {
    const auto *reader = static_cast<const Reader *>(user);
    uint64_t length = reader->bytes->values();
    *size = std::min<uint64_t>(*size, length - std::min(offset, length));
    return *size ? zest_copy(reader->stream.handle, to, reader->bytes->data + offset, *size)
                 : ZEST_OK;
  }
};

class Writer {
public:
  Writer(Stream &stream, int descriptor, const View &whole) : stream(stream) {
    zest_io io = zest_descriptor_io(descriptor);
    stream.run([&] { return zest_writer_open_array(stream.handle, &io, &whole.array, &handle); });
  }

  Writer(const Writer &) = delete;
  Writer &operator=(const Writer &) = delete;
  ~Writer() { zest_writer_close(handle, nullptr); }

  void write(const View &slab) {
    stream.run([&] { return zest_writer_next_array(handle, &slab.array, slab.data, nullptr); });
  }

  void finish() {
    zest_summary summary{};
    stream.run([&] { return zest_writer_close(std::exchange(handle, nullptr), &summary); });
    stream.warnings = summary.warnings;
  }

private:
  Stream &stream;
  zest_writer *handle = nullptr;
};

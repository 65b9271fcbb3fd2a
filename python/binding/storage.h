// The chunks of Zarr and HDF5: zest's own, and zfp's, which are blocks with no header.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include <cstdlib>
#include <memory>
#include <tuple>
#include <utility>

#include "storage/chunk.h"
#include "stream.h"
#include "view.h"

// Serves one chunk, whose values are side by side.
class ChunkCoder {
public:
  ChunkCoder(const Stream &stream, uint32_t goal, double number, bool remembers) {
    coder.stream = stream.handle;
    coder.mode = {goal, number};
    coder.remembers = remembers;
  }

  void expect(uint32_t type, const Shape &shape, uint64_t separate, uint32_t layout) {
    chunk.type = type;
    chunk.layout = layout;
    check(zest_shape_chunk(&coder, unsigned(shape.size()), shape.data(), separate, &chunk));
  }

  static std::unique_ptr<View> describe(const View &bytes) {
    Stream stream;
    ChunkCoder reader(stream, ZEST_CHUNK_LOSSLESS, 0, false);
    auto stored = std::make_unique<View>();
    reader.check(zest_describe_chunk(&reader.coder, bytes.data, bytes.values(), &stored->array));
    return stored;
  }

  void set_fill(uint64_t bits) {
    coder.has_fill = true;
    coder.fill = bits;
  }

  void check_mode() { check(zest_check_chunk_mode(&coder, &chunk)); }

  std::pair<nb::bytes, const char *> encode(const View &values, const View *earlier) {
    void *bytes = nullptr;
    size_t size = 0;
    coder.earlier = earlier ? earlier->data : nullptr;
    coder.earlier_size = earlier ? earlier->values() : 0;
    run(values, [&] { return zest_encode_chunk(&coder, &chunk, values.data, &bytes, &size); });
    std::unique_ptr<void, decltype(&free)> owner(bytes, free);
    return {nb::bytes(bytes, size), coder.message};
  }

  void decode(const View &bytes, const View &values) {
    run(values,
        [&] { return zest_decode_chunk(&coder, &chunk, values.data, bytes.data, bytes.values()); });
  }

private:
  zest_chunk_coder coder{};
  zest_array chunk{};

  void check(zest_status status) const {
    if (status != ZEST_OK) {
      raise_status(status, coder.message, 0);
    }
  }

  template <class Call>
  void run(const View &values, Call call) const {
    View whole;
    whole.array = chunk;
    if (values.values() != whole.values() * zest_type_size(zest_type(chunk.type))) {
      throw Refusal("The buffer has another size than the chunk's values.");
    }
    zest_status status;
    {
      nb::gil_scoped_release released;
      status = call();
    }
    check(status);
  }
};

using Params = std::tuple<uint32_t, uint32_t, uint32_t, int32_t>;

inline zest_params params_of(const Params &given) {
  auto [minbits, maxbits, maxprec, minexp] = given;
  return {minbits, maxbits, maxprec, minexp};
}

// What zfp would write before the blocks that the stream gives for this field.
inline nb::bytes zfp_header(const Stream &stream, const View &view) {
  Stream plain;
  zest_array array = view.array;
  zest_params params;
  stream.check(zest_array_params(stream.handle, &array, &params));
  plain.check(zest_stream_set_params(plain.handle, &params));
  uint8_t header[ZEST_HEADER_MAX_BYTES];
  zest_result result{};
  plain.check(view.for_each_field([&](const zest_field &field, const void *) {
    return zest_write_header(plain.handle, &field, 0, header, sizeof header, &result);
  }));
  return nb::bytes(header, (result.bits + 7) / 8);
}

inline void bind_storage(nb::module_ &module) {
  nb::class_<ChunkCoder>(module, "ChunkCoder")
      .def(nb::init<const Stream &, uint32_t, double, bool>(), nb::keep_alive<1, 2>())
      .def("expect", &ChunkCoder::expect)
      .def_static("describe", &ChunkCoder::describe)
      .def("set_fill", &ChunkCoder::set_fill)
      .def("check_mode", &ChunkCoder::check_mode)
      .def("encode", &ChunkCoder::encode, nb::arg("values"), nb::arg("earlier").none())
      .def("decode", &ChunkCoder::decode);
  module.def("use_bare_blocks", [](const Stream &stream) {
    stream.set_option(ZEST_OPTION_HEADER, 0);
    stream.set_option(ZEST_OPTION_KEEP_MISSING, 0);
  });
  module.def("set_params", [](const Stream &stream, const Params &given) {
    zest_params params = params_of(given);
    stream.check(zest_stream_set_params(stream.handle, &params));
  });
  module.def("zfp_header", zfp_header);
}

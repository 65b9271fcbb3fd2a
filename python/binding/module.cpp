// zestpy._core: the library's calls, nearly one for one. zestpy/_core.pyi describes them.
#include <nanobind/nanobind.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/unique_ptr.h>
#include <nanobind/stl/vector.h>
#include <zest.h>

#include "errors.h"
#include "files.h"
#include "storage.h"
#include "stream.h"
#include "view.h"

using namespace nb::literals;

namespace {

template <auto member>
void bind_member(nb::class_<View> &view, const char *name) {
  view.def_prop_rw(
      name, [](const View &self) { return self.array.*member; },
      [](View &self, uint64_t value) { self.array.*member = value; });
}

template <class Value>
auto setter(zest_status (*set)(zest_stream *, Value)) {
  return [set](const Stream &self, Value value) { self.check(set(self.handle, value)); };
}

void bind_view(nb::module_ &module) {
  nb::class_<View> view(module, "View");
  view.def(nb::init<uint32_t, const Shape &>())
      .def_static("of_buffer", &View::of_buffer)
      .def_static("of_tensor", &View::of_tensor)
      .def_static("of_bytes", &View::of_bytes)
      .def_prop_ro("shape", &View::shape)
      .def_prop_ro("is_contiguous", &View::is_contiguous)
      .def("transpose", &View::transpose);
  bind_member<&zest_array::type>(view, "type");
  bind_member<&zest_array::separate>(view, "separate");
  bind_member<&zest_array::layout>(view, "layout");
  bind_member<&zest_array::fill>(view, "fill");
}

void bind_stream(nb::module_ &module) {
  nb::class_<Stream>(module, "Stream")
      .def(nb::init<>())
      .def_ro("warnings", &Stream::warnings)
      .def("warning",
           [](const Stream &self, uint32_t bit) {
             return zest_stream_warning(self.handle, zest_warning(bit));
           })
      .def("use_host", &Stream::use_host)
      .def("use_gpu",
           [](const Stream &self, int policy) {
             self.run([&] { return zest_stream_set_execution(self.handle, zest_exec(policy)); });
           })
      .def("configure", &Stream::configure)
      .def("set_rate", setter(zest_stream_set_rate))
      .def("set_precision", setter(zest_stream_set_precision))
      .def("set_accuracy", setter(zest_stream_set_accuracy))
      .def("set_magnitude", setter(zest_stream_set_magnitude))
      .def("set_fill",
           [](const Stream &self, uint32_t type, uint64_t bits) {
             self.check(zest_stream_set_fill(self.handle, zest_type(type), &bits));
           })
      .def("set_relative", &Stream::set_relative)
      .def("set_target", &Stream::set_target)
      .def("complete_axes", &Stream::complete_axes)
      .def("magnitude", &Stream::magnitude)
      .def("likely_capacity", &Stream::likely_capacity)
      .def("compress", &Stream::compress)
      .def("compress_into",
           [](Stream &self, const View &view, const View &bytes) {
             return self.compress_into(view, bytes.data, bytes.values());
           })
      .def("read_header", &Stream::read_header)
      .def("guess_header", &Stream::guess_header)
      .def("decompress_plain", &Stream::decompress_plain, "bytes"_a, "into"_a, "origin"_a.none())
      .def("decompress", &Stream::decompress, "bytes"_a, "into"_a, "origin"_a.none());
}

void bind_files(nb::module_ &module) {
  nb::class_<zest_summary>(module, "Summary")
      .def_prop_ro("params",
                   [](const zest_summary &self) {
                     return std::tuple(self.params.minbits, self.params.maxbits,
                                       self.params.maxprec, self.params.minexp);
                   })
      .def_prop_ro("mode", [](const zest_summary &self) { return +zest_params_mode(&self.params); })
      .def_prop_ro("index", [](const zest_summary &self) { return self.trailer.index_bytes > 0; })
      .def_prop_ro("checksum",
                   [](const zest_summary &self) { return self.trailer.has_checksum > 0; })
      .def_prop_ro("missing", [](const zest_summary &self) { return self.trailer.missing_values; });
  nb::class_<Reader>(module, "Reader")
      .def(nb::init<Stream &, int>(), nb::keep_alive<1, 2>())
      .def(nb::init<Stream &, const View &>(), nb::keep_alive<1, 2>(), nb::keep_alive<1, 3>())
      .def_ro("stored", &Reader::stored)
      .def("describe", &Reader::describe)
      .def("read", &Reader::read, "into"_a, "origin"_a.none());
  nb::class_<Writer>(module, "Writer")
      .def(nb::init<Stream &, int, const View &>(), nb::keep_alive<1, 2>())
      .def("write", &Writer::write)
      .def("finish", &Writer::finish);
}

} // namespace

NB_MODULE(_core, module) {
  // A daemon thread may still hold its GPU's stream when Python exits.
  nb::set_leak_warnings(false);
  nb::exception<Refusal> refusal(module, "ZestError", PyExc_ValueError);
  nb::exception<Damage> damage(module, "StreamError", refusal);
  refusal.attr("__doc__") = "zest refuses these settings, or this array.";
  damage.attr("__doc__") = "The bytes are cut short, damaged, or no stream at all.";
  module.attr("version") = zest_version();
  bind_view(module);
  bind_stream(module);
  bind_files(module);
  bind_storage(module);
}

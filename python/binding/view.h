// An array as the library sees it. Python lists the slowest axis first, and zest the fastest.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <zest.h>

#include <algorithm>
#include <memory>
#include <string>
#include <vector>

#include "errors.h"

using Shape = std::vector<uint64_t>;

class View {
public:
  zest_array array{};
  uint8_t *data = nullptr;

  View() = default;
  View(const View &) = delete;
  View &operator=(const View &) = delete;
  ~View() { PyBuffer_Release(&buffer); }

  // A type and a shape, with no values.
  View(uint32_t type, const Shape &shape) {
    start(type, shape.size());
    std::reverse_copy(shape.begin(), shape.end(), array.size);
  }

  // These two give nothing for a layout that a zest_array cannot describe. The buffer's format is
  // not asked for, since NumPy has none for bfloat16.
  static std::unique_ptr<View> of_buffer(nb::handle owner, uint32_t type) {
    auto view = borrow(owner, PyBUF_STRIDES);
    view->start(type, view->buffer.ndim);
    return view->lay_out(view->buffer.shape, view->buffer.strides, 1) ? std::move(view) : nullptr;
  }

  static std::unique_ptr<View> of_tensor(const nb::ndarray<nb::ro> &tensor, uint32_t type) {
    auto view = std::make_unique<View>();
    view->tensor = tensor;
    view->data = static_cast<uint8_t *>(const_cast<void *>(tensor.data()));
    view->start(type, tensor.ndim());
    return view->lay_out(tensor.shape_ptr(), tensor.stride_ptr(), zest_type_size(zest_type(type)))
               ? std::move(view)
               : nullptr;
  }

  static std::unique_ptr<View> of_bytes(nb::handle owner) {
    auto view = borrow(owner, PyBUF_SIMPLE);
    view->start(ZEST_UINT8, 1);
    view->array.size[0] = view->buffer.len;
    return view;
  }

  nb::tuple shape() const {
    nb::list lengths;
    for (unsigned axis = array.dims; axis-- > 0;) {
      lengths.append(array.size[axis]);
    }
    return nb::tuple(lengths);
  }

  uint64_t values() const {
    uint64_t count = 1;
    for (unsigned axis = 0; axis < array.dims; axis++) {
      count *= array.size[axis];
    }
    return count;
  }

  bool is_contiguous() const {
    uint64_t count = 1;
    for (unsigned axis = 0; axis < array.dims; axis++) {
      if (array.stride[axis] && array.stride[axis] != int64_t(count)) {
        return false;
      }
      count *= array.size[axis];
    }
    return true;
  }

  void transpose() {
    std::reverse(array.size, array.size + array.dims);
    std::reverse(array.stride, array.stride + array.dims);
  }

  // Scans take fields, which have four axes at most. `visit` gets each of those that make up the
  // array, with its data.
  template <class Visit>
  zest_status for_each_field(Visit visit) const {
    zest_field field = zest_field_1d(zest_type(array.type), values());
    if (!values()) {
      return ZEST_OK;
    }
    if (!array.dims || (array.dims > 4 && is_contiguous())) {
      return visit(field, data);
    }
    field.dims = std::min(array.dims, 4U);
    std::copy_n(array.size, 4, field.size);
    std::copy_n(array.stride, 4, field.stride);
    uint64_t count = 1;
    for (unsigned axis = 4; axis < array.dims; axis++) {
      count *= array.size[axis];
    }
    zest_status status = ZEST_OK;
    for (uint64_t number = 0; number < count && status == ZEST_OK; number++) {
      status = visit(field, data + offset_of_field(number));
    }
    return status;
  }

private:
  Py_buffer buffer{};
  nb::ndarray<nb::ro> tensor;

  static std::unique_ptr<View> borrow(nb::handle owner, int flags) {
    auto view = std::make_unique<View>();
    if (PyObject_GetBuffer(owner.ptr(), &view->buffer, flags) != 0) {
      throw nb::python_error();
    }
    view->data = static_cast<uint8_t *>(view->buffer.buf);
    return view;
  }

  void start(uint32_t type, size_t dims) {
    if (dims > ZEST_MAX_AXES) {
      throw Refusal("An array has at most " + std::to_string(ZEST_MAX_AXES) + " axes, not " +
                    std::to_string(dims) + ".");
    }
    array.type = type;
    array.dims = uint32_t(dims);
  }

  // To the library a stride of 0 means "contiguous", and not "broadcast".
  template <class Integer>
  bool lay_out(const Integer *sizes, const Integer *strides, size_t unit) {
    auto width = int64_t(zest_type_size(zest_type(array.type)));
    bool fits = reinterpret_cast<uintptr_t>(data) % width == 0;
    for (unsigned axis = 0; axis < array.dims; axis++) {
      unsigned listed = array.dims - 1 - axis;
      int64_t bytes = sizes[listed] > 1 ? strides[listed] * int64_t(unit) : 0;
      array.size[axis] = sizes[listed];
      array.stride[axis] = bytes / width;
      fits = fits && (sizes[listed] <= 1 || (bytes && bytes % width == 0));
    }
    return fits || !values();
  }

  int64_t offset_of_field(uint64_t number) const {
    int64_t offset = 0;
    for (unsigned axis = 4; axis < array.dims; axis++) {
      offset += int64_t(number % array.size[axis]) * array.stride[axis];
      number /= array.size[axis];
    }
    return offset * int64_t(zest_type_size(zest_type(array.type)));
  }
};

// A box's first element as the library takes it, or NULL for the whole array.
class Origin {
public:
  explicit Origin(nb::handle given) : is_given(!given.is_none()) {
    if (is_given) {
      View listed(ZEST_UINT8, nb::cast<Shape>(given));
      std::copy_n(listed.array.size, ZEST_MAX_AXES, places);
    }
  }

  const uint64_t *get() const { return is_given ? places : nullptr; }

private:
  bool is_given;
  uint64_t places[ZEST_MAX_AXES]{};
};

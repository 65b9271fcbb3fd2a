// Statuses as Python exceptions.
#pragma once

#include <nanobind/nanobind.h>
#include <zest.h>

#include <cerrno>
#include <stdexcept>

namespace nb = nanobind;

struct Refusal : std::runtime_error {
  using std::runtime_error::runtime_error;
};

struct Damage : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// Needs the GIL. `error_number` is the errno that the failed call left.
[[noreturn]] inline void raise_status(zest_status status, const char *sentence, int error_number) {
  switch (status) {
  case ZEST_ERROR_TRUNCATED:
  case ZEST_ERROR_CORRUPT:
  case ZEST_ERROR_CHECKSUM:
    throw Damage(sentence);
  case ZEST_ERROR_UNAVAILABLE:
  case ZEST_ERROR_DEVICE:
    throw std::runtime_error(sentence);
  case ZEST_ERROR_MEMORY:
    PyErr_SetString(PyExc_MemoryError, sentence);
    throw nb::python_error();
  case ZEST_ERROR_IO:
    PyErr_SetObject(PyExc_OSError, nb::make_tuple(error_number, sentence).ptr());
    throw nb::python_error();
  default:
    throw Refusal(sentence);
  }
}

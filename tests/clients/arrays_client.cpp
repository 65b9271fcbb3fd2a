// Uses zfp's compressed arrays, which code single blocks in place, and prints digests of their
// bytes and values.
#include <cmath>
#include <cstdio>
#include <functional>
#include <string_view>
#include <vector>

#include <zfp/array1.hpp>
#include <zfp/array2.hpp>
#include <zfp/array3.hpp>
#include <zfp/array4.hpp>
#include <zfp/constarray3.hpp>

namespace {

size_t digest(const void *bytes, size_t size) {
  return std::hash<std::string_view>()({static_cast<const char *>(bytes), size});
}

template <typename Value>
std::vector<Value> wave(size_t count) {
  std::vector<Value> values(count);
  for (size_t i = 0; i < count; i++) {
    values[i] = Value(std::sin(double(i) / 17) + double(i % 5) / 100);
  }
  return values;
}

template <typename Array>
void print(const char *name, const Array &array) {
  std::vector<typename Array::value_type> values(array.size());
  array.get(values.data());
  std::printf("%s: rate %g, bytes %zx, values %zx\n", name, array.rate(),
              digest(array.compressed_data(), array.compressed_size()),
              digest(values.data(), values.size() * sizeof values[0]));
}

// A cache of one block makes nearly every access decode a block and write another back.
template <typename Array>
void update_in_place(const char *name, Array array) {
  array.set(wave<typename Array::value_type>(array.size()).data());
  array.set_cache_size(1);
  for (size_t step = 0; step < 2000; step++) {
    array[step * 7919 % array.size()] += array[step * 31 % array.size()] / 2;
  }
  print(name, array);
  Array copy = array;
  copy[0] = 1;
  print("its copy", copy);
  typename Array::header header(array);
  print("from its header", Array(header, array.compressed_data(), array.compressed_size()));
}

void read_only(const char *name, zfp_config config) {
  print(name, zfp::const_array3d(18, 13, 7, config, wave<double>(18 * 13 * 7).data()));
}

} // namespace

int main() try {
  update_in_place("1D", zfp::array1f(1001, 16));
  update_in_place("2D", zfp::array2d(37, 50, 12));
  update_in_place("3D", zfp::array3f(23, 18, 13, 5.3));
  update_in_place("4D", zfp::array4d(10, 9, 6, 5, 8));
  read_only("rate", zfp_config_rate(7.3, zfp_false));
  read_only("precision", zfp_config_precision(18));
  read_only("accuracy", zfp_config_accuracy(1e-4));
  read_only("reversible", zfp_config_reversible());
  read_only("expert", zfp_config_expert(100, 900, 30, -20));
  return 0;
} catch (const std::exception &error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}

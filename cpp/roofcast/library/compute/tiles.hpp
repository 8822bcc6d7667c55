#pragma once

#include <Eigen/Core>
#include <complex>

#include "roofcast/library/compute/compute.hpp"

namespace roofcast::library {

using Complex = std::complex<double>;

/// This is a part of one matrix of a batch. Its values are held column after column.
struct ArrayTile {
  std::int64_t matrix = 0;
  std::int64_t first_row = 0;
  std::int64_t first_column = 0;
  std::int64_t rows = 1;
  std::int64_t columns = 1;

  [[nodiscard]] std::int64_t size() const { return rows * columns; }
};

/// The tiles are small enough for the host's cache, whichever side of an array is the contiguous one.
void for_each_tile(const ArrayTile& whole, const std::function<void(const ArrayTile&)>& action);
void for_each_tile(const Array& array, const std::function<void(const ArrayTile&)>& action);

/// `Value` is float, double or Complex. `leading` counts the values from one column to the next.
template <class Value>
void read_tile(const Array& array, const ArrayTile& tile, const HostPlace& memory, Value* values, std::int64_t leading);

template <class Value>
std::vector<Value> read_tile(const Array& array, const ArrayTile& tile, const HostPlace& memory) {
  std::vector<Value> values(tile.size());
  read_tile(array, tile, memory, values.data(), tile.rows);
  return values;
}

template <class Value>
void write_tile(const Array& array, const ArrayTile& tile, const HostPlace& memory, const std::vector<Value>& values);

/// Adds weights times values. As in the BLAS, a weight of 0 hides a value that is not finite.
template <class Value>
void add_weighted(std::vector<Value>& sums, const Array& weights, const Array& values, const ArrayTile& tile,
                  const HostPlace& memory) {
  if (weights.is_zero() || values.is_zero()) return;
  const std::vector<Value> weight = read_tile<Value>(weights, tile, memory),
                           value = read_tile<Value>(values, tile, memory);
  for (std::size_t i = 0; i < sums.size(); ++i) sums[i] += weight[i] == Value{} ? Value{} : weight[i] * value[i];
}

void compute(const Product& product, const HostPlace& memory);
void compute(const Combination& combination, const HostPlace& memory);
void compute(const Rotation& rotation, const HostPlace& memory);
void compute(const Reduction& reduction, const HostPlace& memory);
void compute(const Transform& transform, const HostPlace& memory);
void compute(const SparseSum& sum, const HostPlace& memory);
void compute(const RowStarts& counting, const HostPlace& memory);

/// Tells whether a product is summed in float, which is twice as fast as double.
bool sums_in_float(const Product& product);

}  // namespace roofcast::library

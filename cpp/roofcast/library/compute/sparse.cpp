// This file works out sparse products. Entries whose indices lie outside the matrix are left out.
#include <algorithm>
#include <numeric>

#include "roofcast/library/compute/tiles.hpp"

namespace roofcast::library {
namespace {

template <class Value>
std::vector<Value> read_whole(const Array& array, std::int64_t matrix, const HostPlace& memory) {
  return read_tile<Value>(array, {matrix, 0, 0, array.rows, array.columns}, memory);
}

template <class Value>
void multiply_sparse(const SparseSum& sum, std::int64_t matrix, const HostPlace& memory) {
  // With the dense matrices transposed, each entry takes one contiguous row to another.
  const Array c = sum.c.transposed();
  const ArrayTile whole{matrix, 0, 0, c.rows, c.columns};
  std::vector<Value> sums(whole.size());
  if (sum.values.rows > 0 && sum.b.rows > 0) {
    const auto starts = read_whole<double>(sum.starts, matrix, memory),
               indices = read_whole<double>(sum.indices, matrix, memory);
    const auto values = read_whole<Value>(sum.values, matrix, memory),
               b = read_whole<Value>(sum.b.transposed(), matrix, memory);
    const Value alpha = read_tile<Value>(sum.alpha, {}, memory).front();
    double compressed_row = 0;
    for (std::size_t entry = 0, next = 1; entry < values.size(); ++entry) {
      for (; !sum.coo && next < starts.size() && starts[next] - sum.base <= static_cast<double>(entry); ++next)
        ++compressed_row;
      double to = sum.coo ? starts[entry] - sum.base : compressed_row, from = indices[entry] - sum.base;
      if (sum.transposed) std::swap(to, from);
      if (std::min(to, from) < 0 || to >= static_cast<double>(sum.c.rows) || from >= static_cast<double>(sum.b.rows))
        continue;
      const Value weight = alpha * values[entry], *source = &b[static_cast<std::size_t>(from) * c.rows];
      Value* const target = &sums[static_cast<std::size_t>(to) * c.rows];
      for (std::int64_t i = 0; i < c.rows; ++i) target[i] += weight * source[i];
    }
  }
  add_weighted(sums, sum.beta, c, whole, memory);
  write_tile(c, whole, memory, sums);
}

}  // namespace

void compute(const SparseSum& sum, const HostPlace& memory) {
  for (std::int64_t matrix = 0; matrix < sum.c.batch; ++matrix)
    (is_complex(sum.c.type) ? multiply_sparse<Complex> : multiply_sparse<double>)(sum, matrix, memory);
}

void compute(const RowStarts& counting, const HostPlace& memory) {
  std::vector<double> starts(counting.starts.rows);
  starts.front() = counting.base;
  for_each_tile(counting.rows, [&](const ArrayTile& tile) {
    for (const double row : read_tile<double>(counting.rows, tile, memory)) {
      const auto next = static_cast<std::int64_t>(row) - counting.base + 1;
      if (next > 0 && next < std::ssize(starts)) ++starts[next];
    }
  });
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  write_tile(counting.starts, {0, 0, 0, counting.starts.rows}, memory, starts);
}

}  // namespace roofcast::library

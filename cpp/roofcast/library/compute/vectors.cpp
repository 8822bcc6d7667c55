// This file works out level 1 of the BLAS, and sums of matrices.
#include "roofcast/library/compute/tiles.hpp"

namespace roofcast::library {
namespace {

template <class Value>
std::vector<Value> combined(const Combination& terms, const ArrayTile& tile, const HostPlace& memory) {
  std::vector<Value> sums(tile.size());
  add_weighted(sums, terms.alpha, terms.x, tile, memory);
  add_weighted(sums, terms.beta, terms.y, tile, memory);
  return sums;
}

template <class Value>
void rotate(const Rotation& rotation, const ArrayTile& tile, const HostPlace& memory) {
  const auto& [x, y, xx, xy, yx, yy] = rotation;
  const std::vector<Value> new_x = combined<Value>({xx, x, xy, y}, tile, memory);
  write_tile(y, tile, memory, combined<Value>({yx, x, yy, y}, tile, memory));
  write_tile(x, tile, memory, new_x);
}

template <class Value>
void reduce(const Reduction& reduction, const HostPlace& memory) {
  using Kind = Reduction::Kind;
  const Kind kind = reduction.kind;
  Value result{};
  long double squares = 0;  // Those of doubles would overflow a double.
  double best = 0;
  for_each_tile(reduction.x, [&](const ArrayTile& tile) {
    const std::vector<Value> x = read_tile<Value>(reduction.x, tile, memory);
    const std::vector<Value> y = kind == Kind::dot ? read_tile<Value>(reduction.y, tile, memory) : std::vector<Value>();
    for (std::size_t i = 0; i < y.size(); ++i) result += x[i] * y[i];
    for (std::size_t i = 0; i < x.size() && kind != Kind::dot; ++i) {
      const double real = std::real(x[i]), imaginary = std::imag(x[i]), size = std::abs(real) + std::abs(imaginary);
      if (kind == Kind::norm) {
        squares += static_cast<long double>(real) * real + static_cast<long double>(imaginary) * imaginary;
      } else if (kind == Kind::absolute_sum) {
        result += size;
      } else if (result == Value{} || (kind == Kind::place_of_largest ? size > best : size < best)) {
        best = size, result = static_cast<double>(tile.first_row + i + 1);
      }
    }
  });
  if (kind == Kind::norm) result = static_cast<double>(std::sqrt(squares));
  write_tile(reduction.result, {}, memory, std::vector{result});
}

}  // namespace

void compute(const Combination& combination, const HostPlace& memory) {
  const Array& z = combination.z;
  for_each_tile(z, [&](const ArrayTile& tile) {
    is_complex(z.type) ? write_tile(z, tile, memory, combined<Complex>(combination, tile, memory))
                       : write_tile(z, tile, memory, combined<double>(combination, tile, memory));
  });
}

void compute(const Rotation& rotation, const HostPlace& memory) {
  for_each_tile(rotation.x, [&](const ArrayTile& tile) {
    (is_complex(rotation.x.type) ? rotate<Complex> : rotate<double>)(rotation, tile, memory);
  });
}

void compute(const Reduction& reduction, const HostPlace& memory) {
  (is_complex(reduction.x.type) ? reduce<Complex> : reduce<double>)(reduction, memory);
}

}  // namespace roofcast::library

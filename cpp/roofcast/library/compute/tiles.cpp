#include "roofcast/library/compute/tiles.hpp"

#include <algorithm>
#include <cstring>
#include <limits>

namespace roofcast::library {
namespace {

/// This is a float of 8 bits. Those beyond `LargestCode` are not finite.
template <int FractionBits, int LargestCode>
struct Float8 {
  static const std::array<float, 128>& magnitudes() {
    static const auto table = [] {
      constexpr int bias = (1 << (6 - FractionBits)) - 1, one = 1 << FractionBits;
      std::array<float, 128> values{};
      values.fill(std::numeric_limits<float>::quiet_NaN());
      for (int code = 0; code <= LargestCode; ++code) {
        values[code] = std::ldexp(static_cast<float>(code < one ? code : one + code % one),
                                  std::max(code / one, 1) - bias - FractionBits);
      }
      return values;
    }();
    return table;
  }

  Float8() = default;
  /// Rounds to the nearest, and saturates.
  explicit Float8(float value) {
    const auto& table = magnitudes();
    const float size = std::abs(value);
    auto above = std::lower_bound(table.begin() + 1, table.begin() + LargestCode, size) - table.begin();
    const float middle = (table[above - 1] + table[above]) / 2;
    if (size < middle || (size == middle && above % 2 == 1)) --above;
    code = static_cast<std::uint8_t>(std::isnan(value) ? 0x7f : above | (std::signbit(value) ? 0x80 : 0));
  }
  explicit operator float() const { return code < 0x80 ? magnitudes()[code] : -magnitudes()[code - 0x80]; }

  std::uint8_t code = 0;
};

template <class Part>
struct Pair {
  Part real, imaginary;
};

/// Calls the action with a value of the C++ type that stores such numbers.
void with_stored_type(Number type, const auto& action) {
  // clang-format off
  switch (type) {
    case Number::f16: return action(Eigen::half{});
    case Number::bf16: return action(Eigen::bfloat16{});
    case Number::f32: return action(float{});
    case Number::f64: return action(double{});
    case Number::i8: return action(std::int8_t{});
    case Number::i32: return action(std::int32_t{});
    case Number::i64: return action(std::int64_t{});
    case Number::e4m3: return action(Float8<3, 0x7e>{});
    case Number::e5m2: return action(Float8<2, 0x7b>{});
    case Number::c16: return action(Pair<Eigen::half>{});
    case Number::c32: return action(Pair<float>{});
    case Number::c64: return action(Pair<double>{});
    case Number::other: return;
  }
  // clang-format on
}

template <class Value>
Value from_parts(double real, double imaginary) {
  if constexpr (std::is_same_v<Value, Complex>) return {real, imaginary};
  return static_cast<Value>(real);
}

template <class Value, class Stored>
Value widened(const Stored& stored) {
  if constexpr (requires { stored.imaginary; }) {
    return from_parts<Value>(widened<double>(stored.real), widened<double>(stored.imaginary));
  } else if constexpr (std::is_arithmetic_v<Stored>) {
    return static_cast<Value>(static_cast<decltype(std::real(Value{}))>(stored));
  } else {
    return static_cast<float>(stored);
  }
}

template <class Stored, class Value>
Stored narrowed(const Value& value) {
  if constexpr (requires(Stored stored) { stored.imaginary; }) {
    using Part = decltype(Stored::real);
    return {narrowed<Part>(std::real(value)), narrowed<Part>(std::imag(value))};
  } else if constexpr (std::is_integral_v<Stored>) {
    constexpr double most = std::min(static_cast<double>(std::numeric_limits<Stored>::max()), 0x1p62);
    return static_cast<Stored>(std::fmin(std::fmax(std::nearbyint(std::real(value)), -most - 1), most));
  } else {
    return Stored(static_cast<std::conditional_t<std::is_same_v<Stored, double>, double, float>>(std::real(value)));
  }
}

std::byte* first_byte(const Array& array, const ArrayTile& tile, const HostPlace& memory) {
  std::uint64_t address = array.address + tile.matrix * array.batch_step * bytes_of(array.type);
  if (array.listed) std::memcpy(&address, memory(array.address) + tile.matrix * sizeof address, sizeof address);
  return memory(address) +
         (tile.first_row * array.row_step + tile.first_column * array.column_step) * bytes_of(array.type);
}

}  // namespace

void for_each_tile(const ArrayTile& whole, const std::function<void(const ArrayTile&)>& action) {
  constexpr std::int64_t tile_size = 4096, square_side = 64;
  if (whole.size() <= 0) return;
  const std::int64_t rows = std::min(whole.rows, tile_size / std::min(whole.columns, square_side));
  const std::int64_t columns = tile_size / rows;
  for (std::int64_t column = 0; column < whole.columns; column += columns) {
    for (std::int64_t row = 0; row < whole.rows; row += rows)
      action({whole.matrix, row, column, std::min(rows, whole.rows - row), std::min(columns, whole.columns - column)});
  }
}

void for_each_tile(const Array& array, const std::function<void(const ArrayTile&)>& action) {
  for (std::int64_t matrix = 0; matrix < array.batch; ++matrix)
    for_each_tile(ArrayTile{matrix, 0, 0, array.rows, array.columns}, action);
}

template <class Value>
void read_tile(const Array& array, const ArrayTile& tile, const HostPlace& memory, Value* values,
               std::int64_t leading) {
  const auto factor = from_parts<Value>(array.factor[0], array.factor[1]);
  const std::byte* first = array.address == 0 ? nullptr : first_byte(array, tile, memory);
  for (std::int64_t column = 0; column < tile.columns; ++column) {
    Value* const to = values + column * leading;
    if (first == nullptr) {
      std::fill_n(to, tile.rows, factor);
      continue;
    }
    with_stored_type(array.type, [&, rows = tile.rows, step = array.row_step](auto stored) {
      constexpr std::int64_t bytes = sizeof stored;
      const std::byte* from = first + column * array.column_step * bytes;
      for (std::int64_t row = 0; row < rows; ++row) {
        std::memcpy(static_cast<void*>(&stored), from + row * step * bytes, bytes);
        to[row] = widened<Value>(stored);
      }
    });
    if (!array.conjugated && factor == Value{1}) continue;
    for (std::int64_t row = 0; row < tile.rows; ++row)
      to[row] = factor * (array.conjugated ? Eigen::numext::conj(to[row]) : to[row]);
  }
}

template <class Value>
void write_tile(const Array& array, const ArrayTile& tile, const HostPlace& memory, const std::vector<Value>& values) {
  if (array.address == 0) return;
  std::byte* const first = first_byte(array, tile, memory);
  with_stored_type(array.type, [&, rows = tile.rows, step = array.row_step](auto stored) {
    constexpr std::int64_t bytes = sizeof stored;
    for (std::int64_t column = 0; column < tile.columns; ++column) {
      const Value* from = values.data() + column * rows;
      std::byte* const to = first + column * array.column_step * bytes;
      for (std::int64_t row = 0; row < rows; ++row) {
        stored = narrowed<decltype(stored)>(from[row]);
        std::memcpy(to + row * step * bytes, &stored, bytes);
      }
    }
  });
}

template void read_tile(const Array&, const ArrayTile&, const HostPlace&, float*, std::int64_t);
template void read_tile(const Array&, const ArrayTile&, const HostPlace&, double*, std::int64_t);
template void read_tile(const Array&, const ArrayTile&, const HostPlace&, Complex*, std::int64_t);
template void write_tile(const Array&, const ArrayTile&, const HostPlace&, const std::vector<double>&);
template void write_tile(const Array&, const ArrayTile&, const HostPlace&, const std::vector<Complex>&);

}  // namespace roofcast::library

// What a library call does to the values in memory. A LibraryCall has only what decides its time.
//
// The stand-in describes each call as one of a few formulas over strided arrays, and compute/ works them out on the
// host. Recordings hold none of this.
#pragma once

#include <array>
#include <cstdint>
#include <variant>

#include "roofcast/library/call.hpp"

namespace roofcast::library {

/// c16, c32 and c64 are pairs of f16, f32 and f64. `other` cannot be computed with.
enum class Number : std::uint8_t { f16, bf16, f32, f64, i8, i32, i64, e4m3, e5m2, c16, c32, c64, other };

inline int bytes_of(Number type) {
  constexpr std::array bytes{2, 2, 4, 8, 1, 4, 8, 1, 1, 4, 8, 16, 1};
  return bytes[static_cast<std::size_t>(type)];
}

inline bool is_complex(Number type) { return type >= Number::c16 && type <= Number::c64; }

/// Describes a batch of matrices in device memory. Steps count elements, and with a step of 0 one value serves a whole
/// side.
struct Array {
  std::uint64_t address = 0;  ///< With 0 it is absent, and every value is `factor`.
  Number type = Number::f32;
  std::int64_t rows = 1;
  std::int64_t columns = 1;
  std::int64_t batch = 1;
  std::int64_t row_step = 0;
  std::int64_t column_step = 0;
  std::int64_t batch_step = 0;
  bool conjugated = false;
  bool listed = false;                 ///< The address is that of a pointer for each matrix.
  std::array<double, 2> factor{1, 0};  ///< Values are multiplied by this complex number as they are read.

  [[nodiscard]] bool is_zero() const { return factor[0] == 0 && factor[1] == 0; }
  [[nodiscard]] Array transposed() const {
    Array other = *this;
    other.rows = columns, other.columns = rows, other.row_step = column_step, other.column_step = row_step;
    return other;
  }
};

inline Array constant(double real, double imaginary = 0) { return {.factor = {real, imaginary}}; }

enum class Activation : std::uint8_t { none, relu, gelu, gelu_gradient };

/// Computes d = d_scale activation(alpha a_scale b_scale (a b) + beta c + bias).
struct Product {
  Array a, b, c, d;
  Array alpha, beta;
  Array bias = constant(0);
  Array a_scale, b_scale, d_scale;
  Array before_activation;  ///< It is written, but read by a gradient.
  Activation activation = Activation::none;
  Array side_result;  ///< It is only ever guessed, and then so is the rest.
};

/// Computes z = alpha x + beta y.
struct Combination {
  Array alpha, x, beta, y, z;
};

/// Computes (x, y) = (xx x + xy y, yx x + yy y).
struct Rotation {
  Array x, y, xx, xy, yx, yy;
};

struct Reduction {
  enum class Kind : std::uint8_t { dot, norm, absolute_sum, place_of_largest, place_of_smallest };
  Kind kind = Kind::dot;
  Array x, y, result;
};

struct RandomFill {
  Array numbers;                            ///< It is one contiguous column.
  Generator generator = Generator::xorwow;  ///< Philox stands for all others.
  Distribution distribution = Distribution::bits;
  std::uint64_t seed = 0;
  std::uint64_t first_word = 0;  ///< So many of the generator's 32-bit words have been used.
  double mean = 0;
  double deviation = 1;
};

/// Each matrix of the array holds the planes of a volume, side by side.
struct Planes {
  Array array;
  std::int64_t columns = 1;  ///< Planes start so many columns apart.
};

/// This is a Fourier transform, which is not scaled in either direction.
struct Transform {
  Planes input, output;
  Sides size{1, 1, 1};
  bool inverse = false;
};

/// Computes c = alpha a b + beta c, where a is sparse.
struct SparseSum {
  Array starts, indices, values;  ///< In COO, `starts` are the entries' rows.
  Array b, c, alpha, beta;
  bool coo = false;
  bool transposed = false;
  int base = 0;  ///< Indices count from this.
};

/// Finds where each row starts among entries that are sorted by their rows.
struct RowStarts {
  Array rows, starts;
  int base = 0;
};

/// With the first, the call's results are guessed.
using Computation = std::variant<std::monostate, Product, Combination, Rotation, Reduction, RandomFill, Transform,
                                 SparseSum, RowStarts>;

}  // namespace roofcast::library

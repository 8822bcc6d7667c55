// This file works out the products of `mma`, with the fragments that the PTX ISA describes. Of lane 4 g + t, each word
// of A holds neighbours from row g or g + 8 and each word of B from column g, both at the t-th place along the depth.
// The sums lie in the same rows, at columns 2 t and 2 t + 1.
#include "roofcast/sass/decode/products.hpp"

#include "roofcast/sass/decode/floats.hpp"

namespace roofcast::sass {
namespace {

enum Factor : std::uint8_t { u8_factor = other_format + 1, s8_factor, u4_factor, s4_factor, bit_factor };

/// This fits in the mode of a wide effect.
struct ProductForm {
  std::uint8_t left;  ///< It holds a Format or a Factor.
  std::uint8_t right;
  std::uint8_t steps;  ///< Each step goes one word or double along the depth.
  std::uint8_t row_groups : 2;
  std::uint8_t half_sums : 1;
  std::uint8_t saturates : 1;
  std::uint8_t counts_differences : 1;
  std::uint8_t unused : 3;
};

int factor_bits(int type) { return std::array{16, 16, 32, 8, 8, 32, 64, 8, 8, 8, 4, 4, 1}.at(type); }

template <class Number>
using Fragment = std::array<Number, warp_size>;

void read_factors(const u32* const* words, int type, int shift, Fragment<float>& values) {
  static const auto bytes = [] {
    std::array<std::array<float, 256>, 2> table{};
    for (u32 code = 0; code < 512; ++code)
      table[code / 256][code % 256] = narrow_floats[e4m3_format + code / 256].value_of(code % 256);
    return table;
  }();
  constexpr u32 tf32_bits = 0xffffe000;
  const u32* word = words[0];
  if (type <= bf16_format) {
    for (int lane = 0; lane < warp_size; ++lane) values[lane] = from_half(word[lane] >> shift, type == bf16_format);
  } else if (type == tf32_format) {
    for (int lane = 0; lane < warp_size; ++lane) values[lane] = float_of(word[lane] & tf32_bits);
  } else {
    for (int lane = 0; lane < warp_size; ++lane) values[lane] = bytes[type - e4m3_format][word[lane] >> shift & 0xff];
  }
}

void read_factors(const u32* const* words, int /*type*/, int /*shift*/, Fragment<double>& values) {
  for (int lane = 0; lane < warp_size; ++lane)
    values[lane] = std::bit_cast<double>(words[0][lane] | u64{words[1][lane]} << 32);
}

void read_factors(const u32* const* words, int type, int shift, Fragment<i32>& values) {
  const u32 mask = (1U << factor_bits(type)) - 1, sign = type == s8_factor || type == s4_factor ? mask / 2 + 1 : 0;
  for (int lane = 0; lane < warp_size; ++lane)
    values[lane] = static_cast<i32>(((words[0][lane] >> shift & mask) ^ sign) - sign);
}

constexpr int product_columns = 8;

template <class Number>
void multiply_fragments(const u32* const* in, u32* const* out, u32 mode) {
  constexpr std::size_t words = words_of<Number>;
  const auto form = std::bit_cast<ProductForm>(mode);
  const u32* const* right = in + words * form.steps * form.row_groups;
  const u32* const* terms = right + words * form.steps;

  // The indices are the group of eight rows, the row and the column.
  alignas(64) std::array<std::array<std::array<Number, product_columns>, 8>, 2> sums{};
  alignas(64) Fragment<Number> a, b;
  alignas(64) std::array<std::array<Number, product_columns>, 4> rows_of_b;
  for (int step = 0; step < form.steps; ++step) {
    for (int shift = 0; shift < 32; shift += factor_bits(form.left)) {
      read_factors(right + words * step, form.right, shift, b);
      for (int column = 0; column < product_columns; ++column) {
#pragma GCC unroll 4
        for (int t = 0; t < 4; ++t) rows_of_b[t][column] = b[4 * column + t];
      }
      for (int group = 0; group < form.row_groups; ++group) {
        read_factors(in + words * (step * form.row_groups + group), form.left, shift, a);
        for (int row = 0; row < 8; ++row) {
          for (int column = 0; column < product_columns; ++column) {
            Number sum = sums[group][row][column];
#pragma GCC unroll 4
            for (int t = 0; t < 4; ++t) {
              if constexpr (std::is_integral_v<Number>) {
                sum += form.counts_differences ? a[4 * row + t] ^ rows_of_b[t][column]
                                               : a[4 * row + t] * rows_of_b[t][column];
              } else {
                sum = std::fma(a[4 * row + t], rows_of_b[t][column], sum);
              }
            }
            sums[group][row][column] = sum;
          }
        }
      }
    }
  }

  for (int group = 0; group < form.row_groups; ++group) {
    const auto pairs = std::bit_cast<std::array<std::array<Number, 2>, warp_size>>(sums[group]);
    if (form.half_sums) {
      for (int lane = 0; lane < warp_size; ++lane) {
        const auto half = [&](int side) {
          return to_half(static_cast<float>(pairs[lane][side]) + from_half(terms[group][lane] >> 16 * side, false),
                         false);
        };
        out[group][lane] = half(0) | half(1) << 16;
      }
      continue;
    }
    for (int side = 0; side < 2; ++side) {
      const std::size_t first = words * (2 * group + side);
      const u32 *low = terms[first], *high = terms[first + words - 1];
      u32 *low_result = out[first], *high_result = out[first + words - 1];
      ROOFCAST_INDEPENDENT_LANES
      for (int lane = 0; lane < warp_size; ++lane) {
        if constexpr (std::is_integral_v<Number>) {
          const i64 sum = i64{pairs[lane][side]} + static_cast<i32>(low[lane]);
          low_result[lane] = static_cast<u32>(form.saturates ? std::clamp<i64>(sum, INT32_MIN, INT32_MAX) : sum);
        } else if constexpr (words == 1) {
          low_result[lane] = canonical(pairs[lane][side] + float_of(low[lane]));
        } else {
          const auto sum =
              std::bit_cast<u64>(pairs[lane][side] + std::bit_cast<double>(low[lane] | u64{high[lane]} << 32));
          low_result[lane] = static_cast<u32>(sum), high_result[lane] = static_cast<u32>(sum >> 32);
        }
      }
    }
  }
}

/// Returns the types of A and B.
std::pair<int, int> factor_types(const Statement& statement) {
  const char family = statement.name.front();
  if (family == 'D') return {double_format, double_format};
  if (family == 'B') return {bit_factor, bit_factor};
  if (family != 'I') {
    const Format left = format_named(statement, 1, half_format);
    return {left, format_named(statement, 2, left)};
  }
  std::vector<int> types;
  constexpr std::array<std::string_view, 4> names{"U8", "S8", "U4", "S4"};
  for (const std::string_view modifier : statement.modifiers) {
    if (const auto* found = std::ranges::find(names, modifier); found != names.end())
      types.push_back(u8_factor + static_cast<int>(found - names.begin()));
  }
  types.resize(2, other_format);
  return {types[0], types[1]};
}

}  // namespace

std::vector<Slot> matrix_product(Lowering& to, int rows, int depth) {
  const auto [left, right] = factor_types(to.statement());
  const int words = left == double_format ? 2 : 1, steps = depth * factor_bits(left) / (4 * 32 * words),
            groups = rows / 8;
  const auto is_known = [](int type) { return type != other_format && type != single_format; };
  if (!is_known(left) || !is_known(right) || to.has("SP") || to.has("SF") || steps < 1 || steps > 4 || groups < 1 ||
      groups > 2)
    return {};

  const bool half_sums = format_named(to.statement()) == half_format;
  const int results = groups * (half_sums ? 1 : 2 * words);
  const ProductForm form{static_cast<std::uint8_t>(left),
                         static_cast<std::uint8_t>(right),
                         static_cast<std::uint8_t>(steps),
                         static_cast<std::uint8_t>(groups),
                         half_sums,
                         to.has("SAT"),
                         to.has("XOR"),
                         0};
  WideEffect product{.kind = WideEffect::Kind::collective, .mode = std::bit_cast<u32>(form)};
  product.collective = left == double_format ? multiply_fragments<double>
                       : left < u8_factor    ? Vectorised<multiply_fragments<float>>::widest()
                                             : Vectorised<multiply_fragments<i32>>::widest();
  // One of 16 x 8 x 16 takes the CPU 210 ns, and an ordinary instruction about 10.
  product.cost_instructions = std::max(depth * groups / 2, 1);
  for (const int count : {words * steps * groups, words * steps, results}) {
    const Operand& operand = to.take();
    if (operand.negated || operand.absolute) return {};
    std::ranges::copy(to.words(operand, count), std::back_inserter(product.in));
  }
  return to.add_wide(std::move(product), results);
}

}  // namespace roofcast::sass

// Compares the cases of instructions.cu with the host's own arithmetic, on the same seeded operands.
#include <bit>
#include <cfenv>
#include <cmath>

#include "execution/cases.hpp"
#include "execution/kernels/seeded.hpp"

namespace roofcast::execution {
namespace {

using Wide = long double;
using i64 = std::int64_t;
__extension__ using i128 = __int128;
__extension__ using u128 = unsigned __int128;

u64 bits(float value) { return std::isnan(value) ? 0x7fffffff : std::bit_cast<u32>(value); }
u64 bits(double value) { return std::isnan(value) ? 1 : std::bit_cast<u64>(value); }
template <std::integral Integer>
u64 bits(Integer value) {
  return static_cast<std::make_unsigned_t<Integer>>(value);
}

float flush(float value) { return std::fpclassify(value) == FP_SUBNORMAL ? std::copysign(0.0F, value) : value; }
float saturate(float value) { return value > 0 ? std::min(value, 1.0F) : 0; }

template <class Real>
Real least(Real a, Real b) {
  return a == b ? (std::signbit(a) ? a : b) : std::isnan(b) || a < b ? a : b;
}
template <class Real>
Real greatest(Real a, Real b) {
  return -least(-a, -b);
}

template <class Integer>
Integer clamped(Wide value, Integer for_nan = 0) {
  using Limits = std::numeric_limits<Integer>;
  return std::isnan(value) ? for_nan : static_cast<Integer>(std::clamp<Wide>(value, Limits::min(), Limits::max()));
}

/// A narrow float as the list of its positive values, of which the last stands where infinity would if it were finite.
struct Narrow {
  Narrow(int exponent_bits, int fraction_bits) : sign(1U << (exponent_bits + fraction_bits)) {
    for (u32 code = 0; code <= sign - (1U << fraction_bits); ++code) {
      const int exponent = static_cast<int>(code >> fraction_bits), bias = (1 << (exponent_bits - 1)) - 1;
      const u32 units = code % (1U << fraction_bits) + (exponent > 0 ? 1U << fraction_bits : 0);
      values.push_back(std::ldexp(Wide(units), std::max(exponent, 1) - bias - fraction_bits));
    }
  }
  Wide operator[](u32 word) const {
    const u32 code = word % sign;
    const Wide size = code + 1 < values.size() ? values[code] : code + 1 == values.size() ? INFINITY : NAN;
    return (word & sign) != 0 ? -size : size;
  }
  /// In the host's rounding mode. `rest` is what the value lacks of the exact one.
  u32 operator()(Wide value, Wide rest = 0) const {
    if (std::isnan(value)) return sign - 1;
    const Wide size = std::abs(value);
    const auto last = static_cast<u32>(values.size() - 1);
    u32 code = std::min<u32>(std::ranges::upper_bound(values, size) - values.begin(), last) - 1;
    const Wide middle = (values[code] + values[code + 1]) / 2;
    const bool above_middle =
        size > middle || (size == middle && (rest == 0 ? code % 2 == 1 : (rest > 0) == (value > 0)));
    const bool away =
        std::fegetround() == FE_TONEAREST ? above_middle : std::fegetround() == (value > 0 ? FE_UPWARD : FE_DOWNWARD);
    code += (away && size != values[code]) || std::isinf(value) ? 1 : 0;
    return code | (std::signbit(value) ? sign : 0);
  }
  [[nodiscard]] u32 fused(Wide a, Wide b, Wide c) const {
    const Wide sum = a * b + c;
    return (*this)(sum, std::abs(a * b) > std::abs(c) ? c - (sum - a * b) : a * b - (sum - c));
  }

  u32 sign;
  std::vector<Wide> values;
};

/// Applies `function(field of first, field of second)` to each field of two words.
template <class Field, class Function>
u32 by_field(u32 first, u32 second, const Function& function) {
  u32 word = 0;
  for (u32 bit = 0; bit < 32; bit += 8 * sizeof(Field))
    word |= bits(static_cast<Field>(function(static_cast<Field>(first >> bit), static_cast<Field>(second >> bit))))
            << bit;
  return word;
}

u32 permuted(u64 bytes, u32 selector) {
  u32 word = 0;
  for (int i = 0; i < 4; ++i, selector >>= 4) {
    const auto byte = static_cast<std::int8_t>(bytes >> 8 * (selector & 7));
    word |= ((selector & 8) != 0 ? byte >> 7 & 0xff : byte & 0xff) << 8 * i;
  }
  return word;
}

template <class First, class Second>
u32 dot(u32 first, u32 second, u32 sum) {
  for (u32 i = 0; i < 4 / sizeof(First); ++i)
    sum += static_cast<First>(first >> 8 * sizeof(First) * i) * static_cast<Second>(second >> 8 * i);
  return sum;
}

using Expected = std::vector<std::pair<std::string_view, u64>>;

/// By the start of the text of a case, or else by a part of it.
Expected expected_of_thread() {
  static const Narrow half(5, 10), bf16(8, 7), e5m2(5, 2);
  const auto single = [](u32 which) { return std::bit_cast<float>(static_cast<u32>(any_real(which, 8, 23))); };
  const auto twice = [](u32 which) { return std::bit_cast<double>(any_real(which, 11, 52)); };
  const auto pair = [](u32 which, int exponent_bits) {
    return static_cast<u32>(any_real(which, exponent_bits, 15 - exponent_bits) |
                            any_real(which + 1, exponent_bits, 15 - exponent_bits) << 16);
  };
  // Being volatile keeps each operation under its rounding mode.
  const volatile float a = single(0), b = single(1), c = single(2);
  const volatile double x = twice(3), y = twice(4), z = twice(5);
  const volatile u64 p = any_integer(6), q = any_integer(7), s = any_integer(8);
  const volatile u32 i = p, j = q, k = s;
  const u32 h0 = pair(9, 5), h1 = pair(11, 5), h2 = pair(13, 5), g0 = pair(15, 8), g1 = pair(17, 8), g2 = pair(19, 8);
  const u64 both = i | u64{j} << 32;
  using std::int16_t, std::int8_t, std::uint8_t;

  Expected all;
#define IS(text, ...) all.emplace_back(text, bits(__VA_ARGS__));
#define HALVES(text, ...)                                        \
  IS(text, [&] {                                                 \
    const auto part = [&](int n) -> u32 { return __VA_ARGS__; }; \
    return part(0) | part(16) << 16;                             \
  }())
  // clang-format off
  std::fesetround(FE_DOWNWARD);
  IS("sub.rm.f32", a - b) IS("mul.rm.f32", a * b) IS("fma.rm.f32", std::fma(a, b, c)) IS("__fdiv_rd", a / b)
  IS("__dadd_rd", x + y) IS("__fma_rd", std::fma(x, y, z)) IS("__ll2float_rd", float(i64(p)))
  IS("__uint2half_rd", half(i)) IS("__float2bfloat16_rd", bf16(a))
  std::fesetround(FE_UPWARD);
  IS("add.rp.ftz", flush(flush(a) + flush(b))) IS("fma.rp.f32", std::fma(a, b, c)) IS("__frcp_ru", 1 / a)
  IS("__dadd_ru", x - y) IS("__fma_ru", std::fma(x, y, z)) IS("__uint2float_ru", float(i))
  IS("__ull2float_ru", float(Wide(p))) IS("__ull2double_ru", double(Wide(p))) IS("__double2float_ru", float(x))
  IS("__float2half_ru", half(a))
  std::fesetround(FE_TOWARDZERO);
  IS("add.rz.sat", saturate(a + b)) IS("mul.rz.f32", a * b) IS("__fsqrt_rz", std::sqrt(a))
  IS("fma.rz.ftz", flush(std::fma(flush(a), flush(b), flush(c)))) IS("__dmul_rz", x * y) IS("__ddiv_rz", x / y)
  IS("__int2float_rz", float(int(i))) IS("__ll2double_rz", double(i64(p))) IS("__double2float_rz", float(x))
  IS("__float2half_rz", half(a)) IS("__float2bfloat16_rz", bf16(a))
  std::fesetround(FE_TONEAREST);
  IS("add.rn.f32", a + b) IS("mul.rn.ftz", flush(flush(a) * flush(b))) IS("fma.rn.f32", std::fma(a, b, c))
  IS("fma.rn.ftz.sat", saturate(flush(std::fma(flush(a), flush(b), flush(c)))))
  IS("min.f32", least<float>(a, b)) IS("max.ftz", greatest(flush(a), flush(b)))
  IS("fmaxf(fmaxf", greatest<float>(greatest<float>(a, b), c)) IS("set.ltu", flush(a) >= flush(b) ? 0 : ~0U)
  IS("min.NaN", std::isunordered(a, b) ? NAN : least<float>(a, b))
  IS("a / b", a / b) IS("div.rn.ftz", flush(flush(a) / flush(b))) IS("1 / a", 1 / a) IS("sqrtf(a)", std::sqrt(a))
  IS("__frsqrt_rn", float(1 / std::sqrt(Wide(a)))) IS("fmodf", std::fmod(a, b)) IS("roundf", std::round(a))
  IS("ldexpf", std::ldexp(a, int(i % 64) - 32))
  IS("x + y", x + y) IS("fma(x, y, z)", std::fma(x, y, z)) IS("x / y", x / y) IS("1 / x", 1 / x)
  IS("sqrt(x)", std::sqrt(x)) IS("fmin(x", least<double>(x, y)) IS("fmax(x", greatest<double>(x, y))

  IS("int(a)", clamped<int>(a)) IS("unsigned(a)", clamped<u32>(a)) IS("__float2int_rn", clamped<int>(std::rint(a)))
  IS("cvt.rmi.ftz", clamped<int>(std::floor(flush(a)))) IS("__float2uint_ru", clamped<u32>(std::ceil(a)))
  IS("__float2ll_rd", clamped<i64>(std::floor(a), INT64_MIN)) IS("u64(a)", clamped<u64>(a, u64{1} << 63))
  IS("cvt.rni.s16", clamped<int16_t>(std::rint(a))) IS("cvt.rzi.u8", clamped<uint8_t>(a))
  IS("int(x)", clamped<int>(x, INT32_MIN)) IS("__double2ll_rn", clamped<i64>(std::rint(x), INT64_MIN))
  IS("__half2int_rn", clamped<int>(std::rint(half[h0 >> 16]))) IS("float(int(i))", float(int(i))) IS("float(i)", float(i))
  IS("float(p)", float(p)) IS("double(int(i))", double(int(i))) IS("double(p)", double(p)) IS("__int2half_rn", half(int(i)))
  IS("float(short(", float(int16_t(i >> 16) + uint8_t(i >> 8))) IS("float(x)", float(x)) IS("double(a)", double(a))
  IS("__float2half(a)", half(a)) IS("__floats2half2_rn(a", half(a) | half(b) << 16)
  IS("__half2float(u.y)", float(half[h0 >> 16])) IS("floorf", std::floor(a)) IS("rintf", std::rint(a))
  IS("trunc(x)", std::trunc(x)) IS("hfloor", half(std::floor(half[h0 >> 16])))
  IS("cvt.sat.u16", clamped<u16>(int(i))) IS("cvt.pack.sat.u16", u32{clamped<u16>(int(i))} << 16 | clamped<u16>(int(j)))
  IS("cvt.pack.sat.s8", u32(k << 16 | bits(clamped<int8_t>(int(i))) << 8 | bits(clamped<int8_t>(int(j)))))
  IS("__float2bfloat16(a)", bf16(a)) IS("__ll2bfloat16_rn", bf16(i64(p)))
  IS("cvt.rn.f16.bf16", half(bf16[g0])) HALVES("cvt.rn.relu.f16x2.f32", (n ? a : b) <= 0 ? 0 : half(n ? a : b))
  HALVES("cvt.rn.relu.f16x2.e5m2x2", e5m2[i >> 16 >> n / 2] <= 0 ? 0 : half(e5m2[i >> 16 >> n / 2]))
  HALVES("relu.e5m2x2.f32", n ? 0 : e5m2(std::isnan(a) ? NAN : a > 0 ? std::fmin(a, 57344) : 0) << 8 | e5m2(std::isnan(b) ? NAN : b > 0 ? std::fmin(b, 57344) : 0))

  HALVES("add.rn.f16x2", half(half[h0 >> n] + half[h1 >> n])) HALVES("mul.rn.f16x2", half(half[h0 >> n] * half[h1 >> n]))
  HALVES("fma.rn.f16x2", half.fused(half[h0 >> n], half[h1 >> n], half[h2 >> n]))
  IS("__hfma(u.y", half.fused(half[h0 >> 16], half[h1], -half[h0]))
  HALVES("__hmul2_rn(__low", half(half[h0 >> (16 - n)] * (n ? -3 : 0.5)))
  HALVES("__hlt2", half(half[h0 >> n] < half[h1 >> n])) HALVES("__hgeu2_mask", half[h0 >> n] < half[h1 >> n] ? 0 : 0xffff)
  HALVES("__hmin2", half(least(half[h0 >> n], half[h1 >> n]))) HALVES("__hmax2(m", bf16(greatest(bf16[g0 >> n], bf16[g1 >> n])))
  HALVES("fma.rn.bf16x2", bf16.fused(bf16[g0 >> n], bf16[g1 >> n], bf16[g2 >> n]))
  HALVES("__hadd2_rn(m", bf16.fused(bf16[g0 >> n], 1, bf16[g1 >> n])) HALVES("__hmul2_rn(m", bf16(bf16[g0 >> n] * bf16[g1 >> n]))

  IS("i / (j", i / (j | u32{j == 0})) IS("int(i) % (", int(i64{int(i)} % (int(j) >> 1 | 2))) IS("p / (q", p / (q | u64{q == 0}))
  IS("(long long)(p) %", i64(i128{i64(p)} % (i64(q) >> 1 | 2))) IS("p * q - s", p * q - s) IS("p - q - s", p - q - s)
  IS("__umul64hi", u64(u128(p) * q >> 64)) IS("__mul64hi", u64(i128(i64(p)) * i64(q) >> 64))
  IS("u64((unsigned __int128)", u64((u128(p) * q + (u128(s) << 64 | p)) >> 60))
  IS("u64((__int128(p)", u64(((i128(p) << 40) - (i128(q) << 50) - s) >> 64))
  IS("mad.hi.s32", u32(i64{int(i)} * int(j) >> 32) + k) IS("add.sat.s32", clamped<int>(i64{int(i)} + int(j)))
  IS("__sad(", u32(std::abs(i64{int(i)} - int(j))) + k) IS("__usad(", u32(std::abs(i64{i} - j)) + k)
  IS("min(p, q)", (p < q ? p : q) ^ std::max(i64(p), i64(s))) IS("p << j", p << j % 64 ^ i64(q) >> k % 64)
  IS("R3(\"prmt.b32\"", permuted(both, k)) IS("__byte_perm", permuted(both, 0x7362)) IS("prmt.b32.f4e", u32(both >> k % 4 * 8))
  IS("dp4a.s32.s32", dot<int8_t, int8_t>(i, j, k)) IS("dp4a.u32.s32", dot<uint8_t, int8_t>(i, j, k))
  IS("dp2a.lo", dot<int16_t, uint8_t>(i, j, k)) IS("dp2a.hi", dot<u16, int8_t>(i, j >> 16, k))
  const auto distance = [](int first, int second) { return std::abs(first - second); };
  IS("__vabsdiffu4", by_field<uint8_t>(i, j, distance)) IS("__vabsdiffs4", by_field<int8_t>(i, j, distance))
  IS("__vsadu4", dot<uint8_t, uint8_t>(by_field<uint8_t>(i, j, distance), 0x01010101, k))
  IS("__vadd2", by_field<u16>(i, j, std::plus()) ^ by_field<u16>(j, k, std::minus()))
  IS("__vmaxs2", by_field<int16_t>(i, j, std::ranges::max) ^ by_field<u16>(j, k, std::ranges::min))
  IS("__viaddmin_u16x2", by_field<u16>(by_field<u16>(i, j, std::plus()), k, std::ranges::min))
  IS("__viaddmax_s32_relu", std::max({int(i + j), int(k), 0}))
      // clang-format on
      return all;
}

class Host : public OnArchitectures {};

INSTANTIATE_TEST_SUITE_P(Execution, Host, testing::Values(75, 80, 90, 120));

TEST_P(Host, ArithmeticGivesTheSameBits) {
  const Cases &cases = executed_cases("instructions.cu", GetParam()), &all = executed_cases("instructions.cu", 90);
  std::vector<Expected> expected;
  for (host_thread = 0; host_thread < case_threads; ++host_thread) expected.push_back(expected_of_thread());
  for (std::size_t index = 0; index < expected[0].size(); ++index) {
    const std::string_view part = expected[0][index].first;
    auto found = std::ranges::find_if(all, [&](const auto& each) { return each.first.starts_with(part); });
    if (found == all.end())
      found = std::ranges::find_if(all, [&](const auto& each) { return each.first.find(part) != std::string::npos; });
    ASSERT_NE(found, all.end()) << part;
    for (host_thread = 0; cases.contains(found->first) && host_thread < case_threads; ++host_thread) {
      const u64 value = cases.at(found->first)[host_thread], wanted = expected[host_thread][index].second;
      if (value == wanted) continue;
      // Some routines pass on a NaN as it came.
      if (wanted == 0x7fffffff && std::isnan(std::bit_cast<float>(static_cast<u32>(value)))) continue;
      ADD_FAILURE() << found->first << " in thread " << host_thread << std::hex << ": " << value << ", not " << wanted;
      break;
    }
  }
}

TEST_P(Host, TheMathLibraryKeepsItsErrorBounds) {
  for (const auto& [text, values] : executed_cases("instructions.cu", GetParam())) {
    if (text.starts_with("near(")) {
      EXPECT_EQ(std::ranges::count(values, 1), case_threads) << text;
    }
  }
}

}  // namespace
}  // namespace roofcast::execution

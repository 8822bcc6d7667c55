#include "roofcast/library/compute/compute.hpp"

#include <gtest/gtest.h>

#include <cmath>

namespace roofcast::library {
namespace {

/// The host's own addresses serve as the device's.
void compute_here(const Computation& computation) {
  compute(computation,
          [](std::uint64_t address) { return reinterpret_cast<std::byte*>(address); });  // NOLINT(*-int-to-ptr)
}

template <class Stored>
Array column_of(std::vector<Stored>& values, Number type) {
  return {reinterpret_cast<std::uint64_t>(values.data()), type, std::ssize(values), 1, 1, 1};
}

template <class Stored>
std::vector<Stored> converted(std::vector<float> values, Number type) {
  std::vector<Stored> result(values.size());
  compute_here(Combination{constant(1), column_of(values, Number::f32), constant(0), {}, column_of(result, type)});
  return result;
}

TEST(Compute, NarrowTypesRoundToEvenAndSaturate) {
  EXPECT_EQ(converted<std::int8_t>({2.5, -3.5, 1000, -1000}, Number::i8), (std::vector<std::int8_t>{2, -4, 127, -128}));
  EXPECT_EQ(converted<std::uint8_t>({1, 17, 19, -1e6, 0x1p-9F}, Number::e4m3),
            (std::vector<std::uint8_t>{0x38, 0x58, 0x5a, 0xfe, 1}));
  EXPECT_EQ(converted<std::uint16_t>({1, -2}, Number::f16), (std::vector<std::uint16_t>{0x3c00, 0xc000}));
}

TEST(Compute, AWeightOfZeroLeavesItsArrayUnread) {
  std::vector<float> a{2}, c{NAN};
  const Array one = column_of(a, Number::f32), result = column_of(c, Number::f32);
  const Computation product = Product{one, one, result, result, constant(3), constant(0)};
  for (const Access& access : accesses_of(product)) EXPECT_EQ(access.read, access.array->address == one.address);
  compute_here(product);
  EXPECT_EQ(c[0], 12);
}

TEST(Compute, SparseEntriesOutsideTheMatrixAreLeftOut) {
  std::vector<std::int32_t> rows{0, 1, 9, -1}, columns{1, 7, 0, 0};
  std::vector<float> values{2, 1, 1, 1}, x{10, 20}, y(2);
  compute_here(SparseSum{column_of(rows, Number::i32), column_of(columns, Number::i32), column_of(values, Number::f32),
                         column_of(x, Number::f32), column_of(y, Number::f32), constant(1), constant(0), true});
  EXPECT_EQ(y, (std::vector<float>{40, 0}));
}

TEST(Compute, APrimeLengthMakesATransformCostly) {
  const auto seconds = [](std::int64_t length) { return host_seconds(Transform{.size = {1, 1, length}}); };
  EXPECT_GT(seconds(65537), 1000 * seconds(65536));
}

}  // namespace
}  // namespace roofcast::library

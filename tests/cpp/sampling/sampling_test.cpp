#include <gtest/gtest.h>

#include <functional>

#include "roofcast/sampling/clusters.hpp"
#include "roofcast/sampling/digits.hpp"
#include "roofcast/sampling/hashing.hpp"
#include "roofcast/sampling/sample.hpp"

namespace roofcast::sampling {
namespace {

/// Reads one condition, and counts the points that it was asked about.
class ConditionReader final : public Reader {
 public:
  ConditionReader(std::function<bool(const Index&)> condition, bool linear, double budget)
      : condition_(std::move(condition)), linear_(linear), budget_(budget) {}

  void read(std::span<const Index> points, std::span<Reading> readings) override {
    points_read += static_cast<double>(points.size());
    for (std::size_t i = 0; i < points.size(); ++i) {
      const std::uint64_t key = condition_(points[i]) ? 1 : 0;
      readings[i] = {.key = key, .sides = linear_ ? key : 0, .work = key != 0 ? 100.0 : 1.0, .linear = linear_};
    }
  }

  [[nodiscard]] double affordable() const override { return budget_ - points_read; }

  double points_read = 0;

 private:
  std::function<bool(const Index&)> condition_;
  bool linear_;
  double budget_;
};

double points_with_key(const Census& census, std::uint64_t key) {
  double points = 0;
  for (const Stratum& stratum : census.strata) points += stratum.key == key ? stratum.points : 0;
  return points;
}

TEST(Census, SolvesALinearConditionExactlyFromFewPoints) {
  ConditionReader reader([](const Index& at) { return at[0] < 123'457; }, true, 1e5);
  const Census census = take_census({.count = {1'000'000'000, 1, 1}}, reader, 8);
  EXPECT_TRUE(census.complete);
  EXPECT_EQ(points_with_key(census, 1), 123'457);
  EXPECT_EQ(points_with_key(census, 0), 1e9 - 123'457);
  EXPECT_LT(reader.points_read, 1e4);
}

TEST(Census, FindsOneRarePointWhenItCanReadThemAll) {
  ConditionReader reader([](const Index& at) { return at[0] == 77 && at[1] == 13; }, false, 1e6);
  const Census census = take_census({.count = {100, 50, 1}}, reader, 8);
  EXPECT_TRUE(census.complete);
  EXPECT_EQ(points_with_key(census, 1), 1);
}

TEST(Census, NoPeriodHidesFromItsDraws) {
  for (const std::int64_t period : {2, 16, 25}) {
    ConditionReader reader([&](const Index& at) { return at[0] % period == 1; }, false, 4e4);
    const Census census = take_census({.count = {100'000'000, 1, 1}}, reader, 8);
    EXPECT_FALSE(census.complete);
    EXPECT_NEAR(points_with_key(census, 1) * static_cast<double>(period) / 1e8, 1, 0.15) << period;
    EXPECT_NEAR(points_with_key(census, 0) + points_with_key(census, 1), 1e8, 1);
  }
}

TEST(Sample, GrowsUntilItsTotalIsWithinItsStatedDeviation) {
  const auto size_of = [](const Index& at) { return 1 + chance(7, at[0]); };
  const Census census = blind_census({.count = {1'000'000, 1, 1}});
  Sample sample(census, 16);
  sample.measure(size_of);
  sample.refine(size_of, [] { return 1e4; });
  EXPECT_LE(sample.deviation(), wanted_deviation);
  EXPECT_NEAR(sample.total() / 1.5e6, 1, 4 * wanted_deviation);
  EXPECT_FALSE(sample.covers_all());
}

TEST(Clusters, KeepTheTotalAndSetARareGiantApart) {
  const std::vector<Weighted> items{{1000, 10}, {1000, 11}, {1000, 12}, {1, 1e5}};
  const std::vector<Cluster> clusters = cluster_by_size(items, 2, 0);
  ASSERT_EQ(clusters.size(), 2);
  double total = 0;
  for (const Cluster& cluster : clusters) {
    total += cluster.weight * cluster.mean_size;
    EXPECT_EQ(cluster.typical, cluster.members.size() == 1 ? 3 : 1);
  }
  EXPECT_DOUBLE_EQ(total, 33'000 + 1e5);
}

TEST(Digits, RecoverAnIndexThatIsSplitByDivision) {
  const Displacement address = [](std::int64_t i) { return i % 12 * 4096 + i / 12 * 64; };
  const std::vector<std::int64_t> radices = find_radices(120, {address}, [] { return true; });
  ASSERT_EQ(radices, (std::vector<std::int64_t>{12, 10}));
  const std::vector<Step> steps = digit_steps(120, radices, address, {});
  ASSERT_EQ(steps.size(), 2);
  EXPECT_EQ(steps[0].stride_bytes, 4096);
  EXPECT_EQ(steps[1].stride_bytes, 64);
  EXPECT_TRUE(digit_steps(120, radices, [](std::int64_t i) { return i * i; }, {5}).empty());
}

}  // namespace
}  // namespace roofcast::sampling

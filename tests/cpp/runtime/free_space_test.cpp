#include "runtime/free_space.hpp"

#include <gtest/gtest.h>

#include <random>

namespace roofcast::runtime {
namespace {

constexpr std::uint64_t first_address = 1 << 20;

FreeSpace space_of(std::uint64_t bytes) {
  FreeSpace space;
  space.give_back(first_address, bytes);
  return space;
}

TEST(FreeSpace, RefusesWhatNoGapHolds) {
  FreeSpace space = space_of(1024);
  EXPECT_FALSE(space.take(1025, 1));
  EXPECT_EQ(space.take(1024, 512), first_address);
  EXPECT_FALSE(space.take(1, 1));
}

TEST(FreeSpace, ALoopGetsTheSameAddressEachTime) {
  FreeSpace space = space_of(1 << 30);
  space.take(512, 512);
  for (int round = 0; round < 3; ++round) {
    EXPECT_EQ(space.take(4 << 20, 2 << 20), 2 << 20);
    space.give_back(2 << 20, 4 << 20);
  }
}

TEST(FreeSpace, PassesOverAGapThatFitsOnlyUnaligned) {
  FreeSpace space;
  space.give_back(512, 4096);
  space.give_back(16384, 16384);
  EXPECT_EQ(space.take(4096, 4096), 16384);
  EXPECT_EQ(space.take(4096, 512), 512);
}

TEST(FreeSpace, AllocationsNeverOverlapAndTheirGapsJoinAgain) {
  constexpr std::uint64_t all_bytes = 1 << 30;
  FreeSpace space = space_of(all_bytes);
  std::map<std::uint64_t, std::uint64_t> taken;
  std::mt19937 random(1);
  for (int i = 0; i < 3000; ++i) {
    if (!taken.empty() && random() % 3 == 0) {
      const auto node = taken.extract(std::next(taken.begin(), static_cast<int>(random() % taken.size())));
      space.give_back(node.key(), node.mapped());
      continue;
    }
    const std::uint64_t bytes = 1 + random() % 5000, alignment = 1U << random() % 13;
    const std::uint64_t address = space.take(bytes, alignment).value_or(0);
    ASSERT_TRUE(address >= first_address && address % alignment == 0);
    const auto above = taken.lower_bound(address);
    ASSERT_TRUE(above == taken.end() || address + bytes <= above->first);
    ASSERT_TRUE(above == taken.begin() || std::prev(above)->first + std::prev(above)->second <= address);
    taken[address] = bytes;
  }
  for (const auto& [address, bytes] : taken) space.give_back(address, bytes);
  EXPECT_EQ(space.take(all_bytes, 1), first_address);
}

}  // namespace
}  // namespace roofcast::runtime

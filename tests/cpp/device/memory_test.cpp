#include "roofcast/device/memory.hpp"

#include <gtest/gtest.h>

#include "roofcast/device/catalog.hpp"
#include "roofcast/device/device_file.hpp"
#include "roofcast/device/figures.hpp"

namespace roofcast {
namespace {

double reported_mebibytes(const Device& device) {
  return static_cast<double>(reported_memory_bytes(device)) / (1 << 20);
}

TEST(CardMemory, IsWhatTheDriverReports) {
  EXPECT_NEAR(reported_mebibytes(find_device("h100")), 81079, 0.5);
  EXPECT_EQ(reported_mebibytes(find_device("l4")), 22518);
}

TEST(CardMemory, LeavesAProgramLessThanThat) {
  for (const Device& device : built_in_devices()) {
    EXPECT_LT(usable_memory_bytes(device), reported_memory_bytes(device)) << device.name;
    EXPECT_LT(reported_memory_bytes(device), device.dram.bytes) << device.name;
    EXPECT_GT(usable_memory_bytes(device), 0.88 * device.dram.bytes) << device.name;
  }
  EXPECT_LT(usable_memory_bytes(find_device("rtx4090")), 23.7 * (1 << 30));
}

TEST(CardMemory, IsEstimatedAnewForAnotherSize) {
  EXPECT_NEAR(reported_mebibytes(with_figure(find_device("l4"), "dram_size", "2x")), (46080 - 280) - 0.007 * 46080, 1);
  EXPECT_NEAR(reported_mebibytes(find_device("rtx4060")), (8192 - 280) - 0.007 * 8192, 1);
}

TEST(CardMemory, IsNotReducedTwiceInACalibratedFile) {
  const Device device = parse_device(
      "format = 1\ninherits = 'l4'\ndram.bytes = { value = '20GiB', kind = 'datasheet', source = 'CUDA driver' }",
      "mine.toml");
  EXPECT_EQ(reported_mebibytes(device), 20480);
}

}  // namespace
}  // namespace roofcast

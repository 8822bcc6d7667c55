// The rules that were fitted on the H100's counters must keep reproducing them.
#include <gtest/gtest.h>

#include <map>
#include <nlohmann/json.hpp>

#include "roofcast/analysis/occupancy.hpp"
#include "roofcast/analysis/request.hpp"
#include "roofcast/base/files.hpp"
#include "roofcast/base/text.hpp"
#include "roofcast/device/catalog.hpp"

namespace roofcast {
namespace {

std::vector<nlohmann::json> reference_rows(const std::string& name) {
  const std::string text = read_file("tests/validation/development/reference/" + name);
  std::vector<nlohmann::json> rows;
  for (const std::string_view line : split(trimmed(text), '\n')) rows.push_back(nlohmann::json::parse(line));
  return rows;
}

}  // namespace

TEST(Measured, SectorsAndWavefrontsOfSingleWarps) {
  for (const auto& row : reference_rows("measured/h100-patterns.jsonl")) {
    const int width = row["width"];
    std::array<std::int64_t, warp_size> addresses{};
    for (int lane = 0; lane < warp_size; ++lane) {
      const auto& index = row["index"][lane];
      addresses[lane] = index.is_null() ? inactive_lane : index.get<std::int64_t>() * width;
    }
    const CacheRequest request = cache_request(addresses, width, Direction::load);
    EXPECT_EQ(request.sectors, row["global_sectors"].get<int>()) << row;
    EXPECT_EQ(request.tag_wavefronts, row["global_tag_wavefronts"].get<int>()) << row;
    EXPECT_EQ(shared_wavefronts(addresses, width, Direction::load), row["shared_load_wavefronts"].get<int>()) << row;
    EXPECT_EQ(shared_wavefronts(addresses, width, Direction::store), row["shared_store_wavefronts"].get<int>()) << row;
  }
}

TEST(Measured, TheCarveoutThatTheDriverChose) {
  std::map<std::string, nlohmann::json> launches;
  for (const auto& launch : reference_rows("cases.jsonl")) launches[launch["id"]] = launch;
  for (const auto& row : reference_rows("measured/h100-counters.jsonl")) {
    const auto& launch = launches.at(row["id"]);
    const Dim3 block{launch["block"][0], launch["block"][1], launch["block"][2]};
    const Resources resources{row["registers"], row["static_shared"], launch["dynamic_shared"]};
    EXPECT_EQ(occupancy(find_architecture("sm_90"), block.count(), resources).carveout_bytes,
              row["carveout"].get<int>())
        << row["id"];
  }
}

}  // namespace roofcast

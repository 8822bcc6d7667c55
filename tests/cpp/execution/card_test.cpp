// Compares the executor's results with those that a card gave, which record_on_card.py keeps in measured.txt.
#include <bit>
#include <cmath>

#include "execution/cases.hpp"

namespace roofcast::execution {
namespace {

struct Measured {
  std::uint64_t checksum = 0;
  double weighted_sum = 0;  ///< of the values as floats
};

Measured summary_of(std::span<const std::uint64_t> values) {
  Measured summary;
  double weight = 0;
  for (const std::uint64_t value : values) {
    summary.checksum = std::rotl((summary.checksum + value) * 0x9e3779b97f4a7c15, 29);
    for (const float half : std::bit_cast<std::array<float, 2>>(value)) summary.weighted_sum += ++weight * half;
  }
  return summary;
}

/// By the text of the case.
std::map<std::string, Measured> read_measured() {
  std::map<std::string, Measured> measured;
  std::istringstream lines(read_file("tests/cpp/execution/measured.txt"));
  for (std::string checksum, sum, text; lines >> checksum >> sum >> std::ws && std::getline(lines, text);) {
    if (checksum != "#") measured[text] = {std::stoull(checksum, nullptr, 16), sum == "-" ? NAN : std::stod(sum)};
  }
  return measured;
}

class Card : public OnArchitectures {};

INSTANTIATE_TEST_SUITE_P(Execution, Card, testing::Values(75, 80, 90, 120));

TEST_P(Card, EveryCaseGivesWhatWasMeasured) {
  const std::map<std::string, Measured> measured = read_measured();
  for (const std::string file : case_files) {
    for (const auto& [text, values] : executed_cases(file, GetParam())) {
      ASSERT_TRUE(measured.contains(text)) << text << " has yet to run on a card";
      const Measured found = summary_of(values), &expected = measured.at(text);
      if (std::isnan(expected.weighted_sum)) {
        EXPECT_EQ(found.checksum, expected.checksum) << text;
      } else {
        EXPECT_NEAR(found.weighted_sum, expected.weighted_sum, 1e-6 * std::abs(expected.weighted_sum)) << text;
      }
    }
  }
}

}  // namespace
}  // namespace roofcast::execution

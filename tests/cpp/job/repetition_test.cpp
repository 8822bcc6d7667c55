#include "roofcast/job/breakdown/repetition.hpp"

#include <gtest/gtest.h>

#include <random>
#include <string>

namespace roofcast {
namespace {

std::string step_in(const std::string& text) {
  const std::vector<std::uint32_t> symbols(text.begin(), text.end());
  const auto found = heaviest_repetition(symbols, std::vector<double>(text.size(), 1), 3);
  return found ? text.substr(found->begin, found->period) : "";
}

TEST(Repetition, TheOuterLoopIsTheStep) {
  EXPECT_EQ(step_in("xy"
                    "ababababc"
                    "ababababc"
                    "ababababc"
                    "z"),
            "ababababc");
}

TEST(Repetition, AStepNeedsNoSymbolOfItsOwn) { EXPECT_EQ(step_in("aabbaabbaabbaabb"), "aabb"); }

TEST(Repetition, AFirstRoundThatDiffersDoesNotShiftTheStep) {
  EXPECT_EQ(step_in("aXbc"
                    "abc"
                    "abc"
                    "abc"),
            "abc");
}

TEST(Repetition, TwoRepeatsAreTooFew) {
  EXPECT_EQ(step_in("abcabc"), "");
  EXPECT_EQ(step_in(""), "");
}

TEST(Repetition, ALoopIsFoundBetweenAnySetUpAndEnding) {
  std::mt19937 random(1);
  const auto letters = [&](char first, std::size_t count) {
    std::string text(count, ' ');
    for (char& letter : text) letter = static_cast<char>(first + random() % 4);
    return text;
  };
  for (int trial = 0; trial < 200; ++trial) {
    const std::string step = letters('a', 1 + random() % 20) + '.';
    std::string text = letters('A', random() % step.size());
    for (std::size_t repeats = 3 + random() % 5; repeats > 0; --repeats) text += step;
    EXPECT_EQ(step_in(text + letters('A', random() % step.size())), step);
  }
}

TEST(Repetition, OccurrencesPassOverInterruptions) {
  const std::vector<std::uint32_t> symbols{1, 2, 1, 2, 9, 1, 2, 1};
  EXPECT_EQ(occurrences(std::span(symbols).first(2), symbols), (std::vector<std::size_t>{0, 2, 5}));
}

}  // namespace
}  // namespace roofcast

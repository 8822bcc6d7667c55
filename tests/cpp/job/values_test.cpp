#include <gtest/gtest.h>

#include <cstring>
#include <numeric>
#include <random>

#include "roofcast/job/values/evaluator.hpp"
#include "roofcast/job/values/host_work.hpp"
#include "roofcast/job/values/rows.hpp"

namespace roofcast::values {
namespace {

constexpr std::uint64_t base = std::uint64_t{1} << 40;
constexpr std::int64_t costly_instructions = 1'000'000'000;

class Values : public testing::Test {
 protected:
  /// Submits work that adds 1 to each byte on its way, and counts its runs.
  void add_one(std::uint64_t to, std::uint64_t from, std::int64_t bytes, std::int64_t instructions = 1) {
    const auto function = [this, bytes](std::span<std::byte* const> operands) {
      ++runs;
      const std::vector<std::byte> in(operands[0], operands[0] + bytes);
      std::ranges::transform(in, operands[1],
                             [](std::byte byte) { return static_cast<std::byte>(std::to_integer<int>(byte) + 1); });
    };
    const std::vector<HostOperand> operands{{{base + from, bytes}, true},
                                            {{base + to, bytes}, false, true, {sass::Element::f32}}};
    submit(step_for(host_work("add one", operands, instructions, function), nullptr, memory), memory);
  }

  std::string read(std::uint64_t from, std::int64_t bytes) {
    return read_rows(memory, {base + from, bytes}, evaluator, trust);
  }

  Progress progress;
  Evaluator evaluator{costly_instructions / 2, progress, [] { return false; }};
  MemoryMap memory;
  Trust trust;
  int runs = 0;
};

TEST_F(Values, OnlyTheStepsBehindAReadRunAndEachOnce) {
  add_one(100, 0, 4), add_one(200, 100, 4), add_one(300, 0, 4);
  EXPECT_EQ(runs, 0);
  EXPECT_EQ(read(200, 2) + read(100, 1), "\2\2\1");
  EXPECT_EQ(runs, 2);
  EXPECT_TRUE(trust.exact());
}

TEST_F(Values, AStepSeesMemoryAsItWasAtItsLaunch) {
  write_rows(memory, {base, 4}, buffer_with("aaaa"));
  add_one(100, 0, 4);
  write_rows(memory, {base, 4}, buffer_with("xxxx"));
  EXPECT_EQ(read(100, 4), "bbbb");
}

TEST_F(Values, ACostlyStepIsGuessedAndACheapOneAfterItRuns) {
  add_one(100, 0, 4, costly_instructions), add_one(200, 100, 4);
  const std::string after = read(200, 4);
  EXPECT_EQ(trust.level, Trust::Level::follows_guess);
  const std::string guessed = read(100, 4);
  float value = 0;
  std::memcpy(&value, guessed.data(), sizeof value);
  EXPECT_TRUE(value >= 1.0F / 16 && value < 1);
  EXPECT_EQ(static_cast<char>(guessed[3] + 1), after[3]);
  EXPECT_EQ(std::tuple(runs, *trust.guessed_work), std::tuple(1, "add one"));
}

TEST_F(Values, ALongChainNeedsNoDeepStack) {
  constexpr int steps = 100'001;
  for (int i = 0; i < 2 * steps; ++i) add_one(i % 2 * 100, i % 2 * 100, 1);
  EXPECT_EQ(read(0, 1)[0], static_cast<char>(steps));
}

TEST_F(Values, AnyOrderOfWorkGivesWhatRunningItAtOnceWould) {
  constexpr int memory_bytes = 100'000;
  std::mt19937 random(7);
  std::string eager(memory_bytes, '\0');
  for (int turn = 0; turn < 2000; ++turn) {
    const auto bytes = static_cast<std::int64_t>(1 + random() % (turn % 2 == 0 ? 40 : 40'000));
    const std::uint64_t to = random() % (memory_bytes - bytes), from = random() % (memory_bytes - bytes);
    std::string moved = eager.substr(from, bytes);
    switch (random() % 5) {
      case 0:
        ASSERT_EQ(read(from, bytes), moved) << turn;
        continue;
      case 1:
        std::ranges::generate(moved, std::ref(random));
        write_rows(memory, {base + to, bytes}, buffer_with(moved));
        break;
      case 2:
        copy_rows(memory, {base + to, bytes}, {base + from, bytes});
        break;
      default:
        add_one(to, from, bytes);
        for (char& byte : moved) ++byte;
    }
    eager.replace(to, bytes, moved);
  }
  EXPECT_TRUE(trust.exact());
}

}  // namespace
}  // namespace roofcast::values

#include "roofcast/job/timing/schedule.hpp"

#include <gtest/gtest.h>

#include <random>

#include "roofcast/job/host_costs.hpp"
#include "roofcast/job/order_file.hpp"

namespace roofcast::timing {
namespace {

struct Program {
  std::int32_t launch(std::int32_t stream, const Demand& demand, float own_seconds = 0) {
    return add({.step = 0, .stream = stream, .host_time = {own_seconds}}, demand);
  }
  std::int32_t wait(std::int32_t stream, std::int32_t after) { return add({.after = after, .stream = stream}, {}); }
  std::int32_t add(const Turn& turn, const Demand& demand) {
    order.push_back(turn), demands.push_back(demand);
    return static_cast<std::int32_t>(order.size()) - 1;
  }

  [[nodiscard]] double busy() const { return busy_seconds(order, demands); }
  [[nodiscard]] double elapsed(double host_speed = 1) const { return elapsed_seconds(order, demands, host_speed); }
  [[nodiscard]] std::deque<TurnTime> times() const {
    Schedule schedule;
    for (std::size_t i = 0; i < order.size(); ++i) schedule.add(order[i], demands[i]);
    return schedule.times();
  }

  std::vector<Turn> order;
  std::vector<Demand> demands;
};

double busy_in_streams(int streams, const Shares& shares) {
  Program program;
  for (int stream = 1; stream <= streams; ++stream) program.launch(stream, {.seconds = 1, .shares = shares});
  return program.busy();
}

TEST(Schedule, StreamsShareTheCardUntilOneResourceIsFull) {
  EXPECT_DOUBLE_EQ(busy_in_streams(8, {0.125, 0.125, 0}), 1);
  EXPECT_DOUBLE_EQ(busy_in_streams(16, {0.125, 0.0625, 0}), 2);
  EXPECT_DOUBLE_EQ(busy_in_streams(8, {0.0625, 0.0625, 0.5}), 4);
  EXPECT_DOUBLE_EQ(busy_in_streams(3, whole_engine), 3);
}

TEST(Schedule, LaterWorkGetsWhatIsLeft) {
  Program program;
  program.launch(1, {.seconds = 1, .shares = {0.5, 0, 0}});
  program.launch(2, {.seconds = 1});
  EXPECT_DOUBLE_EQ(program.times()[0].end_seconds, 1);
  EXPECT_DOUBLE_EQ(program.times()[1].end_seconds, 1.5);
}

TEST(Schedule, CopiesOverlapKernelsUnlessTheyWait) {
  Program program;
  const std::int32_t copy = program.launch(1, {.seconds = 2, .engine = EngineKind::to_device});
  program.launch(2, {.seconds = 1});
  EXPECT_DOUBLE_EQ(program.busy(), 2);
  program.wait(2, copy);
  program.launch(2, {.seconds = 1});
  EXPECT_DOUBLE_EQ(program.busy(), 3);
}

TEST(Schedule, TheSlowerSideSetsThePace) {
  Program program;
  for (int i = 0; i < 100; ++i) program.launch(1, {.seconds = 1}, 4);
  EXPECT_DOUBLE_EQ(program.busy(), 100);
  EXPECT_DOUBLE_EQ(program.elapsed(), 401);
  EXPECT_DOUBLE_EQ(program.elapsed(2), 201);
  EXPECT_DOUBLE_EQ(program.elapsed(8), 100.5);
}

TEST(Schedule, WaitsMakeHostAndCardTakeTurns) {
  Program program;
  for (int i = 0; i < 10; ++i) program.wait(Turn::host, program.launch(1, {.seconds = 1}, 2));
  EXPECT_DOUBLE_EQ(program.busy(), 10);
  EXPECT_NEAR(program.elapsed(), 10 * (3 + host_costs::round_trip_seconds), 1e-12);
  EXPECT_NEAR(program.times().back().waited_seconds, 10 * (1 + host_costs::round_trip_seconds), 1e-12);
}

TEST(Schedule, AFullQueueHoldsTheHostBackUnlessItIsAGraphs) {
  Program program;
  for (std::size_t i = 0; i < host_costs::queue_depth + 5; ++i) program.launch(1, {.seconds = 1});
  EXPECT_DOUBLE_EQ(program.times().back().host_seconds, 5);
  for (Turn& turn : program.order) turn.from_graph = true;
  EXPECT_DOUBLE_EQ(program.times().back().host_seconds, 0);
}

TEST(Schedule, ADependentLaunchSkipsTheGap) {
  Program program;
  for (int i = 0; i < 10; ++i) program.launch(1, {.seconds = 2, .gap_seconds = 1});
  EXPECT_DOUBLE_EQ(program.busy(), 30);
  for (Turn& turn : program.order) turn.dependent = true;
  EXPECT_DOUBLE_EQ(program.busy(), 21);
}

TEST(Schedule, OnlyTheProfiledRangeCounts) {
  Program program;
  program.wait(Turn::host, program.launch(1, {.seconds = 50}, 7));
  for (Turn& turn : program.order) turn.times = 0;
  program.launch(1, {.seconds = 2}, 1);
  EXPECT_DOUBLE_EQ(program.busy(), 2);
  EXPECT_NEAR(program.elapsed(), 3, 1e-12);
}

TEST(Schedule, RandomProgramsKeepTheirOrderAndNeverBeatTheirWork) {
  std::mt19937 random(1);
  std::uniform_real_distribution<double> share;
  for (int trial = 0; trial < 20; ++trial) {
    Program program;
    Shares work_seconds{};
    for (std::int32_t i = 0; i < 300; ++i) {
      const Demand demand{share(random), share(random) / 8, EngineKind::sms, {share(random), share(random), 0}};
      program.launch(1 + static_cast<int>(random() % 6), demand, static_cast<float>(share(random) / 4));
      for (std::size_t k = 0; k < work_seconds.size(); ++k) work_seconds[k] += demand.seconds * demand.shares[k];
      if (i % 7 == 6) program.wait(static_cast<int>(random() % 7), static_cast<int>(random() % program.order.size()));
    }
    const std::deque<TurnTime> times = program.times();
    std::map<std::int32_t, double> ends_seconds;
    for (std::size_t i = 0; i < times.size(); ++i) {
      const auto [start, end] = times[i].work;
      EXPECT_GE(start, std::exchange(ends_seconds[program.order[i].stream], times[i].end_seconds));
      EXPECT_GE(start, times[i].issued_seconds);
      EXPECT_GE(end - start, program.demands[i].seconds - 1e-9);
    }
    EXPECT_GE(program.busy(), std::max(work_seconds[0], work_seconds[1]));
  }
}

TEST(OrderFile, KeepsTheHostsTimeAndReadsTheFirstForm) {
  const std::vector<Turn> order{{.step = 1, .stream = 3, .host_time = {90, 4.5e-6F}, .dependent = true}};
  const Turn turn = read_order({"order.txt", order_text(order)}, 2).at(0);
  EXPECT_EQ(std::tuple(turn.step, turn.stream, turn.from_graph, turn.dependent), std::tuple(1, 3, false, true));
  EXPECT_EQ(turn.host_time.seconds(), order[0].host_time.seconds());
  const std::string first = "# roofcast order 1: step, turn waited for, stream, counted\n0 -1 1 1\n";
  EXPECT_EQ(read_order({"order.txt", first}, 1).at(0).host_time.seconds(), 0);
  EXPECT_ANY_THROW(read_order({"order.txt", order_text(order) + "0 -1 1 1 -5 0 0 0\n"}, 2));
}

}  // namespace
}  // namespace roofcast::timing

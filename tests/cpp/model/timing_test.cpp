#include <gtest/gtest.h>

#include <cmath>

#include "support/errors.hpp"
#include "support/hand_built.hpp"

namespace roofcast {
namespace {

constexpr int h100_sms = 132;

/// One block on each SM reads 256 MiB in all, `loads` lines a warp at a time.
Prediction persistent_read(int warps, int loads) {
  const std::int64_t block_bytes = std::int64_t{warps} * loads * line_bytes;
  HandBuilt kernel(h100_sms, warps * warp_size);
  kernel.loop((256 << 20) / static_cast<double>(h100_sms * block_bytes), [&] {
    for (int load = 0; load < loads; ++load) {
      const Placement first{0, std::int64_t{load} * warps * line_bytes};
      kernel.access({.buffer = 0,
                     .first = first,
                     .loop_strides_bytes = {h100_sms * block_bytes},
                     .block_steps = {{h100_sms, block_bytes}}},
                    HandBuilt::strided(4));
    }
    kernel.use_loads();
  });
  return kernel.on();
}

HandBuilt computing(std::int64_t blocks, int threads, float chains = 0) {
  HandBuilt kernel(blocks, threads);
  kernel.loop(1000, [&] { kernel.add({.pipe = Pipe::fp32, .count = 64, .chains = chains, .flops = 2}); });
  return kernel;
}

/// One block on each SM copies a tile, waits until at most `ahead` copies are unfinished, and computes.
double pipelined_seconds(std::uint8_t ahead) {
  HandBuilt kernel(h100_sms, 128);
  kernel.loop(1000, [&] {
    kernel.access({.width_bytes = 16,
                   .buffer = 0,
                   .asynchronous = true,
                   .loop_strides_bytes = {2048},
                   .block_steps = {{h100_sms, 2'048'000}}},
                  HandBuilt::strided(16));
    kernel.add({.control = Control::commit, .signals = 1}).add({.counted_token = 1, .outstanding = ahead}).barrier();
    kernel.add({.pipe = Pipe::fp32, .count = 400, .flops = 2});
  });
  return kernel.on().seconds;
}

}  // namespace

TEST(Timing, WarpsAndLoadsInFlightBothHideDramLatency) {
  const Prediction few = persistent_read(2, 1);
  EXPECT_EQ(few.bottleneck, "latency");
  EXPECT_NEAR(few.seconds / persistent_read(8, 1).seconds, 4, 0.3);
  EXPECT_NEAR(few.seconds / persistent_read(2, 4).seconds, 3.7, 0.4);
  EXPECT_EQ(persistent_read(32, 8).bottleneck, "dram");
}

TEST(Timing, LatencyRisesWithLoadSoBandwidthSaturatesGradually) {
  const double gain = persistent_read(32, 2).seconds / persistent_read(32, 4).seconds;
  EXPECT_GT(gain, 1.1);
  EXPECT_LT(gain, 1.6);
}

TEST(Timing, ADependentChainNeedsFourWarpsOrFourChainsPerScheduler) {
  const double hidden = computing(h100_sms, 128, 4).on().seconds;
  EXPECT_NEAR(computing(h100_sms, 128, 1).on().seconds / hidden, 4, 0.3);
  EXPECT_NEAR(computing(h100_sms, 512, 1).on().seconds / hidden, 4, 0.5);
}

TEST(Timing, AWarpGoesOnWhileASlowPipeWorks) {
  const auto seconds = [](Pipe pipe) {
    HandBuilt kernel(1, 32);
    kernel.loop(100'000, [&] { kernel.add({.pipe = pipe}).add({.pipe = Pipe::fp32, .count = 15}); });
    return kernel.on().seconds;
  };
  EXPECT_NEAR(seconds(Pipe::special) / seconds(Pipe::fp32), 1, 0.05);
}

// On an H100, three such updates take 312 µs when aligned, and 494 µs when they start 32 bytes into a line.
TEST(Timing, UpdatesInPlaceWaitForEachOtherWhereWarpsShareLines) {
  const auto seconds = [](std::int64_t start_bytes) {
    HandBuilt kernel(131072, 256);
    for (int buffer = 0; buffer < 3; ++buffer)
      kernel.streamed(Direction::load, buffer).streamed(Direction::store, buffer);
    for (Access& access : kernel.program().accesses) access.first.base_bytes = start_bytes;
    return kernel.on().seconds;
  };
  EXPECT_NEAR(seconds(32) / seconds(0), 494.0 / 312, 0.15);
}

TEST(Timing, AFifthWarpDoublesTheBusiestSchedulersWork) {
  EXPECT_NEAR(computing(h100_sms, 160).on().seconds / computing(h100_sms, 128).on().seconds, 2, 0.1);
}

TEST(Timing, OneBlockMoreThanAWaveCostsAnotherRound) {
  EXPECT_NEAR(computing(h100_sms + 1, 1024).on().seconds / computing(h100_sms, 1024).on().seconds, 2, 0.1);
}

TEST(Timing, ABarrierKeepsWarpsFromCoveringEachOthersLoads) {
  const auto seconds = [](bool barriers) {
    HandBuilt kernel(h100_sms, 1024);
    kernel.loop(500, [&] {
      kernel
          .access({.buffer = 0, .loop_strides_bytes = {4096}, .block_steps = {{h100_sms, 2'048'000}}},
                  HandBuilt::strided(4))
          .use_loads();
      if (barriers) kernel.barrier();
      kernel.add({.pipe = Pipe::fp32, .count = 120});
      if (barriers) kernel.barrier();
    });
    return kernel.on().seconds;
  };
  EXPECT_GT(seconds(true), 1.4 * seconds(false));
}

TEST(Timing, StagesOfAsynchronousCopiesHideTheirLatency) { EXPECT_GT(pipelined_seconds(0), 2 * pipelined_seconds(3)); }

TEST(Timing, ABlockHoldsItsSlotsUntilItsLastWarpEnds) {
  HandBuilt one_busy_warp = computing(10'000, 1024, 1);
  one_busy_warp.program().operations[0].warp_mask = 1;
  EXPECT_GT(one_busy_warp.on().seconds, 4 * computing(10'000, 32, 1).on().seconds);
}

TEST(Timing, TheLongestBlockEndsTheLaunch) {
  HandBuilt uneven = computing(h100_sms, 128);
  const double even_seconds = uneven.on().seconds;
  uneven.program().blocks -= 1;
  BlockClass longer = uneven.program();
  longer.blocks = 1;
  longer.loops[0].trips *= 10;
  uneven.workload.classes.push_back(longer);
  EXPECT_NEAR(uneven.on().seconds / even_seconds, 10, 0.5);
}

TEST(Timing, TinyBlocksMeetTheDispatchRateAndTinyGridsTheLaunchCost) {
  const Prediction many = HandBuilt(1'000'000, 32).use_loads().on();
  EXPECT_EQ(many.bottleneck, "dispatch");
  EXPECT_NEAR(many.seconds, 1e-3 / 1.65, 2e-5);
  HandBuilt single(1, 32);
  EXPECT_EQ(single.use_loads().on().bottleneck, "launch");
  EXPECT_GT(single.on("h100-sxm", {.submission = Submission::stream}).seconds, single.on().seconds);
}

TEST(Timing, ALaunchThatCannotRunIsRefusedOrInfinite) {
  HandBuilt kernel = computing(1, 1024);
  kernel.workload.resources.registers = 128;
  EXPECT_TRUE(fails_with("registers", [&] { return kernel.on(); }));
  EXPECT_TRUE(std::isinf(estimate(kernel.workload, find_device("a100")).seconds));
}

TEST(Timing, BuffersPastTheCardsMemoryGetAWarning) {
  HandBuilt kernel = computing(1, 32);
  kernel.workload.buffers = {{"huge", std::int64_t{30} << 30}};
  EXPECT_EQ(kernel.on("rtx4090").warnings.size(), 1);
  EXPECT_TRUE(kernel.on("a100").warnings.empty());
}

}  // namespace roofcast

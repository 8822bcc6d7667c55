#include "roofcast/analysis/roofline_study.hpp"

#include <array>

#include "roofcast/base/format.hpp"
#include "roofcast/base/text.hpp"
#include "roofcast/device/figures.hpp"

namespace roofcast {
namespace {

constexpr double most_work = 1e30;
constexpr int first_bf16_capability = 80;  // See PTX ISA, "mma".

struct Precision {
  std::string_view name;
  double RooflineWork::* flops;
  TensorType tensor_type = TensorType::f16_f32;
};

constexpr std::array<Precision, 11> precisions{{{"fp16", &RooflineWork::fp16_flops},
                                                {"fp32", &RooflineWork::fp32_flops},
                                                {"fp64", &RooflineWork::fp64_flops},
                                                {"tensor-fp16", &RooflineWork::tensor_flops},
                                                {"tensor-bf16", &RooflineWork::tensor_flops},
                                                {"tensor-fp16-fp16", &RooflineWork::tensor_flops, TensorType::f16},
                                                {"tensor-tf32", &RooflineWork::tensor_flops, TensorType::tf32},
                                                {"tensor-fp64", &RooflineWork::tensor_flops, TensorType::f64},
                                                {"tensor-int8", &RooflineWork::tensor_flops, TensorType::i8},
                                                {"tensor-fp8", &RooflineWork::tensor_flops, TensorType::f8_f32},
                                                {"tensor-fp8-fp16", &RooflineWork::tensor_flops, TensorType::f8}}};

void check_work(const RooflineWork& work) {
  for (const double amount : {work.fp16_flops, work.fp32_flops, work.fp64_flops, work.tensor_flops,
                              work.integer_operations, work.special_operations, work.warp_instructions,
                              work.shared_bytes, work.l1_bytes, work.l2_bytes, work.dram_bytes}) {
    if (!(amount >= 0 && amount <= most_work))
      fail("operations and bytes must lie between 0 and {}, not {}", most_work, amount);
  }
}

RooflineWork one_flop(std::string_view precision) {
  RooflineWork work;
  set_flops(work, precision, 1);
  return work;
}

void borrow_ridges(Roofline& idle, const Roofline& working) {
  idle.unit = working.unit;
  idle.peak_per_second = working.peak_per_second;
  for (LevelCeiling& level : idle.levels) level.ridge = working.peak_per_second / level.peak_bytes_per_second;
}

}  // namespace

std::vector<std::string> precision_names() {
  std::vector<std::string> names;
  names.reserve(precisions.size());
  for (const Precision& precision : precisions) names.emplace_back(precision.name);
  return names;
}

void set_flops(RooflineWork& work, std::string_view precision, double flops) {
  const std::string wanted = lower_case(precision);
  for (const Precision& known : precisions) {
    if (known.name != wanted) continue;
    work.*known.flops = flops;
    work.tensor_type = known.tensor_type;
    return;
  }
  fail("unknown precision '{}': choose from {}", precision, joined(precision_names()));
}

RooflineStudy study_roofline(const Device& device, const RooflineWork& work, std::optional<double> clock_mhz,
                             std::string_view precision) {
  check_work(work);
  if (lower_case(precision) == "tensor-bf16" && device.architecture.compute_capability < first_bf16_capability) {
    fail("the {} has no tensor instructions for BF16: use tensor-fp16", device.title);
  }
  static const FigureRange clocks = find_figure("clock").range;
  const double clock = clock_mhz.value_or(device.clock.boost_mhz);
  if (!(clock >= clocks.least && clock <= clocks.most))
    fail("the clock must lie between {} and {} MHz, not {}", clocks.least, clocks.most, clock);
  RooflineStudy study{device.name, device.title, clock, device.clock.sustained_mhz, roofline(device, work, clock)};
  if (study.roofline.operations == 0) borrow_ridges(study.roofline, roofline(device, one_flop(precision), clock));
  if (study.roofline.seconds > 0) study.attainable_per_second = study.roofline.operations / study.roofline.seconds;
  return study;
}

}  // namespace roofcast

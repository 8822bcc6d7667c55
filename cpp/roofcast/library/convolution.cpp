// cuDNN runs a convolution as an implicit product: one whose matrix of image patches is gathered as it is loaded. Its
// tensor-core kernels need the channels last, so other layouts are changed first and changed back.
#include "roofcast/library/pass.hpp"
#include "roofcast/library/sizes.hpp"
#include "roofcast/library/tiling.hpp"

namespace roofcast::library {
namespace {

constexpr std::int64_t most_transposed_pixels = 64;  // An image this small fills no tile by itself.
constexpr int sm_outputs = 128 * 128;

/// A filter of one pixel makes a plain product, which cuDNN hands to cuBLAS.
std::optional<Gemm> as_gemm(const Convolution& call) {
  const bool pointwise = volume(call.filter) == 1 && volume(call.stride) == 1 && call.padding == Sides{};
  const double all_pixels = product(call.batch, volume(call.image));
  if (!pointwise || call.groups > 1 || all_pixels > most_side) return {};
  const auto pixels = static_cast<std::int64_t>(volume(call.image));
  const bool forward = call.pass == ConvolutionPass::forward;
  const std::int64_t made = forward ? call.filters : call.channels;
  const std::int64_t summed = forward ? call.channels : call.filters;
  if (call.pass == ConvolutionPass::filter_gradient) {
    if (!call.channels_last) {
      return Gemm{.m = call.filters,
                  .n = call.channels,
                  .k = pixels,
                  .batch = call.batch,
                  .dtype = call.dtype,
                  .b_transposed = true,
                  .f32_result = true};
    }
    return Gemm{
        .m = call.filters, .n = call.channels, .k = call.batch * pixels, .dtype = call.dtype, .a_transposed = true};
  }
  if (call.channels_last) {
    return Gemm{.m = call.batch * pixels, .n = made, .k = summed, .dtype = call.dtype, .b_transposed = forward};
  }
  if (pixels <= most_transposed_pixels) return {};
  return Gemm{.m = made, .n = pixels, .k = summed, .batch = call.batch, .dtype = call.dtype, .a_transposed = !forward};
}

TiledProduct implicit_product(const Convolution& call, const Setting& setting) {
  const int bytes = bytes_of(call.dtype);
  const auto padded = [&](std::int64_t count) {
    const double unit = count <= 4 ? 4 : static_cast<double>(vector_bytes) / bytes;
    return pieces(static_cast<double>(count), unit) * unit;
  };
  const double channels = padded(call.channels / call.groups);
  const double filters = padded(call.filters / call.groups);
  const double taps = volume(call.filter);
  const double outputs = product(call.batch, volume(call.output()));
  TiledProduct implicit{.batch = static_cast<double>(call.groups),
                        .operand_bytes = bytes,
                        .result_bytes = bytes,
                        .dram = setting.dram_bytes()};
  const auto shape = [&](double m, double n, double k) {
    std::tie(implicit.m, implicit.n, implicit.k) = std::tie(m, n, k);
  };
  if (call.pass == ConvolutionPass::forward) {
    shape(outputs, filters, channels * taps);
    if (call.channels_last) implicit.dram.read *= std::min(1.0, taps / volume(call.stride));  // Strides skip pixels.
  } else if (call.pass == ConvolutionPass::filter_gradient) {
    shape(filters, channels * taps, outputs);
  } else {  // A stride leaves each pixel only some of the taps.
    const double loss = volume(call.stride) > 1 ? setting.costs.strided_loss : 0;
    shape(product(call.batch, volume(call.image)), channels, filters * taps / volume(call.stride) * (1 + loss));
  }
  return implicit;
}

bool is_first_layer(const Convolution& call) { return call.channels * bytes_of(call.dtype) < vector_bytes; }

/// cuDNN has a kernel of its own for the first layer of a ResNet in f16, which loads four channels at a time.
bool has_stem_kernel(const Convolution& call) {
  constexpr std::int64_t stem_filters = 64;
  return is_first_layer(call) && call.dtype == DataType::f16 && call.pass == ConvolutionPass::forward &&
         call.filter == Sides{1, 7, 7} && call.stride == Sides{1, 2, 2} && call.filters % stem_filters == 0;
}

const TileCosts& tensor_costs(const Convolution& call, const Costs& costs) {
  if (has_stem_kernel(call)) return costs.convolution;
  if (is_first_layer(call))
    return call.pass == ConvolutionPass::forward ? costs.first_layer : costs.first_layer_gradient;
  const bool tf32 = call.dtype == DataType::tf32;
  if (call.pass == ConvolutionPass::filter_gradient) return tf32 ? costs.filter_gradient_tf32 : costs.filter_gradient;
  return tf32 ? costs.convolution_tf32 : costs.convolution;
}

/// What it moves has to pass through DRAM unless L2 keeps all operands in both layouts.
Stage layout_change(const Convolution& call, double bytes, const Setting& setting) {
  double all_bytes = 0;
  for (const Operand& operand : setting.operands) all_bytes += operand.bytes;
  const double lost_share = 1 - l2_kept_share(2 * all_bytes, setting.device.l2);
  const Pass pass{
      "layout change", bytes / bytes_of(call.dtype), bytes, bytes, {bytes * lost_share, bytes * lost_share}};
  return stage_of(pass, setting.costs.layout, setting);
}

double useful_flops(const Convolution& call) {
  return product(2, call.batch, volume(call.output()), call.filters, call.channels / call.groups, volume(call.filter));
}

Stages convolution_stages(const Convolution& call, const Setting& setting) {
  const Costs& costs = setting.costs;
  if (call.groups > 1 && call.groups == call.channels) {
    const Pass pass = pass_over_operands("depthwise convolution", useful_flops(call) / 2, setting);
    return {
        stage_of(pass, call.pass == ConvolutionPass::forward ? costs.depthwise : costs.depthwise_gradient, setting)};
  }
  if (const std::optional<Gemm> gemm = as_gemm(call)) {
    Stages stages = stages_of(*gemm, setting);
    if (gemm->f32_result) {
      const double sums = product(gemm->batch, gemm->m, gemm->n);
      stages.push_back(
          stage_of({"adding the images' parts", sums, sums * bytes_of(DataType::f32)}, costs.layout, setting));
    }
    return stages;
  }

  Arithmetic pipe = setting.arithmetic(call.dtype, true);
  const bool tensor_cores = pipe.tensor_cores;
  if (call.dtype == DataType::tf32 && call.pass == ConvolutionPass::data_gradient && setting.has_warp_groups()) {
    pipe.flops_per_cycle /= 1 + costs.transposing_loss;
  }
  const Family family{tensor_cores ? tensor_costs(call, costs) : costs.convolution_fp32, pipe, small_and_large_tiles(),
                      tensor_cores ? 128 : 32, sm_outputs};
  TiledProduct implicit = implicit_product(call, setting);
  if (has_stem_kernel(call)) implicit.a_load_cost = 2;  // Each load is half a vector.
  Stages stages{fastest_tiling(implicit, {family}, setting)};
  // A first layer of 32-bit numbers has kernels for either layout, and one of 16-bit numbers pads its image.
  if (is_first_layer(call) && bytes_of(call.dtype) >= bytes_of(DataType::f32)) return stages;
  if (is_first_layer(call) && call.channels_last)
    stages.push_back(layout_change(call, setting.operands.front().bytes, setting));
  if (call.channels_last == tensor_cores) return stages;
  for (const Operand& operand : setting.operands) {
    const bool same_in_both = operand.name == "filter" && volume(call.filter) == 1;
    if (!same_in_both) stages.push_back(layout_change(call, operand.bytes, setting));
  }
  return stages;
}

}  // namespace

Stages stages_of(const Convolution& call, const Setting& setting) {
  Stages stages = convolution_stages(call, setting);
  stages.front().flops = useful_flops(call);
  stages.front().doubt =
      "The kernel that cuDNN picks for a convolution varies: one time in ten is off by half or more.";
  return stages;
}

}  // namespace roofcast::library

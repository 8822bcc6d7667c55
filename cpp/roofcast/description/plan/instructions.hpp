#pragma once

#include <array>

#include "roofcast/description/read/program.hpp"
#include "roofcast/workload/operation.hpp"

namespace roofcast::description {

/// A stage is a chain of dependent instructions on one pipe.
struct Stage {
  Pipe pipe = Pipe::control;
  int count = 0;
  int flops = 0;  ///< Each instruction does so many.
};

/// An operator compiles to a recipe. Unused stages have a count of 0.
using Recipe = std::array<Stage, 3>;

/// Says what the compiler knows of a divisor.
enum class Divisor : std::uint8_t { unknown, constant, power_of_two };

Recipe operator_recipe(Op op, Arithmetic type, bool fast, Divisor divisor);
Recipe fused_recipe(Arithmetic type);
Recipe conversion_recipe(Arithmetic from, Arithmetic to, int compute_capability);

/// Holds one mma instruction's shape. A wgmma has the same depth.
struct TensorShape {
  TensorType type = TensorType::f16_f32;
  int m = 16;
  int n = 8;
  int k = 16;
};

TensorShape tensor_shape(const ElementType& input, const ElementType& sum);

}  // namespace roofcast::description

#include "roofcast/description/plan/instructions.hpp"

#include "roofcast/base/format.hpp"

// The counts are those of the usual path through the code that nvcc 13 makes without fast math, rounded.
namespace roofcast::description {
namespace {

Pipe pipe_of(Arithmetic type) {
  constexpr std::array pipes{Pipe::integer_multiply, Pipe::fp16, Pipe::fp32, Pipe::fp64};
  return pipes.at(static_cast<std::size_t>(type));
}

Recipe integer_recipe(Op op, Divisor divisor) {
  if (op == Op::multiply) return {{{Pipe::integer_multiply, 1}}};
  const bool divides = op == Op::divide || op == Op::remainder || op == Op::ceil_div || op == Op::round_up;
  if (!divides || divisor == Divisor::power_of_two) return {{{Pipe::integer, 1}}};
  if (divisor == Divisor::constant) return {{{Pipe::integer_multiply, 2}, {Pipe::integer, 1}}};
  return {{{Pipe::special, 3}, {Pipe::integer_multiply, 5}, {Pipe::integer, 7}}};
}

Recipe library_recipe(Op op, Arithmetic type) {
  const auto recipe = [&](int fused, int special, int other) {
    return Recipe{{{pipe_of(type), fused, 2}, {Pipe::special, special}, {Pipe::integer, other}}};
  };
  if (type == Arithmetic::f64)
    return op == Op::divide || op == Op::sqrt || op == Op::rsqrt ? recipe(8, 1, 5) : recipe(20, 0, 10);
  switch (op) {
    case Op::divide:
      return recipe(5, 1, 3);
    case Op::sqrt:
      return recipe(4, 1, 4);
    case Op::rsqrt:
    case Op::exp2:
      return recipe(2, 1, 1);
    case Op::exp:
      return recipe(6, 1, 1);
    case Op::tanh:
      return recipe(10, 2, 4);
    case Op::pow:
      return recipe(40, 3, 15);
    default:
      return recipe(14, 0, 8);
  }
}

}  // namespace

Recipe operator_recipe(Op op, Arithmetic type, bool fast, Divisor divisor) {
  if (op == Op::shuffle) return {{{Pipe::shuffle, type == Arithmetic::f64 ? 2 : 1}}};
  // They are part of a comparison.
  if (op == Op::logical_not || op == Op::logical_and || op == Op::logical_or) return {};
  if (type == Arithmetic::integer) return integer_recipe(op, divisor);
  if (op == Op::negate || op == Op::abs) return {};  // These are operand modifiers.
  const bool scales = op == Op::divide && divisor == Divisor::power_of_two;
  if (op == Op::add || op == Op::subtract || op == Op::multiply || scales) return {{{pipe_of(type), 1, 1}}};
  if (op == Op::floor || op == Op::ceil) return {{{Pipe::special, 1}}};
  if (op == Op::divide || op == Op::pow || (op >= Op::sqrt && op <= Op::tanh)) {
    return fast ? Recipe{{{Pipe::fp32, 2, 1}, {Pipe::special, 1}}} : library_recipe(op, type);
  }
  return {{{type == Arithmetic::f32 || op == Op::conditional ? Pipe::integer : pipe_of(type), 1}}};
}

Recipe fused_recipe(Arithmetic type) { return {{{pipe_of(type), 1, type == Arithmetic::integer ? 0 : 2}}}; }

Recipe conversion_recipe(Arithmetic from, Arithmetic to, int compute_capability) {
  if (from == Arithmetic::f64 || to == Arithmetic::f64) return {{{Pipe::convert_fp64, 1}}};
  if (from == Arithmetic::f16 && to == Arithmetic::f32) return {{{Pipe::fp16, 1}}};
  const bool on_alu = (from == Arithmetic::integer && to == Arithmetic::f32 && compute_capability >= 86) ||  // I2FP
                      (from == Arithmetic::f32 && to == Arithmetic::f16 && compute_capability >= 80);        // F2FP
  return {{{on_alu ? Pipe::integer : Pipe::special, 1}}};
}

TensorShape tensor_shape(const ElementType& input, const ElementType& sum) {
  const bool half_sum = sum.arithmetic == Arithmetic::f16;
  switch (input.arithmetic) {
    case Arithmetic::f64:
      return {TensorType::f64, 8, 8, 4};
    case Arithmetic::f32:
      return {.type = TensorType::tf32, .k = 8};
    case Arithmetic::f16:
      if (input.bytes == 1) return {.type = half_sum ? TensorType::f8 : TensorType::f8_f32, .k = 32};
      return {.type = half_sum ? TensorType::f16 : TensorType::f16_f32};
    default:
      if (input.bytes != 1) fail("tensor cores multiply 8-bit integers, not {}", input.name);
      return {.type = TensorType::i8, .k = 32};
  }
}

}  // namespace roofcast::description

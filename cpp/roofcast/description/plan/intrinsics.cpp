#include <algorithm>
#include <utility>

#include "roofcast/base/format.hpp"
#include "roofcast/description/plan/planner.hpp"

namespace roofcast::description {
namespace {

constexpr int matrix_row_bytes = 16;
constexpr int matrix_rows = 8;
constexpr int warp_group_warps = 4;
constexpr int widest_warp_group_product = 256;

}  // namespace

void Planner::call(const Statement& statement) {
  switch (statement.intrinsic) {
    case Intrinsic::barrier:
      plan_.workload.resources.barriers = 1;
      return add_control(Control::barrier);
    case Intrinsic::warp_barrier:
      return add_control(Control::none);
    case Intrinsic::fence:
      return add_control(Control::fence);
    case Intrinsic::assertion:
      if (const std::optional<Number> holds = constant_of(evaluate_quietly(statement.arguments[0]))) {
        if (holds->is_true()) return;
        fail("{} fails", program_.source.statement_at(statement.offset));
      }
      fail("static_assert needs a condition on parameters and arguments alone");
    case Intrinsic::arithmetic:
      return arithmetic(statement);
    case Intrinsic::copy_async:
      return copy_async(statement);
    case Intrinsic::copy_commit:
      add({.operation = {.control = Control::commit, .signals = copy_token}, .varies = open_loops()});
      return;
    case Intrinsic::copy_wait:
      return wait_for(copy_token, statement.arguments[0]);
    case Intrinsic::load_matrix:
      return move_matrices(statement, Direction::load);
    case Intrinsic::store_matrix:
      return move_matrices(statement, Direction::store);
    case Intrinsic::mma:
      return multiply_matrices(statement, false);
    case Intrinsic::warp_group_mma:
      return multiply_matrices(statement, true);
    case Intrinsic::warp_group_wait:
      return wait_for(warp_group_token, statement.arguments[0]);
  }
}

void Planner::wait_for(Token token, NodeId outstanding) {
  const auto most = static_cast<std::uint8_t>(evaluate_count(outstanding, "the number left in flight", 0, 63));
  add({.operation = {.counted_token = token, .outstanding = most}, .varies = open_loops()});
}

// Adds work that the description does not spell out. It is taken to need every load so far.
void Planner::arithmetic(const Statement& statement) {
  constexpr std::int64_t most = 1 << 24;
  const auto type = static_cast<Arithmetic>(program_.tree[statement.arguments[0]].value.as_integer());
  const std::int64_t count = evaluate_count(statement.arguments[1], "the count", 0, most);
  if (count == 0) return;
  const std::int64_t chains =
      statement.arguments.size() > 2 ? evaluate_count(statement.arguments[2], "chains", 1, most) : count;
  const Stage stage = fused_recipe(type).front();
  const auto lanes = static_cast<float>(std::min(chains, count));
  add({.operation = {.pipe = stage.pipe,
                     .waits = loaded_tokens_,
                     .count = static_cast<float>(count) / lanes,
                     .flops = static_cast<float>(stage.flops)},
       .lanes = lanes,
       .varies = open_loops(),
       .serial = chains < count ? open_loops() : 0});
}

void Planner::copy_async(const Statement& statement) {
  const Element target = element(statement.arguments[0]);
  const Element source = element(statement.arguments[1]);
  Reference stored = reference(target, Direction::store);
  Reference loaded = reference(source, Direction::load);
  const std::int64_t bytes = loaded.pieces * loaded.access.width_bytes;
  if (stored.pieces * stored.access.width_bytes != bytes) fail("both sides of cp_async must have the same size");
  const int width = std::min(stored.access.width_bytes, loaded.access.width_bytes);
  if (setting_.compute_capability < 80 || width < 4) return write(target, load(loaded, source, source.index));
  add_address_arithmetic(loaded, source.index);
  add_address_arithmetic(stored, target.index);
  for (Reference* half : {&loaded, &stored}) {
    half->access.asynchronous = true;
    half->access.width_bytes = width;
    half->pieces = bytes / width;
  }
  loaded.access.bypasses_l1 = width == 16;
  const Value needs{.waits = static_cast<std::uint16_t>(source.index.waits | target.index.waits)};
  add_access(loaded, needs);
  add_access(stored, needs).operation.stall_cycles = 0;
}

void Planner::move_matrices(const Statement& statement, Direction direction) {
  const bool loads = direction == Direction::load;
  const Element registers = element(statement.arguments[loads ? 0 : 1]);
  const Element rows = element(statement.arguments[loads ? 1 : 0]);
  const std::int64_t matrices =
      statement.arguments.size() > 2 ? evaluate_count(statement.arguments[2], "matrices", 1, 4) : 4;
  if (!loads && setting_.compute_capability < 90) fail("stmatrix needs sm_90 or later; test __CUDA_ARCH__ >= 900");
  Reference moved = reference(rows, direction);
  moved.access.matrix = true;
  moved.access.width_bytes = matrix_row_bytes;
  moved.pieces = 1;
  moved.lanes = static_cast<int>(matrices * matrix_rows);
  if (!loads) {
    add_address_arithmetic(moved, rows.index);
    add_access(moved, read_registers(registers));
    return;
  }
  moved.named_registers = static_cast<int>(ceil_div(cells_[registers.slot].bytes, 4));
  write(registers, load(moved, rows, rows.index));
}

void Planner::multiply_matrices(const Statement& statement, bool warp_group) {
  const Element total = element(statement.arguments[0]);
  const Element left = element(statement.arguments[1]);
  const Element right = element(statement.arguments[2]);
  TensorShape shape = tensor_shape(program_.variables[left.slot].type, program_.variables[total.slot].type);
  const auto side = [&](int argument, std::string_view name, int unit) {
    const std::int64_t value = evaluate_count(statement.arguments[argument], name, unit, 1024);
    if (value % unit != 0) fail("{} must be a multiple of {}, not {}", name, unit, value);
    return value / unit;
  };
  const std::int64_t rows = side(3, "m", warp_group ? warp_group_warps * shape.m : shape.m);
  std::int64_t columns = side(4, "n", shape.n);
  const std::int64_t depth = side(5, "k", shape.k);
  Value result = read_registers(total);
  Operation operation{
      .pipe = Pipe::tensor, .tensor_type = shape.type, .warp_group = warp_group, .count = static_cast<float>(depth)};
  if (warp_group) {
    if (setting_.compute_capability != 90) fail("wgmma needs sm_90; test __CUDA_ARCH__ == 900 and use mma elsewhere");
    if (columns * shape.n > widest_warp_group_product) fail("n must be at most {}", widest_warp_group_product);
    shape.n *= static_cast<int>(std::exchange(columns, 1));
    const int own_rows = in_registers(left.slot) ? 0 : shape.m;
    const int rows = shape.n / warp_group_warps + own_rows;
    operation.operand_shared_bytes = static_cast<float>(rows * shape.k * program_.variables[left.slot].type.bytes);
    operation.signals = warp_group_token;
  }
  for (const Element* operand : {&left, &right}) {
    if (in_registers(operand->slot)) {
      result.waits |= cells_[operand->slot].value.waits;
    } else {
      place(operand->slot);
    }
  }
  operation.waits = result.waits;
  operation.flops = static_cast<float>(2 * shape.m * shape.n * shape.k);
  add({.operation = operation,
       .lanes = static_cast<float>(rows * columns),
       .varies = open_loops(),
       .serial = result.serial,
       .tile_registers = shape.m * shape.n * program_.variables[total.slot].type.bytes / 4 / warp_size});
  write(total, result);
}

}  // namespace roofcast::description

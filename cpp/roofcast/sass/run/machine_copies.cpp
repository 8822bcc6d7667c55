#include <algorithm>

#include "roofcast/sass/run/machine.hpp"

namespace roofcast::sass {
namespace {

constexpr int unknown_tile_bytes = 8192;
constexpr int max_tile_bytes = 1 << 18;

/// For a tensor whose layout is unknown: strides that keep distinct tiles apart, whatever their shape.
constexpr std::array<u64, 5> spreading_strides{1 << 10, 1 << 22, u64{1} << 32, u64{1} << 35, u64{1} << 37};

}  // namespace

void Machine::read_tile_stride(const Effect& effect, const Mask& mask) {
  const TensorMap& map = world.memory.buffers()[target_of(effect, mask).buffer].tensor_map;
  const u64 stride_bytes =
      effect.word < std::ssize(map.strides_bytes) ? map.strides_bytes[effect.word] : spreading_strides.at(effect.word);
  values_[effect.out.low] = Value(static_cast<u32>(stride_bytes));
  values_[effect.out.high] = Value(static_cast<u32>(stride_bytes >> 32));
}

void Machine::size_bulk_copy(const Effect& effect, const Mask& mask, TracedAccess& access) {
  const MemoryForm& form = world.kernel.forms[effect.form];
  const TensorMap* map = access.buffer < 0 ? nullptr : &world.memory.buffers()[access.buffer].tensor_map;
  if (form.window != Window::tile) {
    access.width_bytes = std::max(static_cast<int>(values_[effect.in[address_inputs + 1]][mask.first()]), 1);
  } else if (map != nullptr && !map->box.empty()) {
    access.width_bytes = static_cast<int>(map->box[0]) * map->element_bytes;
  } else {
    world.assumptions.insert(
        "A tensor map is not among the arguments, so its tiles are taken to be contiguous and to share evenly the "
        "bytes that their barrier expects; pass it as in f16[4096x4096]:box(64x64).");
    if (form.access.direction != Direction::load) unsized_copies_.clear();
    unsized_copies_.push_back(trace.accesses.size() - 1);
    const u32 bytes = expected_bytes_ > 0 ? std::min<u32>(expected_bytes_, max_tile_bytes) : unknown_tile_bytes;
    for (const std::size_t index : unsized_copies_) {
      trace.accesses[index].width_bytes =
          static_cast<int>(round_up(ceil_div(bytes, std::ssize(unsized_copies_)), sector_bytes));
    }
  }
}

void Machine::follow_barrier(const Effect& effect, const Mask& mask) {
  const u32 operand = values_[effect.in[0]][mask.first()];
  if (effect.action == Action::expect_bytes) {
    if (operand > 0) expected_bytes_ = operand;
    unsized_copies_.clear();
  } else if (effect.action == Action::signal_barrier) {
    last_copy_on_barrier_[operand] = ++bulk_copies_;
  } else if (const auto last = last_copy_on_barrier_.find(operand); last != last_copy_on_barrier_.end()) {
    float& outstanding = trace.events.back().amount;
    outstanding = std::min(outstanding, static_cast<float>(bulk_copies_ - last->second));
  }
}

}  // namespace roofcast::sass

#include "roofcast/sass/run/machine.hpp"

#include <algorithm>

#include "roofcast/base/format.hpp"
#include "roofcast/sass/run/contents.hpp"

namespace roofcast::sass {
namespace {

constexpr Effort effect_effort = 25;
constexpr Effort warp_effort = 30;

u32 index_of_thread(Special which, int thread, const Dim3& block) {
  const auto width = static_cast<int>(block.x), height = static_cast<int>(block.y);
  switch (which) {
    case Special::thread_x:
      return thread % width;
    case Special::thread_y:
      return thread / width % height;
    case Special::thread_z:
      return thread / width / height;
    case Special::lane:
      return thread % warp_size;
    default:
      return thread / warp_size;
  }
}

int block_axis(const Given& given) {
  if (given.kind != Given::Kind::special) return -1;
  const int axis = static_cast<int>(given.value) - static_cast<int>(Special::block_x);
  return axis < origin::grid_axes ? axis : -1;
}

}  // namespace

std::string World::place_of(const Instruction& instruction) const {
  const auto& [label, file, line] = instruction.site;
  if (file < 0 || file >= std::ssize(kernel.code.files)) return formatted("at address {:#x}", instruction.address);
  const std::string& path = kernel.code.files[file];
  return formatted("at line {} of {}", line, path.substr(path.find_last_of("/\\") + 1));
}

Machine::Machine(World& shared)
    : world(shared), values_(max_variables), shared_(1), local_(world.threads), offsets_(world.padded_threads) {
  for (int thread = 0; thread < world.threads; ++thread) all_threads.add(thread);
  values_.reserve(max_variables + world.kernel.givens.size());
  for (const Given& given : world.kernel.givens) values_.push_back(given_value(given));
}

Value Machine::given_value(const Given& given) {
  if (given.kind == Given::Kind::number || block_axis(given) >= 0) return Value(given.value);
  if (given.kind == Given::Kind::bank_word) {
    const u32 word = read_bytes(world.memory.bank(given.bank), given.value, 4);
    return Value(word, world.memory.constant_origin(given.bank, word));
  }
  if (given.kind != Given::Kind::special) {
    return Value(static_cast<u32>(world.memory.symbol_address(given.symbol) >>
                                  (given.kind == Given::Kind::symbol_high ? 32 : 0)));
  }
  Value value(world.pool);
  u32* words = value.writable(world.pool);
  for (int thread = 0; thread < world.padded_threads; ++thread) {
    words[thread] = index_of_thread(static_cast<Special>(given.value), thread, world.launch.block);
  }
  value.simplify(all_threads);
  return value;
}

void Machine::start(const BlockIndex& block) {
  block_ = block;
  std::fill_n(values_.begin(), world.kernel.variable_count, Value());
  for (std::size_t i = 0; i < world.kernel.givens.size(); ++i) {
    const int axis = block_axis(world.kernel.givens[i]);
    if (axis >= 0) values_[max_variables + i] = Value(static_cast<u32>(block[axis]), origin::varies(axis));
  }
  trace = {};
  steering = addressing = 0;
  effort_at_start = world.effort;
  shared_.clear();
  local_.clear();
  last_copy_on_barrier_.clear();
  unsized_copies_.clear();
  expected_bytes_ = 0;
}

void Machine::forget(Origin bits) {
  for (Slot slot = 0; slot < world.kernel.variable_count; ++slot) values_[slot].origin &= ~bits;
  unsized_copies_.clear();
}

const Mask& Machine::execute(int index, const Mask& mask, const SlotSet& kept) {
  const Instruction& instruction = world.kernel.instructions[index];
  const Mask* active = &mask;
  Origin guard_origin = 0;
  if (instruction.guard != no_slot) {
    guarded_ = values_[instruction.guard].where(!instruction.guard_inverted, mask);
    guard_origin = values_[instruction.guard].origin;
    if (guarded_ != mask) active = &guarded_;
    if (instruction.touches > 0) {
      steering |= guard_origin;
    } else if (instruction.exit == Exit::onward) {
      const float lanes = static_cast<float>(active->count()) / static_cast<float>(std::popcount(mask.warps));
      trace.events.push_back({Event::Kind::guard_note, false, index, 0, lanes});
    }
  }
  if (instruction.awaits)
    trace.events.push_back({Event::Kind::wait_note, false, index, 0, std::numeric_limits<std::uint8_t>::max()});
  for (const Effect& effect : instruction.effects) {
    if (effect.action == Action::count_values) {
      if (active->any()) count_values(effect, *active, index);
      continue;
    }
    if (effect.action != Action::move) {
      if (active->any() || effect.action == Action::touch) run(effect, *active);
      continue;
    }
    Value& destination = values_[effect.out.low];
    const Value& source = values_[effect.in[0]];
    if (effect.replaces && !kept[effect.out.low]) {
      destination = active->any() ? source : Value();
    } else if (active == &mask && !kept[effect.out.low]) {
      destination = source;
      destination.origin |= origin::curved(guard_origin);
    } else {
      destination.blend(source, *active, world.pool);
      destination.origin |= (active->any() ? source.origin : 0) | origin::curved(guard_origin);
      world.effort += warp_effort * std::popcount(active->warps);
    }
  }
  world.effort += effect_effort * (1 + std::ssize(instruction.effects));
  return *active;
}

void Machine::run(const Effect& effect, const Mask& mask) {
  switch (effect.action) {
    case Action::compute:
      return compute(effect, mask);
    case Action::compare:
      compute(effect, mask);
      return note_comparison(effect, mask);
    case Action::unknown_value:
      values_[effect.out.low] =
          Value(std::bit_cast<u32>(1.0F),
                world.memory.assumed_origin(
                    "results that are not worked out, such as those of tensor cores, taken to be 1.0"));
      return;
    case Action::block_reduce:
      return count_threads(effect, mask);
    case Action::ticket:
      return take_tickets(effect, mask);
    case Action::touch:
      return touch(effect, mask);
    case Action::load:
      return load(effect, mask);
    case Action::store:
    case Action::shared_atomic:
      return store(effect, mask);
    case Action::tile_stride:
      return read_tile_stride(effect, mask);
    default:
      return follow_barrier(effect, mask);
  }
}

Origin Machine::origin_of(const Effect& effect) const {
  Origin result = 0;
  for (int i = 0; i < effect.input_count; ++i) {
    const Origin input = values_[effect.in[i]].origin;
    result |= effect.curved_inputs >> i & 1 ? origin::curved(input) : input;
  }
  if (!effect.product) return result;
  const Origin a = values_[effect.in[0]].origin, b = values_[effect.in[1]].origin;
  const bool across_grid = (a & origin::any_block) != 0 && (b & origin::any_block) != 0;
  return result | origin::curved((a & b) | (across_grid ? (a | b) & origin::any_block : 0));
}

void Machine::compute(const Effect& effect, const Mask& mask) {
  const Origin from = origin_of(effect);
  const bool wide = effect.out.high != no_slot;
  std::array<const u32*, max_inputs> in{};
  u32 varying = 0;
  for (int i = 0; i < effect.input_count; ++i) {
    in[i] = values_[effect.in[i]].words();
    varying |= u32{!values_[effect.in[i]].uniform()} << i;
  }
  if (varying == 0 && effect.single != nullptr) {
    u32 low = 0, high = 0;
    effect.single(in.data(), 1, &low, &high);
    values_[effect.out.low] = Value(low, from);
    if (wide) values_[effect.out.high] = Value(high, from);
    return;
  }
  std::array<std::array<u32, warp_size>, max_inputs> repeated;
  for_each_bit(~varying & ((1U << effect.input_count) - 1), [&](int i) {
    repeated[i].fill(*in[i]);
    in[i] = repeated[i].data();
  });
  Value low(world.pool, from), high = wide ? Value(world.pool, from) : Value();
  u32* low_words = low.writable(world.pool);
  u32* high_words = wide ? high.writable(world.pool) : low_words;
  const auto first = in;
  for_each_bit(mask.warps, [&](std::size_t warp) {
    for_each_bit(varying, [&](int i) { in[i] = first[i] + warp * warp_size; });
    effect.warp(in.data(), mask.lanes[warp], low_words + warp * warp_size, high_words + warp * warp_size);
  });
  world.effort += warp_effort * (effect.single == nullptr ? 4 : 1) * (2 + std::popcount(mask.warps));
  low.simplify(mask);
  high.simplify(mask);
  values_[effect.out.low] = std::move(low);
  if (wide) values_[effect.out.high] = std::move(high);
}

void Machine::note_comparison(const Effect& effect, const Mask& mask) {
  Origin& from = values_[effect.out.low].origin;
  if ((from & open_loops) == 0) return;
  from |= origin::comparison(effect.word);
  const int operands = effect.input_count - 1;
  Comparison& noted = comparisons.emplace_back(Comparison{&effect, {}, values_[effect.in[operands]][0], from, mask});
  for (int i = 0; i < operands; ++i) noted.operands[i] = values_[effect.in[i]];
}

void Machine::count_values(const Effect& effect, const Mask& mask, int instruction) {
  const Value& value = values_[effect.in[0]];
  std::ptrdiff_t distinct = 0;
  for_each_bit(mask.warps, [&](int warp) {
    std::array<u32, warp_size> words{};
    auto end = words.begin();
    for_each_bit(mask.lanes[warp], [&](int lane) { *end++ = value[warp * warp_size + lane]; });
    std::sort(words.begin(), end);
    distinct += std::unique(words.begin(), end) - words.begin();
  });
  const float per_warp = static_cast<float>(distinct) / static_cast<float>(std::popcount(mask.warps));
  trace.events.push_back({Event::Kind::values_note, false, instruction, 0, per_warp});
  world.effort += 10 * Effort{mask.count()};
}

void Machine::count_threads(const Effect& effect, const Mask& mask) {
  const Value& truth = values_[effect.in[0]];
  values_[effect.out.low] = Value(truth.where(true, mask).count(), truth.origin);
  values_[effect.out.high] = Value(mask.count());
}

}  // namespace roofcast::sass

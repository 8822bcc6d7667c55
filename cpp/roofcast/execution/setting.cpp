#include "roofcast/execution/warp.hpp"
#include "roofcast/sass/decode/driver_bank.hpp"
#include "roofcast/sass/decode/windows.hpp"
#include "roofcast/sass/run/contents.hpp"
#include "roofcast/sass/run/indices.hpp"

namespace roofcast::execution {
namespace {

/// From sm_90 on, the driver's own bytes come before a block's variables. Dynamic ones start aligned.
constexpr i64 shared_margin_bytes = 2048;

u64 address_of_symbol(const Plan& plan, const Launch& launch, const std::string& name) {
  if (launch.variables != nullptr && launch.variables->contains(name)) return launch.variables->at(name);
  const auto label = plan.code.kernel.code.labels.find(name);
  const std::vector<Instruction>& instructions = plan.code.kernel.instructions;
  const bool is_function = label != plan.code.kernel.code.labels.end() && label->second < std::ssize(instructions);
  return is_function ? instructions[label->second].address : 0;
}

}  // namespace

Setting::Setting(const Plan& planned, const Launch& launched, const Options& chosen)
    : plan(planned), launch(launched), options(chosen), banks(sass::constant_bank_count) {
  const KernelCode& code = plan.code.kernel.code;
  for (const auto& [index, bytes] : code.constant_banks) {
    if (index > 0 && index < sass::constant_bank_count) banks[index] = bytes;
  }
  for (const auto& [name, bytes] : launch.constants) {
    if (code.constant_offsets.contains(name))
      sass::write_bytes(banks[sass::variable_bank], code.constant_offsets.at(name), bytes);
  }
  for (const auto& [offset, name] : code.constant_symbols)
    sass::write_number(banks[sass::symbol_bank], offset, address_of_symbol(plan, launch, name), sizeof(u64));
  banks[0] = sass::parameter_bank(plan.code.kernel, launch.shape, sass::start_of(sass::workspace_region));
  sass::write_number(banks[0], sass::constant_pointer_offset(code.architecture), sass::start_of(sass::constant_region),
                     sizeof(u64));
  banks[0].resize(round_up(std::ssize(banks[0]), 2 * sizeof(u64)));
  workspace[0] = sizeof workspace;

  for (const auto& [row, given] : plan.givens) {
    using Kind = sass::Given::Kind;
    if (given->kind == Kind::special) {
      specials.emplace_back(row, static_cast<sass::Special>(given->value));
    } else if (given->kind == Kind::bank_word) {
      constants.emplace_back(row, sass::read_bytes(banks[given->bank], given->value, sizeof(u32)));
    } else {
      const u64 value = given->kind == Kind::number ? given->value : address_of_symbol(plan, launch, given->symbol);
      constants.emplace_back(row, static_cast<u32>(given->kind == Kind::symbol_high ? value >> 32 : value));
    }
  }

  warps_per_block = static_cast<int>(ceil_div(launch.shape.block.count(), warp_size));
  for (const auto& [row, special] : specials) {
    for (int thread = 0; special <= sass::Special::thread_z && thread < warps_per_block * warp_size; ++thread)
      thread_indices[static_cast<std::size_t>(special)].push_back(
          sass::index_of_thread(special, thread, launch.shape.block));
  }
  stack_bytes = round_up(sass::stack_bytes(plan.code.kernel), 2 * sizeof(u64));
  if (plan.has_shared_memory)
    shared_bytes = code.resources.static_shared_bytes + launch.shape.dynamic_shared_bytes + shared_margin_bytes;
}

}  // namespace roofcast::execution

#include "roofcast/job/recorder/variables.hpp"

#include <algorithm>
#include <cstring>

#include "roofcast/base/error.hpp"
#include "roofcast/loading/modules.hpp"

namespace roofcast::recorder {

ModuleVariables::ModuleVariables(const std::string& file, int compute_capability, std::uint64_t& next_address) {
  constexpr std::int64_t alignment_bytes = 512;
  try {
    all = module_variables(file, compute_capability);
  } catch (const Error&) {
    return;  // The card has no code in this module, and so has none of its variables.
  }
  for (const toolchain::Variable& variable : all) {
    if (variable.kind == toolchain::Variable::Kind::constant && !variable.relocations.empty())
      changed_constants.insert(variable.symbol);
    // The gap behind it keeps a pointer to its end from belonging to the next.
    if (addresses.try_emplace(variable.symbol, next_address).second)
      next_address += round_up(variable.bytes + 1, alignment_bytes);
  }
}

const toolchain::Variable* ModuleVariables::find(const std::string& symbol) const {
  const auto found = std::ranges::find(all, symbol, &toolchain::Variable::symbol);
  return found == all.end() ? nullptr : &*found;
}

std::int64_t ModuleVariables::constant_bytes() const {
  std::int64_t end = 0;
  for (const toolchain::Variable& variable : all) {
    if (variable.kind == toolchain::Variable::Kind::constant)
      end = std::max(end, variable.offset_bytes + variable.bytes);
  }
  return end;
}

std::string ModuleVariables::initial_bytes(const toolchain::Variable& variable) const {
  std::string bytes = variable.initial;
  for (const auto& [offset, symbol, addend] : variable.relocations) {
    if (!addresses.contains(symbol) || offset < 0 || offset + sizeof(std::uint64_t) > variable.bytes) continue;
    const std::uint64_t address = addresses.at(symbol) + addend;
    bytes.resize(variable.bytes);
    std::memcpy(&bytes[offset], &address, sizeof address);
  }
  return bytes;
}

}  // namespace roofcast::recorder

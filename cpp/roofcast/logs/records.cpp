#include "roofcast/logs/records.hpp"

#include <cstdlib>
#include <set>
#include <utility>

#include "roofcast/base/target.hpp"

namespace roofcast {

Resources KernelRecord::resources() const {
  Resources result;
  result.registers = registers.value_or(result.registers);
  result.static_shared_bytes = static_shared_bytes.value_or(0);
  result.local_bytes = stack_bytes.value_or(0);
  result.barriers = barriers.value_or(result.barriers);
  return result;
}

void Findings::append(const Findings& other) {
  records.insert(records.end(), other.records.begin(), other.records.end());
  doubts.insert(doubts.end(), other.doubts.begin(), other.doubts.end());
}

std::vector<std::string> Findings::names() const {
  std::set<std::string> all;
  for (const KernelRecord& record : records) all.insert(record.name);
  for (const Doubt& doubt : doubts) all.insert(doubt.kernels.begin(), doubt.kernels.end());
  all.erase("");
  return {all.begin(), all.end()};
}

const KernelRecord* record_for(const std::vector<KernelRecord>& records, const std::string& name,
                               int compute_capability) {
  const auto rank = [&](const KernelRecord& record) {
    const auto target = parse_target(record.arch).value_or(CodeTarget{});
    return std::pair(runs_on(target, CodeForm::machine_code, compute_capability),
                     -std::abs(target.number - compute_capability));
  };
  const KernelRecord* best = nullptr;
  for (const KernelRecord& record : records) {
    if (record.name == name && record.registers && (best == nullptr || rank(record) > rank(*best))) best = &record;
  }
  return best;
}

}  // namespace roofcast

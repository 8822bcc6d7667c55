#include "roofcast/base/target.hpp"

#include <algorithm>
#include <utility>

#include "roofcast/base/scan.hpp"
#include "roofcast/base/text.hpp"

namespace roofcast {

std::string CodeTarget::name() const {
  return "sm_" + std::to_string(number) + std::string(suffix != 0 ? 1 : 0, suffix);
}

std::optional<CodeTarget> parse_target(std::string_view text) {
  const std::string word = lower_case(leading_identifier(trimmed(text)));
  if (!word.starts_with("sm_") && !word.starts_with("compute_")) return std::nullopt;
  const auto number = leading_number(after(word, "_")).value_or(0);
  if (number < 10 || number > 999) return std::nullopt;
  return CodeTarget{static_cast<int>(number), word.back() == 'a' || word.back() == 'f' ? word.back() : '\0'};
}

CodeTarget fullest_target(int compute_capability) {
  return {compute_capability, compute_capability >= 90 ? 'a' : '\0'};
}

bool runs_on(CodeTarget target, CodeForm form, int compute_capability) {
  if (target.suffix == 'a') return target.number == compute_capability;
  const bool same_family = target.number / 10 == compute_capability / 10;
  return target.number <= compute_capability && (same_family || (form == CodeForm::ptx && target.suffix == 0));
}

std::optional<CodeTarget> best_target(const std::vector<CodeTarget>& targets, CodeForm form, int compute_capability) {
  const auto rank = [](CodeTarget target) {
    return std::pair(target.number, target.suffix == 'a' ? 'z' : target.suffix);
  };
  std::optional<CodeTarget> best;
  for (const CodeTarget target : targets) {
    if (runs_on(target, form, compute_capability) && (!best || rank(target) > rank(*best))) best = target;
  }
  return best;
}

std::string target_list(const std::vector<CodeTarget>& targets) {
  std::vector<std::string> names;
  for (const CodeTarget target : targets) {
    if (std::find(names.begin(), names.end(), target.name()) == names.end()) names.push_back(target.name());
  }
  return joined(names);
}

}  // namespace roofcast

#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace roofcast {

/// Names what code was compiled for, as in "sm_90a".
struct CodeTarget {
  int number = 0;
  char suffix = 0;  ///< 'a' means that architecture alone, and 'f' its family.

  [[nodiscard]] std::string name() const;
  bool operator==(const CodeTarget&) const = default;
};

enum class CodeForm : unsigned char { machine_code, ptx };

/// Reads "sm_90a" or "compute_90a", whatever follows.
std::optional<CodeTarget> parse_target(std::string_view text);

/// Returns the target that allows all of a card's instructions.
CodeTarget fullest_target(int compute_capability);

bool runs_on(CodeTarget target, CodeForm form, int compute_capability);

/// Picks the target that the driver would take for the card.
std::optional<CodeTarget> best_target(const std::vector<CodeTarget>& targets, CodeForm form, int compute_capability);

/// Names each target once, as in "sm_80, sm_90".
std::string target_list(const std::vector<CodeTarget>& targets);

}  // namespace roofcast

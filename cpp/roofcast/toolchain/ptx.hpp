#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "roofcast/base/target.hpp"

namespace roofcast::toolchain {

struct PtxEntry {
  std::string name;
  /// Each reads like ".f32". A pointer has ".ptr", and a structure an empty one.
  std::vector<std::string> parameter_types;
  std::optional<int> max_threads{};
};

struct PtxModule {
  std::string text;  ///< It has no comments.
  int first_line = 1;
  CodeTarget target;
  bool debug = false;
  std::vector<PtxEntry> entries;

  /// Returns null if there is none of that name.
  [[nodiscard]] const PtxEntry* entry(std::string_view name) const;
};

/// Returns the one module of a PTX file, or the several of a dump. Throws if there is none or one is cut off.
std::vector<PtxModule> read_ptx(std::string_view text, const std::string& place);

std::vector<std::string> entry_names(const std::vector<PtxModule>& modules);

/// Of the modules with this entry, if any, it takes the one that suits the card best, even if the card cannot run it.
const PtxModule* choose_module(const std::vector<PtxModule>& modules, std::string_view entry, int compute_capability);

/// Replaces the first operand of the first such directive.
std::string with_directive(std::string text, std::string_view directive, std::string_view operand);

}  // namespace roofcast::toolchain

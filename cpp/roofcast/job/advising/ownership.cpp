#include "roofcast/job/advising/ownership.hpp"

#include <algorithm>
#include <filesystem>

#include "roofcast/job/installed.hpp"

namespace roofcast::advising {
namespace {

/// These are the mangled namespaces of CUB, Thrust, libcu++, CUTLASS and PyTorch.
constexpr std::array<std::string_view, 5> template_namespaces{"_ZN3cub", "_ZN6thrust", "_ZN4cuda", "_ZN7cutlass",
                                                              "_ZN2at"};
/// These kinds change a few lines, and neither the launch nor the layout of the data.
constexpr std::array<std::string_view, 5> kinds_for_functors{"fp64", "division", "conversions", "local_array",
                                                             "constant_broadcast"};

}  // namespace

Ownership ownership_of(const std::string& symbol, const std::vector<std::string>& files, const ProgramRun& run) {
  // Users install their own extensions too. A library's line information names files of its builder's machine.
  const bool is_installed = std::ranges::count(run.installed_kernels, symbol) > 0;
  const bool has_users_lines = std::ranges::any_of(files, [&](const std::string& file) {
    std::error_code ignored;
    return !is_installed_path(file) && (!is_installed || std::filesystem::exists(file, ignored));
  });
  const bool is_template =
      std::ranges::any_of(template_namespaces, [&](std::string_view start) { return symbol.starts_with(start); });
  if (has_users_lines) return is_template ? Ownership::own_lines : Ownership::all;
  return is_installed || is_template || !files.empty() ? Ownership::none : Ownership::all;
}

bool is_open_to_user(const Advice& advice, Ownership ownership) {
  if (ownership != Ownership::own_lines) return ownership == Ownership::all;
  return !advice.source.file.empty() && !is_installed_path(advice.source.file) &&
         std::ranges::count(kinds_for_functors, advice.kind) > 0;
}

}  // namespace roofcast::advising

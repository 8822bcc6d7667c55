#include "roofcast/toolchain/family.hpp"

#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <map>
#include <sstream>

#include "roofcast/base/scan.hpp"
#include "roofcast/base/text.hpp"

namespace roofcast::toolchain {
namespace {

/// The text is empty if the process has gone, or is another user's.
std::string process_file(const std::filesystem::path& path) {
  std::ostringstream text;
  text << std::ifstream(path).rdbuf();
  return text.str();
}

}  // namespace

std::vector<Relative> family_of(const std::string& mark) {
  // These number the fields of /proc/ID/stat that follow the name; see proc(5).
  enum : std::uint8_t { state_field, parent_field, first_time_field = 11, last_time_field = 14 };
  const auto ticks_per_second = static_cast<double>(sysconf(_SC_CLK_TCK));
  std::vector<Relative> family;
  std::multimap<std::int64_t, Relative> others_by_parent;
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator("/proc", ignored)) {
    const auto id = leading_number(entry.path().filename().string());
    const std::string stat = id ? process_file(entry.path() / "stat") : "";
    const std::size_t name_end = stat.rfind(") ");
    if (!id || name_end == std::string::npos) continue;
    const auto fields = split(std::string_view(stat).substr(name_end + 2), ' ');
    if (fields.size() <= last_time_field || fields[state_field] == "Z") continue;
    Relative relative{static_cast<pid_t>(*id), std::string(after(stat.substr(0, name_end), "("))};
    for (int i = first_time_field; i <= last_time_field; ++i)
      relative.cpu_seconds += static_cast<double>(leading_number(fields[i]).value_or(0)) / ticks_per_second;
    if (contains('\0' + process_file(entry.path() / "environ"), '\0' + mark + '\0')) {
      family.push_back(std::move(relative));
    } else {
      others_by_parent.emplace(leading_number(fields[parent_field]).value_or(0), std::move(relative));
    }
  }
  for (std::size_t i = 0; i < family.size(); ++i) {  // NOLINT(modernize-loop-convert): It grows meanwhile.
    while (auto child = others_by_parent.extract(family[i].id)) family.push_back(std::move(child.mapped()));
  }
  return family;
}

}  // namespace roofcast::toolchain

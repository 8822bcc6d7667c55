#include <unistd.h>

#include <climits>

#include "ranges/ranges.hpp"
#include "roofcast/job/installed.hpp"
#include "static_runtime.hpp"

namespace roofcast::runtime {

bool is_installed_code(const void* image) {
  const char* const file = object_at(address_of(image)).dlpi_name;
  // Code that lies in no file was compiled just now: by PyTorch for one of its operators, or else for the user.
  if (file == nullptr) return operators().in_builtin();
  if (*file != '\0') return is_installed_path(file);
  std::array<char, PATH_MAX> program{};
  return readlink("/proc/self/exe", program.data(), program.size() - 1) > 0 && is_installed_path(program.data());
}

}  // namespace roofcast::runtime

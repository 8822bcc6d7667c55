#include <cstddef>
#include <cstdint>
#include <string_view>

#include "roofcast/base/error.hpp"
#include "roofcast/base/text.hpp"
#include "roofcast/sass/walk.hpp"

// Each line is an instruction, and a label .L_N names line N.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace roofcast;
  KernelCode code{.name = "k", .architecture = 90};
  for (const std::string_view line : split({reinterpret_cast<const char*>(data), size}, '\n')) {
    const auto index = static_cast<int>(code.lines.size());
    code.labels[".L_" + std::to_string(index)] = index;
    code.lines.push_back({std::string(line), 0, 16U * index});
  }
  try {
    sass::walk(sass::decode(code), {.grid = {70, 3}, .block = {20, 2}});
  } catch (const Error&) {
    return 0;
  }
  return 0;
}

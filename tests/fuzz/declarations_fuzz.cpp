#include <cstddef>
#include <cstdint>
#include <string>

#include "roofcast/base/error.hpp"
#include "roofcast/toolchain/declarations.hpp"
#include "roofcast/toolchain/nvcc_command.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace roofcast;
  const std::string text(reinterpret_cast<const char*>(data), size);
  try {
    toolchain::declaration_of(text, "k", 2);
    toolchain::files_entered(text);
  } catch (const Error&) {
    return 0;
  }
  return 0;
}

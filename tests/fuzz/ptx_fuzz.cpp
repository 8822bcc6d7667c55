#include <cstddef>
#include <cstdint>
#include <string>

#include "roofcast/base/error.hpp"
#include "roofcast/base/names.hpp"
#include "roofcast/toolchain/ptx.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace roofcast;
  const std::string text(reinterpret_cast<const char*>(data), size);
  try {
    select_kernel("k<1>", toolchain::entry_names(toolchain::read_ptx(text, "fuzz")), "fuzz");
  } catch (const Error&) {
    return 0;
  }
  return 0;
}

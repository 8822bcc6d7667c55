#include <cstddef>
#include <cstdint>
#include <string>

#include "roofcast/base/error.hpp"
#include "roofcast/toolchain/cubin.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace roofcast;
  const std::string text(reinterpret_cast<const char*>(data), size);
  try {
    const std::string cubin = std::string("\177ELF\2\1\1\0\0\0\0\0\0\0\0\0\2\0\xbe\0", 20) + text;
    const toolchain::CubinPart part{cubin, toolchain::cubin_kernels(cubin, "fuzz"), "fuzz"};
    toolchain::cubin_variables(cubin, "fuzz");
    for (const std::string& kernel : part.kernels) toolchain::cubin_kernel_attributes(cubin, kernel, "fuzz");
    toolchain::merge_cubins({&part, 1});
  } catch (const Error&) {
    return 0;
  }
  return 0;
}

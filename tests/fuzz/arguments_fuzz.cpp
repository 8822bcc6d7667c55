#include <cstddef>
#include <cstdint>
#include <string>

#include "roofcast/base/error.hpp"
#include "roofcast/sass/arguments/arguments.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace roofcast;
  const std::string text(reinterpret_cast<const char*>(data), size);
  try {
    KernelCode code;
    code.parameters = {{0, size % 2 == 0 ? 8 : 24, "x", size % 3 == 0 ? "" : "PackedTensorAccessor<float, 2, T, int>"}};
    sass::bind(code, {.grid = Dim3{}, .block = Dim3{}, .args = {{text, {std::make_shared<std::string>(16, 1)}}}});
  } catch (const Error&) {
    return 0;
  }
  return 0;
}

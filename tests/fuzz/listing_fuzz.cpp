#include <cstddef>
#include <cstdint>
#include <string>

#include "roofcast/base/error.hpp"
#include "roofcast/listing/listing.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace roofcast;
  const std::string text(reinterpret_cast<const char*>(data), size);
  try {
    for (const auto listing : split_listings(text)) {
      for (const std::string& name : kernel_names(listing)) extract_kernel(listing, name);
    }
  } catch (const Error&) {
    return 0;
  }
  return 0;
}

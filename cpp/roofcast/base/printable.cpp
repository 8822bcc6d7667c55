#include "roofcast/base/printable.hpp"

#include "roofcast/base/format.hpp"

namespace roofcast {

std::string printable(std::string_view text) {
  const auto code_at = [&](std::size_t at) { return at < text.size() ? static_cast<unsigned char>(text[at]) : 0; };
  std::string shown;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const int code = code_at(at), next = code_at(at + 1);
    if (code == '\r' && next == '\n') continue;
    if (code == 0xc2 && next >= 0x80 && next < 0xa0) {  // These are the C1 controls in UTF-8.
      shown += formatted("\\x{:02x}", next);
      ++at;
    } else if ((code < ' ' && code != '\n' && code != '\t') || code == 0x7f) {
      shown += formatted("\\x{:02x}", code);
    } else {
      shown += text[at];
    }
  }
  return shown;
}

}  // namespace roofcast

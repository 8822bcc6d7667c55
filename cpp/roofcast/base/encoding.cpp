#include "roofcast/base/encoding.hpp"

#include <iconv.h>

#include "roofcast/base/scan.hpp"

namespace roofcast {

std::string utf8_text(std::string bytes) {
  if (!bytes.starts_with("\xFF\xFE") && !bytes.starts_with("\xFE\xFF")) {
    bytes.erase(0, bytes.size() - without_byte_order_mark(bytes).size());
    return bytes;
  }
  std::string text(2 * bytes.size(), '\0');
  char* from = bytes.data();
  char* to = text.data();
  std::size_t from_left = bytes.size();
  std::size_t to_left = text.size();
  iconv_t converter = iconv_open("UTF-8", "UTF-16");
  iconv(converter, &from, &from_left, &to, &to_left);
  iconv_close(converter);
  text.resize(text.size() - to_left);
  return text;
}

}  // namespace roofcast

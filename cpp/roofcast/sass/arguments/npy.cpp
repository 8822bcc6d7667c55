#include "roofcast/sass/arguments/npy.hpp"

#include "roofcast/base/files.hpp"
#include "roofcast/base/format.hpp"
#include "roofcast/base/scan.hpp"
#include "roofcast/base/text.hpp"

namespace roofcast::sass {
namespace {

constexpr std::string_view npy_magic = "\x93NUMPY";
constexpr std::size_t npy_length_offset = 8;

/// Reads a type such as "<f4".
std::string npy_element(std::string_view type, const std::string& path) {
  const bool known = type.size() == 3 && contains("<|", type.substr(0, 1)) && contains("iufb", type.substr(1, 1)) &&
                     contains("1248", type.substr(2));
  if (!known) fail("{} holds '{:.40}'; save it as plain little-endian integers, floats or booleans", path, type);
  return type[1] == 'b' ? "bool" : formatted("{}{}", type[1], 8 * (type[2] - '0'));
}

}  // namespace

Argument read_npy(const std::string& path) {
  std::string bytes = read_file(path);
  if (!bytes.starts_with(npy_magic) || bytes.size() < npy_length_offset + 4) fail("{} is not a .npy file", path);
  const std::size_t start = npy_length_offset + (bytes[npy_magic.size()] == 1 ? 2 : 4);
  std::size_t length = 0;
  for (std::size_t i = start; i-- > npy_length_offset;) length = length << 8 | static_cast<unsigned char>(bytes[i]);
  const std::string header = bytes.substr(start, length);
  bytes.erase(0, start + length);

  std::vector<std::string> sides, strides;
  double elements = 1;
  for (const std::string_view side : split(between(after(header, "'shape'"), "(", ")"), ',')) {
    if (trimmed(side).empty()) continue;
    sides.emplace_back(trimmed(side));
    strides.push_back(formatted("{}", elements));
    elements *= static_cast<double>(leading_number(sides.back()).value_or(0));
  }
  std::string text = formatted("{}[{}]", npy_element(between(after(header, "'descr'"), "'", "'"), path),
                               sides.empty() ? "1" : joined(sides, "x"));
  if (contains(header, "'fortran_order': True")) text += formatted(":strides({})", joined(strides, ","));
  return {text + ":data", {std::make_shared<const std::string>(std::move(bytes))}};
}

}  // namespace roofcast::sass

// This file implements printf as the CUDA C++ Programming Guide describes it: arguments lie in a buffer, each aligned
// to its size.
#include <cstdio>

#include "roofcast/base/geometry.hpp"
#include "roofcast/execution/areas.hpp"
#include "roofcast/execution/handlers.hpp"

namespace roofcast::execution {
namespace {

/// The card's own buffer holds this much by default, and loses the rest too.
constexpr std::size_t max_printed_bytes = 8 << 20;
constexpr std::size_t max_field_bytes = 4096;

class Printer {
 public:
  Printer(Warp& warp, int lane, u64 arguments) : warp_(warp), lane_(lane), arguments_(arguments) {}

  [[nodiscard]] std::string string_at(u64 address) const {
    std::string text;
    for (std::byte letter{}; read_memory(warp_, lane_, address++, {&letter, 1}) && letter != std::byte{};)
      text += static_cast<char>(letter);
    return text;
  }

  /// Takes one conversion, such as "%-8.3f", from the front of `format`.
  std::string convert(std::string_view& format) {
    const std::size_t last = format.find_first_not_of("-+ #0123456789.*hlLzjt", 1);
    if (last == std::string_view::npos) return std::string(std::exchange(format, {}));
    const std::string_view whole = format.substr(0, last + 1);
    format.remove_prefix(whole.size());

    std::string pattern;
    bool wide = false;
    for (const char letter : whole.substr(0, last)) {
      if (std::string_view("lLzjt").find(letter) != std::string_view::npos) {
        wide = true;
      } else {
        pattern += letter == '*' ? std::to_string(next<i32>()) : std::string(1, letter);
      }
    }
    const char type = whole.back();
    const auto is_one_of = [&](std::string_view types) { return types.find(type) != std::string_view::npos; };
    if (is_one_of("fFeEgGaA")) return field(pattern + type, next<double>());
    if (is_one_of("diouxX") && wide)
      return field(std::erase(pattern, 'h') > 0 ? "" : pattern + "ll" + type, next<long long>());
    if (is_one_of("diouxXc")) return field(pattern + type, next<i32>());
    if (type == 's') return field(pattern + type, string_at(next<u64>()).c_str());
    if (type == 'p') return field(pattern + type, next<void*>());
    return type == '%' ? "%" : std::string(whole);
  }

  u32 arguments_taken = 0;

 private:
  template <class Value>
  Value next() {
    Value value{};
    arguments_ = round_up(static_cast<i64>(arguments_), sizeof value);
    read_memory(warp_, lane_, arguments_, std::as_writable_bytes(std::span(&value, 1)));
    arguments_ += sizeof value;
    ++arguments_taken;
    return value;
  }

  template <class Value>
  static std::string field(const std::string& pattern, Value value) {
    std::array<char, max_field_bytes> text{};
    const int length = std::snprintf(text.data(), text.size(), pattern.c_str(), value);
    return {text.data(), std::min<std::size_t>(std::max(length, 0), text.size() - 1)};
  }

  Warp& warp_;
  int lane_;
  u64 arguments_;
};

}  // namespace

const Operation* print(const Operation* operation, Warp& warp) {
  const WideRows& rows = *operation->wide;
  std::string& printed = warp.core.outcome.printed;
  for_each_lane(warp.lanes_of(*operation), [&](int lane) {
    const auto address = [&](int first) {
      return warp.row(rows.in[first])[lane] | u64{warp.row(rows.in[first + 1])[lane]} << 32;
    };
    Printer printer(warp, lane, address(2));
    const std::string whole = printed.size() < max_printed_bytes ? printer.string_at(address(0)) : "";
    for (std::string_view format = whole; !format.empty();) {
      const std::size_t plain = std::min(format.find('%'), format.size());
      printed += format.substr(0, plain);
      format.remove_prefix(plain);
      if (!format.empty()) printed += printer.convert(format);
    }
    warp.row(rows.out[0])[lane] = printer.arguments_taken;
  });
  return operation + 1;
}

}  // namespace roofcast::execution

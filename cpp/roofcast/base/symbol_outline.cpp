// Reads as much of the Itanium C++ ABI's mangling as it takes to find the names in a symbol, and how they nest.
#include <algorithm>
#include <cctype>
#include <map>

#include "roofcast/base/readable_names.hpp"
#include "roofcast/base/scan.hpp"
#include "roofcast/base/text.hpp"

namespace roofcast {
namespace {

class SymbolReader {
 public:
  explicit SymbolReader(std::string_view mangled) : rest_(mangled) {}

  /// Reads a type, a name or a value. It takes at least one character, so no input makes it loop.
  std::string item(int depth = 0) {
    constexpr int max_depth = 200;
    if (depth > max_depth) rest_ = {};
    if (rest_.empty()) return {};
    if (std::isdigit(static_cast<unsigned char>(rest_.front())) != 0) return with_arguments(identifier(), depth);
    switch (const char code = take(1).front()) {
      case 'N':
        return joined(items_to_end(depth), "::");
      case 'J':  // These start a pack, an expression, a function's type, and a function around a local name.
      case 'X':
      case 'F':
      case 'Z':
        return joined(items_to_end(depth));
      case 'L':
        return literal(depth);
      case 'P':
        return item(depth + 1) + '*';
      case 'K':  // These mark const, volatile and references.
      case 'V':
      case 'R':
      case 'O':
        return item(depth + 1);
      case 'S':
      case 'T':
        return skip("t") ? "std::" + item(depth + 1) : with_arguments(code + std::string(take_through('_')), depth);
      case 'U':  // A lambda has its parameters, and then its number.
        if (skip("l")) items_to_end(depth);
        take_through('_');
        return "{lambda}";
      default:
        return built_in_type(code);
    }
  }

 private:
  static std::string built_in_type(char code) {
    static const std::map<char, std::string> names{
        {'a', "signed char"},   {'b', "bool"},      {'c', "char"},
        {'d', "double"},        {'f', "float"},     {'h', "unsigned char"},
        {'i', "int"},           {'j', "unsigned"},  {'l', "long"},
        {'m', "unsigned long"}, {'s', "short"},     {'t', "unsigned short"},
        {'v', "void"},          {'x', "long long"}, {'y', "unsigned long long"}};
    return names.contains(code) ? names.at(code) : std::string(1, code);
  }

  std::string_view take(std::size_t count) {
    const std::string_view taken = rest_.substr(0, count);
    rest_.remove_prefix(taken.size());
    return taken;
  }

  std::string_view take_through(char last) { return take(std::min(rest_.find(last), rest_.size()) + 1); }

  bool skip(std::string_view code) { return rest_.starts_with(code) && !take(code.size()).empty(); }

  std::string identifier() {
    const std::string_view length = take(rest_.find_first_not_of("0123456789"));
    return std::string(take(leading_number(length).value_or(0)));
  }

  std::string with_arguments(const std::string& name, int depth) {
    return skip("I") ? name + '<' + joined(items_to_end(depth)) + '>' : name;
  }

  std::vector<std::string> items_to_end(int depth) {
    std::vector<std::string> items;
    while (!rest_.empty() && !skip("E")) items.push_back(item(depth + 1));
    return items;
  }

  std::string literal(int depth) {
    if (skip("_Z")) return joined(items_to_end(depth));
    const std::string type = item(depth + 1);
    const std::string sign = skip("n") ? "-" : "";
    const std::string value(before(take_through('E'), "E"));
    if (type == "bool") return value == "0" ? "false" : "true";
    return sign + value;
  }

  std::string_view rest_;
};

}  // namespace

std::string outline_of_symbol(const std::string& symbol) { return SymbolReader(after(symbol, "_Z")).item(); }

}  // namespace roofcast

#include "roofcast/job/ranges_file.hpp"

#include <charconv>

#include "roofcast/base/format.hpp"
#include "roofcast/base/scan.hpp"
#include "roofcast/base/text.hpp"

namespace roofcast {
namespace {

constexpr std::string_view ranges_header = "# roofcast ranges: parent, kind, name and type; then turn, range and begun";
constexpr std::string_view range_kind_letters = "rmlbo";
constexpr int deepest_range = 1024;

}  // namespace

std::string text_of_ranges(const ProgramRanges& ranges) {
  std::string text = formatted("{}\n", ranges_header);
  for (const auto& [parent, kind, name, type] : ranges.all)
    text += formatted("{}\t{}\t{}\t{}\n", parent, std::string(1, static_cast<char>(kind)), name, type);
  for (const auto& [turn, range, begun] : ranges.changes) text += formatted("\n{}\t{}\t{}", turn, range, begun);
  return text;
}

ProgramRanges parse_ranges(std::string_view text, const std::string& path, std::int64_t turns) {
  const std::vector<std::string_view> lines = split(text, '\n');
  if (lines.front() != ranges_header) fail("{} is no list of ranges that this roofcast reads", path);
  std::size_t line = 1;
  const auto require = [&](bool condition) {
    if (!condition) fail("{}:{}: the line is damaged", path, line + 1);
  };
  const auto number = [&](std::string_view digits, std::int64_t least, std::int64_t below) {
    std::int32_t value = 0;
    const auto [end, problem] = std::from_chars(digits.data(), digits.data() + digits.size(), value);
    require(problem == std::errc{} && end == digits.data() + digits.size() && value >= least && value < below);
    return value;
  };
  ProgramRanges ranges;
  std::vector<int> depths{0};  // The first is that of no range.
  for (; line < lines.size() && !lines[line].empty(); ++line) {
    const std::vector<std::string_view> fields = split(lines[line], '\t');
    require(fields.size() == 4 && fields[1].size() == 1 && contains(range_kind_letters, fields[1]));
    ranges.all.push_back({number(fields[0], Range::none, std::ssize(ranges.all)), static_cast<RangeKind>(fields[1][0]),
                          std::string(fields[2]), std::string(fields[3])});
    require(depths.emplace_back(depths[ranges.all.back().parent + 1] + 1) <= deepest_range);
  }
  for (++line; line < lines.size(); ++line) {
    const std::vector<std::string_view> fields = split(lines[line], '\t');
    require(fields.size() == 3);
    const std::int32_t turn = number(fields[0], ranges.changes.empty() ? 0 : ranges.changes.back().turn, turns + 1);
    const std::int32_t range = number(fields[1], Range::none, std::ssize(ranges.all));
    ranges.changes.push_back({turn, range, number(fields[2], 0, depths[range + 1] + 1)});
  }
  return ranges;
}

}  // namespace roofcast

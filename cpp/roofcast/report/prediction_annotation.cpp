// Shows the source, with each line's costs beside it.
#include <algorithm>
#include <map>
#include <set>

#include "roofcast/base/files.hpp"
#include "roofcast/base/format.hpp"
#include "roofcast/base/text.hpp"
#include "roofcast/base/units.hpp"
#include "roofcast/report/prediction_view.hpp"

namespace roofcast {
namespace {

constexpr int annotation_context_lines = 2;
constexpr double hot_line_share = 0.2;
constexpr std::int64_t max_annotated_file_bytes = 64 << 20;

using CostsByLine = std::map<int, const LineSummary*>;

std::string cost_columns(const Row& cells) {
  return formatted("{:>12} {:>8} {:>9} {:>5} {:>5}  ", cells[0].text, cells[1].text, cells[2].text, cells[3].text,
                   cells[4].text);
}

Cell costs_beside(int line, const CostsByLine& costs) {
  const auto found = costs.find(line);
  const std::string number = std::to_string(line);
  if (found == costs.end()) return {cost_columns({"", "", "", "", number}), Tone::muted};
  const LineSummary& summary = *found->second;
  const auto amount = [](double value) { return value > 0 ? format_amount(value, "") : ""; };
  return {cost_columns({amount(summary.warp_instructions), amount(summary.sectors), amount(summary.conflict_wavefronts),
                        formatted("{:.0f}%", 100 * summary.time_share), number}),
          summary.time_share >= hot_line_share ? Tone::bad : Tone::plain};
}

/// Returns the lines with a cost, and their neighbours in a file of `line_count` lines.
std::set<int> lines_to_annotate(const CostsByLine& costs, std::int64_t line_count) {
  std::set<int> lines;
  for (const auto& cost : costs) {
    const std::int64_t line = cost.first;
    lines.insert(cost.first);
    const std::int64_t last = std::min(line + annotation_context_lines, line_count);
    for (auto near = std::max<std::int64_t>(line - annotation_context_lines, 1); near <= last; ++near) {
      lines.insert(static_cast<int>(near));
    }
  }
  return lines;
}

Document annotated_file(const std::string& path, const CostsByLine& costs) {
  Document section;
  section.heading("Source", path);
  std::string contents;
  try {
    contents = read_file(path, max_annotated_file_bytes);
  } catch (const Error& error) {
    section.paragraph(formatted("Shown without its text: {}", error.what()), Tone::muted);
  }
  std::vector<std::string_view> text = split(contents, '\n');
  if (!text.empty() && text.back().empty()) text.pop_back();

  section.verbatim({{cost_columns({"instructions", "sectors", "conflicts", "time", "line"}), Tone::muted}});
  const std::set<int> lines = lines_to_annotate(costs, std::ssize(text));
  for (const int line : lines) {
    if (line != *lines.begin() && !lines.contains(line - 1)) {
      section.verbatim({{cost_columns({"", "", "", "", "..."}), Tone::muted}});
    }
    section.verbatim(
        {costs_beside(line, costs), std::string(line >= 1 && line <= std::ssize(text) ? text[line - 1] : "")});
  }
  return section;
}

}  // namespace

Document annotation_section(const Prediction& prediction) {
  std::map<std::string, CostsByLine> files;
  for (const LineSummary& line : prediction.lines) {
    if (!line.source.file.empty()) files[line.source.file][line.source.line] = &line;
  }
  Document section;
  if (files.empty()) section.heading("Source", "no line information; give the .cu file, or build with -lineinfo");
  for (const auto& [path, costs] : files) section.append(annotated_file(path, costs));
  return section;
}

}  // namespace roofcast

#include "roofcast/report/job_groups_view.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "roofcast/base/format.hpp"
#include "roofcast/base/text.hpp"
#include "roofcast/base/units.hpp"

namespace roofcast {
namespace {

struct GroupingView {
  std::string_view name;
  std::vector<GroupTotal> Breakdown::* groups;
  const char* source;  ///< This is what a program needs to have such groups.
};

constexpr std::array<GroupingView, 5> grouping_views{{
    {"kind", &Breakdown::kinds, ""},
    {"range", &Breakdown::ranges, "NVTX ranges or PyTorch's record_function"},
    {"module", &Breakdown::modules, "PyTorch's modules"},
    {"operator", &Breakdown::operators, "the operators of PyTorch, CUB or Thrust"},
    {"line", &Breakdown::lines, "the lines of a PyTorch script"},
}};

const GroupingView& grouping_named(std::string_view by) {
  std::vector<std::string> names{"kernel"};
  for (const GroupingView& view : grouping_views) {
    if (view.name == by) return view;
    names.emplace_back(view.name);
  }
  fail("cannot total by '{}'; {}", by, suggestion(by, names));
}

bool is_idle_time(const JobTotal& total, const GroupTotal& group) { return &group == &total.breakdown.kinds.back(); }

double share_in_job(const JobTotal& total, const GroupTotal& group, double seconds) {
  const double whole_seconds = is_idle_time(total, group) ? total.elapsed_seconds : total.seconds;
  return whole_seconds > 0 ? seconds / whole_seconds : 0;
}

std::string percent_in_job(const JobTotal& total, const GroupTotal& group, double seconds) {
  return formatted("{:.0f}%", 100 * share_in_job(total, group, seconds));
}

/// Modules go by their own time, since the outermost ones hold nearly all.
std::string longest_groups(const JobTotal& total, const GroupingView& view) {
  constexpr std::size_t line_columns = 85;
  constexpr double least_share = 0.005;
  const auto time = view.name == "module" ? &GroupTotal::own_seconds : &GroupTotal::seconds;
  std::vector<const GroupTotal*> groups;
  for (const GroupTotal& group : total.breakdown.*view.groups) {
    if (!is_idle_time(total, group) && group.*time >= least_share * total.seconds) groups.push_back(&group);
  }
  std::ranges::stable_sort(groups, std::greater{}, time);
  if (view.name == "kind" && groups.size() < 2) return "";
  std::string text;
  for (const GroupTotal* group : groups) {
    const std::string next = formatted("{} {}", group->name, percent_in_job(total, *group, group->*time));
    if (!text.empty() && text.size() + 2 + next.size() > line_columns) break;
    text += (text.empty() ? "" : ", ") + next;
  }
  return text;
}

Json groups_json(const JobTotal& total, const GroupingView& view) {
  Json items = Json::array();
  for (const GroupTotal& group : total.breakdown.*view.groups) {
    items.push_back({{"name", group.name},
                     {"calls", group.calls},
                     {"seconds", group.seconds},
                     {"share", share_in_job(total, group, group.seconds)}});
    Json& added = items.back();
    added[view.name == "kind" ? "longest" : "host_seconds"] =
        view.name == "kind" ? Json(group.longest) : Json(group.host_seconds);
    if (view.name == "range" || view.name == "module") added["own_seconds"] = group.own_seconds;
    if (view.name == "range") added["entries"] = group.entries;
    if (view.name == "module") added["type"] = group.type;
  }
  return items;
}

}  // namespace

void check_grouping(std::string_view by) {
  if (by != "kernel") grouping_named(by);
}

Document groups_summary(const JobTotal& total) {
  Table table;
  for (const GroupingView& view : grouping_views) {
    const std::string text = view.name == "line" ? "" : longest_groups(total, view);
    if (!text.empty()) table.rows.push_back({{formatted("by {}", view.name), Tone::muted}, text});
  }
  Document document;
  if (!table.rows.empty()) document.table(std::move(table));
  return document;
}

Document groups_table(const JobTotal& total, std::string_view by, bool all) {
  constexpr std::size_t shown_groups = 20;
  const GroupingView& view = grouping_named(by);
  const std::vector<GroupTotal>& groups = total.breakdown.*view.groups;
  Document document;
  if (groups.empty()) return document.paragraph(formatted("No work lies in {}.", view.source), Tone::muted);
  const bool nests = by == "range" || by == "module";
  Table table{{std::string(by), {"calls", Align::right}, {"time", Align::right}, {"share", Align::right}}};
  if (nests) table.columns.emplace_back("own time", Align::right);
  if (by != "kind") table.columns.emplace_back("host", Align::right);
  if (by == "range") table.columns.emplace_back("entries", Align::right);
  if (by == "kind" || by == "module") table.columns.emplace_back(by == "kind" ? "longest" : "type");
  const auto time_cell = [](double seconds) { return seconds > 0 ? format_seconds(seconds) : ""; };
  for (std::size_t i = 0; i < groups.size() && (all || i < shown_groups); ++i) {
    const GroupTotal& group = groups[i];
    const bool idle = is_idle_time(total, group);
    Row& row = table.rows.emplace_back(Row{{group.name, idle ? Tone::muted : Tone::plain},
                                           idle ? "" : std::to_string(group.calls),
                                           time_cell(group.seconds),
                                           idle ? "" : percent_in_job(total, group, group.seconds)});
    if (nests) row.emplace_back(time_cell(group.own_seconds));
    if (by != "kind") row.emplace_back(time_cell(group.host_seconds));
    if (by == "range") row.emplace_back(std::to_string(group.entries));
    if (by == "kind" || by == "module") row.emplace_back(by == "kind" ? group.longest : group.type);
  }
  const std::size_t hidden = groups.size() - table.rows.size();
  document.table(std::move(table));
  if (hidden > 0) document.paragraph(formatted("--all shows {} more.", hidden), Tone::muted);
  return document;
}

Document all_groups_tables(const JobTotal& total) {
  Document document;
  for (const GroupingView& view : grouping_views) {
    if (!(total.breakdown.*view.groups).empty())
      document.heading(formatted("By {}", view.name)).append(groups_table(total, view.name, true));
  }
  return document;
}

Document step_section(const JobTotal& total) {
  Document document;
  if (const auto& step = total.breakdown.step) {
    const std::string set_up = step->set_up_seconds > 0
                                   ? formatted(" after {} of set-up and warm-up", format_seconds(step->set_up_seconds))
                                   : "";
    document.runs({{format_seconds(step->elapsed_seconds), Tone::strong},
                   formatted(" a step (card {}, host {}), {} times{}.", format_seconds(step->seconds),
                             format_seconds(step->host_seconds), step->repeats, set_up)});
  }
  return document;
}

void add_breakdown(Json& data, const JobTotal& total) {
  for (const GroupingView& view : grouping_views) data[formatted("{}s", view.name)] = groups_json(total, view);
  const auto& step = total.breakdown.step;
  data["repeating_step"] = !step ? Json()
                                 : Json{{"repeats", step->repeats},
                                        {"calls", step->calls},
                                        {"waits", step->waits},
                                        {"seconds", step->seconds},
                                        {"host_seconds", step->host_seconds},
                                        {"elapsed_seconds", step->elapsed_seconds},
                                        {"set_up_seconds", step->set_up_seconds}};
}

}  // namespace roofcast

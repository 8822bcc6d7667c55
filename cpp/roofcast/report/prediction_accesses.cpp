// Makes the table of a prediction's memory accesses.
#include <algorithm>
#include <map>

#include "roofcast/base/format.hpp"
#include "roofcast/base/units.hpp"
#include "roofcast/report/prediction_view.hpp"

namespace roofcast {
namespace {

constexpr std::size_t accesses_on_one_screen = 6;
constexpr double poor_access_efficiency = 0.75;

/// Instructions that would print the same row, such as the copies in an unrolled loop, share one.
struct LikeAccesses {
  const AccessSummary* first = nullptr;
  int instructions = 0;
  double requests = 0;
};

bool goes_by_sectors(const AccessSummary& access) {
  return access.space != Space::shared && access.space != Space::constant;
}

double cost_per_request(const AccessSummary& access) {
  return goes_by_sectors(access) ? access.sectors_per_request : access.wavefronts_per_request;
}

std::string what_it_does(const AccessSummary& access) {
  return formatted("{} {} {} B", access.spill ? "spill" : name_of(access.space), name_of(access.direction),
                   access.width_bytes);
}

std::string what_it_costs(const AccessSummary& access) {
  const std::string cost = format_number(cost_per_request(access));
  const bool one = cost == "1";
  if (goes_by_sectors(access)) return cost + (one ? " sector" : " sectors");
  return cost + (one ? " pass" : " passes");
}

std::vector<LikeAccesses> folded_accesses(const std::vector<AccessSummary>& accesses) {
  std::vector<LikeAccesses> groups;
  std::map<std::string, std::size_t> group_of_row;
  for (const AccessSummary& access : accesses) {
    const std::string row = formatted("{} {} {} {} {:.2f}", format_source_line(access.source), what_it_does(access),
                                      access.buffer, what_it_costs(access), access.efficiency);
    const auto [found, is_new] = group_of_row.emplace(row, groups.size());
    if (is_new) groups.push_back({&access});
    ++groups[found->second].instructions;
    groups[found->second].requests += access.requests;
  }
  return groups;
}

/// The rows stay in program order.
void keep_costliest_accesses(std::vector<LikeAccesses>& groups) {
  std::stable_sort(groups.begin(), groups.end(), [](const LikeAccesses& a, const LikeAccesses& b) {
    return a.requests * cost_per_request(*a.first) > b.requests * cost_per_request(*b.first);
  });
  groups.resize(std::min(groups.size(), accesses_on_one_screen));
  std::sort(groups.begin(), groups.end(), [](const auto& a, const auto& b) { return a.first < b.first; });
}

Row access_row(const LikeAccesses& group) {
  const AccessSummary& access = *group.first;
  const Tone tone = access.efficiency < poor_access_efficiency ? Tone::bad : Tone::plain;
  return {access.source.file.empty() ? access.label : format_source_line(access.source),
          what_it_does(access) + (group.instructions > 1 ? formatted(" x{}", group.instructions) : ""),
          access.buffer,
          format_amount(group.requests, ""),
          {what_it_costs(access), tone},
          {formatted("{:.0f}%", 100 * access.efficiency), tone}};
}

Table access_table() {
  return {{"where",
           "access",
           "buffer",
           {"requests", Align::right},
           {"each takes", Align::right},
           {"efficiency", Align::right}}};
}

Table table_of_every_access(const std::vector<AccessSummary>& accesses) {
  Table table = access_table();
  table.columns.insert(table.columns.end(), {{"L1 hits", Align::right}, {"L2 hits", Align::right}});
  for (const AccessSummary& access : accesses) {
    Row& row = table.rows.emplace_back(access_row({&access, 1, access.requests}));
    if (!goes_by_sectors(access)) continue;
    for (const double rate : {access.l1_hit_rate, access.l2_hit_rate})
      row.emplace_back(formatted("{:.0f}%", 100 * rate));
  }
  return table;
}

}  // namespace

Cell coalescing_line(const Prediction& prediction) {
  const auto waste = [](const AccessSummary& access) {
    return access.efficiency < poor_access_efficiency
               ? access.requests * cost_per_request(access) * (1 - access.efficiency)
               : 0;
  };
  const auto& accesses = prediction.accesses;
  const auto worst =
      std::max_element(accesses.begin(), accesses.end(), [&](auto& a, auto& b) { return waste(a) < waste(b); });
  if (worst == accesses.end()) return "no memory accesses";
  if (waste(*worst) == 0) return formatted("every access is at least {:.0f}% efficient", 100 * poor_access_efficiency);
  const Row row = access_row({&*worst, 1, worst->requests});
  return {formatted("worst at {}: {}, {} each, {} efficient", row[0].text, row[1].text, row[4].text, row[5].text),
          Tone::bad};
}

Document accesses_section(const Prediction& prediction, bool all) {
  const std::string title = "Memory accesses";
  if (prediction.accesses.empty()) return Document().heading(title, "none");
  if (all) return Document().heading(title).table(table_of_every_access(prediction.accesses));

  std::vector<LikeAccesses> groups = folded_accesses(prediction.accesses);
  const std::size_t count = groups.size();
  keep_costliest_accesses(groups);
  Table table = access_table();
  for (const LikeAccesses& group : groups) table.rows.push_back(access_row(group));
  const std::string remark = formatted("the costliest {} of {}; --all shows every one", groups.size(), count);
  return Document().heading(title, groups.size() < count ? remark : "").table(std::move(table));
}

}  // namespace roofcast

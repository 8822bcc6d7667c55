#include "roofcast/report/advice_view.hpp"

#include <nlohmann/json.hpp>

#include "roofcast/base/format.hpp"
#include "roofcast/base/units.hpp"
#include "roofcast/report/prediction_view.hpp"

namespace roofcast {
namespace {

constexpr double least_shown_speedup = 1.005;

Json sides_of(const std::optional<Dim3>& shape) { return shape ? Json{shape->x, shape->y, shape->z} : Json(); }

std::string advice_line(const Advice& advice, double seconds) {
  const std::string place = format_source_line(advice.source);
  return formatted("{}: {}{} ({:.2f}x){}. {}", advice.kind, advice.upper_bound ? "at best " : "",
                   format_seconds(advice.seconds), seconds / advice.seconds, place.empty() ? "" : ", " + place,
                   advice.text);
}

}  // namespace

Report report_of(const AdviceList& list) {
  Document document;
  document.heading("Advice", list.items.empty() ? "none" : "with the time once each change alone is made");
  Json items = Json::array();
  for (const Advice& advice : list.items) {
    document.bullet(advice_line(advice, list.seconds), items.empty() ? Tone::good : Tone::plain);
    items.push_back({{"kind", advice.kind},
                     {"seconds", advice.seconds},
                     {"speedup", list.seconds / advice.seconds},
                     {"upper_bound", advice.upper_bound},
                     {"file", advice.source.file},
                     {"line", advice.source.line},
                     {"text", advice.text},
                     {"grid", sides_of(advice.grid)},
                     {"block", sides_of(advice.block)}});
  }
  if (!list.verdict.empty()) document.bullet(list.verdict);
  for (const std::string& note : list.notes) document.bullet(note, Tone::muted);
  return {"advice",
          std::move(document),
          {{"advice", std::move(items)}, {"verdict", list.verdict}, {"advice_notes", list.notes}}};
}

Report report_of(const Sensitivity& sensitivity) {
  Table table{{"figure", "change", {"time", Align::right}, {"speedup", Align::right}}};
  Json rows = Json::array();
  for (const HardwareGain& gain : sensitivity.gains) {
    const double speedup = sensitivity.seconds / gain.seconds;
    rows.push_back({{"figure", gain.figure},
                    {"title", gain.title},
                    {"factor", gain.factor},
                    {"seconds", gain.seconds},
                    {"speedup", speedup}});
    if (speedup < least_shown_speedup) continue;
    table.rows.push_back({gain.title, gain.factor > 1 ? "doubled" : "halved", format_seconds(gain.seconds),
                          formatted("{:.2f}x", speedup)});
  }
  Document document;
  document.heading("Sensitivity", "one hardware figure at a time; those not shown buy nothing");
  if (!table.rows.empty()) document.table(std::move(table));
  return {"sensitivity", std::move(document), {{"sensitivity", std::move(rows)}}};
}

Report with_section(const Report& report, const Report& section, Place place) {
  Json data = report.data();
  for (auto item = section.data().begin(); item != section.data().end(); ++item) data.emplace(item.key(), Json(*item));
  Document document = (place == Place::after ? report : section).document();
  document.append((place == Place::after ? section : report).document());
  return {"", std::move(document), std::move(data)};  // The data names its own format.
}

}  // namespace roofcast

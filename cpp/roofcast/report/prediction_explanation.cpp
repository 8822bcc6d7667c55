// Shows the arithmetic behind a prediction.
#include "roofcast/base/format.hpp"
#include "roofcast/base/units.hpp"
#include "roofcast/report/prediction_view.hpp"
#include "roofcast/whatif/comparison.hpp"

namespace roofcast {
namespace {

/// Bytes are decimal here, like the rates that they are divided by.
std::string format_limit_term(const Quantity& term) {
  return term.unit == "B" ? format_amount(term.value, term.unit) : format_term(term);
}

Table breakdown_table(const Prediction& prediction) {
  Table table{{"part", {"time", Align::right}, "share"}};
  for (const Quantity& part : prediction.breakdown) {
    table.rows.push_back({part.name, format_seconds(part.value), bar(part.value / prediction.seconds)});
  }
  return table;
}

}  // namespace

Document explanation_section(const Prediction& prediction) {
  Document section;
  for (const Limit& limit : prediction.limits) {
    if (limit.seconds == 0) continue;
    Table terms;
    for (const Quantity& term : limit.terms) terms.rows.push_back({{term.name, Tone::muted}, format_limit_term(term)});
    section.heading(limit.title, formatted("{} = {}", format_seconds(limit.seconds), limit.formula))
        .table(std::move(terms));
  }
  return section.heading("Total", format_seconds(prediction.seconds)).table(breakdown_table(prediction));
}

}  // namespace roofcast

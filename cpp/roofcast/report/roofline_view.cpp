#include "roofcast/report/roofline_view.hpp"

#include <nlohmann/json.hpp>

#include "roofcast/base/format.hpp"
#include "roofcast/base/units.hpp"

namespace roofcast {
namespace {

/// Pipes and levels have these cells in common.
Row ceiling_row(const Roofline& roofline, const std::string& name, double amount, double peak, const char* unit,
                double seconds) {
  const Tone tone = name == roofline.bound ? Tone::strong : Tone::plain;
  Row row{{name, tone}, peak > 0 ? format_rate(peak, unit) : "none"};
  if (amount > 0)
    row.insert(row.end(),
               {format_amount(amount, unit), {format_seconds(seconds), tone}, bar(seconds / roofline.seconds, tone)});
  row.resize(5);
  return row;
}

Table ceilings_table(const Roofline& roofline) {
  Table table{{"Ceiling",
               {"Peak", Align::right},
               {"Work", Align::right},
               {"Time", Align::right},
               "",
               {"Intensity", Align::right},
               {"Ridge", Align::right}}};
  for (const PipeCeiling& pipe : roofline.pipes) {
    const char* unit = pipe.name.starts_with("fp") || pipe.name == "tensor" ? "FLOP" : "op";
    table.rows.push_back(ceiling_row(roofline, pipe.name, pipe.operations, pipe.peak_per_second, unit, pipe.seconds));
    table.rows.back().resize(table.columns.size());
  }
  for (const LevelCeiling& level : roofline.levels) {
    Row& row = table.rows.emplace_back(
        ceiling_row(roofline, level.name, level.bytes, level.peak_bytes_per_second, "B", level.seconds));
    row.insert(row.end(), {level.intensity > 0 ? format_number(level.intensity) : "", format_number(level.ridge)});
  }
  return table;
}

Document roofline_document(const RooflineStudy& study) {
  const Roofline& roofline = study.roofline;
  const std::string place = formatted("on {} at {} MHz", study.device_title, format_number(study.clock_mhz));
  Document document;
  if (roofline.seconds > 0) {
    const std::string rate =
        roofline.operations > 0
            ? ", at most " + format_rate(study.attainable_per_second, roofline.unit == "FLOP" ? "FLOP" : "op")
            : "";
    document.heading("At least " + format_seconds(roofline.seconds),
                     formatted("{}: bound by {}{}", place, roofline.bound, rate));
  } else {
    document.heading("Ceilings", place);
  }
  document.table(ceilings_table(roofline));
  document.bullet(
      formatted(
          "Intensities and ridges are in {}s per byte. An FMA is two FLOPs, and issue counts warps' instructions.",
          roofline.unit),
      Tone::muted);
  for (const LevelCeiling& level : roofline.levels) {
    if (level.bytes > 0) document.bullet(formatted("{} counts {}.", level.name, level.counts), Tone::muted);
  }
  if (study.sustained_mhz != study.clock_mhz) {
    document.bullet(formatted("Under ordinary load the card runs at {} MHz.", format_number(study.sustained_mhz)),
                    Tone::muted);
  }
  return document;
}

}  // namespace

Json json_of(const Roofline& roofline) {
  Json pipes = Json::array();
  for (const PipeCeiling& pipe : roofline.pipes) {
    pipes.push_back({{"name", pipe.name},
                     {"operations", pipe.operations},
                     {"peak_per_second", pipe.peak_per_second},
                     {"seconds", pipe.seconds}});
  }
  Json levels = Json::array();
  for (const LevelCeiling& level : roofline.levels) {
    levels.push_back({{"name", level.name},
                      {"counts", level.counts},
                      {"bytes", level.bytes},
                      {"peak_bytes_per_second", level.peak_bytes_per_second},
                      {"seconds", level.seconds},
                      {"intensity", level.intensity},
                      {"ridge", level.ridge}});
  }
  return {{"seconds", roofline.seconds},
          {"bound", roofline.bound},
          {"unit", roofline.unit},
          {"operations", roofline.operations},
          {"peak_per_second", roofline.peak_per_second},
          {"pipes", pipes},
          {"levels", levels}};
}

Report report_of(const RooflineStudy& study) {
  Json data = json_of(study.roofline);
  data["attainable_per_second"] = study.attainable_per_second;
  data["device"] = study.device;
  data["device_title"] = study.device_title;
  data["clock_mhz"] = study.clock_mhz;
  return {"roofline", roofline_document(study), std::move(data)};
}

}  // namespace roofcast

#include "roofcast/report/inspection_view.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "roofcast/base/format.hpp"
#include "roofcast/base/names.hpp"
#include "roofcast/base/readable_names.hpp"
#include "roofcast/base/text.hpp"

namespace roofcast {
namespace {

template <class Number>
Json figure_or_null(const std::optional<Number>& figure) {
  return figure ? Json(*figure) : Json();
}

Json text_or_null(const std::string& text) { return text.empty() ? Json() : Json(text); }

template <class Number>
Cell figure_cell(const std::optional<Number>& figure) {
  return figure ? Cell(std::to_string(*figure)) : Cell("?", Tone::muted);
}

Cell spill_cell(const KernelRecord& kernel) {
  if (kernel.spill_store_bytes.value_or(0) == 0 && kernel.spill_load_bytes.value_or(0) == 0)
    return figure_cell(kernel.spill_store_bytes);
  return {figure_cell(kernel.spill_store_bytes).text + '/' + figure_cell(kernel.spill_load_bytes).text, Tone::bad};
}

/// The key is the kernel's symbol.
std::map<std::string, std::string> kernel_labels(const std::vector<KernelRecord>& kernels) {
  std::vector<std::string> symbols;
  symbols.reserve(kernels.size());
  for (const KernelRecord& kernel : kernels) symbols.push_back(kernel.name);
  const std::vector<std::string> names = readable_names(symbols);
  std::map<std::string, std::string> labels;
  for (std::size_t index = 0; index < symbols.size(); ++index) labels[symbols[index]] = names[index];
  return labels;
}

Table resources_table(const Inspection& inspection, const std::map<std::string, std::string>& labels) {
  Table table{{"Kernel", "Target"}};
  for (const char* title : {"Regs", "Shared", "Stack", "Spills"}) table.columns.emplace_back(title, Align::right);
  for (const KernelRecord& kernel : inspection.kernels) {
    table.rows.push_back({labels.at(kernel.name), kernel.arch.empty() ? Cell("?", Tone::muted) : Cell(kernel.arch),
                          figure_cell(kernel.registers), figure_cell(kernel.static_shared_bytes),
                          figure_cell(kernel.stack_bytes), spill_cell(kernel)});
  }
  return table;
}

Table kernel_occupancy_table(const Inspection& inspection, const std::map<std::string, std::string>& labels) {
  Table table{
      {"Kernel", "Card", {"Block", Align::right}, {"Per SM", Align::right}, {"Full", Align::right}, "Limited by"}};
  for (const KernelOccupancy& row : inspection.occupancies) {
    table.rows.push_back({labels.at(row.kernel), row.exact ? row.device : row.device + " *",
                          std::to_string(row.block_threads), std::to_string(row.occupancy.blocks_per_sm),
                          formatted("{:.0f}%", 100 * row.occupancy.fraction),
                          row.refusal.empty() ? Cell(joined(limiters(row.occupancy))) : Cell(row.refusal, Tone::bad)});
  }
  return table;
}

Document inspection_document(const Inspection& inspection) {
  const auto labels = kernel_labels(inspection.kernels);
  Document document;
  document.heading(formatted("{} kernel{} in {}", labels.size(), labels.size() == 1 ? "" : "s", inspection.path),
                   "sizes in bytes; spills are stores/loads");
  document.table(resources_table(inspection, labels));
  const auto& rows = inspection.occupancies;
  if (!rows.empty()) document.heading("Occupancy").table(kernel_occupancy_table(inspection, labels));
  if (std::any_of(rows.begin(), rows.end(), [](const auto& row) { return !row.exact; })) {
    document.paragraph("* The file shows no code for this card, so the resources are those of the nearest target.",
                       Tone::muted);
  }
  return document;
}

Json kernel_record_json(const KernelRecord& kernel) {
  return {{"name", kernel.name},
          {"demangled", demangled(kernel.name)},
          {"arch", text_or_null(kernel.arch)},
          {"registers", figure_or_null(kernel.registers)},
          {"static_shared", figure_or_null(kernel.static_shared_bytes)},
          {"stack", figure_or_null(kernel.stack_bytes)},
          {"spill_stores", figure_or_null(kernel.spill_store_bytes)},
          {"spill_loads", figure_or_null(kernel.spill_load_bytes)},
          {"barriers", figure_or_null(kernel.barriers)},
          {"params", figure_or_null(kernel.parameters)},
          {"max_threads", figure_or_null(kernel.max_threads)}};
}

Json kernel_occupancy_json(const KernelOccupancy& row) {
  return {{"name", row.kernel},
          {"device", row.device},
          {"arch", text_or_null(row.arch)},
          {"exact", row.exact},
          {"block", row.block_threads},
          {"blocks_per_sm", row.occupancy.blocks_per_sm},
          {"warps_per_sm", row.occupancy.warps_per_sm},
          {"fraction", row.occupancy.fraction},
          {"limiters", row.refusal.empty() ? limiters(row.occupancy) : std::vector<std::string>{}},
          {"refusal", text_or_null(row.refusal)}};
}

}  // namespace

Report report_of(const Inspection& inspection) {
  Json data{{"file", inspection.path},
            {"kernels", Json::array()},
            {"occupancy", Json::array()},
            {"warnings", inspection.warnings}};
  for (const KernelRecord& kernel : inspection.kernels) data["kernels"].push_back(kernel_record_json(kernel));
  for (const KernelOccupancy& row : inspection.occupancies) data["occupancy"].push_back(kernel_occupancy_json(row));
  return {"inspection", inspection_document(inspection), std::move(data)};
}

Report disassembly_report(const std::string& kernel, const std::string& text) {
  return {"disassembly", {}, Json{{"kernel", kernel}, {"text", text}}};
}

}  // namespace roofcast

#include "roofcast/model/error_range.hpp"

#include <algorithm>
#include <map>
#include <string>

#include "roofcast/device/catalog.hpp"
#include "roofcast/device/data_file.hpp"
#include "roofcast/device/figures.hpp"

namespace roofcast {
namespace {

struct MeasuredCard {
  Device device;
  /// Each bottleneck has the range for a prediction of one second.
  std::map<std::string, ErrorRange, std::less<>> per_second;
};

std::vector<MeasuredCard> read_measured_cards() {
  std::vector<MeasuredCard> cards;
  const TableReader file = parse_data_file(error_ranges_text(), "the error ranges");
  for (const std::string& name : file.keys()) {
    MeasuredCard& card = cards.emplace_back(MeasuredCard{find_device(name), {}});
    const TableReader kinds = file.table(name);
    for (const std::string& kind : kinds.keys()) {
      const TableReader range = kinds.table(kind);
      card.per_second[kind] = {range.node("low").value_or(1.0), range.node("high").value_or(1.0), range.text("basis")};
    }
  }
  return cards;
}

/// The reported memory differs between drivers, and moves no time.
bool has_same_figures(const Device& one, const Device& other) {
  return one.architecture.carveouts_bytes == other.architecture.carveouts_bytes &&
         std::all_of(figures().begin(), figures().end(), [&](const Figure& figure) {
           return figure.key == "dram.reported_bytes" || figure.value_in(one) == figure.value_in(other);
         });
}

}  // namespace

std::optional<ErrorRange> error_range(const Device& device, std::string_view bottleneck, double seconds) {
  static const std::vector<MeasuredCard> cards = read_measured_cards();
  for (const MeasuredCard& card : cards) {
    if (!has_same_figures(card.device, device)) continue;
    const auto own = card.per_second.find(bottleneck);
    const ErrorRange& range = own != card.per_second.end() ? own->second : card.per_second.at("all");
    return ErrorRange{range.low_seconds * seconds, range.high_seconds * seconds, range.basis};
  }
  return std::nullopt;
}

}  // namespace roofcast

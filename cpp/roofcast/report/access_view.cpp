#include "roofcast/report/access_view.hpp"

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>

#include "roofcast/base/format.hpp"

namespace roofcast {
namespace {

constexpr int words_per_sector = sector_bytes / bank_bytes;

/// This shows the lanes on each word of a line, or on each bank in a wavefront.
using WordRow = std::array<std::vector<int>, bank_count>;

bool has_sectors(const WarpAccess& access) { return access.sectors > 0; }

std::map<std::int64_t, WordRow> word_rows(const WarpAccess& access) {
  const bool interleaved = access.word_stride_bytes == line_bytes;
  std::map<std::int64_t, WordRow> rows;
  for (const LanePlace& place : access.lanes) {
    for (int word = 0; word * bank_bytes < access.query.width_bytes; ++word) {
      const std::int64_t row = has_sectors(access) ? place.line + (interleaved ? word : 0) : place.wavefront;
      rows[row][place.bank + (interleaved ? 0 : word)].push_back(place.lane);
    }
  }
  return rows;
}

Cell word_cell(const WordRow& row, int word, bool sectors) {
  const std::vector<int>& lanes = row[word];
  if (!lanes.empty()) return formatted("{:>2}{}", lanes.front(), lanes.size() > 1 ? '*' : ' ');
  if (!sectors) return {" . ", Tone::muted};
  const auto* sector = row.data() + (word - word % words_per_sector);
  const bool moved = std::any_of(sector, sector + words_per_sector, [](const auto& other) { return !other.empty(); });
  return moved ? Cell(" - ", Tone::bad) : Cell("   ");
}

void draw_words(const WarpAccess& access, Document& document) {
  const bool sectors = has_sectors(access);
  const std::map<std::int64_t, WordRow> rows = word_rows(access);
  const std::size_t label_columns = std::max(
      {std::size_t{2}, std::to_string(rows.begin()->first).size(), std::to_string(rows.rbegin()->first).size()});
  std::string ruler(label_columns + 1, ' ');
  for (int word = 0; word < bank_count; word += sectors ? words_per_sector : 1) {
    ruler +=
        sectors ? formatted("{:-<24}", formatted("| sector {} ", word / words_per_sector)) : formatted("{:>2} ", word);
  }
  document.paragraph(
      sectors ? "A row is a line, and a number is the lane on that word; - is moved but unused, and * is shared."
              : "A row is a wavefront, a column is a bank, and a number is the lane served; * is shared.",
      Tone::muted);
  document.verbatim({{ruler, Tone::muted}});
  for (const auto& [label, row] : rows) {
    Row runs{{formatted("{:>{}}:", label, label_columns), Tone::muted}};
    for (int word = 0; word < bank_count; ++word) runs.push_back(word_cell(row, word, sectors));
    document.verbatim(std::move(runs));
  }
}

Table constant_turns_table(const WarpAccess& access) {
  Table table{{{"Turn", Align::right}, {"Address", Align::right}, "Lanes"}, std::vector<Row>(access.wavefronts)};
  for (const LanePlace& place : access.lanes) {
    Row& row = table.rows[place.wavefront];
    if (row.empty()) row = {std::to_string(place.wavefront), std::to_string(place.address), ""};
    row.back().text += formatted("{} ", place.lane);
  }
  return table;
}

std::string count_text(int count, const char* noun) { return formatted("{} {}{}", count, noun, count == 1 ? "" : "s"); }

Document access_document(const WarpAccess& access) {
  const WarpAccessQuery& query = access.query;
  const std::string wavefronts = count_text(access.wavefronts, "wavefront");
  const std::string cost = has_sectors(access)
                               ? formatted("{} (ideal {}) in {}, {} in L1", count_text(access.sectors, "sector"),
                                           access.ideal_sectors, count_text(access.lines, "line"), wavefronts)
                               : formatted("{} (ideal {})", wavefronts, access.ideal_wavefronts);
  Document document;
  document.heading(formatted("{:.0f}% efficient", 100 * access.efficiency),
                   formatted("{}-byte {} {}: {}{}", query.width_bytes, name_of(query.space), name_of(query.direction),
                             cost, access.cycles ? formatted(", {:g}-cycle interval", *access.cycles) : ""));
  const bool wasteful = has_sectors(access) ? access.sectors > access.ideal_sectors : access.efficiency < 1;
  document.paragraph(access.finding, wasteful ? Tone::bad : Tone::good);
  if (query.space == Space::constant) return document.table(constant_turns_table(access));
  draw_words(access, document);
  return document;
}

}  // namespace

Report report_of(const WarpAccess& access) {
  Json lanes = Json::array();
  for (const LanePlace& place : access.lanes) {
    lanes.push_back({{"lane", place.lane},
                     {"index", place.index},
                     {"address", place.address},
                     {"sector", place.sector},
                     {"line", place.line},
                     {"bank", place.bank},
                     {"wavefront", has_sectors(access) ? Json() : Json(place.wavefront)}});
  }
  return {"access",
          access_document(access),
          {{"space", name_of(access.query.space)},
           {"direction", name_of(access.query.direction)},
           {"width_bytes", access.query.width_bytes},
           {"efficiency", access.efficiency},
           {"useful_bytes", access.useful_bytes},
           {"sectors", access.sectors},
           {"ideal_sectors", access.ideal_sectors},
           {"partial_sectors", access.partial_sectors},
           {"lines", access.lines},
           {"wavefronts", access.wavefronts},
           {"ideal_wavefronts", access.ideal_wavefronts},
           {"broadcast_lanes", access.broadcast_lanes},
           {"cycles", access.cycles ? Json(*access.cycles) : Json()},
           {"finding", access.finding},
           {"word_stride_bytes", access.word_stride_bytes},
           {"lanes", lanes}}};
}

}  // namespace roofcast

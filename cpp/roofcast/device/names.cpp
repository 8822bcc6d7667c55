#include "roofcast/device/names.hpp"

#include <algorithm>
#include <cmath>
#include <optional>
#include <tuple>

#include "roofcast/base/format.hpp"
#include "roofcast/base/scan.hpp"
#include "roofcast/base/text.hpp"
#include "roofcast/device/card_family.hpp"
#include "roofcast/device/data_file.hpp"

namespace roofcast {
namespace {

constexpr std::size_t max_card_name_bytes = 256;

const BuiltInFile* file_or_null(std::string_view folder, std::string_view name) {
  for (const BuiltInFile& file : built_in_files()) {
    if (file.folder == folder && file.name == name) return &file;
  }
  return nullptr;
}

std::vector<std::string> names_in(std::string_view folder) {
  std::vector<std::string> names;
  for (const BuiltInFile& file : built_in_files()) {
    if (file.folder == folder) names.emplace_back(file.name);
  }
  return names;
}

/// Finds the name within a line of `nvidia-smi -L`, or within PyTorch's printed device properties.
std::string_view printed_name(std::string_view text) {
  constexpr std::string_view torch_start = "_cudadeviceproperties(name='";
  if (text.starts_with(torch_start)) return split(text.substr(torch_start.size()), '\'').front();
  if (const std::size_t colon = text.find(':'); text.starts_with("gpu ") && colon != std::string_view::npos) {
    text.remove_prefix(colon + 1);
  }
  // Only a UUID that ends the text is dropped: lines after it list the card's MIG slices, or other cards.
  const std::size_t uuid = text.find("(uuid: gpu-");
  return uuid != std::string_view::npos && text.find(')') == text.size() - 1 ? text.substr(0, uuid) : text;
}

/// Spells a name without letter case, separators or the brand. Every other character counts, so near names stay apart.
struct Spelling {
  std::string model;
  bool branded = false;
  double number = 1;  ///< It is the name's first, as 4070 in "RTX 4070 Ti 12 GB".
};

Spelling spelling_of(std::string_view name) {
  Spelling spelling{std::string(printed_name(lower_case(trimmed(name))))};
  const std::size_t digit = std::min(spelling.model.find_first_of("123456789"), spelling.model.size());
  spelling.number = static_cast<double>(leading_number(spelling.model.substr(digit)).value_or(1));
  std::erase_if(spelling.model, [](char letter) { return letter == ' ' || letter == '-' || letter == '_'; });
  for (const std::string_view brand : {"nvidia", "geforce", "tesla"}) {
    if (!spelling.model.starts_with(brand)) continue;
    spelling.model.erase(0, brand.size());
    spelling.branded = true;
  }
  return spelling;
}

struct KnownSpelling {
  Spelling spelling;
  const BuiltInFile* file;
};

/// Short names and unbranded aliases match only unbranded names: "h100" is short for the SXM card, while a driver
/// prints "NVIDIA H100" for several others.
std::vector<KnownSpelling> read_known_spellings() {
  std::vector<KnownSpelling> known;
  for (const BuiltInFile& file : built_in_files()) {
    if (!file.folder.empty()) continue;
    const TableReader table = parse_data_file(file.text, std::string(file.name));
    known.push_back({spelling_of(file.name), &file});
    known.push_back({spelling_of("NVIDIA " + table.text("title")), &file});
    for (const std::string& alias : table.texts("aliases")) known.push_back({spelling_of(alias), &file});
  }
  return known;
}

/// Cards of the same architecture and class come first, nearest in number first. Spelling only breaks ties, and
/// decides for a name that shows no family.
std::vector<std::string> nearest_cards(const Spelling& wanted, const std::vector<KnownSpelling>& known) {
  constexpr std::size_t count = 3;
  std::vector<std::string> models;
  models.reserve(known.size());
  for (const KnownSpelling& entry : known) models.push_back(entry.spelling.model);
  std::vector<std::string> cards;
  for (const std::string& near : closest(wanted.model, models, models.size())) {
    const std::string_view card = known[std::find(models.begin(), models.end(), near) - models.begin()].file->name;
    if (std::count(cards.begin(), cards.end(), card) == 0) cards.emplace_back(card);
  }
  if (const std::optional<CardFamily> family = family_of(wanted.model)) {
    const auto distance = [&](const std::string& card) {
      const Spelling spelling = spelling_of(card);
      const CardFamily own = family_of(spelling.model).value_or(CardFamily{});
      return std::tuple(std::abs(own.architecture - family->architecture), own.card_class != family->card_class,
                        std::abs(std::log(spelling.number / wanted.number)));
    };
    std::stable_sort(cards.begin(), cards.end(),
                     [&](const auto& left, const auto& right) { return distance(left) < distance(right); });
  }
  cards.resize(count);
  return cards;
}

std::string_view why_not_the_same_card(const std::string& model) {
  const auto has = [&](std::string_view word) { return model.find(word) != std::string::npos; };
  if (has("mig")) return " A MIG slice has only part of its card's SMs, L2 and bandwidth.";
  const bool desktop_max_q = has("workstation") || model.starts_with("rtxpro");
  if (has("laptop") || has("mobile") || (has("maxq") && !desktop_max_q))
    return " A laptop part is not the desktop card of that number.";
  return "";
}

/// Gives 90 for "sm_90a", "compute_90" or "9.0".
std::optional<int> compute_capability_of(std::string_view name) {
  std::string text = lower_case(trimmed(name));
  const std::size_t start = std::min(text.find_first_of("0123456789"), text.size());
  const std::string prefix = text.substr(0, start);
  text.erase(0, start);
  if (prefix == "sm_" || prefix == "sm" || prefix == "compute_") {
    if (text.ends_with('a') || text.ends_with('f')) text.pop_back();
  } else if (prefix.empty() && text.size() >= 3 && text[text.size() - 2] == '.') {
    text.erase(text.size() - 2, 1);
  } else {
    return std::nullopt;
  }
  if (text.size() < 2 || text.size() > 3 || text.find_first_not_of("0123456789") != std::string::npos) {
    return std::nullopt;
  }
  return std::stoi(text);
}

}  // namespace

bool names_architecture(std::string_view name) { return compute_capability_of(name).has_value(); }

const BuiltInFile& card_file(std::string_view name) {
  if (const BuiltInFile* file = file_or_null("", name)) return *file;
  if (name.size() > max_card_name_bytes) fail("a device's name has at most {} bytes", max_card_name_bytes);
  if (names_architecture(name)) {
    fail("{} is an architecture, and this needs a card's clock and memory too: `roofcast devices` lists the cards",
         name);
  }
  static const std::vector<KnownSpelling> known = read_known_spellings();
  const Spelling wanted = spelling_of(name);
  for (const auto& [spelling, file] : known) {
    if (spelling.model == wanted.model && (spelling.branded || !wanted.branded)) return *file;
  }
  const std::vector<std::string> nearest = nearest_cards(wanted, known);
  fail(
      "unknown device '{}'.{} The closest known cards are {}; `roofcast devices` lists all. For another card, pass a "
      ".toml file with format = 1, a sibling as in inherits = \"{}\", and what differs: sm_count, clock.boost_mhz, "
      "l2.bytes, dram.bytes and dram.bytes_per_second (see docs/devices.md)",
      name, why_not_the_same_card(wanted.model), joined(nearest), nearest.front());
}

bool names_geforce_card(std::string_view name) {
  const std::optional<CardFamily> family = family_of(spelling_of(name).model);
  return family && family->card_class == "GeForce";
}

const BuiltInFile& architecture_file(std::string_view name) {
  const std::optional<int> capability = compute_capability_of(name);
  const BuiltInFile* file = file_or_null("architectures", capability ? formatted("sm_{}", *capability) : name);
  if (file == nullptr) fail("unknown architecture '{}': choose from {}", name, joined(built_in_architecture_names()));
  return *file;
}

const BuiltInFile& link_file(std::string_view name) {
  const BuiltInFile* file = file_or_null("links", lower_case(trimmed(name)));
  if (file == nullptr) fail("unknown link '{}': choose from {}", name, joined(built_in_link_names()));
  return *file;
}

std::vector<std::string> built_in_device_names() {
  std::vector<std::string> names = names_in("");
  std::sort(names.begin(), names.end());
  return names;
}

std::vector<std::string> built_in_architecture_names() {
  std::vector<std::string> names = names_in("architectures");
  std::erase(names, "common");
  std::sort(names.begin(), names.end(), [](const std::string& first, const std::string& second) {
    return compute_capability_of(first) < compute_capability_of(second);
  });
  return names;
}

std::vector<std::string> built_in_link_names() { return names_in("links"); }

}  // namespace roofcast

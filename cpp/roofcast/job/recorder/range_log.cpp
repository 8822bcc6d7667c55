#include "roofcast/job/recorder/range_log.hpp"

#include <algorithm>
#include <utility>

#include "roofcast/base/printable.hpp"
#include "roofcast/base/text.hpp"

namespace roofcast::recorder {
namespace {

std::string range_name(std::string_view text) {
  std::string name = printable(text);
  std::ranges::replace_if(name, [](char letter) { return letter == '\n' || letter == '\t' || letter == '\r'; }, ' ');
  return name;
}

}  // namespace

RangeChange RangeLog::take(int process, const messages::Ranges& message, std::string_view tail) {
  std::vector<std::int32_t>& open = open_[process];
  open.resize(std::min<std::size_t>(open.size(), message.kept));
  const std::vector<std::string_view> texts = split(tail, '\0');
  for (std::size_t i = 0; i + 1 < texts.size(); i += 2) {
    Range range{open.empty() ? Range::none : open.back(), static_cast<RangeKind>(texts[i].at(0)),
                range_name(texts[i].substr(1)), range_name(texts[i + 1])};
    const auto [known, added] = numbers_.try_emplace(range, static_cast<std::int32_t>(ranges.all.size()));
    if (added) ranges.all.push_back(std::move(range));
    open.push_back(known->second);
  }
  current_ = open.empty() ? Range::none : open.back();
  return {.range = current_, .begun = message.begun};
}

std::optional<RangeChange> RangeLog::switch_to(int process) {
  const std::vector<std::int32_t>& open = open_[process];
  const std::int32_t own = open.empty() ? Range::none : open.back();
  if (std::exchange(current_, own) == own) return std::nullopt;
  return RangeChange{.range = own};
}

}  // namespace roofcast::recorder

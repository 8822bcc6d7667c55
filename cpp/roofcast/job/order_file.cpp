#include "roofcast/job/order_file.hpp"

#include <charconv>
#include <cmath>

#include "roofcast/base/format.hpp"

namespace roofcast {
namespace {

constexpr std::string_view first_order_header = "# roofcast order 1: step, turn waited for, stream, counted\n";
constexpr std::string_view order_header =
    "# roofcast order 2: step, turn waited for, stream, counted, own ns, ns in calls, from a graph, dependent\n";
constexpr double nanoseconds_per_second = 1e9;

}  // namespace

std::string order_text(const std::vector<Turn>& order) {
  const auto nanoseconds = [](double seconds) { return std::llround(seconds * nanoseconds_per_second); };
  std::string lines(order_header);
  for (const Turn& turn : order) {
    lines += formatted("{} {} {} {} {} {} {:d} {:d}\n", turn.step, turn.after, turn.stream, turn.times,
                       nanoseconds(turn.host_time.own_seconds), nanoseconds(turn.host_time.call_seconds),
                       turn.from_graph, turn.dependent);
  }
  return lines;
}

std::vector<Turn> read_order(const StoredFile& file, std::int64_t steps) {
  const std::string &path = file.path, &text = file.bytes;
  const bool has_host = text.starts_with(order_header);
  if (!has_host && !text.starts_with(first_order_header))
    fail("{} is no order of turns that this roofcast reads", path);
  std::vector<Turn> order;
  const char* const end = text.data() + text.size();
  for (const char* at = text.data() + text.find('\n') + 1; at < end;) {
    const auto next = [&]<class Number>(Number least, std::int64_t below) {
      Number value = 0;
      const auto [after, problem] = std::from_chars(at, end, value);
      if (problem != std::errc{} || after == end || value < least || value >= below)
        fail("{}:{}: the line is damaged", path, order.size() + 2);
      at = after + 1;
      return value;
    };
    const auto seconds = [&] {
      return static_cast<float>(static_cast<double>(next(std::int64_t{0}, INT64_MAX)) / nanoseconds_per_second);
    };
    Turn turn{next(Turn::none, steps), next(Turn::none, std::ssize(order)), next(0, INT32_MAX), next(0, 2)};
    if (has_host) {
      turn.host_time = {seconds(), seconds()};
      turn.from_graph = next(0, 2) == 1;
      turn.dependent = next(0, 2) == 1;
    }
    order.push_back(turn);
  }
  return order;
}

}  // namespace roofcast

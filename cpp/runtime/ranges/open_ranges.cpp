#include <pthread.h>

#include <algorithm>
#include <atomic>
#include <vector>

#include "ranges/ranges.hpp"

namespace roofcast::runtime {
namespace {

/// A program that never closes its ranges loses the oldest.
constexpr size_t most_marked_ranges = 64;
constexpr size_t longest_range_name_bytes = 200;

struct MarkedRange {
  Marking marking;
  const Operators* thread;
  std::uint64_t serial;
  std::string name;
  bool sent = false;
};

/// This is one level of what the recorder takes to be open.
struct SentRange {
  std::uint64_t serial;
  const Site* site;

  bool operator==(const SentRange&) const = default;
};

struct OpenRanges {
  std::vector<MarkedRange> marked;
  std::vector<SentRange> sent;
  const Operators* forward_thread = nullptr;  ///< Autograd's thread works within this one's ranges.
};

std::atomic<std::uint64_t> last_range_serial = 0;
std::atomic<bool> ranges_are_sent = false;

/// Builds the message: what differs from the ranges that were sent last.
class RangeChanges {
 public:
  explicit RangeChanges(std::vector<SentRange>& sent) : sent_(sent) {}

  void add(const SentRange& level, RangeKind kind, std::string_view name, std::string_view type, bool is_resumed) {
    if (tail_.empty() && message_.kept < std::ssize(sent_) && sent_[message_.kept] == level) {
      ++message_.kept;
      return;
    }
    if (tail_.empty()) sent_.resize(message_.kept);
    sent_.push_back(level);
    message_.begun = is_resumed ? 0 : message_.begun + 1;
    ((tail_ += static_cast<char>(kind)) += name.substr(0, longest_range_name_bytes)) += '\0';
    (tail_ += type.substr(0, longest_range_name_bytes)) += '\0';
  }

  void add(const Site* site) {
    if (site == nullptr) return;
    add(site->parent);
    add({0, site}, site->kind, site->name, site->type, false);
  }

  void send_if_any(bool timed) {
    if (tail_.empty() && message_.kept == std::ssize(sent_)) return;
    if (tail_.empty()) sent_.resize(message_.kept);
    message_.timed = timed;
    send(message_, {}, tail_);
  }

 private:
  std::vector<SentRange>& sent_;
  messages::Ranges message_;
  std::string tail_;
};

void send_ranges(bool ahead_of_work) {
  auto& open = lasting<OpenRanges>();
  Operators& thread = operators();
  if (!thread.in_backward() && ahead_of_work) open.forward_thread = &thread;
  RangeChanges changes(open.sent);
  for (MarkedRange& range : open.marked) {
    if (range.marking.of_process || range.thread == &thread ||
        (thread.in_backward() && range.thread == open.forward_thread))
      changes.add({range.serial, nullptr}, RangeKind::marked, range.name, {}, std::exchange(range.sent, true));
  }
  if (ahead_of_work) {
    const Site* caller = std::exchange(thread.caller, nullptr);
    changes.add(caller != nullptr || thread.depth == 0 ? caller : thread.innermost()->site);
    for (int i = 0; i < thread.depth; ++i)
      changes.add({thread.levels[i].serial, nullptr}, thread.levels[i].kind, thread.levels[i].name.data(), {}, false);
  }
  changes.send_if_any(!ahead_of_work);
}

bool is_pushed_here(const MarkedRange& range, const Marking& marking) {
  return range.marking.key == 0 && range.thread == &operators() && range.marking.domain == marking.domain;
}

int pushed_here(const Marking& marking) {
  return static_cast<int>(std::ranges::count_if(
      lasting<OpenRanges>().marked, [&](const MarkedRange& range) { return is_pushed_here(range, marking); }));
}

}  // namespace

Operators& operators() {
  thread_local Operators own;
  return own;
}

void Operators::open(const void* key, RangeKind kind, std::string_view name, const Site* site) {
  caller = nullptr;  // It may be left from a launch that was refused or captured.
  if (depth == std::ssize(levels)) return;
  Open& level = levels[depth++] = {key, ++last_range_serial, kind, site, {}};
  name.copy(level.name.data(), level.name.size() - 1);
}

void Operators::close(const void* key) {
  for (int i = depth; i-- > 0;) {
    if (levels[i].key != key) continue;
    depth = i;
    return;
  }
}

bool Operators::in_builtin() const {
  return std::any_of(levels.begin(), levels.begin() + depth,
                     [](const Open& level) { return std::string_view(level.name.data()).starts_with("aten::"); });
}

bool sends_ranges() { return ranges_are_sent; }

int open_marked(const Marking& marking, std::string_view name) {
  int depth = 0;
  driver_call([&] {
    depth = pushed_here(marking);
    std::vector<MarkedRange>& marked = lasting<OpenRanges>().marked;
    if (marked.size() == most_marked_ranges) marked.erase(marked.begin());
    marked.push_back({marking, &operators(), ++last_range_serial, std::string(name)});
    if (sends_ranges()) send_ranges(false);
  });
  return depth;
}

int close_marked(const Marking& marking) {
  int depth = -1;
  driver_call([&] {
    std::vector<MarkedRange>& marked = lasting<OpenRanges>().marked;
    const auto latest = std::find_if(marked.rbegin(), marked.rend(), [&](const MarkedRange& range) {
      return marking.key == 0 ? is_pushed_here(range, marking) : range.marking.key == marking.key;
    });
    if (latest == marked.rend()) return;
    marked.erase(std::next(latest).base());
    depth = pushed_here(marking);
    if (sends_ranges()) send_ranges(false);
  });
  return depth;
}

void send_ranges_ahead_of(const messages::Message& message) {
  if (std::holds_alternative<messages::Hello>(message)) {
    ranges_are_sent = true;
    pthread_atfork(nullptr, nullptr, [] { ranges_are_sent = false; });
    observe_pytorch();
  }
  if (std::holds_alternative<messages::Launch>(message) || std::holds_alternative<messages::Call>(message) ||
      std::holds_alternative<messages::Move>(message) || std::holds_alternative<messages::Wait>(message))
    send_ranges(true);
}

}  // namespace roofcast::runtime

#include "roofcast/job/range_spans.hpp"

#include <algorithm>
#include <map>

#include "roofcast/job/breakdown/timed_job.hpp"

namespace roofcast {
namespace {

class SpanMaker {
 public:
  explicit SpanMaker(const ProgramRanges& ranges) : ranges_(ranges.all) {}

  void enter(const std::vector<std::int32_t>& path, std::int32_t begun) {
    const auto same = std::ranges::mismatch(path, entries_, {}, {}, &Entry::range).in1 - path.begin();
    entries_.resize(std::min(same, std::ssize(path) - begun));
    while (entries_.size() < path.size()) entries_.push_back({path[entries_.size()], ++entered_});
  }

  /// Lets the ranges that the program is in cover this time on the stream.
  void cover(std::int32_t stream, double start_seconds, double end_seconds) {
    std::vector<OpenSpan>& open = open_[stream];
    open.erase(std::ranges::mismatch(open, entries_, {}, &OpenSpan::serial, &Entry::serial).in1, open.end());
    while (open.size() < entries_.size()) {
      const Entry& entry = entries_[open.size()];
      open.push_back({entry.serial, spans.size()});
      spans.push_back({&ranges_[entry.range], stream, start_seconds, end_seconds});
    }
    for (const OpenSpan& some : open) spans[some.span].end_seconds = end_seconds;
  }

  std::vector<RangeSpan> spans;

 private:
  /// The program enters a range anew each time.
  struct Entry {
    std::int32_t range = 0;
    std::int64_t serial = 0;
  };
  struct OpenSpan {
    std::int64_t serial = 0;
    std::size_t span = 0;
  };

  const std::vector<Range>& ranges_;
  std::vector<Entry> entries_;
  std::int64_t entered_ = 0;
  std::map<std::int32_t, std::vector<OpenSpan>> open_;
};

}  // namespace

std::vector<RangeSpan> range_spans(const JobTotal& total) {
  if (!total.timed || !total.program || !total.program->ranges) return {};
  const TimedJob& job = *total.timed;
  const ProgramRanges& ranges = *total.program->ranges;
  SpanMaker maker(ranges);
  timing::Schedule schedule(job.host_speed);
  auto change = ranges.changes.begin();
  double skipped_seconds = 0;
  for (std::size_t i = 0, shown = 0; i < job.order.size() && shown < max_timeline_entries; ++i) {
    for (; change != ranges.changes.end() && change->turn <= i; ++change)
      maker.enter(job.path_to(change->range), change->begun);
    const Turn& turn = job.order[i];
    const TimedWork* work = job.work_of(turn);
    const timing::TurnTime& time = schedule.add(turn, work == nullptr ? timing::Demand{} : work->demand);
    const double host_seconds = host_seconds_of(schedule.times(), i);
    if (turn.times == 0) {
      skipped_seconds += host_seconds;
      continue;
    }
    const double host_end_seconds = time.host_seconds - skipped_seconds;
    if (host_seconds > 0) maker.cover(Turn::host, host_end_seconds - host_seconds, host_end_seconds);
    if (work == nullptr) continue;
    ++shown;
    if (turn.stream != Turn::host)
      maker.cover(turn.stream, time.work.start_seconds - skipped_seconds, time.work.end_seconds - skipped_seconds);
  }
  return std::move(maker.spans);
}

}  // namespace roofcast

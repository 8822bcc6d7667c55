#include "roofcast/analysis/transfer.hpp"

#include <algorithm>
#include <array>

#include "roofcast/base/format.hpp"
#include "roofcast/base/text.hpp"
#include "roofcast/base/units.hpp"

namespace roofcast {
namespace {

constexpr std::array<std::string_view, 2> copy_direction_names{"to_device", "to_host"};
constexpr std::array<std::string_view, 4> host_memory_names{"pinned", "pageable", "unified", "prefetched"};
constexpr double most_copied_bytes = 1e18;
constexpr int most_chunks = 1024;

template <class Choice, std::size_t count>
Choice parse_choice(std::string_view name, const std::array<std::string_view, count>& names, const char* what) {
  std::string wanted = lower_case(name);
  std::replace(wanted.begin(), wanted.end(), '-', '_');
  const auto found = std::find(names.begin(), names.end(), wanted);
  if (found == names.end()) fail("unknown {} '{}': {}", what, name, suggestion(name, {names.begin(), names.end()}));
  return static_cast<Choice>(found - names.begin());
}

const SourcedValue& rate_of(const Link& link, CopyDirection direction, HostMemory memory) {
  const bool inward = direction == CopyDirection::to_device;
  if (memory == HostMemory::unified) return link.page_faults;
  if (memory == HostMemory::pageable) return inward ? link.pageable_to_device : link.pageable_to_host;
  return inward ? link.pinned_to_device : link.pinned_to_host;
}

std::string source_note(const std::string& what, const SourcedValue& figure, Unit unit) {
  return formatted("{}, {}, is {} ({}).", what, format_quantity(figure.value, unit), name_of(figure.origin.kind),
                   figure.origin.source);
}

/// The pipeline has three stages. All chunks pass the slowest, and one chunk passes the others before or after that.
double pipelined_seconds(double kernel_seconds, const Transfer& in, const Transfer& out, int chunks) {
  const auto stage = [&](const Transfer& copy) {
    return copy.latency_seconds + (copy.seconds - copy.latency_seconds) / chunks;
  };
  const double kernel = kernel_seconds / chunks;
  return stage(in) + kernel + stage(out) + (chunks - 1) * std::max({stage(in), kernel, stage(out)});
}

}  // namespace

std::string_view name_of(CopyDirection direction) { return copy_direction_names[static_cast<int>(direction)]; }
std::string_view name_of(HostMemory memory) { return host_memory_names[static_cast<int>(memory)]; }

CopyDirection parse_copy_direction(std::string_view name) {
  return parse_choice<CopyDirection>(name, copy_direction_names, "direction");
}

HostMemory parse_host_memory(std::string_view name) {
  return parse_choice<HostMemory>(name, host_memory_names, "kind of host memory");
}

Transfer transfer(const Link& link, double bytes, CopyDirection direction, HostMemory memory) {
  if (!(bytes >= 1 && bytes <= most_copied_bytes)) fail("a copy has 1 to {} bytes, not {}", most_copied_bytes, bytes);
  const SourcedValue& rate = rate_of(link, direction, memory);
  Transfer copy{link.name, link.title, direction, memory, bytes};
  copy.latency_seconds = link.latency_seconds.value;
  copy.peak_bytes_per_second = rate.value * (memory == HostMemory::prefetched ? link.prefetch_share.value : 1);
  copy.seconds = copy.latency_seconds + bytes / copy.peak_bytes_per_second;
  copy.bytes_per_second = bytes / copy.seconds;
  copy.half_rate_bytes = copy.latency_seconds * copy.peak_bytes_per_second;
  copy.assumptions = {
      "Copy times come from figures of other machines; a host's memory and slots change them.",
      source_note("The latency", link.latency_seconds, Unit::seconds),
      source_note(direction == CopyDirection::to_device ? "The rate to the device" : "The rate to the host", rate,
                  Unit::bytes_per_second)};
  if (memory == HostMemory::prefetched)
    copy.assumptions.push_back(source_note("A prefetch's share of it", link.prefetch_share, Unit::none));
  return copy;
}

CopiedRun with_copies(double kernel_seconds, const Link& link, const Copies& copies) {
  const auto copy_of = [&](double bytes, CopyDirection direction) {
    return bytes == 0 ? Transfer{} : transfer(link, bytes, direction, copies.memory);
  };
  const Transfer in = copy_of(copies.to_device_bytes, CopyDirection::to_device);
  const Transfer out = copy_of(copies.to_host_bytes, CopyDirection::to_host);
  CopiedRun run{kernel_seconds + in.seconds + out.seconds, kernel_seconds, in.seconds, out.seconds, 1, in.assumptions};
  for (const std::string& note : out.assumptions) {
    if (std::count(run.assumptions.begin(), run.assumptions.end(), note) == 0) run.assumptions.push_back(note);
  }
  if (!copies.overlapped) return run;
  if (copies.memory != HostMemory::pinned && copies.memory != HostMemory::prefetched) {
    fail("copies of {} memory do not overlap with kernels: use pinned or prefetched memory", name_of(copies.memory));
  }
  for (int chunks = 2; chunks <= most_chunks; chunks *= 2) {
    const double seconds = pipelined_seconds(kernel_seconds, in, out, chunks);
    if (seconds >= run.seconds) break;
    run.seconds = seconds;
    run.chunks = chunks;
  }
  run.assumptions.emplace_back("The kernel splits into chunks at no cost, and both directions copy at once.");
  return run;
}

}  // namespace roofcast

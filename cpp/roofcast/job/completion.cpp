#include "roofcast/job/completion.hpp"

#include <algorithm>

#include "roofcast/base/format.hpp"
#include "roofcast/base/text.hpp"
#include "roofcast/base/units.hpp"
#include "roofcast/device/memory.hpp"

namespace roofcast {
namespace {

std::string size_text(std::int64_t bytes) { return format_bytes(static_cast<double>(bytes)); }

/// A step other than a kernel needs so much on the card at once. Managed memory may exceed the card's, and the
/// totals of a library call tell only its traffic.
double resident_bytes(const JobStep& step) {
  if (const auto* copy = std::get_if<CopyStep>(&step.work))
    return copy->memory == HostMemory::unified || copy->memory == HostMemory::prefetched ? 0 : copy->bytes;
  if (const auto* inner = std::get_if<DeviceCopyStep>(&step.work))
    return inner->fills ? inner->bytes : 2 * inner->bytes;
  double bytes = 0;
  if (const auto* call = std::get_if<CallStep>(&step.work)) {
    for (const library::Operand& operand : library::operands_of(call->call)) bytes += operand.bytes;
  }
  return bytes;
}

/// A launch file does not say which buffers its steps share, so its largest step stands for it.
void judge_launch_file(JobTotal& total, const Job& job) {
  constexpr double most_counted_bytes = 1e18;
  std::string largest;
  const auto note = [&](double bytes, const std::string& name) {
    if (bytes <= static_cast<double>(total.peak_memory_bytes)) return;
    total.peak_memory_bytes = static_cast<std::int64_t>(std::min(bytes, most_counted_bytes));
    largest = name;
  };
  for (const PartTotal& part : total.parts) {
    for (const LaunchTotal& launch : part.launches) {
      double bytes = 0;
      for (const Buffer& buffer : launch.scenario->workload.buffers) bytes += static_cast<double>(buffer.bytes);
      note(bytes, part.name);
    }
  }
  for (std::size_t i = 0; i < job.steps.size(); ++i)
    note(resident_bytes(job.steps[i]), job.steps[i].name.empty() ? formatted("step {}", i + 1) : job.steps[i].name);
  MemoryFit& memory = total.memory;
  memory.needed_bytes = total.peak_memory_bytes;
  memory.fits = memory.room_bytes() >= 0;
  if (memory.room_bytes() >= 0) return;
  total.failure = formatted("The job does not fit: {} needs {}, and the {} has {} for a program.", largest,
                            size_text(memory.needed_bytes), total.device_title, size_text(memory.usable_bytes));
}

void judge_recording(JobTotal& total, const ProgramRun& run) {
  MemoryFit& memory = total.memory;
  total.peak_memory_bytes = run.peak_memory_bytes;
  memory.needed_bytes = std::max(run.peak_memory_bytes - run.managed_bytes, run.failed_allocation_bytes);
  const bool refused = run.failed_allocation_bytes > 0;
  if (memory.room_bytes() < 0 || (refused && memory.usable_bytes <= run.usable_memory_bytes)) {
    memory.fits = false;
  } else if (!run.failed()) {
    memory.fits = true;
  }

  std::vector<std::string> sentences;
  if (refused) {
    sentences.push_back(formatted("An allocation of {} failed on the {}, which has {} for a program.",
                                  size_text(run.failed_allocation_bytes), run.device,
                                  size_text(run.usable_memory_bytes)));
  } else if (memory.room_bytes() < 0) {
    sentences.push_back(formatted("The program does not fit: it took {}, and the {} has {} for a program.",
                                  size_text(memory.needed_bytes), total.device_title, size_text(memory.usable_bytes)));
  }
  if (run.exit_status != 0 || run.stopped) {
    sentences.push_back(formatted("The program {}, so this is only the work that it did until then.", run.ending));
  } else if (refused) {
    sentences.emplace_back("The program went on, but may have done other work than it does with enough memory.");
  }
  total.failure = joined(sentences, " ");
  if (total.failure.empty() && run.peak_memory_bytes > memory.usable_bytes) {
    total.warnings.insert(total.warnings.begin(),
                          formatted("With its managed memory the program takes {}, more than the card has. The time "
                                    "to evict pages and fetch them again is left out.",
                                    size_text(run.peak_memory_bytes)));
  }
}

}  // namespace

void judge_completion(JobTotal& total, const Job& job, const Device& device) {
  total.memory = {.usable_bytes = usable_memory_bytes(device), .lower_bound = !job.program || job.program->failed()};
  if (job.program) {
    judge_recording(total, *job.program);
  } else {
    judge_launch_file(total, job);
  }
  if (!total.failure.empty()) total.warnings.insert(total.warnings.begin(), total.failure);
}

}  // namespace roofcast

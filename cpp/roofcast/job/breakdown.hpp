// A job's time is broken down in several ways beside that by kernel. No time depends on any of them.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace roofcast {

/// A group is all the work of one kind, range, module, operator or line.
struct GroupTotal {
  std::string name;          ///< A `*` stands for a number, where numbered groups that are alike have become one.
  std::string type{};        ///< Only a module has one.
  std::int64_t calls = 0;    ///< Kernels, library calls and copies count.
  double seconds = 0;        ///< Their durations add up to this.
  double own_seconds = 0;    ///< This leaves out the work of the ranges or modules within it.
  double host_seconds = 0;   ///< The host was in it, or on the way to its calls, for so long. Waits count too.
  std::int64_t entries = 0;  ///< The program entered a marked range so often.
  std::string longest{};     ///< Of a kind, this is the kernel, call or copy that takes the most time.
};

/// The program asks for the same work again and again. Each time is the median over the steps.
struct RepeatingStep {
  std::int64_t repeats = 0;
  std::int64_t calls = 0;   ///< One step has so many kernels, library calls and copies.
  std::int64_t waits = 0;   ///< The host waits for the card so often in one step.
  double seconds = 0;       ///< The card is busy for so long.
  double host_seconds = 0;  ///< The host is at work for so long, without its waits.
  double elapsed_seconds = 0;
  double set_up_seconds = 0;  ///< This much elapses before the first step that is as fast as the others.
};

/// Each list is longest first.
struct Breakdown {
  std::vector<GroupTotal> kinds;  ///< The last is "idle": the elapsed time in which the card runs nothing.
  std::vector<GroupTotal> ranges;
  std::vector<GroupTotal> modules;
  std::vector<GroupTotal> operators;
  std::vector<GroupTotal> lines;
  std::optional<RepeatingStep> step;
};

}  // namespace roofcast

#include "roofcast/job/recorder/recorder.hpp"

#include <algorithm>

#include "roofcast/base/format.hpp"
#include "roofcast/base/readable_names.hpp"
#include "roofcast/base/scan.hpp"
#include "roofcast/job/recorder/card_facts.hpp"
#include "roofcast/job/recorder/obstacles.hpp"

namespace roofcast::recorder {
namespace {

// This is below where programs are loaded. Pointers are known by their values, so neither half may look like a size or
// an index.
constexpr std::uint64_t first_device_address = 0x43a1'9d00'0000;
constexpr int address_spaces = 4;
constexpr int handles_per_process = 1 << 20;  ///< Streams and events each get so many.
constexpr std::size_t max_recorder_warnings = 20;

template <class Value>
std::string bytes_of(const Value& value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

}  // namespace

/// This has one function for each message.
class Recorder::Handler {
 public:
  Handler(Recorder& recorder, Process& process, const messages::Queue& queue, std::string_view tail)
      : self_(recorder), process_(process), queue_(queue), tail_(tail) {
    queue_.stream = stream(queue.stream);
  }

  std::string reply;

  void operator()(const messages::Hello& hello) {
    self_.unfinished_.insert(hello.process_id);
    messages::Hello::Reply facts = facts_of(self_.device_);
    facts.first_address = first_device_address + process_.number % address_spaces * messages::address_space_bytes;
    reply = bytes_of(facts);
  }

  void operator()(const messages::Goodbye& goodbye) { self_.unfinished_.erase(goodbye.process_id); }

  void operator()(const messages::Framework& /*framework*/) { self_.frameworks_.emplace(tail_); }

  void operator()(const messages::Module& /*module*/) { process_.modules.push_back(self_.code_.add_module(tail_)); }

  void operator()(const messages::Function& function) {
    if (self_.progress_) self_.progress_("reading " + readable_name(std::string(tail_)));
    const KnownKernel& kernel = self_.code_.kernel(process_.modules.at(function.module), std::string(tail_));
    process_.kernels.emplace_back(&kernel, function.module);
    if (!kernel.facts.found)
      self_.warn(formatted("{} cannot be launched: {}", readable_name(kernel.symbol), kernel.failure));
    reply = bytes_of(kernel.facts);
    for (int i = 0; i < kernel.facts.parameters; ++i) reply += bytes_of(kernel.parameters[i]);
  }

  void operator()(const messages::VariableSize& variable) {
    reply = bytes_of(self_.code_.variable_bytes(process_.modules.at(variable.module), std::string(tail_)));
  }

  void operator()(const messages::Resident& question) {
    Resources resources = process_.kernels.at(question.function).first->resources;
    resources.dynamic_shared_bytes = question.dynamic_shared_bytes;
    if (question.carveout_percent >= 0) resources.carveout_percent = question.carveout_percent;
    reply = bytes_of(blocks_per_sm(self_.device_.architecture, question.threads, resources));
  }

  void operator()(const messages::Launch& launch) {
    const auto [kernel, module] = process_.kernels.at(launch.function);
    const std::size_t known = self_.job_.steps.size();
    const std::int32_t step = self_.steps_.launch(*kernel, module, launch, submission(), tail_, process_.addresses);
    self_.add_turn(queue_, step);
    if (step < known) return;
    for (const MemoryRegion& region : std::get<KernelStep>(self_.job_.steps[step].work).recorded->regions) {
      if (region.pointers.empty() || !process_.addresses.is_on_host(region)) continue;
      self_.warn(readable_name(kernel->symbol) + ": It is given host memory, which is timed as if it were the card's.");
    }
  }

  void operator()(const messages::Allocation& allocation) {
    if (allocation.bytes > 0) return process_.addresses.add(allocation, tail_);
    const std::int32_t step = self_.steps_.free(process_.addresses.remove(allocation.address));
    if (step != Turn::none) self_.order_.add({}, step);
  }

  void operator()(const messages::MemoryRequest& request) { self_.note_request(process_, request); }

  void operator()(const messages::View& view) { process_.addresses.add(view); }

  void operator()(const messages::Move& move) {
    process_.addresses.note_data(move.to, tail_);
    process_.addresses.note_copy(move.to, move.from);
    if (move.bytes > 0) self_.add_turn(queue_, self_.steps_.move(move, tail_, process_.addresses));
  }

  void operator()(const messages::Call& call) {
    CallStep step{call.call, {}, {.submission = submission()}};
    for_each_word(tail_, [&](std::size_t /*offset*/, std::uint64_t address) { step.addresses.push_back(address); });
    self_.add_turn(queue_, self_.steps_.call(step));
  }

  void operator()(const messages::Mark& mark) { self_.order_.mark(queue_, event(mark.event)); }

  void operator()(const messages::Wait& wait) { self_.order_.wait(queue_, {event(wait.event), stream(wait.stream)}); }

  void operator()(const messages::Elapsed& elapsed) {
    self_.clock_.follow(self_.job_.order, timing::Care::all_turns, self_.progress_);
    const auto seconds_at = [&](int number) {
      return self_.clock_.turns()[self_.order_.turn_of(event(number))].end_seconds;
    };
    const Dispatch& dispatch = self_.device_.dispatch;
    const double events_own_seconds = std::max(dispatch.event_launch_seconds - dispatch.stream_launch_seconds, 0.0);
    reply = bytes_of(seconds_at(elapsed.to_event) - seconds_at(elapsed.from_event) + events_own_seconds);
  }

  void operator()(const messages::Profiler& profiler) {
    if (profiler.on && !self_.order_.profiled()) self_.run_.uncounted.clear(), self_.run_.unknown_results.clear();
    self_.order_.set_profiler(profiler.on);
  }

  void operator()(const messages::Remark& remark) {
    using Kind = messages::Remark::Kind;
    if (remark.kind == Kind::uncounted) self_.count(self_.run_.uncounted, tail_);
    if (remark.kind == Kind::unknown_result) self_.count(self_.run_.unknown_results, tail_);
    if (remark.kind == Kind::private_interface) self_.warn(private_interface_message(tail_));
    if (remark.kind == Kind::no_address_space) self_.warn(address_space_message(tail_));
    if (remark.kind == Kind::refused) {
      self_.warn(formatted("{}: A launch fails on this card with \"{}\", and is not counted.",
                           readable_name(std::string(before(tail_, "\n"))), after(tail_, "\n")));
    }
  }

 private:
  [[nodiscard]] int event(int own) const { return own < 0 ? own : own + process_.number % 1024 * handles_per_process; }
  [[nodiscard]] int stream(int own) const { return own <= messages::default_stream ? own : event(own); }
  [[nodiscard]] Submission submission() const { return queue_.from_graph ? Submission::graph : Submission::stream; }

  Recorder& self_;
  Process& process_;
  messages::Queue queue_;
  std::string_view tail_;
};

Recorder::Recorder(const Device& device, const toolchain::ScratchFolder& folder, const Progress& progress)
    : device_(device), progress_(progress), job_{.program = ProgramRun{}}, code_(folder, device.architecture) {}

std::string Recorder::take(int connection, const messages::Envelope& envelope, std::string_view tail) {
  // A message that comes over a connection of its own must not use up a process's number.
  const bool apart = std::holds_alternative<messages::Goodbye>(envelope.message) ||
                     std::holds_alternative<messages::Framework>(envelope.message);
  Process fresh{static_cast<int>(processes_.size())};
  Process& process = apart ? fresh : processes_.try_emplace(connection, fresh).first->second;
  Handler handler(*this, process, envelope.queue, tail);
  std::visit(handler, envelope.message);
  return std::move(handler.reply);
}

void Recorder::add_turn(const messages::Queue& queue, std::int32_t step) {
  order_.add(queue, step);
  ++steps_taken_;
}

/// PyTorch answers a refusal by emptying its cache and asking again. If that succeeds, nothing has failed.
void Recorder::note_request(Process& process, const messages::MemoryRequest& request) {
  run_.peak_memory_bytes = std::max(run_.peak_memory_bytes, request.card_bytes + request.managed_bytes);
  peak_card_bytes_ = std::max(peak_card_bytes_, request.card_bytes);
  run_.managed_bytes = run_.peak_memory_bytes - peak_card_bytes_;
  if (request.bytes == process.last_refused_bytes) refused_bytes_.extract(request.bytes);
  if (!request.granted) refused_bytes_.insert(request.bytes);
  process.last_refused_bytes = request.granted ? 0 : request.bytes;
  run_.failed_allocation_bytes = refused_bytes_.empty() ? 0 : *refused_bytes_.rbegin();
}

void Recorder::warn(const std::string& warning) {
  std::vector<std::string>& warnings = run_.warnings;
  if (warnings.size() < max_recorder_warnings && std::count(warnings.begin(), warnings.end(), warning) == 0)
    warnings.push_back(warning);
}

void Recorder::count(std::vector<CountedName>& names, std::string_view name) const {
  if (!order_.counting()) return;
  const auto found = std::find_if(names.begin(), names.end(), [&](const auto& some) { return some.name == name; });
  ++(found != names.end() ? *found : names.emplace_back(CountedName{std::string(name)})).calls;
}

void Recorder::warn_of_fallbacks(int exit_status) {
  const bool unexplained = steps_taken_ == 0 && exit_status == 0 && run_.warnings.empty() && run_.uncounted.empty() &&
                           refused_bytes_.empty();
  // Beside GPU work, the other frameworks are often loaded for their tools alone, as TensorFlow is for its logs.
  for (const std::string& framework : frameworks_) {
    if (unexplained || framework == "JAX") warn(fallback_message(framework));
  }
  if (unexplained && frameworks_.empty()) warn("If it uses a framework, that may have fallen back to the CPU.");
}

RecordedJob Recorder::finish(std::string name, ProgramRun run) {
  warn_of_fallbacks(run.exit_status);
  const auto counts = [&](const Turn& turn) {
    return turn.times > 0 && turn.step != Turn::none && !std::holds_alternative<FreeStep>(job_.steps[turn.step].work);
  };
  run.failed_allocation_bytes = run_.failed_allocation_bytes;
  if (run.failed_allocation_bytes == 0 && std::none_of(job_.order.begin(), job_.order.end(), counts)) {
    std::string causes;
    for (const std::string& warning : run_.warnings) causes += "\n  " + warning;
    for (const CountedName& call : run_.uncounted) causes += formatted("\n  {} is not modelled.", call.name);
    fail("{} did no GPU work{}; it {}{}", name, order_.profiled() ? " while the profiler was on" : "", run.ending,
         causes);
  }
  run.device = device_.name;
  run.profiled = order_.profiled();
  run.peak_memory_bytes = run_.peak_memory_bytes;
  run.managed_bytes = run_.managed_bytes;
  run.uncounted = std::move(run_.uncounted);
  run.unknown_results = std::move(run_.unknown_results);
  run.warnings.insert(run.warnings.end(), run_.warnings.begin(), run_.warnings.end());
  run.assumptions = steps_.assumptions();
  job_.path = std::move(name);
  job_.device = device_.name;
  job_.program = std::move(run);
  clock_.follow(job_.order, timing::Care::counted_turns, progress_);
  JobTotal total = timing::sum_up(job_, device_, job_.order, clock_, progress_);
  return {std::move(job_), std::move(total)};
}

}  // namespace roofcast::recorder

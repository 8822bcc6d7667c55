// PyTorch calls its observers (ATen/record_function.h) around each operator, autograd node and record_function.
#include <dlfcn.h>

#include <algorithm>
#include <atomic>

#include "host_clock.hpp"
#include "ranges/ranges.hpp"

namespace roofcast::runtime {
namespace {

/// This is at::RecordFunction.
struct Observed;

/// This is an empty std::unique_ptr, which its destructor makes a function return in memory.
struct NoContext {
  void* pointer = nullptr;
  ~NoContext() {}  // NOLINT(modernize-use-equals-default)
};

/// These are numbers of at::RecordScope.
enum ObservedScope : std::uint8_t { operator_scope = 0, node_scope = 1, user_scope = 7 };

/// This is at::RecordFunctionCallback: the flags are one for each scope, and then what it needs, which is nothing.
struct Observer {
  NoContext (*start)(const Observed*);
  void (*end)(const Observed*, void*);
  double sampled_share = 1;
  std::array<bool, 32> flags{};
};

struct PyTorch {
  std::uint64_t (*add_observer)(Observer) = nullptr;
  const char* (*name_of)(const Observed*) = nullptr;
  void (*construct)(void*, ObservedScope) = nullptr;
  void (*destroy)(void*) = nullptr;
  std::ptrdiff_t sequence_word = -1;
} pytorch;

/// Autograd numbers each node as the operator that made it. A graph of more nodes gets the sites of later ones.
std::array<std::atomic<const Site*>, 1 << 18> forward_sites;

/// The number has no exported reader, and moves between releases. In a new object it is the first word that is -1.
std::ptrdiff_t find_sequence_word() {
  alignas(64) std::array<std::int64_t, 512> words{};
  pytorch.construct(words.data(), operator_scope);
  const auto* found = std::find(words.begin(), words.end(), -1);
  pytorch.destroy(words.data());
  return found == words.end() ? -1 : found - words.begin();
}

/// Returns null for what has no number, such as the accumulation of a gradient.
std::atomic<const Site*>* forward_site(const Observed* observed) {
  if (pytorch.sequence_word < 0) return nullptr;
  const std::int64_t number = reinterpret_cast<const std::int64_t*>(observed)[pytorch.sequence_word];
  return number < 0 ? nullptr : &forward_sites[number % forward_sites.size()];
}

thread_local const Site* last_node_site = nullptr;

NoContext start_operator(const Observed* observed) {
  constexpr std::string_view node_prefix = "autograd::engine::evaluate_function: ";
  if (!sends_ranges()) return {};
  const ClockStop stop;
  Operators& thread = operators();
  const std::string_view name = pytorch.name_of(observed);
  if (name.starts_with(node_prefix)) {
    thread.open(observed, RangeKind::backward, name.substr(node_prefix.size()), last_node_site);
    return {};
  }
  const Site* site = thread.in_builtin() || thread.in_backward() ? thread.innermost()->site : python_site();
  if (auto* known = forward_site(observed); known != nullptr && !thread.in_backward()) *known = site;
  thread.open(observed, RangeKind::operation, name, site);
  return {};
}

void end_operator(const Observed* observed, void* /*context*/) { operators().close(observed); }

NoContext start_node(const Observed* observed) {
  const auto* known = forward_site(observed);
  if (known != nullptr && operators().depth == 1) operators().innermost()->site = last_node_site = *known;
  return {};
}

NoContext start_marked(const Observed* observed) {
  open_marked({.key = address_of(observed)}, pytorch.name_of(observed));
  return {};
}

void end_marked(const Observed* observed, void* /*context*/) { close_marked({.key = address_of(observed)}); }

void observe(ObservedScope scope, Observer observer) {
  observer.flags[scope] = true;
  pytorch.add_observer(observer);
}

}  // namespace

void look_for_pytorch(const char* library) {
  if (!std::string_view(library).ends_with("/libtorch_cuda.so")) return;
  void* const core = dlopen("libtorch_cpu.so", RTLD_LAZY | RTLD_NOLOAD);
  const auto find = [&]<class Function>(Function& function, const char* symbol) {
    return (function = reinterpret_cast<Function>(dlsym(core, symbol))) != nullptr;
  };
  if (core != nullptr && find(pytorch.name_of, "_ZNK2at14RecordFunction4nameEv") &&
      find(pytorch.construct, "_ZN2at14RecordFunctionC1ENS_11RecordScopeE") &&
      find(pytorch.destroy, "_ZN2at14RecordFunctionD1Ev") &&
      find(pytorch.add_observer, "_ZN2at17addGlobalCallbackENS_22RecordFunctionCallbackE")) {
    pytorch.sequence_word = find_sequence_word();
    observe(user_scope, {start_marked, end_marked});
  }
}

void observe_pytorch() {
  if (pytorch.add_observer == nullptr) return;
  observe(operator_scope, {start_operator, end_operator});
  observe(node_scope, {start_node, nullptr});
}

void note_caller() {
  Operators& thread = operators();
  if (pytorch.add_observer == nullptr || thread.in_builtin() || thread.in_backward()) return;
  const ClockStop stop;
  thread.caller = python_site();
}

}  // namespace roofcast::runtime

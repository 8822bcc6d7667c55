// This is the stand-in for CUDA's runtime and driver, which `roofcast run` preloads into a program.
//
// It keeps what a program can ask for at once: memory, handles and errors. All work goes as messages to the recorder
// (job/recorder), which has the card's figures and the model. Each file holds one concept, with the entry points of
// both interfaces, whose handles are the same. The types are declared here anew, so that building needs no CUDA.
#pragma once

#include <cstddef>
#include <cstdint>
#include <exception>
#include <functional>
#include <string_view>
#include <utility>

#include "record.hpp"
#include "roofcast/job/recorder/messages.hpp"

/// Gives a function of this file a further name.
#define ROOFCAST_ALIAS(alias, name) asm(".globl " #alias "\n.type " #alias ", %function\n.set " #alias ", " #name)

namespace roofcast::runtime {

using std::size_t;
using Address = std::uint64_t;

inline constexpr int driver_version = 13000;

/// The numbers are those of cudaError_t, and but for a few of CUresult too.
enum class Status : int {
  success = 0,
  invalid_value = 1,
  out_of_memory = 2,
  not_initialised = 3,
  invalid_configuration = 9,
  invalid_pitch = 12,
  invalid_symbol = 13,
  invalid_direction = 21,
  invalid_function = 98,
  no_device = 100,
  invalid_device = 101,
  invalid_image = 200,
  invalid_context = 201,
  no_kernel_image = 209,
  unsupported_limit = 215,
  file_not_found = 301,
  invalid_handle = 400,
  illegal_state = 401,
  lossy_query = 402,
  not_found = 500,
  out_of_resources = 701,
  peer_access_not_enabled = 705,
  already_registered = 712,
  not_registered = 713,
  cooperative_too_large = 720,
  not_supported = 801,
  capture_unsupported = 900,
  capture_invalidated = 901,
  capture_merge = 902,
  capture_unmatched = 903,
  capture_unjoined = 904,
  capture_implicit = 906,
  captured_event = 907,
  capture_wrong_thread = 908,
  update_failure = 910,
  invalid_cluster = 912,
};

const char* text_of(Status status);

/// This is thrown within a call.
struct Refusal : std::exception {
  explicit Refusal(Status status) : status(status) {}
  Status status;
};

inline void require(bool condition, Status status = Status::invalid_value) {
  if (!condition) throw Refusal(status);
}

/// Stores a result where the program asked for it.
template <class Place, class Value>
void put(Place* place, Value value) {
  require(place != nullptr);
  *place = static_cast<Place>(std::move(value));
}

template <class Place, class Value>
void put_if_wanted(Place* place, Value value) {
  if (place != nullptr) put(place, value);
}

/// Returns what the program passed by its address.
template <class Value>
const Value& given(const void* pointer) {
  require(pointer != nullptr);
  return *static_cast<const Value*>(pointer);
}

/// This refers to a lambda that outlives the call. It compiles far faster than std::function.
struct Body {
  template <class Lambda>
  Body(const Lambda& lambda) : lambda(&lambda), run([](const void* it) { (*static_cast<const Lambda*>(it))(); }) {}

  const void* lambda;
  void (*run)(const void*);
};

/// These run a call's body under the one lock, and return its status. The runtime's also becomes the last error.
int driver_call(Body body);
int runtime_call(Body body);
/// Any other call of the runtime gives its thread a context, but one that only asks about the card does not.
int runtime_query(Body body);

/// Lists a function that has no model, and fails as its interface does.
int refuse_unmodelled(const char* name);

/// Runs the program's own function once this call has let go of the lock.
void call_afterwards(std::function<void()> function);

/// Returns state that outlives the program's static destructors, which still make calls.
template <class State>
State& lasting() {
  static auto* const state = new State;
  return *state;
}

const messages::Hello::Reply& card();

/// Throws unless it is the number of the one card.
void check_device(int device);

/// The runtime itself needs these numbers of cudaDeviceAttr.
enum Attribute : std::uint8_t {
  block_threads_attribute = 1,
  block_sides_attribute = 2,
  grid_sides_attribute = 5,
  shared_attribute = 8,
  clock_attribute = 13,
  sm_count_attribute = 16,
  ecc_attribute = 32,
  memory_clock_attribute = 36,
  bus_attribute = 37,
  l2_attribute = 38,
  sm_threads_attribute = 39,
  major_attribute = 75,
  minor_attribute = 76,
  shared_opt_in_attribute = 97,
  persisting_l2_attribute = 108,
  reserved_shared_attribute = 111,
  cluster_attribute = 120,
};

void send(const messages::Message& message, const messages::Queue& queue = {}, std::string_view tail = {});
void receive(void* bytes, size_t count);

/// Sends over a connection of its own. It takes no lock, and does not count as the start of CUDA in this process.
void send_apart(const messages::Message& message, std::string_view tail = {});

/// Tells the recorder that this process, if it has used CUDA, did not crash. A signal handler may call it.
void say_goodbye();

template <class Question>
typename Question::Reply ask(const Question& question, std::string_view tail = {}) {
  send(question, {}, tail);
  typename Question::Reply reply{};
  receive(&reply, sizeof reply);
  return reply;
}

inline Address address_of(const void* pointer) { return reinterpret_cast<Address>(pointer); }
inline char* pointer_to(Address address) { return reinterpret_cast<char*>(address); }  // NOLINT(*-int-to-ptr)

}  // namespace roofcast::runtime

// A user object calls the program's destructor when the program and all graphs have let go of it.
#include <algorithm>

#include "graphs.hpp"

namespace roofcast::runtime {
namespace {

struct UserObject {
  std::weak_ptr<void> self{};
  std::vector<std::shared_ptr<void>> references{};  ///< The program holds these.
};

void check_count(const UserObject* object, unsigned count) {
  require(object != nullptr && count > 0 && count <= INT32_MAX);
}

/// The last reference takes the object with it, so one is held until the end.
void release_references(UserObject& object, unsigned count) {
  require(count <= object.references.size());
  const std::shared_ptr<void> last = object.self.lock();
  object.references.resize(object.references.size() - count);
}

}  // namespace

ROOFCAST_EXPORT int cudaUserObjectCreate(void** handle, void* data, void (*destroy)(void*), unsigned count,
                                         unsigned flags) {
  constexpr unsigned without_waiting = 1;
  return runtime_call([&] {
    require(handle != nullptr && destroy != nullptr && count > 0 && count <= INT32_MAX && flags == without_waiting);
    auto* object = new UserObject;
    const std::shared_ptr<void> reference(
        object, [=](const UserObject* ended) { call_afterwards([=] { destroy(data); }), delete ended; });
    *object = {reference, {count, reference}};
    *handle = object;
  });
}
ROOFCAST_EXPORT int cudaUserObjectRetain(void* handle, unsigned count) {
  return runtime_call([&] {
    auto* object = static_cast<UserObject*>(handle);
    check_count(object, count), object->references.resize(object->references.size() + count, object->self.lock());
  });
}
ROOFCAST_EXPORT int cudaUserObjectRelease(void* handle, unsigned count) {
  return runtime_call([&] {
    auto* object = static_cast<UserObject*>(handle);
    check_count(object, count), release_references(*object, count);
  });
}

ROOFCAST_EXPORT int cudaGraphRetainUserObject(const Graph* graph, void* handle, unsigned count, unsigned moves) {
  return runtime_call([&] {
    auto* object = static_cast<UserObject*>(handle);
    auto& held = graph_of(graph).user_objects;
    check_count(object, count), held.resize(held.size() + count, object->self.lock());
    if (moves != 0) release_references(*object, count);
  });
}
ROOFCAST_EXPORT int cudaGraphReleaseUserObject(const Graph* graph, void* handle, unsigned count) {
  return runtime_call([&] {
    auto& held = graph_of(graph).user_objects;
    const auto own =
        std::partition(held.begin(), held.end(), [&](const auto& reference) { return reference.get() != handle; });
    require(count > 0 && count <= static_cast<size_t>(held.end() - own));
    held.resize(held.size() - count);
  });
}

}  // namespace roofcast::runtime

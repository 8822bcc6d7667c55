#include <set>
#include <utility>

#include "memory.hpp"
#include "streams.hpp"

namespace roofcast::runtime {
namespace {

struct Location {
  int type;
  int id;
};

}  // namespace

ROOFCAST_EXPORT int cudaMemPrefetchAsync_v2(Address address, size_t bytes, Location location, unsigned /*flags*/,
                                            Stream* stream) {
  constexpr int device_location = 1;
  return runtime_call([&] {
    require(allocation_at(address) != nullptr && allocation_at(address)->kind == Allocation::Kind::managed);
    submit(stream, [=](const messages::Queue& queue) {
      const Allocation* allocation = allocation_at(address);
      if (allocation == nullptr) return;
      const auto moved_bytes =
          static_cast<std::int64_t>(std::min<size_t>(bytes, allocation->address + allocation->bytes - address));
      send(messages::Migration{address, moved_bytes, true, location.type == device_location}, queue);
    });
  });
}
ROOFCAST_ALIAS(cudaMemPrefetchAsync_v2_ptsz, cudaMemPrefetchAsync_v2);
ROOFCAST_ALIAS(cuMemPrefetchAsync_v2, cudaMemPrefetchAsync_v2);

ROOFCAST_EXPORT int cuMemPrefetchAsync(Address address, size_t bytes, int device, Stream* stream) {
  return cudaMemPrefetchAsync_v2(address, bytes, {device < 0 ? 2 : 1, 0}, 0, stream);
}

}  // namespace roofcast::runtime

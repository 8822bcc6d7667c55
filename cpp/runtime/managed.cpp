// With these calls programs move managed memory ahead of its use, and give advice on it. Advice changes no time.
#include <algorithm>
#include <set>

#include "memory.hpp"
#include "streams.hpp"

namespace roofcast::runtime {
namespace {

constexpr int device_location = 1, host_location = 2;
constexpr int host_id = -1, no_id = -2;

/// This is cudaMemLocation.
struct Location {
  int type;
  int id;

  /// Returns the number of the card or of the host.
  [[nodiscard]] int processor() const {
    require(type >= device_location);
    return type == device_location ? (check_device(id), id) : host_id;
  }
};

Location location_of(int processor) { return {processor == host_id ? host_location : device_location, processor}; }

/// The first are cudaMemRangeAttribute. `accessed_by` is noted for the card, and the last for the host.
enum RangeAttribute : std::uint8_t {
  read_mostly = 1,
  preferred,
  accessed_by,
  prefetched,
  preferred_type,
  preferred_id,
  prefetched_type,
  prefetched_id,
  accessed_by_host
};

Allocation& managed_range(Address address, size_t bytes) {
  Allocation* found = allocation_at(address);
  require(found != nullptr && found->kind == Allocation::Kind::managed);
  require(bytes > 0 && bytes <= whole_pages(found->bytes) - (address - found->address));
  return *found;
}

void note_range(Address address, size_t bytes, RangeAttribute attribute, int value) {
  auto& notes = managed_range(address, bytes).notes;
  const RangeNote note{whole_pages(address + 1) - whole_pages(1), whole_pages(address + bytes), attribute, value};
  std::erase_if(notes, [&](const RangeNote& old) {
    return old.attribute == attribute && old.begin >= note.begin && old.end <= note.end;
  });
  notes.push_back(note);
}

/// Returns `no_id` unless all pages of the range have one value.
int noted_value(Address address, size_t bytes, RangeAttribute attribute) {
  const auto& notes = managed_range(address, bytes).notes;
  std::set<int> values;
  const auto look_at = [&](Address place) {
    if (place - address >= bytes) return;
    const auto last = std::find_if(notes.rbegin(), notes.rend(), [&](const RangeNote& note) {
      return note.attribute == attribute && place >= note.begin && place < note.end;
    });
    values.insert(last != notes.rend() ? last->value : no_id);
  };
  look_at(address);
  for (const RangeNote& note : notes) look_at(note.begin), look_at(note.end);
  return values.size() == 1 ? *values.begin() : no_id;
}

void write_range_attribute(int* data, size_t data_bytes, int attribute, Address address, size_t bytes) {
  const auto value = [&](RangeAttribute noted) { return noted_value(address, bytes, noted); };
  require(data != nullptr && attribute >= read_mostly && attribute <= prefetched_id);
  require(attribute == accessed_by ? data_bytes > 0 && data_bytes % sizeof(int) == 0 : data_bytes == sizeof(int));
  if (attribute == read_mostly) return put(data, value(read_mostly) != no_id);
  if (attribute == accessed_by) {
    std::vector processors{value(accessed_by), value(accessed_by_host)};
    std::erase(processors, no_id);
    processors.resize(data_bytes / sizeof(int), no_id);
    std::ranges::copy(processors, data);
    return;
  }
  const int processor = value(
      attribute == preferred || attribute == preferred_type || attribute == preferred_id ? preferred : prefetched);
  if (attribute != preferred_type && attribute != prefetched_type) return put(data, processor);
  put(data, processor == no_id ? 0 : location_of(processor).type);
}

void prefetch(Address address, size_t bytes, Location location, Stream* stream) {
  if (bytes == 0) return;
  note_range(address, bytes, prefetched, location.processor());
  submit(stream, [=](const messages::Queue& queue) {
    const Allocation* allocation = allocation_at(address);
    if (allocation == nullptr) return;
    const auto moved_bytes =
        static_cast<std::int64_t>(std::min<size_t>(bytes, allocation->address + allocation->bytes - address));
    send(messages::Migration{address, moved_bytes, true, location.type == device_location}, queue);
  });
}

}  // namespace

ROOFCAST_EXPORT int cudaMemPrefetchAsync_v2(Address address, size_t bytes, Location location, unsigned /*flags*/,
                                            Stream* stream) {
  return runtime_call([&] { prefetch(address, bytes, location, stream); });
}
ROOFCAST_EXPORT int cudaMemPrefetchAsync_v1(Address address, size_t bytes, int device, Stream* stream) {
  return cudaMemPrefetchAsync_v2(address, bytes, location_of(device), 0, stream);
}
/// Each location serves the ranges from its start on.
ROOFCAST_EXPORT int cudaMemPrefetchBatchAsync(const Address* addresses, const size_t* bytes, size_t count,
                                              const void* locations, const size_t* starts, size_t location_count,
                                              std::uint64_t /*flags*/, Stream* stream) {
  return runtime_call([&] {
    require(addresses != nullptr && bytes != nullptr && location_count > 0 && given<size_t>(starts) == 0);
    for (size_t i = 0; i < count; ++i) {
      const auto place = std::upper_bound(starts, starts + location_count, i) - starts - 1;
      prefetch(addresses[i], bytes[i], (&given<Location>(locations))[place], stream);
    }
  });
}

/// The kinds of advice come in pairs, which set and unset the first three attributes.
ROOFCAST_EXPORT int cudaMemAdvise_v2(Address address, size_t bytes, int advice, Location location) {
  return runtime_call([&] {
    require(advice >= 1 && advice <= 2 * accessed_by);
    const auto attribute = static_cast<RangeAttribute>((advice + 1) / 2);
    const bool sets = advice % 2 == 1, has_place = attribute == accessed_by || (attribute == preferred && sets);
    const int processor = has_place ? location.processor() : 0;
    note_range(address, bytes, attribute == accessed_by && processor == host_id ? accessed_by_host : attribute,
               sets ? processor : no_id);
  });
}
ROOFCAST_EXPORT int cudaMemAdvise_v1(Address address, size_t bytes, int advice, int device) {
  return cudaMemAdvise_v2(address, bytes, advice, location_of(device));
}

ROOFCAST_EXPORT int cudaMemRangeGetAttribute(int* data, size_t data_bytes, int attribute, Address address,
                                             size_t bytes) {
  return runtime_call([&] { write_range_attribute(data, data_bytes, attribute, address, bytes); });
}
ROOFCAST_EXPORT int cudaMemRangeGetAttributes(int** data, const size_t* data_bytes, const int* attributes, size_t count,
                                              Address address, size_t bytes) {
  return runtime_call([&] {
    require(data != nullptr && data_bytes != nullptr && attributes != nullptr);
    for (size_t i = 0; i < count; ++i) write_range_attribute(data[i], data_bytes[i], attributes[i], address, bytes);
  });
}

}  // namespace roofcast::runtime

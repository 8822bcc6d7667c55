#include "roofcast/job/recording.hpp"

#include "roofcast/base/hash.hpp"

namespace roofcast {

std::shared_ptr<HostData> HostData::of(std::string bytes) {
  const auto owner = std::make_shared<const std::string>(std::move(bytes));
  return std::make_shared<HostData>(*owner, owner);
}

std::uint64_t contents_key(const MemoryRegion& region) {
  std::uint64_t key = 0;
  for (const auto& [offset_bytes, bytes, data, word] : region.contents)
    key = hash_integers(key, offset_bytes, bytes, reinterpret_cast<std::uintptr_t>(data.get()), word);
  return key;
}

}  // namespace roofcast

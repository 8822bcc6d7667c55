// This file has textures, surfaces and tensor maps.
#include <algorithm>
#include <map>
#include <tuple>

#include "arrays.hpp"
#include "memory.hpp"

namespace roofcast::runtime {
namespace {

/// This is cudaResourceDesc.
struct Resource {
  enum Type : int { array_type, mipmap_type, linear_type, pitched_type } type;
  const void* memory;
  Format format;
  size_t width;  ///< For linear memory it is in bytes.
  size_t height;
  size_t pitch_bytes;
};

/// This is the start of cudaTextureDesc.
struct Sampling {
  std::array<int, 3> address_modes;
  int filter_mode;
  int read_mode;
  int is_srgb;
  std::array<std::uint32_t, 4> border;
  int normalised_coordinates;
};

using Views = std::map<Address, messages::View>;  // The key is the handle.

/// Equal views share a handle, so that launches which make theirs anew stay equal.
Address handle_of(messages::View view) {
  using Key = std::tuple<Address, int, execution::Texture, decltype(view.box), decltype(view.box), decltype(view.box)>;
  Address& handle = lasting<std::map<Key, Address>>()[{view.address, view.element_bytes, view.texture, view.extents,
                                                       view.strides_bytes, view.box}];
  if (handle == 0) {
    view.handle = handle = new_handle();
    send(lasting<Views>()[handle] = view);
  }
  return handle;
}

execution::Texture sampled(const Array& array, const Sampling& sampling) {
  using execution::Texture;
  const auto side = [](size_t texels) { return static_cast<std::int64_t>(std::max<size_t>(texels, 1)); };
  const auto edge = [&](int axis) { return static_cast<Texture::Edge>(sampling.address_modes.at(axis) & 3); };
  const int channels = std::max(4 - static_cast<int>(std::ranges::count(array.format.bits, 0)), 1);
  return {.address = array.place.address,
          .extents = {side(array.extent.width), side(array.extent.height), side(array.extent.depth)},
          .pitch_bytes = static_cast<std::int64_t>(array.place.pitch_bytes),
          .channels = channels,
          .channel_bytes = std::clamp(static_cast<int>(array.format.bytes()) / channels, 1, 4),
          .kind = static_cast<Texture::Kind>(array.format.kind <= 2 ? array.format.kind : 1),
          .edges = {edge(0), edge(1), edge(2)},
          .filtered = sampling.filter_mode != 0,
          .normalised_coordinates = sampling.normalised_coordinates != 0,
          .normalised_reads = sampling.read_mode != 0,
          .border = sampling.border};
}

/// For a walk, layers and slices count as further rows.
Address texture_of(const void* description, const Sampling& sampling) {
  require(description != nullptr);
  const auto& resource = *static_cast<const Resource*>(description);
  require(resource.type != Resource::mipmap_type, Status::not_supported);
  require(resource.memory != nullptr);
  constexpr size_t pitch_alignment_bytes = 32;
  require(resource.type == Resource::array_type || address_of(resource.memory) % allocation_alignment_bytes == 0);
  require(resource.type != Resource::pitched_type || resource.pitch_bytes % pitch_alignment_bytes == 0);
  Array array{{address_of(resource.memory), resource.pitch_bytes}, resource.format, {resource.width, resource.height}};
  if (resource.type == Resource::array_type) array = array_of(static_cast<const Array*>(resource.memory));
  if (resource.type == Resource::linear_type) array.extent = {resource.width / resource.format.bytes()};
  const auto rows =
      static_cast<std::int64_t>(std::max<size_t>(array.extent.height, 1) * std::max<size_t>(array.extent.depth, 1));
  const auto texel_bytes = static_cast<int>(array.format.bytes());
  return handle_of({.address = array.place.address,
                    .element_bytes = texel_bytes,
                    .rank = rows > 1 ? 2 : 1,
                    .extents = {static_cast<std::int64_t>(array.extent.width), rows},
                    .strides_bytes = {texel_bytes, rows > 1 ? static_cast<std::int64_t>(array.place.pitch_bytes) : 0},
                    .texture = sampled(array, sampling)});
}

}  // namespace

ROOFCAST_EXPORT int cudaCreateTextureObject(Address* handle, const void* resource, const void* sampling) {
  return runtime_call([&] {
    require(sampling != nullptr);
    put(handle, texture_of(resource, *static_cast<const Sampling*>(sampling)));
  });
}
ROOFCAST_EXPORT int cudaCreateSurfaceObject(Address* handle, const void* resource) {
  return runtime_call([&] { put(handle, texture_of(resource, {})); });
}

ROOFCAST_EXPORT int cuTensorMapEncodeTiled(std::array<Address, 16>* map, unsigned type, unsigned rank, Address address,
                                           const std::int64_t* extents, const std::int64_t* strides_bytes,
                                           const std::uint32_t* box, const std::uint32_t* steps, unsigned interleave,
                                           unsigned swizzle) {
  static constexpr std::array element_bytes{1, 2, 4, 4, 8, 8, 2, 4, 8, 2, 4, 4, 4, 1, 1, 1};  // The index is the type.
  static constexpr std::array<size_t, 7> swizzle_bytes{SIZE_MAX, 32, 64, 128, 128, 128, 128};
  constexpr unsigned first_packed_type = 13, max_step = 8;
  constexpr std::int64_t max_stride_bytes = std::int64_t{1} << 40, max_extent = std::int64_t{1} << 32;
  constexpr std::uint32_t max_box_side = 256;
  constexpr int alignment_bytes = 16;
  return driver_call([&] {
    messages::View view{.address = address, .rank = static_cast<int>(rank)};
    require(type < element_bytes.size() && rank >= 1 && rank <= view.box.size() && address % alignment_bytes == 0);
    view.element_bytes = element_bytes[type];
    require(extents != nullptr && box != nullptr && steps != nullptr && swizzle < swizzle_bytes.size());
    if (const size_t row_bytes = size_t{box[0]} * view.element_bytes; interleave == 0 && type < first_packed_type)
      require(row_bytes % alignment_bytes == 0 && row_bytes <= swizzle_bytes[swizzle]);
    for (unsigned i = 0; i < rank; ++i) {
      require(box[i] >= 1 && box[i] <= max_box_side && extents[i] >= 1 && extents[i] <= max_extent);
      require(steps[i] >= 1 && steps[i] <= max_step);
      require(i == 0 || (strides_bytes[i - 1] % alignment_bytes == 0 && strides_bytes[i - 1] < max_stride_bytes));
      view.extents[i] = extents[i];
      view.strides_bytes[i] = i == 0 ? view.element_bytes : strides_bytes[i - 1];
      view.box[i] = box[i];
    }
    put(map, std::array<Address, 16>{handle_of(view)});
  });
}
ROOFCAST_EXPORT int cuTensorMapReplaceAddress(std::array<Address, 16>* map, Address address) {
  return driver_call([&] {
    const auto found = lasting<Views>().find(given<Address>(map));
    require(found != lasting<Views>().end() && address % 16 == 0);
    messages::View view = found->second;
    view.address = address;
    map->front() = handle_of(view);
  });
}

}  // namespace roofcast::runtime

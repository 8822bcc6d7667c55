// The driver describes arrays and textures in its own way, which this file puts in the runtime's.
#include <algorithm>

#include "arrays.hpp"
#include "forms.hpp"

namespace roofcast::runtime {

extern "C" int cudaCreateTextureObject(Address* handle, const void* resource, const void* sampling);
extern "C" int cudaCreateSurfaceObject(Address* handle, const void* resource);

namespace {

struct DriverFormat {
  int element;  ///< This is a CUarray_format.
  unsigned channels;
};

struct ElementKind {
  int element, bits;
  int kind;  ///< This is a cudaChannelFormatKind: signed, unsigned or floating.
};

constexpr ElementKind element_kinds[] = {{0x01, 8, 1},  {0x02, 16, 1}, {0x03, 32, 1}, {0x08, 8, 0},
                                         {0x09, 16, 0}, {0x0a, 32, 0}, {0x10, 16, 2}, {0x20, 32, 2}};

Format format_of(const DriverFormat& given_format) {
  const auto* found = std::ranges::find(element_kinds, given_format.element, &ElementKind::element);
  require(found != std::end(element_kinds), Status::not_supported);
  require(given_format.channels == 1 || given_format.channels == 2 || given_format.channels == 4);
  Format format{{}, found->kind};
  std::fill_n(format.bits.begin(), given_format.channels, found->bits);
  return format;
}

DriverFormat driver_format_of(const Format& format) {
  const auto* found = std::ranges::find_if(
      element_kinds, [&](const ElementKind& some) { return some.bits == format.bits[0] && some.kind == format.kind; });
  require(found != std::end(element_kinds), Status::not_supported);
  return {found->element, static_cast<unsigned>(std::ranges::count(format.bits, found->bits))};
}

struct PlaneDescription {
  size_t width, height;
  DriverFormat format;
};

struct VolumeDescription {
  Extent extent;
  DriverFormat format;
  unsigned flags;
};

/// This is CUDA_RESOURCE_DESC or cudaResourceDesc, according to its format.
template <class OwnFormat>
struct ResourceIn {
  int type;
  const void* memory;
  OwnFormat format;
  std::array<size_t, 3> sizes;
  std::array<char, 96> reserved{};
};

ResourceIn<Format> resource_of(const void* description) {
  constexpr int first_with_format = 2;
  const auto& own = given<ResourceIn<DriverFormat>>(description);
  return {own.type, own.memory, own.type >= first_with_format ? format_of(own.format) : Format{}, own.sizes};
}

/// This is the start of CUDA_TEXTURE_DESC.
struct DriverSampling {
  std::array<int, 4> modes;
  unsigned flags;
  std::array<int, 5> of_mipmaps;
  std::array<float, 4> border;
};

/// This is cudaTextureDesc.
struct RuntimeSampling {
  std::array<int, 4> modes;
  int reads_as_float, srgb;
  std::array<float, 4> border;
  int normalised;
  std::array<int, 7> of_mipmaps{};
};

}  // namespace

ROOFCAST_EXPORT int cuArray3DCreate_v2(Array** array, const void* description) {
  return driver_call([&] {
    const auto& [extent, format, flags] = given<VolumeDescription>(description);
    require(array != nullptr), *array = new_array(format_of(format), extent, flags);
  });
}
ROOFCAST_EXPORT int cuArrayCreate_v2(Array** array, const void* description) {
  return driver_call([&] {
    const auto& [width, height, format] = given<PlaneDescription>(description);
    require(array != nullptr), *array = new_array(format_of(format), {width, height, 0}, 0);
  });
}
ROOFCAST_EXPORT int cuArray3DGetDescriptor_v2(void* description, const Array* handle) {
  return driver_call([&] {
    const Array& array = array_of(handle);
    put(static_cast<VolumeDescription*>(description),
        VolumeDescription{array.extent, driver_format_of(array.format), array.flags});
  });
}
ROOFCAST_EXPORT int cuArrayGetDescriptor_v2(void* description, const Array* handle) {
  return driver_call([&] {
    const Array& array = array_of(handle);
    put(static_cast<PlaneDescription*>(description),
        PlaneDescription{array.extent.width, array.extent.height, driver_format_of(array.format)});
  });
}

ROOFCAST_EXPORT int cuTexObjectCreate(Address* handle, const void* description, const void* sampling) {
  constexpr unsigned as_integer = 1, normalised = 2, srgb = 16;
  constexpr int floating_kind = 2, widest_read_as_float = 16;
  const InForm scope({.of_driver = true});
  return driver_call([&] {
    const auto resource = resource_of(description);
    const auto& own = given<DriverSampling>(sampling);
    const Format format =
        resource.type == 0 ? array_of(static_cast<const Array*>(resource.memory)).format : resource.format;
    const bool as_float =
        (own.flags & as_integer) == 0 && format.kind != floating_kind && format.bits[0] <= widest_read_as_float;
    const RuntimeSampling converted{own.modes, as_float, (own.flags & srgb) != 0, own.border,
                                    (own.flags & normalised) != 0};
    const auto status = static_cast<Status>(cudaCreateTextureObject(handle, &resource, &converted));
    require(status == Status::success, status);
  });
}
ROOFCAST_EXPORT int cuSurfObjectCreate(Address* handle, const void* description) {
  const InForm scope({.of_driver = true});
  return cudaCreateSurfaceObject(handle, description);  // A surface is of an array, which both describe alike.
}

}  // namespace roofcast::runtime

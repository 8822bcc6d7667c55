#include <cstring>
#include <span>

#include "libraries/cublas_lt.hpp"

namespace roofcast::runtime::cublas {
namespace {

using Member = std::span<std::byte>;

/// Takes members in the order of their attributes' numbers, and null for an attribute that is not kept.
template <class... Members>
Member member_numbered(unsigned number, Members... members) {
  const auto bytes = []<class Pointer>(Pointer member) -> Member {
    if constexpr (std::is_null_pointer_v<Pointer>)
      return {};
    else
      return std::as_writable_bytes(std::span(member, 1));
  };
  const std::array all{bytes(members)...};
  return number < all.size() ? all[number] : Member{};
}

Member member_of(Layout& it, unsigned number) {
  return member_numbered(number, &it.type, &it.order, &it.rows, &it.columns, &it.leading, &it.batch, &it.stride,
                         &it.plane_offset, &it.listed);
}

Member member_of(Matmul& it, unsigned number) {
  constexpr std::nullptr_t none = nullptr;
  return member_numbered(number, &it.compute_type, &it.scale_type, &it.pointer_mode, &it.a_operation, &it.b_operation,
                         none, none, &it.epilogue, &it.bias, none, &it.bias_stride, &it.auxiliary,
                         &it.auxiliary_leading, &it.auxiliary_stride, &it.alpha_stride, &it.sm_count_target, none,
                         &it.a_scale, &it.b_scale, none, &it.d_scale, &it.largest_of_d, &it.auxiliary_type, none, none,
                         &it.fast_sums, &it.bias_type, none, none, none, none, &it.a_scale_mode, &it.b_scale_mode);
}

Member member_of(MatrixTransform& it, unsigned number) {
  return member_numbered(number, &it.scale_type, &it.pointer_mode, &it.a_operation, &it.b_operation);
}

Member member_of(Preference& it, unsigned number) {
  return member_numbered(number, &it.search_mode, &it.most_workspace_bytes);
}

Member member_of(Algorithm& it, unsigned number) {
  return number < it.settings.size() ? member_numbered(0, &it.settings[number]) : Member{};
}

template <class Descriptor>
int create_descriptor(Descriptor** place, const Descriptor& descriptor) {
  if (place == nullptr) return invalid_value;
  *place = new Descriptor(descriptor);
  return success;
}

template <class Descriptor>
int initialise_descriptor(Descriptor* place, const Descriptor& descriptor) {
  if (place == nullptr) return invalid_value;
  *place = descriptor;
  return success;
}

int set_attribute(Member member, const void* value, std::size_t bytes) {
  if (value == nullptr) return invalid_value;
  std::ranges::fill(member, std::byte{0});
  std::copy_n(static_cast<const std::byte*>(value), std::min(bytes, member.size()), member.begin());
  return success;
}

/// An attribute that is not kept reads as zeros.
int get_attribute(Member member, void* value, std::size_t bytes, std::size_t* written) {
  if (written != nullptr) *written = member.empty() ? bytes : member.size();
  if (value == nullptr) return success;
  std::memset(value, 0, bytes);
  std::copy_n(member.begin(), std::min(bytes, member.size()), static_cast<std::byte*>(value));
  return success;
}

}  // namespace

#define ROOFCAST_ATTRIBUTES(name, Descriptor)                                                                        \
  ROOFCAST_EXPORT int cublasLt##name##SetAttribute(Descriptor* it, unsigned number, Data value, std::size_t bytes) { \
    return it == nullptr ? invalid_value : set_attribute(member_of(*it, number), value, bytes);                      \
  }                                                                                                                  \
  ROOFCAST_EXPORT int cublasLt##name##GetAttribute(Descriptor* it, unsigned number, void* value, std::size_t bytes,  \
                                                   std::size_t* written) {                                           \
    return it == nullptr ? invalid_value : get_attribute(member_of(*it, number), value, bytes, written);             \
  }
#define ROOFCAST_DESCRIPTOR(name, Descriptor) \
  ROOFCAST_ATTRIBUTES(name, Descriptor)       \
  ROOFCAST_EXPORT int cublasLt##name##Destroy(const Descriptor* it) { return delete it, success; }
ROOFCAST_DESCRIPTOR(MatrixLayout, Layout)
ROOFCAST_DESCRIPTOR(MatmulDesc, Matmul)
ROOFCAST_DESCRIPTOR(MatrixTransformDesc, MatrixTransform)
ROOFCAST_DESCRIPTOR(MatmulPreference, Preference)
ROOFCAST_ATTRIBUTES(MatmulAlgoConfig, Algorithm)

ROOFCAST_EXPORT int cublasLtMatrixLayoutCreate(Layout** layout, int type, std::int64_t rows, std::int64_t columns,
                                               std::int64_t leading) {
  return create_descriptor(layout, {type, column_order, rows, columns, leading});
}
ROOFCAST_EXPORT int cublasLtMatrixLayoutInit_internal(Layout* layout, std::size_t /*bytes*/, int type,
                                                      std::int64_t rows, std::int64_t columns, std::int64_t leading) {
  return initialise_descriptor(layout, {type, column_order, rows, columns, leading});
}
ROOFCAST_EXPORT int cublasLtMatmulDescCreate(Matmul** matmul, int compute_type, int scale_type) {
  return create_descriptor(matmul, {compute_type, scale_type});
}
ROOFCAST_EXPORT int cublasLtMatmulDescInit_internal(Matmul* matmul, std::size_t /*bytes*/, int compute_type,
                                                    int scale_type) {
  return initialise_descriptor(matmul, {compute_type, scale_type});
}
ROOFCAST_EXPORT int cublasLtMatrixTransformDescCreate(MatrixTransform** transform, int scale_type) {
  return create_descriptor(transform, {scale_type});
}
ROOFCAST_EXPORT int cublasLtMatrixTransformDescInit_internal(MatrixTransform* transform, std::size_t /*bytes*/,
                                                             int scale_type) {
  return initialise_descriptor(transform, {scale_type});
}
ROOFCAST_EXPORT int cublasLtMatmulPreferenceCreate(Preference** preference) {
  return create_descriptor(preference, {});
}
ROOFCAST_EXPORT int cublasLtMatmulPreferenceInit_internal(Preference* preference) {
  return initialise_descriptor(preference, {});
}

// The unnamed parameters are the handle and six types.
ROOFCAST_EXPORT int cublasLtMatmulAlgoInit(Data, int, int, int, int, int, int, unsigned id, Algorithm* algorithm) {
  return initialise_descriptor(algorithm, {{id}});
}
ROOFCAST_EXPORT int cublasLtMatmulAlgoGetIds(Data, int, int, int, int, int, int, int wanted, int* ids, int* count) {
  if (wanted < 1 || ids == nullptr || count == nullptr) return invalid_value;
  *ids = 0, *count = 1;
  return success;
}
ROOFCAST_EXPORT int cublasLtMatmulAlgoCapGetAttribute(Data /*algorithm*/, unsigned /*number*/, void* value,
                                                      std::size_t bytes, std::size_t* written) {
  return get_attribute({}, value, bytes, written);
}

}  // namespace roofcast::runtime::cublas

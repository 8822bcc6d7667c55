// This file has cuBLAS's handle, its types and its copies.
#include <algorithm>

#include "copies.hpp"
#include "libraries/cublas.hpp"

namespace roofcast::runtime::cublas {
namespace {

constexpr int claimed_version = 130100;  // The model was fitted to this release's times.

template <class Value>
int set_member(Handle* handle, Value Handle::* member, Value value) {
  if (handle == nullptr) return not_initialised;
  handle->*member = value;
  return success;
}

template <class Value>
int get_member(const Handle* handle, Value Handle::* member, Value* value) {
  if (handle == nullptr) return not_initialised;
  if (value == nullptr) return invalid_value;
  *value = handle->*member;
  return success;
}

/// A vector is a matrix of one row.
int copy_matrix(int rows, int columns, int bytes, const void* from, int from_leading, void* to, int to_leading,
                std::optional<void*> stream) {
  if (rows < 0 || columns < 0 || bytes <= 0 || std::min(from_leading, to_leading) < std::max(rows, 1))
    return invalid_value;
  const auto size = [&](int elements) { return static_cast<size_t>(elements) * static_cast<size_t>(bytes); };
  const int status = driver_call([&] {
    const Work work = copying({address_of(to), size(to_leading)}, {address_of(from), size(from_leading)},
                              {size(rows), static_cast<size_t>(columns)});
    stream ? submit(static_cast<Stream*>(*stream), work, copy_node) : copy_now(work);
  });
  return status == 0 ? success : invalid_value;
}

}  // namespace

std::optional<library::DataType> data_type(int type) {
  using library::DataType;
  constexpr std::array<std::pair<int, DataType>, 9> types{{{real_f32, DataType::f32},
                                                           {real_f64, DataType::f64},
                                                           {real_f16, DataType::f16},
                                                           {3, DataType::i8},
                                                           {complex_f32, DataType::c32},
                                                           {complex_f64, DataType::c64},
                                                           {14, DataType::bf16},
                                                           {28, DataType::f8},
                                                           {29, DataType::f8}}};
  const auto found = std::find_if(types.begin(), types.end(), [&](const auto& each) { return each.first == type; });
  return found == types.end() ? std::nullopt : std::optional(found->second);
}

std::size_t element_bytes(int type) {
  return static_cast<std::size_t>(bytes_of(data_type(type).value_or(library::DataType::f32)));
}

bool is_nonzero(const void* scalar, int type) {
  const auto* bytes = static_cast<const char*>(scalar);
  return scalar != nullptr && std::any_of(bytes, bytes + element_bytes(type), [](char byte) { return byte != 0; });
}

ROOFCAST_EXPORT int cublasCreate_v2(Handle** handle) {
  if (handle == nullptr) return invalid_value;
  *handle = new Handle;
  return success;
}

ROOFCAST_EXPORT int cublasDestroy_v2(const Handle* handle) {
  delete handle;
  return handle == nullptr ? not_initialised : success;
}

ROOFCAST_EXPORT int cublasLtCreate(Handle** handle) { return cublasCreate_v2(handle); }
ROOFCAST_EXPORT int cublasLtDestroy(const Handle* handle) { return cublasDestroy_v2(handle); }

#define ROOFCAST_SETTING(setter, getter, member)                                      \
  ROOFCAST_EXPORT int setter(Handle* handle, decltype(Handle::member) value) {        \
    return set_member(handle, &Handle::member, value);                                \
  }                                                                                   \
  ROOFCAST_EXPORT int getter(const Handle* handle, decltype(Handle::member)* value) { \
    return get_member(handle, &Handle::member, value);                                \
  }
ROOFCAST_SETTING(cublasSetStream_v2, cublasGetStream_v2, stream)
ROOFCAST_SETTING(cublasSetPointerMode_v2, cublasGetPointerMode_v2, pointer_mode)
ROOFCAST_SETTING(cublasSetMathMode, cublasGetMathMode, math_mode)

ROOFCAST_EXPORT int cublasSetWorkspace_v2() { return success; }
ROOFCAST_EXPORT int cublasSetAtomicsMode() { return success; }
ROOFCAST_EXPORT size_t cublasLtGetVersion() { return claimed_version; }
ROOFCAST_EXPORT int cublasGetVersion_v2(const Handle* /*handle*/, int* version) {
  if (version == nullptr) return invalid_value;
  *version = claimed_version;
  return success;
}

ROOFCAST_EXPORT const char* cublasGetStatusName(int status) {
  if (status == success) return "CUBLAS_STATUS_SUCCESS";
  return status == not_initialised ? "CUBLAS_STATUS_NOT_INITIALIZED" : "CUBLAS_STATUS_INVALID_VALUE";
}
ROOFCAST_ALIAS(cublasGetStatusString, cublasGetStatusName);
ROOFCAST_ALIAS(cublasLtGetStatusName, cublasGetStatusName);
ROOFCAST_ALIAS(cublasLtGetStatusString, cublasGetStatusName);

// The direction of a copy follows from its addresses.
ROOFCAST_EXPORT int cublasSetMatrix(int rows, int columns, int bytes, const void* from, int from_leading, void* to,
                                    int to_leading) {
  return copy_matrix(rows, columns, bytes, from, from_leading, to, to_leading, {});
}
ROOFCAST_EXPORT int cublasSetMatrixAsync(int rows, int columns, int bytes, const void* from, int from_leading, void* to,
                                         int to_leading, void* stream) {
  return copy_matrix(rows, columns, bytes, from, from_leading, to, to_leading, stream);
}
ROOFCAST_EXPORT int cublasSetVector(int n, int bytes, const void* from, int from_step, void* to, int to_step) {
  return copy_matrix(1, n, bytes, from, from_step, to, to_step, {});
}
ROOFCAST_EXPORT int cublasSetVectorAsync(int n, int bytes, const void* from, int from_step, void* to, int to_step,
                                         void* stream) {
  return copy_matrix(1, n, bytes, from, from_step, to, to_step, stream);
}
ROOFCAST_ALIAS(cublasGetMatrix, cublasSetMatrix);
ROOFCAST_ALIAS(cublasGetMatrixAsync, cublasSetMatrixAsync);
ROOFCAST_ALIAS(cublasGetVector, cublasSetVector);
ROOFCAST_ALIAS(cublasGetVectorAsync, cublasSetVectorAsync);

}  // namespace roofcast::runtime::cublas

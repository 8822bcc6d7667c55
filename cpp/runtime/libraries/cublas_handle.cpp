// This file has cuBLAS's handle, its matrices and its copies.
#include <algorithm>

#include "copies.hpp"
#include "libraries/cublas.hpp"
#include "memory.hpp"
#include "roofcast/library/workspace.hpp"

namespace roofcast::runtime::cublas {
namespace {

constexpr std::array claimed_release{13, 1, 0};  // The model was fitted to this release's times.
constexpr int claimed_version = claimed_release[0] * 10000 + claimed_release[1] * 100 + claimed_release[2];
constexpr int claimed_runtime_version = 13000;

struct StatusWords {
  int status;
  const char* name;
  const char* text;
};

StatusWords words_for(int status) {
  constexpr std::array<StatusWords, 10> all{{
      {success, "CUBLAS_STATUS_SUCCESS", "success"},
      {not_initialised, "CUBLAS_STATUS_NOT_INITIALIZED", "the library was not initialized"},
      {allocation_failed, "CUBLAS_STATUS_ALLOC_FAILED", "the resource allocation failed"},
      {invalid_value, "CUBLAS_STATUS_INVALID_VALUE", "an unsupported value or parameter was passed to the function"},
      {8, "CUBLAS_STATUS_ARCH_MISMATCH", "the card lacks a feature that the function needs"},
      {11, "CUBLAS_STATUS_MAPPING_ERROR", "an access to the card's memory failed"},
      {execution_failed, "CUBLAS_STATUS_EXECUTION_FAILED", "the function failed to launch on the GPU"},
      {14, "CUBLAS_STATUS_INTERNAL_ERROR", "an internal operation failed"},
      {not_supported, "CUBLAS_STATUS_NOT_SUPPORTED", "the requested functionality is not supported"},
      {16, "CUBLAS_STATUS_LICENSE_ERROR", "the licence could not be checked"},
  }};
  const auto* found = std::ranges::find(all, status, &StatusWords::status);
  return found == all.end() ? StatusWords{status, "<unknown>", "<unknown>"} : *found;
}

template <class Value>
int set_member(Handle* handle, Value Handle::* member, Value value) {
  if (handle == nullptr) return not_initialised;
  if constexpr (std::is_same_v<Value, int>) {
    if (member == &Handle::pointer_mode && value != 0 && value != 1) return invalid_value;
  }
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

bool Matrix::can_have(std::int64_t rows, std::int64_t columns) const {
  return operation >= plain && operation <= conjugate_transpose && leading >= (operation == plain ? rows : columns);
}

library::Array Matrix::array(std::int64_t rows, std::int64_t columns, std::int64_t batch) const {
  const bool transposed = operation != plain;
  return {address_of(data),
          number_of(type),
          rows,
          columns,
          batch,
          transposed ? leading : 1,
          transposed ? 1 : leading,
          stride,
          operation == conjugate_transpose,
          listed};
}

library::Array vector_at(Data data, int type, std::int64_t elements, std::int64_t step) {
  const library::Number number = number_of(type);
  const Address offset_bytes = step < 0 && data != nullptr ? (elements - 1) * -step * bytes_of(number) : 0;
  return {address_of(data) + offset_bytes, number, elements, 1, 1, step};
}

ROOFCAST_EXPORT int cublasLtCreate(Handle** handle) {
  if (handle == nullptr) return invalid_value;
  *handle = new Handle;
  return success;
}

ROOFCAST_EXPORT int cublasCreate_v2(Handle** handle) {
  if (handle == nullptr) return invalid_value;
  const int failure = driver_call([&] {
    const size_t bytes = library::blas_handle_bytes(card().attributes[major_attribute]);
    *handle = new Handle{.workspace = allocate(bytes, Allocation::Kind::device)};
  });
  return failure == 0 ? success : allocation_failed;
}

ROOFCAST_EXPORT int cublasDestroy_v2(const Handle* handle) {
  if (handle == nullptr) return not_initialised;
  if (handle->workspace != 0) driver_call([&] { release(handle->workspace); });
  delete handle;
  return success;
}
ROOFCAST_ALIAS(cublasLtDestroy, cublasDestroy_v2);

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
ROOFCAST_SETTING(cublasSetAtomicsMode, cublasGetAtomicsMode, atomics_mode)
ROOFCAST_SETTING(cublasSetEmulationStrategy, cublasGetEmulationStrategy, emulation_strategy)
ROOFCAST_SETTING(cublasSetSmCountTarget, cublasGetSmCountTarget, sm_count_target)

ROOFCAST_EXPORT int cublasSetWorkspace_v2() { return success; }
ROOFCAST_EXPORT int cublasGetProperty(int part, int* value) {
  return put_version_part(part, value, claimed_release) ? success : invalid_value;
}
ROOFCAST_ALIAS(cublasLtGetProperty, cublasGetProperty);
ROOFCAST_EXPORT size_t cublasGetCudartVersion() { return claimed_runtime_version; }
ROOFCAST_ALIAS(cublasLtGetCudartVersion, cublasGetCudartVersion);
ROOFCAST_EXPORT size_t cublasLtGetVersion() { return claimed_version; }
ROOFCAST_EXPORT int cublasGetVersion_v2(const Handle* /*handle*/, int* version) {
  if (version == nullptr) return invalid_value;
  *version = claimed_version;
  return success;
}

ROOFCAST_EXPORT const char* cublasGetStatusName(int status) { return words_for(status).name; }
ROOFCAST_EXPORT const char* cublasGetStatusString(int status) { return words_for(status).text; }
ROOFCAST_ALIAS(cublasLtGetStatusName, cublasGetStatusName);
ROOFCAST_ALIAS(cublasLtGetStatusString, cublasGetStatusString);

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

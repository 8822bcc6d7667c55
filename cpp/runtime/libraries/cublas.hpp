// Stand-ins for cuBLAS, cuBLASLt and cuDNN. They compute nothing: a call becomes a library::LibraryCall, which the
// recorder times from its shape. What has no model is in a *_stubs.cpp file, and is listed as uncounted.
#pragma once

#include <cstdint>
#include <optional>

#include "record.hpp"

namespace roofcast::runtime::cublas {

// These are values of cublasStatus_t.
inline constexpr int success = 0;
inline constexpr int not_initialised = 1;
inline constexpr int invalid_value = 7;

struct Handle {
  void* stream = nullptr;
  int pointer_mode = 0;  ///< With 0, scalars are on the host.
  int math_mode = 0;
};

// These are values of cudaDataType_t.
inline constexpr int real_f32 = 0;
inline constexpr int real_f64 = 1;
inline constexpr int real_f16 = 2;
inline constexpr int complex_f32 = 4;
inline constexpr int complex_f64 = 5;

// These are values of cublasComputeType_t.
inline constexpr int compute_f16 = 64;
inline constexpr int compute_f32 = 68;

/// Returns nothing for a cudaDataType_t that the model lacks.
std::optional<library::DataType> data_type(int type);
std::size_t element_bytes(int type);

/// This is one matrix of a product, in cuBLAS's column order.
struct Matrix {
  const void* data = nullptr;
  int type = real_f32;
  std::int64_t leading = 0;  ///< This counts the elements from one column to the next.
  bool transposed = false;
};

/// C (m x n) = A (m x k) B (k x n).
struct ColumnProduct {
  std::int64_t m = 0;
  std::int64_t n = 0;
  std::int64_t k = 0;
  Matrix a;
  Matrix b;
  Matrix c;
  bool adds_to_c = false;
  std::int64_t batch = 1;
  int compute_type = compute_f32;
};

int record_product(const char* name, const Handle* handle, const ColumnProduct& product);

/// The scalar is of that cudaDataType_t.
bool is_nonzero(const void* scalar, int type);

}  // namespace roofcast::runtime::cublas

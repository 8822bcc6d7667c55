// These stand in for NVIDIA's libraries. A call becomes a library::LibraryCall, which the recorder times from its
// shape, and a library::Computation, which it works out if a value is needed. What has no model is in a *_stubs.cpp
// file, and is listed as uncounted.
#pragma once

#include <cstdint>
#include <optional>

#include "libraries/numbers.hpp"
#include "record.hpp"

namespace roofcast::runtime::cublas {

// These are values of cublasStatus_t.
inline constexpr int success = 0;
inline constexpr int not_initialised = 1;
inline constexpr int allocation_failed = 3;
inline constexpr int invalid_value = 7;
inline constexpr int execution_failed = 13;
inline constexpr int not_supported = 15;

struct Handle {
  void* stream = nullptr;
  int pointer_mode = 0;  ///< With 0, scalars are on the host.
  int math_mode = 0;
  int atomics_mode = 0;
  int emulation_strategy = 0;
  int sm_count_target = 0;
  std::uint64_t workspace = 0;
};

// These are values of cublasComputeType_t. Each is followed by its pedantic form.
inline constexpr int compute_f16 = 64;
inline constexpr int compute_f32 = 68;
inline constexpr int compute_f64 = 70;
inline constexpr int compute_i32 = 72;

// These are values of cublasOperation_t.
inline constexpr int plain = 0;
inline constexpr int transpose = 1;
inline constexpr int conjugate_transpose = 2;

/// This is a matrix as a call gives it, in cuBLAS's column order.
struct Matrix {
  Data data = nullptr;
  int type = real_f32;
  std::int64_t leading = 0;  ///< This counts the elements from one column to the next.
  int operation = plain;
  std::int64_t stride = 0;  ///< This counts those from one matrix of a batch to the next.
  bool listed = false;      ///< `data` leads to a pointer for each matrix.

  /// The sides are those after the operation.
  [[nodiscard]] bool can_have(std::int64_t rows, std::int64_t columns) const;
  [[nodiscard]] library::Array array(std::int64_t rows, std::int64_t columns, std::int64_t batch = 1) const;
};

/// With a negative step, the first element lies last in memory.
library::Array vector_at(Data data, int type, std::int64_t elements, std::int64_t step);

/// Returns cuBLAS's status for types that it does not multiply.
int check_types(const library::Product& product, int compute_type);

/// The sides of the product's arrays must agree.
int record_product(const char* name, const Handle& handle, const library::Product& product, int compute_type);

/// Records z = alpha x + beta y.
int record_combination(const char* name, const Handle& handle, const library::Combination& combination);

}  // namespace roofcast::runtime::cublas

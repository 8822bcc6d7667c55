// These are cuBLASLt's descriptors. Programs may provide the memory for one, so each fits NVIDIA's opaque structure.
#pragma once

#include "libraries/cublas.hpp"

namespace roofcast::runtime::cublas {

inline constexpr int column_order = 0;
inline constexpr int row_order = 1;

struct Layout {
  int type = real_f32;
  int order = column_order;
  std::int64_t rows = 0;
  std::int64_t columns = 0;
  std::int64_t leading = 0;
  int batch = 1;
  int listed = 0;
  std::int64_t stride = 0;
  std::int64_t plane_offset = 0;
};

// These are bits of cublasLtEpilogue_t.
enum Epilogue : std::uint16_t {
  no_epilogue = 1,
  relu_epilogue = 2,
  bias_epilogue = 4,
  relu_gradient_epilogue = 8,
  bias_gradient_epilogue = 16,
  gelu_epilogue = 32,
  gelu_gradient_epilogue = 64,
  auxiliary_epilogue = 128,
  a_sums_epilogue = 256,
  b_sums_epilogue = 512,
};

struct Matmul {
  int compute_type = compute_f32;
  int scale_type = real_f32;
  int pointer_mode = 0;
  int a_operation = plain;
  int b_operation = plain;
  int epilogue = no_epilogue;
  int bias_type = -1;  ///< With -1, it follows from D's.
  int auxiliary_type = -1;
  int a_scale_mode = 0;
  int b_scale_mode = 0;
  int sm_count_target = 0;
  std::int8_t fast_sums = 0;
  Data bias = nullptr;
  std::int64_t bias_stride = 0;
  Data auxiliary = nullptr;
  std::int64_t auxiliary_leading = 0;
  std::int64_t auxiliary_stride = 0;
  std::int64_t alpha_stride = 0;
  Data a_scale = nullptr;
  Data b_scale = nullptr;
  Data d_scale = nullptr;
  Data largest_of_d = nullptr;
};

struct MatrixTransform {
  int scale_type = real_f32;
  int pointer_mode = 0;
  int a_operation = plain;
  int b_operation = plain;
};

struct Preference {
  int search_mode = 0;
  std::uint64_t most_workspace_bytes = 0;
};

/// There is one algorithm, whatever its settings say.
struct Algorithm {
  std::array<std::uint32_t, 16> settings{};
};

struct HeuristicResult {
  Algorithm algorithm{};
  std::size_t workspace_bytes = 0;
  int state = success;
  float waves = 1;
  std::array<int, 4> reserved{};
};

}  // namespace roofcast::runtime::cublas

// This file has gemm in all its forms, gemv and ger.
#include <algorithm>

#include "libraries/cublas.hpp"
#include "roofcast/library/sizes.hpp"

namespace roofcast::runtime::cublas {
namespace {

using library::DataType;
using Data = const void*;

/// f32 data goes to the tensor cores where the call or the handle allows a narrower type.
DataType multiplied_type(DataType stored, int compute_type, int math_mode) {
  constexpr int first_fast_compute = 74;  // The range holds FAST_16F, FAST_16BF and FAST_TF32.
  constexpr int last_fast_compute = 77;
  constexpr int math_mode_mask = 0xf;
  constexpr int tensor_op_math = 1;
  constexpr int tf32_math = 3;
  const int math = math_mode & math_mode_mask;
  const bool allowed = (compute_type >= first_fast_compute && compute_type <= last_fast_compute) ||
                       (compute_type == compute_f32 && (math == tensor_op_math || math == tf32_math));
  return stored == DataType::f32 && allowed ? DataType::tf32 : stored;
}

bool is_padded(const Matrix& matrix) {
  return matrix.leading * static_cast<std::int64_t>(element_bytes(matrix.type)) % library::vector_bytes == 0;
}

int compute_type_of(int type) { return type == real_f16 ? compute_f16 : compute_f32; }

/// The type of alpha and beta.
int scale_type(int compute_type, int c_type) {
  if (compute_type == compute_f16 || compute_type == compute_f16 + 1) return real_f16;
  return element_bytes(c_type) > sizeof(float) ? c_type : real_f32;
}

int gemm(const char* name, const Handle* handle, ColumnProduct product, Data beta) {
  product.adds_to_c = is_nonzero(beta, scale_type(product.compute_type, product.c.type));
  return record_product(name, handle, product);
}

int gemv(const char* name, const Handle* handle, int type, int operation, int m, int n, Data a, int lda, Data x,
         Data beta, Data y, int batch) {
  const bool transposed = operation != 0;
  const int rows = transposed ? n : m;
  const int depth = transposed ? m : n;
  return gemm(name, handle,
              {rows, 1, depth, {a, type, lda, transposed}, {x, type, depth}, {y, type, rows}, false, batch}, beta);
}

}  // namespace

int record_product(const char* name, const Handle* handle, const ColumnProduct& product) {
  if (handle == nullptr) return not_initialised;
  const auto [m, n, k, a, b, c, adds_to_c, batch, compute_type] = product;
  if (std::min({m, n, k, batch}) < 0 || std::max({m, n, k, batch}) > library::most_side) return invalid_value;
  if (a.leading < (a.transposed ? k : m) || b.leading < (b.transposed ? n : k) || c.leading < m) return invalid_value;
  if (std::min({m, n, batch}) == 0) return success;
  const std::optional<DataType> stored = data_type(a.type);
  if (!stored) return record_uncounted(name), success;
  // In row order, the same bytes are the transposed product of B and A.
  const library::Gemm call{.m = n,
                           .n = m,
                           .k = std::max<std::int64_t>(k, 1),
                           .batch = batch,
                           .dtype = multiplied_type(*stored, compute_type, handle->math_mode),
                           .a_transposed = b.transposed,
                           .b_transposed = a.transposed,
                           .adds_to_c = adds_to_c,
                           .f16_sums = stored == DataType::f16 && scale_type(compute_type, c.type) == real_f16,
                           .f32_result = element_bytes(a.type) < sizeof(float) && c.type == real_f32,
                           .padded_rows = is_padded(a) && is_padded(b) && is_padded(c)};
  record_call(call, {b.data, a.data, c.data}, handle->stream);
  return success;
}

// A batch that comes as arrays of pointers has no operands that L2 could be said to hold.
#define ROOFCAST_PRODUCTS_EX(suffix, Size)                                                                             \
  ROOFCAST_EXPORT int cublasGemmEx##suffix(const Handle* handle, int ta, int tb, Size m, Size n, Size k, Data, Data a, \
                                           int a_type, Size lda, Data b, int b_type, Size ldb, Data beta, Data c,      \
                                           int c_type, Size ldc, int compute) {                                        \
    return gemm(__func__, handle,                                                                                      \
                {m, n, k, {a, a_type, lda, ta != 0}, {b, b_type, ldb, tb != 0}, {c, c_type, ldc}, false, 1, compute},  \
                beta);                                                                                                 \
  }                                                                                                                    \
  ROOFCAST_EXPORT int cublasGemmStridedBatchedEx##suffix(                                                              \
      const Handle* handle, int ta, int tb, Size m, Size n, Size k, Data, Data a, int a_type, Size lda, std::int64_t,  \
      Data b, int b_type, Size ldb, std::int64_t, Data beta, Data c, int c_type, Size ldc, std::int64_t, Size batch,   \
      int compute) {                                                                                                   \
    return gemm(                                                                                                       \
        __func__, handle,                                                                                              \
        {m, n, k, {a, a_type, lda, ta != 0}, {b, b_type, ldb, tb != 0}, {c, c_type, ldc}, false, batch, compute},      \
        beta);                                                                                                         \
  }                                                                                                                    \
  ROOFCAST_EXPORT int cublasGemmBatchedEx##suffix(const Handle* handle, int ta, int tb, Size m, Size n, Size k, Data,  \
                                                  Data, int a_type, Size lda, Data, int b_type, Size ldb, Data beta,   \
                                                  Data, int c_type, Size ldc, Size batch, int compute) {               \
    return gemm(__func__, handle,                                                                                      \
                {m,                                                                                                    \
                 n,                                                                                                    \
                 k,                                                                                                    \
                 {nullptr, a_type, lda, ta != 0},                                                                      \
                 {nullptr, b_type, ldb, tb != 0},                                                                      \
                 {nullptr, c_type, ldc},                                                                               \
                 false,                                                                                                \
                 batch,                                                                                                \
                 compute},                                                                                             \
                beta);                                                                                                 \
  }
ROOFCAST_PRODUCTS_EX(, int)
ROOFCAST_PRODUCTS_EX(_64, std::int64_t)

ROOFCAST_EXPORT int cublasSgemmEx(const Handle* handle, int ta, int tb, int m, int n, int k, Data alpha, Data a,
                                  int a_type, int lda, Data b, int b_type, int ldb, Data beta, Data c, int c_type,
                                  int ldc) {
  return cublasGemmEx(handle, ta, tb, m, n, k, alpha, a, a_type, lda, b, b_type, ldb, beta, c, c_type, ldc,
                      compute_f32);
}

#define ROOFCAST_GEMMS(letter, version, type)                                                                          \
  ROOFCAST_EXPORT int cublas##letter##gemm##version(const Handle* handle, int ta, int tb, int m, int n, int k,         \
                                                    Data alpha, Data a, int lda, Data b, int ldb, Data beta, Data c,   \
                                                    int ldc) {                                                         \
    return cublasGemmEx(handle, ta, tb, m, n, k, alpha, a, type, lda, b, type, ldb, beta, c, type, ldc,                \
                        compute_type_of(type));                                                                        \
  }                                                                                                                    \
  ROOFCAST_EXPORT int cublas##letter##gemmBatched(const Handle* handle, int ta, int tb, int m, int n, int k,           \
                                                  Data alpha, Data a, int lda, Data b, int ldb, Data beta, Data c,     \
                                                  int ldc, int batch) {                                                \
    return cublasGemmBatchedEx(handle, ta, tb, m, n, k, alpha, a, type, lda, b, type, ldb, beta, c, type, ldc, batch,  \
                               compute_type_of(type));                                                                 \
  }                                                                                                                    \
  ROOFCAST_EXPORT int cublas##letter##gemmStridedBatched(                                                              \
      const Handle* handle, int ta, int tb, int m, int n, int k, Data alpha, Data a, int lda, std::int64_t, Data b,    \
      int ldb, std::int64_t, Data beta, Data c, int ldc, std::int64_t, int batch) {                                    \
    return cublasGemmStridedBatchedEx(handle, ta, tb, m, n, k, alpha, a, type, lda, 0, b, type, ldb, 0, beta, c, type, \
                                      ldc, 0, batch, compute_type_of(type));                                           \
  }
ROOFCAST_GEMMS(H, , real_f16)
ROOFCAST_GEMMS(S, _v2, real_f32)
ROOFCAST_GEMMS(D, _v2, real_f64)
ROOFCAST_GEMMS(C, _v2, complex_f32)
ROOFCAST_GEMMS(Z, _v2, complex_f64)

#define ROOFCAST_GEMVS(letter, ger, type)                                                                          \
  ROOFCAST_EXPORT int cublas##letter##gemv_v2(const Handle* handle, int operation, int m, int n, Data, Data a,     \
                                              int lda, Data x, int, Data beta, Data y) {                           \
    return gemv(__func__, handle, type, operation, m, n, a, lda, x, beta, y, 1);                                   \
  }                                                                                                                \
  ROOFCAST_EXPORT int cublas##letter##gemvBatched(const Handle* handle, int operation, int m, int n, Data, Data,   \
                                                  int lda, Data, int, Data beta, Data, int, int batch) {           \
    return gemv(__func__, handle, type, operation, m, n, nullptr, lda, nullptr, beta, nullptr, batch);             \
  }                                                                                                                \
  ROOFCAST_EXPORT int cublas##letter##gemvStridedBatched(const Handle* handle, int operation, int m, int n, Data,  \
                                                         Data a, int lda, std::int64_t, Data x, int, std::int64_t, \
                                                         Data beta, Data y, int, std::int64_t, int batch) {        \
    return gemv(__func__, handle, type, operation, m, n, a, lda, x, beta, y, batch);                               \
  }                                                                                                                \
  ROOFCAST_EXPORT int cublas##letter##ger##_v2(const Handle* handle, int m, int n, Data, Data x, int, Data y, int, \
                                               Data a, int lda) {                                                  \
    return record_product(__func__, handle, {m, n, 1, {x, type, m}, {y, type, 1}, {a, type, lda}, true});          \
  }
ROOFCAST_GEMVS(S, ger, real_f32)
ROOFCAST_GEMVS(D, ger, real_f64)
ROOFCAST_GEMVS(C, geru, complex_f32)
ROOFCAST_GEMVS(Z, geru, complex_f64)

}  // namespace roofcast::runtime::cublas

// This file has gemm in all its forms, gemv and ger.
#include <algorithm>
#include <numeric>

#include "libraries/cublas.hpp"
#include "roofcast/library/sizes.hpp"
#include "runtime.hpp"

namespace roofcast::runtime::cublas {
namespace {

using library::Array;
using library::DataType;
using library::Number;
using Long = std::int64_t;

/// Older programs give a cudaDataType_t for the type of the sums.
int compute_type_of(int type) {
  if (type >= compute_f16) return type;
  if (type == real_f64 || type == complex_f64) return compute_f64;
  return type == real_f16 ? compute_f16 : type == real_i32 ? compute_i32 : compute_f32;
}

bool is_form_of(int compute_type, int base) { return compute_type == base || compute_type == base + 1; }

/// f32 data goes to the tensor cores where the call or the handle allows a narrower type.
bool allows_tf32(int compute_type, int math_mode) {
  constexpr int first_fast_compute = 74;  // The range holds FAST_16F, FAST_16BF and FAST_TF32.
  constexpr int last_fast_compute = 77;
  constexpr int math_mode_mask = 0x7;
  constexpr int tensor_op_math = 1;
  constexpr int tf32_math = 3;
  const int math = math_mode & math_mode_mask;
  return (compute_type >= first_fast_compute && compute_type <= last_fast_compute) ||
         (compute_type == compute_f32 && (math == tensor_op_math || math == tf32_math));
}

bool is_transposed(const Array& matrix) { return matrix.row_step != 1; }

/// Returns the widest load, up to a vector, with which every column can start: as they lie, or if they were packed.
Long alignment_bytes(std::initializer_list<Array> matrices, bool packed) {
  Long alignment = library::vector_bytes;
  for (const Array& matrix : matrices) {
    const Array stored = is_transposed(matrix) ? matrix.transposed() : matrix;
    const Long elements = packed ? stored.rows : std::gcd(stored.column_step, stored.batch > 1 ? stored.batch_step : 0);
    const Long start = packed || matrix.listed ? 0 : static_cast<Long>(matrix.address);
    alignment = std::gcd(std::gcd(alignment, start), elements * bytes_of(matrix.type));
  }
  return alignment;
}

bool is_shared(const Array& matrix) { return matrix.batch > 1 && matrix.batch_step == 0 && !matrix.listed; }

/// A batch that comes as a list of pointers has no operand that L2 could be said to hold.
Data timed_operand(const Array& matrix) { return matrix.listed ? nullptr : pointer_to(matrix.address); }

/// Returns the type of alpha and beta.
int scale_type(int compute_type, int c_type) {
  if (is_form_of(compute_type, compute_f16)) return real_f16;
  if (is_form_of(compute_type, compute_i32)) return real_i32;
  return c_type == real_f64 || c_type == complex_f32 || c_type == complex_f64 ? c_type : real_f32;
}

bool are_sizes(std::initializer_list<Long> sizes) {
  return std::min(sizes) >= 0 && std::max(sizes) <= library::most_side;
}

int gemm(const char* name, const Handle* handle, Long m, Long n, Long k, Data alpha, const Matrix& a, const Matrix& b,
         Data beta, const Matrix& c, Long batch, int sums_type) {
  if (handle == nullptr) return not_initialised;
  if (!are_sizes({m, n, k, batch}) || !a.can_have(m, k) || !b.can_have(k, n) || !c.can_have(m, n)) return invalid_value;
  const int compute_type = compute_type_of(sums_type), scale = scale_type(compute_type, c.type);
  const bool on_device = handle->pointer_mode != 0;
  return record_product(name, *handle,
                        {a.array(m, k, batch), b.array(k, n, batch), c.array(m, n, batch), c.array(m, n, batch),
                         scalar_at(alpha, scale, on_device), scalar_at(beta, scale, on_device)},
                        compute_type);
}

/// `leading` is the step of a vector.
Array vectors_of(const Matrix& vector, Long elements, Long batch) {
  Array array = vector_at(vector.data, vector.type, elements, vector.leading);
  array.column_step = elements, array.batch = batch, array.batch_step = vector.stride, array.listed = vector.listed;
  return array;
}

int gemv(const char* name, const Handle* handle, Long m, Long n, Data alpha, const Matrix& a, const Matrix& x,
         Data beta, const Matrix& y, Long batch) {
  if (handle == nullptr) return not_initialised;
  if (a.operation != plain) std::swap(m, n);
  if (!are_sizes({m, n, batch}) || !a.can_have(m, n)) return invalid_value;
  if (x.listed && std::min(x.leading, y.leading) < 0) return record_uncounted(name), success;
  if (n == 0) return success;
  const int compute_type = a.type == real_f16 ? compute_f32 : compute_type_of(a.type);
  const int scale = scale_type(compute_type, y.type);
  const bool on_device = handle->pointer_mode != 0;
  return record_product(
      name, *handle,
      {a.array(m, n, batch), vectors_of(x, n, batch), vectors_of(y, m, batch), vectors_of(y, m, batch),
       scalar_at(alpha, scale, on_device), scalar_at(beta, scale, on_device)},
      compute_type);
}

int ger(const char* name, const Handle* handle, Long m, Long n, Data alpha, const Matrix& x, const Matrix& y,
        const Matrix& a) {
  if (handle == nullptr) return not_initialised;
  if (!are_sizes({m, n}) || !a.can_have(m, n) || x.leading == 0 || y.leading == 0) return invalid_value;
  Array row = vectors_of(y, n, 1).transposed();
  row.row_step = 1, row.conjugated = y.operation == conjugate_transpose;
  return record_product(name, *handle,
                        {vectors_of(x, m, 1), row, a.array(m, n), a.array(m, n),
                         scalar_at(alpha, a.type, handle->pointer_mode != 0), library::constant(1)},
                        compute_type_of(a.type));
}

}  // namespace

int check_types(const library::Product& product, int compute_type) {
  const Number a = product.a.type, b = product.b.type, d = product.d.type;
  if (a == Number::other) return success;
  const bool are_f8 = timed_type(a) == DataType::f8 && timed_type(b) == DataType::f8;
  const bool are_doubles = a == Number::f64 || a == Number::c64;
  const bool inputs_fit = are_f8 ? a == Number::e4m3 || b == Number::e4m3 : a == b;
  const bool result_fits = d == a || bytes_of(a) == 1 || (bytes_of(a) == 2 && d == Number::f32);
  const bool sums_fit = is_form_of(compute_type, compute_f16)   ? a == Number::f16 && d == Number::f16
                        : is_form_of(compute_type, compute_i32) ? a == Number::i8
                        : is_form_of(compute_type, compute_f64)
                            ? are_doubles
                            : !are_doubles || !is_form_of(compute_type, compute_f32);
  return inputs_fit && result_fits && sums_fit ? success : not_supported;
}

int record_product(const char* name, const Handle& handle, const library::Product& product, int compute_type) {
  if (const int status = check_types(product, compute_type); status != success) return status;
  if (std::min({product.d.rows, product.d.columns, product.d.batch}) == 0) return success;
  const std::optional<DataType> stored = timed_type(product.a.type);
  if (!stored) return record_uncounted(name), success;

  // The timing is in row order, in which a result in column order is the product of B's and A's transposes.
  const bool in_rows = product.d.columns > 1 && is_transposed(product.d);
  const Array left = in_rows ? product.a.transposed() : product.b, right = in_rows ? product.b.transposed() : product.a;
  const Array d = in_rows ? product.d.transposed() : product.d;
  const bool adds_to_c = product.beta.address == 0 && !product.beta.is_zero();
  const auto record = [&](const library::LibraryCall& call, const std::vector<Data>& operands) {
    return record_call(call, operands, handle.stream, product) ? success : execution_failed;
  };
  if (product.alpha.is_zero() || product.a.columns == 0) {
    const auto operation = product.beta.is_zero() ? library::VectorOperation::fill : library::VectorOperation::scal;
    const auto elements = static_cast<Long>(std::min(library::product(d.rows, d.columns, d.batch), 0x1p48));
    return record(library::VectorCall{operation, elements, timed_type(d.type).value_or(DataType::f32)},
                  {timed_operand(d)});
  }
  const bool in_tf32 = allows_tf32(compute_type, handle.math_mode);
  const Long alignment = alignment_bytes({left, right, d}, false);
  const bool has_gelu = product.activation >= library::Activation::gelu;
  const library::Gemm call{
      .m = d.columns,
      .n = d.rows,
      .k = product.a.columns,
      .batch = d.batch,
      .dtype = stored == DataType::f32 && in_tf32 ? DataType::tf32 : *stored,
      .a_transposed = is_transposed(left),
      .b_transposed = is_transposed(right),
      .adds_to_c = adds_to_c,
      .f16_sums = is_form_of(compute_type, compute_f16),
      .f32_result = bytes_of(product.a.type) < sizeof(float) && d.type == Number::f32,
      .padded_rows = alignment == library::vector_bytes,
      .shared_a = is_shared(left),
      .shared_b = is_shared(right),
      .pedantic = compute_type == compute_f16 + 1 || compute_type == compute_f32 + 1,
      .tf32_parts = stored == DataType::c32 && in_tf32,
      .gelu = has_gelu,
      .keeps_sums = has_gelu && product.before_activation.address != 0,
      .bias = product.bias.address != 0,
      .alignment = alignment < alignment_bytes({left, right, d}, true) ? alignment : library::vector_bytes};
  std::vector operands{timed_operand(left), timed_operand(right), timed_operand(d)};
  if (call.keeps_sums) operands.push_back(timed_operand(product.before_activation));
  return record(call, operands);
}

// Each function has a form for sizes of 32 bits, and one with the suffix _64.
#define ROOFCAST_PRODUCTS_EX(suffix, Size)                                                                            \
  ROOFCAST_EXPORT int cublasGemmStridedBatchedEx##suffix(                                                             \
      const Handle* handle, int ta, int tb, Size m, Size n, Size k, Data alpha, Data a, int a_type, Size lda,         \
      Long a_stride, Data b, int b_type, Size ldb, Long b_stride, Data beta, Data c, int c_type, Size ldc,            \
      Long c_stride, Size batch, int compute) {                                                                       \
    return gemm(__func__, handle, m, n, k, alpha, {a, a_type, lda, ta, a_stride}, {b, b_type, ldb, tb, b_stride},     \
                beta, {c, c_type, ldc, plain, c_stride}, batch, compute);                                             \
  }                                                                                                                   \
  ROOFCAST_EXPORT int cublasGemmEx##suffix(const Handle* handle, int ta, int tb, Size m, Size n, Size k, Data alpha,  \
                                           Data a, int a_type, Size lda, Data b, int b_type, Size ldb, Data beta,     \
                                           Data c, int c_type, Size ldc, int compute) {                               \
    return gemm(__func__, handle, m, n, k, alpha, {a, a_type, lda, ta}, {b, b_type, ldb, tb}, beta, {c, c_type, ldc}, \
                1, compute);                                                                                          \
  }                                                                                                                   \
  ROOFCAST_EXPORT int cublasGemmBatchedEx##suffix(                                                                    \
      const Handle* handle, int ta, int tb, Size m, Size n, Size k, Data alpha, Data a, int a_type, Size lda, Data b, \
      int b_type, Size ldb, Data beta, Data c, int c_type, Size ldc, Size batch, int compute) {                       \
    return gemm(__func__, handle, m, n, k, alpha, {a, a_type, lda, ta, 0, true}, {b, b_type, ldb, tb, 0, true}, beta, \
                {c, c_type, ldc, plain, 0, true}, batch, compute);                                                    \
  }                                                                                                                   \
  ROOFCAST_EXPORT int cublasSgemmEx##suffix(const Handle* handle, int ta, int tb, Size m, Size n, Size k, Data alpha, \
                                            Data a, int a_type, Size lda, Data b, int b_type, Size ldb, Data beta,    \
                                            Data c, int c_type, Size ldc) {                                           \
    return cublasGemmEx##suffix(handle, ta, tb, m, n, k, alpha, a, a_type, lda, b, b_type, ldb, beta, c, c_type, ldc, \
                                compute_f32);                                                                         \
  }                                                                                                                   \
  ROOFCAST_ALIAS(cublasCgemmEx##suffix, cublasSgemmEx##suffix);                                                       \
  /* Each group is timed as a batch of its own. */                                                                    \
  ROOFCAST_EXPORT int cublasGemmGroupedBatchedEx##suffix(                                                             \
      const Handle* handle, const int* ta, const int* tb, const Size* m, const Size* n, const Size* k,                \
      const char* alphas, const Data* a, int a_type, const Size* lda, const Data* b, int b_type, const Size* ldb,     \
      const char* betas, const Data* c, int c_type, const Size* ldc, Size groups, const Size* sizes, int compute) {   \
    const Long step = bytes_of(number_of(scale_type(compute_type_of(compute), c_type)));                              \
    int status = groups < 0 ? invalid_value : success;                                                                \
    for (Long i = 0, first = 0; i < groups && status == success; first += sizes[i++]) {                               \
      status = cublasGemmBatchedEx##suffix(handle, ta[i], tb[i], m[i], n[i], k[i], alphas + i * step, a + first,      \
                                           a_type, lda[i], b + first, b_type, ldb[i], betas + i * step, c + first,    \
                                           c_type, ldc[i], sizes[i], compute);                                        \
    }                                                                                                                 \
    return status;                                                                                                    \
  }

#define ROOFCAST_GEMM(name, suffix, Size, type)                                                                        \
  ROOFCAST_EXPORT int name##suffix(const Handle* handle, int ta, int tb, Size m, Size n, Size k, Data alpha, Data a,   \
                                   Size lda, Data b, Size ldb, Data beta, Data c, Size ldc) {                          \
    return cublasGemmEx##suffix(handle, ta, tb, m, n, k, alpha, a, type, lda, b, type, ldb, beta, c, type, ldc, type); \
  }

#define ROOFCAST_GEMMS(letter, version, suffix, Size, type)                                                            \
  ROOFCAST_GEMM(cublas##letter##gemm##version, suffix, Size, type)                                                     \
  ROOFCAST_EXPORT int cublas##letter##gemmBatched##suffix(const Handle* handle, int ta, int tb, Size m, Size n,        \
                                                          Size k, Data alpha, Data a, Size lda, Data b, Size ldb,      \
                                                          Data beta, Data c, Size ldc, Size batch) {                   \
    return cublasGemmBatchedEx##suffix(handle, ta, tb, m, n, k, alpha, a, type, lda, b, type, ldb, beta, c, type, ldc, \
                                       batch, type);                                                                   \
  }                                                                                                                    \
  ROOFCAST_EXPORT int cublas##letter##gemmStridedBatched##suffix(                                                      \
      const Handle* handle, int ta, int tb, Size m, Size n, Size k, Data alpha, Data a, Size lda, Long a_stride,       \
      Data b, Size ldb, Long b_stride, Data beta, Data c, Size ldc, Long c_stride, Size batch) {                       \
    return cublasGemmStridedBatchedEx##suffix(handle, ta, tb, m, n, k, alpha, a, type, lda, a_stride, b, type, ldb,    \
                                              b_stride, beta, c, type, ldc, c_stride, batch, type);                    \
  }

#define ROOFCAST_GROUPED_GEMM(letter, suffix, Size, type)                                                            \
  ROOFCAST_EXPORT int cublas##letter##gemmGroupedBatched##suffix(                                                    \
      const Handle* handle, const int* ta, const int* tb, const Size* m, const Size* n, const Size* k,               \
      const char* alphas, const Data* a, const Size* lda, const Data* b, const Size* ldb, const char* betas,         \
      const Data* c, const Size* ldc, Size groups, const Size* sizes) {                                              \
    return cublasGemmGroupedBatchedEx##suffix(handle, ta, tb, m, n, k, alphas, a, type, lda, b, type, ldb, betas, c, \
                                              type, ldc, groups, sizes, type);                                       \
  }

#define ROOFCAST_BATCHED_GEMVS(letters, suffix, Size, type, y_type)                                                   \
  ROOFCAST_EXPORT int cublas##letters##gemvBatched##suffix(const Handle* handle, int operation, Size m, Size n,       \
                                                           Data alpha, Data a, Size lda, Data x, Size x_step,         \
                                                           Data beta, Data y, Size y_step, Size batch) {              \
    return gemv(__func__, handle, m, n, alpha, {a, type, lda, operation, 0, true}, {x, type, x_step, plain, 0, true}, \
                beta, {y, y_type, y_step, plain, 0, true}, batch);                                                    \
  }                                                                                                                   \
  ROOFCAST_EXPORT int cublas##letters##gemvStridedBatched##suffix(                                                    \
      const Handle* handle, int operation, Size m, Size n, Data alpha, Data a, Size lda, Long a_stride, Data x,       \
      Size x_step, Long x_stride, Data beta, Data y, Size y_step, Long y_stride, Size batch) {                        \
    return gemv(__func__, handle, m, n, alpha, {a, type, lda, operation, a_stride},                                   \
                {x, type, x_step, plain, x_stride}, beta, {y, y_type, y_step, plain, y_stride}, batch);               \
  }

#define ROOFCAST_GER(name, Size, type, operation)                                                                      \
  ROOFCAST_EXPORT int name(const Handle* handle, Size m, Size n, Data alpha, Data x, Size x_step, Data y, Size y_step, \
                           Data a, Size lda) {                                                                         \
    return ger(__func__, handle, m, n, alpha, {x, type, x_step}, {y, type, y_step, operation}, {a, type, lda});        \
  }

#define ROOFCAST_TYPED_PRODUCTS(letter, ger, suffix, Size, type)                                                       \
  ROOFCAST_GEMMS(letter, _v2, suffix, Size, type)                                                                      \
  ROOFCAST_BATCHED_GEMVS(letter, suffix, Size, type, type)                                                             \
  ROOFCAST_GER(cublas##letter##ger##_v2##suffix, Size, type, plain)                                                    \
  ROOFCAST_EXPORT int cublas##letter##gemv_v2##suffix(const Handle* handle, int operation, Size m, Size n, Data alpha, \
                                                      Data a, Size lda, Data x, Size x_step, Data beta, Data y,        \
                                                      Size y_step) {                                                   \
    return gemv(__func__, handle, m, n, alpha, {a, type, lda, operation}, {x, type, x_step}, beta, {y, type, y_step},  \
                1);                                                                                                    \
  }

// clang-format off
#define ROOFCAST_PRODUCTS(suffix, Size)                                        \
  ROOFCAST_PRODUCTS_EX(suffix, Size)                                           \
  ROOFCAST_TYPED_PRODUCTS(S, ger, suffix, Size, real_f32)                      \
  ROOFCAST_TYPED_PRODUCTS(D, ger, suffix, Size, real_f64)                      \
  ROOFCAST_TYPED_PRODUCTS(C, geru, suffix, Size, complex_f32)                  \
  ROOFCAST_TYPED_PRODUCTS(Z, geru, suffix, Size, complex_f64)                  \
  ROOFCAST_GEMMS(H, , suffix, Size, real_f16)                                  \
  ROOFCAST_GEMM(cublasCgemm3m, suffix, Size, complex_f32)                      \
  ROOFCAST_GEMM(cublasZgemm3m, suffix, Size, complex_f64)                      \
  ROOFCAST_GROUPED_GEMM(S, suffix, Size, real_f32)                             \
  ROOFCAST_GROUPED_GEMM(D, suffix, Size, real_f64)                             \
  ROOFCAST_BATCHED_GEMVS(HSH, suffix, Size, real_f16, real_f16)                \
  ROOFCAST_BATCHED_GEMVS(HSS, suffix, Size, real_f16, real_f32)                \
  ROOFCAST_BATCHED_GEMVS(TST, suffix, Size, real_bf16, real_bf16)              \
  ROOFCAST_BATCHED_GEMVS(TSS, suffix, Size, real_bf16, real_f32)               \
  ROOFCAST_GER(cublasCgerc_v2##suffix, Size, complex_f32, conjugate_transpose) \
  ROOFCAST_GER(cublasZgerc_v2##suffix, Size, complex_f64, conjugate_transpose)
// clang-format on
ROOFCAST_PRODUCTS(, int)
ROOFCAST_PRODUCTS(_64, Long)

}  // namespace roofcast::runtime::cublas

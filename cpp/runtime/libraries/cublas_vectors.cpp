// This file has level 1 of the BLAS, geam and dgmm. Vectors are timed as if they were contiguous.
#include <cstring>

#include "libraries/cublas.hpp"
#include "runtime.hpp"

namespace roofcast::runtime::cublas {
namespace {

using library::Array;
using library::constant;
using library::VectorOperation;
using Long = std::int64_t;
using ReductionKind = library::Reduction::Kind;

int record_vectors(const char* name, const Handle& handle, VectorOperation operation, const std::vector<Array>& arrays,
                   const library::Computation& computation, void* result_on_host = nullptr) {
  const Array& last = arrays.back();
  if (last.rows <= 0 || last.columns <= 0) return success;
  const std::optional<library::DataType> stored = timed_type(last.type);
  if (!stored) return record_uncounted(name), success;
  std::vector<Data> operands;
  operands.reserve(arrays.size());
  for (const Array& array : arrays) operands.push_back(pointer_to(array.address));
  const library::VectorCall call{operation, last.rows * last.columns * last.batch, *stored};
  const bool recorded = result_on_host == nullptr
                            ? record_call(call, operands, handle.stream, computation)
                            : record_call_for_host(call, operands, handle.stream,
                                                   std::get<library::Reduction>(computation), result_on_host);
  return recorded ? success : execution_failed;
}

/// Only a dot product has a y, and takes steps that are not positive.
int reduce(const char* name, const Handle* handle, ReductionKind kind, const Array& x, const Array& y, void* result,
           int result_type) {
  if (handle == nullptr) return not_initialised;
  if (result == nullptr) return invalid_value;
  const bool on_host = handle->pointer_mode == 0, is_dot = kind == ReductionKind::dot;
  const Array place{address_of(result), number_of(result_type)};
  if (x.rows <= 0 || (!is_dot && x.row_step <= 0)) {
    if (on_host) return std::memset(result, 0, bytes_of(place.type)), success;
    const library::Combination zero{constant(0), {}, constant(0), {}, place};
    return record_call(library::VectorCall{VectorOperation::fill}, {result}, handle->stream, zero) ? success
                                                                                                   : execution_failed;
  }
  const VectorOperation operation = is_dot                        ? VectorOperation::dot
                                    : kind == ReductionKind::norm ? VectorOperation::nrm2
                                                                  : VectorOperation::asum;
  return record_vectors(name, *handle, operation, is_dot ? std::vector{x, y} : std::vector{x},
                        library::Reduction{kind, x, y, place}, on_host ? result : nullptr);
}

Array conjugated(Array array, bool wanted = true) { return array.conjugated = wanted, array; }

int scale(const char* name, const Handle* handle, Data alpha, int alpha_type, const Array& x) {
  if (handle == nullptr) return not_initialised;
  if (x.row_step <= 0) return success;
  const library::Combination scaled{scalar_at(alpha, alpha_type, handle->pointer_mode != 0), x, constant(0), {}, x};
  return record_vectors(name, *handle, VectorOperation::scal, {x}, scaled);
}

int axpy(const char* name, const Handle* handle, Data alpha, int alpha_type, const Array& x, const Array& y) {
  if (handle == nullptr) return not_initialised;
  const library::Combination sum{scalar_at(alpha, alpha_type, handle->pointer_mode != 0), x, constant(1), y, y};
  return record_vectors(name, *handle, VectorOperation::axpy, {x, y}, sum);
}

int copy_vector(const char* name, const Handle* handle, const Array& x, const Array& y) {
  return handle == nullptr ? not_initialised : record_combination(name, *handle, {constant(1), x, constant(0), {}, y});
}

int swap_vectors(const char* name, const Handle* handle, const Array& x, const Array& y) {
  if (handle == nullptr) return not_initialised;
  return record_vectors(name, *handle, VectorOperation::swap, {x, y},
                        library::Rotation{x, y, constant(0), constant(1), constant(1), constant(0)});
}

int rotate(const char* name, const Handle* handle, const Array& x, const Array& y, Data cosine, int cosine_type,
           Data sine, int sine_type) {
  if (handle == nullptr) return not_initialised;
  const Array c = scalar_at(cosine, cosine_type, handle->pointer_mode != 0);
  const Array s = scalar_at(sine, sine_type, handle->pointer_mode != 0);
  Array minus_conjugate = conjugated(s);
  minus_conjugate.factor[0] *= -1;
  return record_vectors(name, *handle, VectorOperation::swap, {x, y},
                        library::Rotation{x, y, c, s, minus_conjugate, c});
}

int geam(const char* name, const Handle* handle, Long m, Long n, Data alpha, const Matrix& a, Data beta,
         const Matrix& b, const Matrix& c) {
  if (handle == nullptr) return not_initialised;
  const Array a_weight = scalar_at(alpha, c.type, handle->pointer_mode != 0);
  const Array b_weight = scalar_at(beta, c.type, handle->pointer_mode != 0);
  if (std::min(m, n) < 0 || !c.can_have(m, n) || (!a_weight.is_zero() && !a.can_have(m, n)) ||
      (!b_weight.is_zero() && !b.can_have(m, n)))
    return invalid_value;
  return record_combination(name, *handle, {a_weight, a.array(m, n), b_weight, b.array(m, n), c.array(m, n)});
}

/// Multiplies by a diagonal matrix, from the left or the right.
int dgmm(const char* name, const Handle* handle, bool from_right, Long m, Long n, const Matrix& a, Data x, Long step,
         const Matrix& c) {
  if (handle == nullptr) return not_initialised;
  if (std::min(m, n) < 0 || !a.can_have(m, n) || !c.can_have(m, n)) return invalid_value;
  const Array diagonal = from_right ? vector_at(x, a.type, n, step).transposed() : vector_at(x, a.type, m, step);
  return record_combination(name, *handle, {diagonal, a.array(m, n), constant(0), {}, c.array(m, n)});
}

}  // namespace

int record_combination(const char* name, const Handle& handle, const library::Combination& combination) {
  const auto& [alpha, x, beta, y, z] = combination;
  if (alpha.is_zero() || beta.is_zero())
    return record_vectors(name, handle, VectorOperation::copy, {beta.is_zero() ? x : y, z}, combination);
  return record_vectors(name, handle, VectorOperation::geam, {x, y, z}, combination);
}

// These take the types as arguments, and the forms for one type call them.
#define ROOFCAST_DOT_EX(name, Size, conjugates)                                                                  \
  ROOFCAST_EXPORT int name(const Handle* handle, Size n, Data x, int x_type, Size x_step, Data y, int y_type,    \
                           Size y_step, void* result, int result_type) {                                         \
    return reduce(__func__, handle, ReductionKind::dot, conjugated(vector_at(x, x_type, n, x_step), conjugates), \
                  vector_at(y, y_type, n, y_step), result, result_type);                                         \
  }
#define ROOFCAST_NORM_EX(name, Size, kind)                                                                             \
  ROOFCAST_EXPORT int name(const Handle* handle, Size n, Data x, int type, Size step, void* result, int result_type) { \
    return reduce(__func__, handle, ReductionKind::kind, vector_at(x, type, n, step), {}, result, result_type);        \
  }
#define ROOFCAST_SEARCH_EX(name, Size, kind)                                                         \
  ROOFCAST_EXPORT int name(const Handle* handle, Size n, Data x, int type, Size step, void* place) { \
    return reduce(__func__, handle, ReductionKind::kind, vector_at(x, type, n, step), {}, place,     \
                  sizeof n == sizeof(Long) ? real_i64 : real_i32);                                   \
  }
#define ROOFCAST_PAIR_EX(name, Size, function)                                                                \
  ROOFCAST_EXPORT int name(const Handle* handle, Size n, Data x, int x_type, Size x_step, Data y, int y_type, \
                           Size y_step) {                                                                     \
    return function(__func__, handle, vector_at(x, x_type, n, x_step), vector_at(y, y_type, n, y_step));      \
  }
#define ROOFCAST_LEVEL_1_EX(suffix, Size)                                                                              \
  ROOFCAST_DOT_EX(cublasDotEx##suffix, Size, false)                                                                    \
  ROOFCAST_DOT_EX(cublasDotcEx##suffix, Size, true)                                                                    \
  ROOFCAST_NORM_EX(cublasNrm2Ex##suffix, Size, norm)                                                                   \
  ROOFCAST_NORM_EX(cublasAsumEx##suffix, Size, absolute_sum)                                                           \
  ROOFCAST_SEARCH_EX(cublasIamaxEx##suffix, Size, place_of_largest)                                                    \
  ROOFCAST_SEARCH_EX(cublasIaminEx##suffix, Size, place_of_smallest)                                                   \
  ROOFCAST_PAIR_EX(cublasCopyEx##suffix, Size, copy_vector)                                                            \
  ROOFCAST_PAIR_EX(cublasSwapEx##suffix, Size, swap_vectors)                                                           \
  ROOFCAST_EXPORT int cublasScalEx##suffix(const Handle* handle, Size n, Data alpha, int alpha_type, Data x, int type, \
                                           Size step) {                                                                \
    return scale(__func__, handle, alpha, alpha_type, vector_at(x, type, n, step));                                    \
  }                                                                                                                    \
  ROOFCAST_EXPORT int cublasAxpyEx##suffix(const Handle* handle, Size n, Data alpha, int alpha_type, Data x,           \
                                           int x_type, Size x_step, Data y, int y_type, Size y_step) {                 \
    return axpy(__func__, handle, alpha, alpha_type, vector_at(x, x_type, n, x_step),                                  \
                vector_at(y, y_type, n, y_step));                                                                      \
  }

#define ROOFCAST_DOT(name, general, Size, type)                                                                    \
  ROOFCAST_EXPORT int name(const Handle* handle, Size n, Data x, Size x_step, Data y, Size y_step, void* result) { \
    return general(handle, n, x, type, x_step, y, type, y_step, result, type);                                     \
  }
#define ROOFCAST_REDUCTION(name, general, Size, type, ...)                                  \
  ROOFCAST_EXPORT int name(const Handle* handle, Size n, Data x, Size step, void* result) { \
    return general(handle, n, x, type, step, result __VA_OPT__(, ) __VA_ARGS__);            \
  }
#define ROOFCAST_PAIR(name, general, Size, type)                                                     \
  ROOFCAST_EXPORT int name(const Handle* handle, Size n, Data x, Size x_step, Data y, Size y_step) { \
    return general(handle, n, x, type, x_step, y, type, y_step);                                     \
  }
#define ROOFCAST_SCALINGS(letters, suffix, Size, type, real_type, scalar_type)                                        \
  ROOFCAST_EXPORT int cublas##letters##scal_v2##suffix(const Handle* handle, Size n, Data alpha, Data x, Size step) { \
    return cublasScalEx##suffix(handle, n, alpha, scalar_type, x, type, step);                                        \
  }                                                                                                                   \
  ROOFCAST_EXPORT int cublas##letters##rot_v2##suffix(const Handle* handle, Size n, Data x, Size x_step, Data y,      \
                                                      Size y_step, Data cosine, Data sine) {                          \
    return rotate(__func__, handle, vector_at(x, type, n, x_step), vector_at(y, type, n, y_step), cosine, real_type,  \
                  sine, scalar_type);                                                                                 \
  }
#define ROOFCAST_TYPED_VECTORS(letter, norm_prefix, search_prefix, dot, suffix, Size, type, real_type)                \
  ROOFCAST_SCALINGS(letter, suffix, Size, type, real_type, type)                                                      \
  ROOFCAST_PAIR(cublas##letter##copy_v2##suffix, cublasCopyEx##suffix, Size, type)                                    \
  ROOFCAST_PAIR(cublas##letter##swap_v2##suffix, cublasSwapEx##suffix, Size, type)                                    \
  ROOFCAST_DOT(cublas##letter##dot##_v2##suffix, cublasDotEx##suffix, Size, type)                                     \
  ROOFCAST_REDUCTION(cublas##norm_prefix##nrm2_v2##suffix, cublasNrm2Ex##suffix, Size, type, real_type)               \
  ROOFCAST_REDUCTION(cublas##norm_prefix##asum_v2##suffix, cublasAsumEx##suffix, Size, type, real_type)               \
  ROOFCAST_REDUCTION(cublas##search_prefix##amax_v2##suffix, cublasIamaxEx##suffix, Size, type)                       \
  ROOFCAST_REDUCTION(cublas##search_prefix##amin_v2##suffix, cublasIaminEx##suffix, Size, type)                       \
  ROOFCAST_EXPORT int cublas##letter##axpy_v2##suffix(const Handle* handle, Size n, Data alpha, Data x, Size x_step,  \
                                                      Data y, Size y_step) {                                          \
    return cublasAxpyEx##suffix(handle, n, alpha, type, x, type, x_step, y, type, y_step);                            \
  }                                                                                                                   \
  ROOFCAST_EXPORT int cublas##letter##geam##suffix(const Handle* handle, int ta, int tb, Size m, Size n, Data alpha,  \
                                                   Data a, Size lda, Data beta, Data b, Size ldb, Data c, Size ldc) { \
    return geam(__func__, handle, m, n, alpha, {a, type, lda, ta}, beta, {b, type, ldb, tb}, {c, type, ldc});         \
  }                                                                                                                   \
  ROOFCAST_EXPORT int cublas##letter##dgmm##suffix(const Handle* handle, int side, Size m, Size n, Data a, Size lda,  \
                                                   Data x, Size step, Data c, Size ldc) {                             \
    return dgmm(__func__, handle, side != 0, m, n, {a, type, lda}, x, step, {c, type, ldc});                          \
  }

// clang-format off
#define ROOFCAST_VECTORS(suffix, Size)                                          \
  ROOFCAST_LEVEL_1_EX(suffix, Size)                                             \
  ROOFCAST_TYPED_VECTORS(S, S, Is, dot, suffix, Size, real_f32, real_f32)       \
  ROOFCAST_TYPED_VECTORS(D, D, Id, dot, suffix, Size, real_f64, real_f64)       \
  ROOFCAST_TYPED_VECTORS(C, Sc, Ic, dotu, suffix, Size, complex_f32, real_f32)  \
  ROOFCAST_TYPED_VECTORS(Z, Dz, Iz, dotu, suffix, Size, complex_f64, real_f64)  \
  ROOFCAST_SCALINGS(Cs, suffix, Size, complex_f32, real_f32, real_f32)          \
  ROOFCAST_SCALINGS(Zd, suffix, Size, complex_f64, real_f64, real_f64)          \
  ROOFCAST_DOT(cublasCdotc_v2##suffix, cublasDotcEx##suffix, Size, complex_f32) \
  ROOFCAST_DOT(cublasZdotc_v2##suffix, cublasDotcEx##suffix, Size, complex_f64)
// clang-format on
ROOFCAST_VECTORS(, int)
ROOFCAST_VECTORS(_64, Long)

}  // namespace roofcast::runtime::cublas

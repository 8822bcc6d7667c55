// This file has cuSPARSE's products of a sparse matrix and dense ones.
#include "libraries/numbers.hpp"
#include "roofcast/library/sizes.hpp"
#include "roofcast/library/workspace.hpp"
#include "runtime.hpp"

namespace roofcast::runtime::cusparse {
namespace {

using library::Array;
using library::Number;
using Long = std::int64_t;

// These are values of cusparseStatus_t.
constexpr int success = 0, not_initialised = 1, invalid_value = 3, execution_failed = 6, not_supported = 10;
constexpr int csr_format = 1, csc_format = 2, coo_format = 3;  // These are of cusparseFormat_t.
constexpr int narrow_index = 2, wide_index = 3;                // These are of cusparseIndexType_t.
constexpr int column_order = 1, row_order = 2;                 // These are of cusparseOrder_t.
constexpr int plain = 0, conjugate_transpose = 2;              // These are of cusparseOperation_t.
constexpr std::array claimed_version{12, 6, 3};

struct Handle {
  void* stream = nullptr;
  int pointer_mode = 0;  ///< With 0, scalars are on the host.
};

struct Sparse {
  int format = csr_format;
  Long rows = 0;
  Long columns = 0;
  Array starts{};  ///< In COO, these are the entries' rows.
  Array indices{};
  Array values{};
  int base = 0;
};

Array column_at(Data data, Number type, Long elements) { return {address_of(data), type, elements, 1, 1, 1, elements}; }

int create_sparse(Sparse** place, int format, Long rows, Long columns, Long nonzeros, Data starts, Data indices,
                  Data values, int starts_type, int index_type, int base, int type) {
  if (place == nullptr || std::min({rows, columns, nonzeros}) < 0 || (base != 0 && base != 1)) return invalid_value;
  if (std::min(starts_type, index_type) < narrow_index || std::max(rows, columns) > library::most_side)
    return not_supported;
  const auto number = [](int index) { return index == wide_index ? Number::i64 : Number::i32; };
  const Long start_count = format == coo_format ? nonzeros : (format == csr_format ? rows : columns) + 1;
  *place = new Sparse{format,
                      rows,
                      columns,
                      column_at(starts, number(starts_type), start_count),
                      column_at(indices, number(index_type), nonzeros),
                      column_at(values, number_of(type), nonzeros),
                      base};
  return success;
}

/// Changes or reads a descriptor, if there is one.
template <class Descriptor>
int with(Descriptor* descriptor, const auto& action) {
  return descriptor == nullptr ? invalid_value : (action(*descriptor), success);
}

Array after(int operation, Array matrix) {
  matrix.conjugated = operation == conjugate_transpose;
  return operation == plain ? matrix : matrix.transposed();
}

/// With `workspace_bytes`, it only tells those.
int multiply(const char* name, const Handle* handle, int a_operation, int b_operation, Data alpha, const Sparse* a,
             const Array* b, Data beta, const Array* c, int scale_type, size_t* workspace_bytes = nullptr) {
  if (handle == nullptr) return not_initialised;
  if (a == nullptr || b == nullptr || c == nullptr) return invalid_value;
  const bool on_device = handle->pointer_mode != 0;
  library::SparseSum sum{a->starts,
                         a->indices,
                         a->values,
                         after(b_operation, *b),
                         *c,
                         scalar_at(alpha, scale_type, on_device),
                         scalar_at(beta, scale_type, on_device),
                         a->format == coo_format,
                         (a_operation != plain) != (a->format == csc_format),
                         a->base};
  sum.values.conjugated = a_operation == conjugate_transpose;
  if (c->rows != (a_operation == plain ? a->rows : a->columns) ||
      sum.b.rows != (a_operation == plain ? a->columns : a->rows) || sum.b.columns != c->columns)
    return invalid_value;
  for (Array* array : {&sum.starts, &sum.indices, &sum.values, &sum.b}) {
    if (array->batch != 1 && array->batch != c->batch) return invalid_value;
    if (array->batch == 1) array->batch_step = 0;
  }
  const std::optional<library::DataType> type = timed_type(a->values.type);
  if (!type) return record_uncounted(name), not_supported;
  // A batch is timed as one matrix with the others along its diagonal.
  const auto all = [&](Long count) { return std::max<Long>(count * c->batch, 1); };
  const library::SparseProduct call{.rows = all(sum.transposed ? sum.b.rows : c->rows),
                                    .columns = all(sum.transposed ? c->rows : sum.b.rows),
                                    .nonzeros = all(a->values.rows),
                                    .vectors = std::max<Long>(c->columns, 1),
                                    .dtype = *type,
                                    .coo = sum.coo,
                                    .transposed = sum.transposed,
                                    .row_order = c->columns > 1 && sum.b.column_step == 1,
                                    .wide_indices = a->indices.type == Number::i64,
                                    .adds_to_c = sum.beta.address == 0 && !sum.beta.is_zero()};
  if (workspace_bytes != nullptr) return *workspace_bytes = library::workspace_bytes(call), success;
  if (c->rows == 0 || c->columns == 0) return success;
  std::vector<Data> operands;
  for (const Array* array : {&sum.starts, &sum.indices, &sum.values, &sum.b, &sum.c})
    operands.push_back(pointer_to(array->address));
  return record_call(call, operands, handle->stream, sum) ? success : execution_failed;
}

}  // namespace

ROOFCAST_EXPORT int cusparseCreate(Handle** place) {
  return with(place, [](Handle*& it) { it = new Handle; });
}
ROOFCAST_EXPORT int cusparseDestroy(const Handle* handle) { return delete handle, success; }
ROOFCAST_EXPORT int cusparseSetStream(Handle* handle, void* stream) {
  return with(handle, [&](Handle& it) { it.stream = stream; });
}
ROOFCAST_EXPORT int cusparseGetStream(const Handle* handle, void** stream) {
  return with(handle, [&](const Handle& it) { put_if_wanted(stream, it.stream); });
}
ROOFCAST_EXPORT int cusparseSetPointerMode(Handle* handle, int mode) {
  return with(handle, [&](Handle& it) { it.pointer_mode = mode; });
}
ROOFCAST_EXPORT int cusparseGetPointerMode(const Handle* handle, int* mode) {
  return with(handle, [&](const Handle& it) { put_if_wanted(mode, it.pointer_mode); });
}
ROOFCAST_EXPORT int cusparseGetVersion(Data /*handle*/, int* version) {
  return with(version, [](int& it) { it = claimed_version[0] * 1000 + claimed_version[1] * 100 + claimed_version[2]; });
}
ROOFCAST_EXPORT int cusparseGetProperty(int part, int* value) {
  return put_version_part(part, value, claimed_version) ? success : invalid_value;
}
ROOFCAST_EXPORT const char* cusparseGetErrorName(int status) {
  switch (status) {
    case success:
      return "CUSPARSE_STATUS_SUCCESS";
    case not_initialised:
      return "CUSPARSE_STATUS_NOT_INITIALIZED";
    case invalid_value:
      return "CUSPARSE_STATUS_INVALID_VALUE";
    case not_supported:
      return "CUSPARSE_STATUS_NOT_SUPPORTED";
    default:
      return "CUSPARSE_STATUS_EXECUTION_FAILED";
  }
}
ROOFCAST_EXPORT const char* cusparseGetErrorString(int status) {
  return status == not_supported ? "roofcast does not model this call of cuSPARSE" : cusparseGetErrorName(status);
}

#define ROOFCAST_COMPRESSED(name, format)                                                                          \
  ROOFCAST_EXPORT int cusparseCreate##name(Sparse** place, Long rows, Long columns, Long nonzeros, Data starts,    \
                                           Data indices, Data values, int starts_type, int index_type, int base,   \
                                           int type) {                                                             \
    return create_sparse(place, format, rows, columns, nonzeros, starts, indices, values, starts_type, index_type, \
                         base, type);                                                                              \
  }                                                                                                                \
  ROOFCAST_ALIAS(cusparseCreateConst##name, cusparseCreate##name)
ROOFCAST_COMPRESSED(Csr, csr_format);
ROOFCAST_COMPRESSED(Csc, csc_format);
ROOFCAST_EXPORT int cusparseCreateCoo(Sparse** place, Long rows, Long columns, Long nonzeros, Data row_indices,
                                      Data column_indices, Data values, int index_type, int base, int type) {
  return create_sparse(place, coo_format, rows, columns, nonzeros, row_indices, column_indices, values, index_type,
                       index_type, base, type);
}
ROOFCAST_ALIAS(cusparseCreateConstCoo, cusparseCreateCoo);
ROOFCAST_EXPORT int cusparseDestroySpMat(const Sparse* matrix) { return delete matrix, success; }
ROOFCAST_EXPORT int cusparseCsrSetPointers(Sparse* matrix, Address starts, Address indices, Address values) {
  return with(matrix, [&](Sparse& it) {
    it.starts.address = starts, it.indices.address = indices, it.values.address = values;
  });
}
ROOFCAST_ALIAS(cusparseCscSetPointers, cusparseCsrSetPointers);
ROOFCAST_ALIAS(cusparseCooSetPointers, cusparseCsrSetPointers);
ROOFCAST_EXPORT int cusparseSpMatSetValues(Sparse* matrix, Address values) {
  return with(matrix, [&](Sparse& it) { it.values.address = values; });
}
ROOFCAST_EXPORT int cusparseSpMatGetSize(const Sparse* matrix, Long* rows, Long* columns, Long* nonzeros) {
  return with(matrix, [&](const Sparse& it) {
    put_if_wanted(rows, it.rows), put_if_wanted(columns, it.columns), put_if_wanted(nonzeros, it.values.rows);
  });
}
ROOFCAST_EXPORT int cusparseSpMatGetFormat(const Sparse* matrix, int* format) {
  return with(matrix, [&](const Sparse& it) { put_if_wanted(format, it.format); });
}
ROOFCAST_EXPORT int cusparseCsrSetStridedBatch(Sparse* matrix, int batch, Long starts_stride, Long stride) {
  return with(batch < 1 ? nullptr : matrix, [&](Sparse& it) {
    it.starts.batch = it.indices.batch = it.values.batch = batch;
    it.starts.batch_step = starts_stride, it.indices.batch_step = it.values.batch_step = stride;
  });
}
ROOFCAST_EXPORT int cusparseCooSetStridedBatch(Sparse* matrix, int batch, Long stride) {
  return cusparseCsrSetStridedBatch(matrix, batch, stride, stride);
}

// A dense vector is a matrix of one column.
ROOFCAST_EXPORT int cusparseCreateDnMat(Array** place, Long rows, Long columns, Long leading, Address values, int type,
                                        int order) {
  const bool in_rows = order == row_order;
  if (place == nullptr || std::min(rows, columns) < 0 || leading < (in_rows ? columns : rows)) return invalid_value;
  if (std::max(rows, columns) > library::most_side) return not_supported;
  *place = new Array{values, number_of(type), rows, columns, 1, in_rows ? leading : 1, in_rows ? 1 : leading};
  return success;
}
ROOFCAST_EXPORT int cusparseCreateDnVec(Array** place, Long size, Address values, int type) {
  return cusparseCreateDnMat(place, size, 1, size, values, type, column_order);
}
ROOFCAST_EXPORT int cusparseDestroyDnMat(const Array* matrix) { return delete matrix, success; }
ROOFCAST_EXPORT int cusparseDnMatSetValues(Array* matrix, Address values) {
  return with(matrix, [&](Array& it) { it.address = values; });
}
ROOFCAST_EXPORT int cusparseDnMatGetValues(const Array* matrix, Address* values) {
  return with(matrix, [&](const Array& it) { put_if_wanted(values, it.address); });
}
ROOFCAST_EXPORT int cusparseDnMatSetStridedBatch(Array* matrix, int batch, Long stride) {
  return with(batch < 1 ? nullptr : matrix, [&](Array& it) { it.batch = batch, it.batch_step = stride; });
}
ROOFCAST_ALIAS(cusparseCreateConstDnMat, cusparseCreateDnMat);
ROOFCAST_ALIAS(cusparseCreateConstDnVec, cusparseCreateDnVec);
ROOFCAST_ALIAS(cusparseDestroyDnVec, cusparseDestroyDnMat);
ROOFCAST_ALIAS(cusparseDnVecSetValues, cusparseDnMatSetValues);
ROOFCAST_ALIAS(cusparseDnVecGetValues, cusparseDnMatGetValues);

ROOFCAST_EXPORT int cusparseSpMM(const Handle* handle, int a_operation, int b_operation, Data alpha, const Sparse* a,
                                 const Array* b, Data beta, const Array* c, int type) {
  return multiply(__func__, handle, a_operation, b_operation, alpha, a, b, beta, c, type);
}
ROOFCAST_EXPORT int cusparseSpMV(const Handle* handle, int operation, Data alpha, const Sparse* a, const Array* x,
                                 Data beta, const Array* y, int type) {
  return multiply(__func__, handle, operation, plain, alpha, a, x, beta, y, type);
}
ROOFCAST_EXPORT int cusparseSpMM_bufferSize(const Handle* handle, int a_operation, int b_operation, Data alpha,
                                            const Sparse* a, const Array* b, Data beta, const Array* c, int type,
                                            int /*algorithm*/, size_t* bytes) {
  if (bytes == nullptr) return invalid_value;
  return multiply(__func__, handle, a_operation, b_operation, alpha, a, b, beta, c, type, bytes);
}
ROOFCAST_EXPORT int cusparseSpMV_bufferSize(const Handle* handle, int operation, Data alpha, const Sparse* a,
                                            const Array* x, Data beta, const Array* y, int type, int algorithm,
                                            size_t* bytes) {
  return cusparseSpMM_bufferSize(handle, operation, plain, alpha, a, x, beta, y, type, algorithm, bytes);
}
// The measured products had no preparation, so their times include it.
ROOFCAST_EXPORT int cusparseSpMM_preprocess() { return success; }
ROOFCAST_ALIAS(cusparseSpMV_preprocess, cusparseSpMM_preprocess);

ROOFCAST_EXPORT int cusparseXcoo2csr(const Handle* handle, Data row_indices, int nonzeros, int rows, Data starts,
                                     int base) {
  if (handle == nullptr) return not_initialised;
  if (std::min(nonzeros, rows) < 0) return invalid_value;
  const library::RowStarts counting{column_at(row_indices, Number::i32, nonzeros),
                                    column_at(starts, Number::i32, Long{rows} + 1), base};
  const library::VectorCall call{library::VectorOperation::asum, std::max(nonzeros, 1)};
  return record_call(call, {row_indices}, handle->stream, counting) ? success : execution_failed;
}

}  // namespace roofcast::runtime::cusparse

// This file has cuBLASLt's products and transforms.
#include "libraries/cublas_lt.hpp"

#include "roofcast/library/sizes.hpp"
#include "runtime.hpp"

namespace roofcast::runtime::cublas {
namespace {

using library::Array;

// These are values of cublasLtPointerMode_t beyond cuBLAS's two. In all of them, alpha has a value for each row.
constexpr int vectors_on_device = 2, vector_and_zero = 3, vector_and_host = 4;
constexpr int outer_vector_scale = 3;  // This is a cublasLtMatmulMatrixScale_t.

/// The values of tiled orders, and of complex numbers in two planes, are only guessed.
Array array_of(Data data, const Layout& layout, int operation = plain) {
  const bool in_rows = layout.order == row_order, is_plain = layout.order <= row_order && layout.plane_offset == 0;
  Array array =
      Matrix{data,          layout.type,       is_plain ? layout.leading : layout.rows, in_rows ? transpose : plain,
             layout.stride, layout.listed != 0}
          .array(layout.rows, layout.columns, layout.batch);
  array.conjugated = operation == conjugate_transpose;
  return operation == plain ? array : array.transposed();
}

bool is_valid(const Layout* layout) {
  if (layout == nullptr || std::min<std::int64_t>({layout->rows, layout->columns, layout->batch}) < 0) return false;
  return std::max(layout->rows, layout->columns) <= library::most_side &&
         (layout->order > row_order ||
          layout->leading >= (layout->order == row_order ? layout->columns : layout->rows));
}

/// Each row of the result has a value.
Array column_at(Data data, int type, const Array& result, std::int64_t stride) {
  Array column = vector_at(data, type, result.rows, 1);
  column.batch = result.batch, column.batch_step = stride;
  return column;
}

/// A scale is one number, or one for each row of `side`. Those for blocks of a matrix are not computed with.
Array scale_at(Data data, int mode, const Array& side) {
  if (data == nullptr || mode == 0) return {address_of(data)};
  return mode == outer_vector_scale ? column_at(data, real_f32, side, 0)
                                    : Array{address_of(data), library::Number::other};
}

void add_epilogue(library::Product& product, const Matmul& matmul, int d_type) {
  const auto has = [&](int bits) { return (matmul.epilogue & bits) != 0; };
  const Array& d = product.d;
  const bool scaled_input = timed_type(product.a.type) == library::DataType::f8;
  const int usual_bias_type = d_type == real_i8 ? real_f32 : scaled_input && d_type != real_f16 ? real_bf16 : d_type;
  const Array bias = column_at(matmul.bias, matmul.bias_type < 0 ? usual_bias_type : matmul.bias_type,
                               has(b_sums_epilogue) ? d.transposed() : d, matmul.bias_stride);
  if (has(bias_epilogue) && matmul.bias != nullptr) product.bias = bias;
  if (has(bias_gradient_epilogue | a_sums_epilogue | b_sums_epilogue)) product.side_result = bias;
  if (matmul.largest_of_d != nullptr) product.side_result = {address_of(matmul.largest_of_d)};

  using enum library::Activation;
  product.activation = has(gelu_epilogue)            ? gelu
                       : has(gelu_gradient_epilogue) ? gelu_gradient
                       : has(relu_epilogue)          ? relu
                                                     : none;
  if (!has(auxiliary_epilogue)) return;
  // A ReLU keeps only a bit for each value, and those are not computed with.
  const bool as_bits = has(relu_epilogue | relu_gradient_epilogue);
  const int per_element = as_bits ? 8 : 1;
  Array kept = Matrix{matmul.auxiliary, matmul.auxiliary_type < 0 ? d_type : matmul.auxiliary_type,
                      matmul.auxiliary_leading / per_element, plain, matmul.auxiliary_stride / per_element}
                   .array((d.rows + per_element - 1) / per_element, d.columns, d.batch);
  if (as_bits) kept.type = library::Number::other;
  (has(relu_gradient_epilogue) ? product.d_scale : product.before_activation) = kept;
}

/// Products of 8-bit floats need rows of whole vectors, and on most cards both operands contiguous along K.
bool has_f8_kernel(const library::Product& product) {
  int major = 0;
  driver_call([&] { major = card().attributes[major_attribute]; });
  const bool any_order = major == 10 || major == 11;
  const auto is_aligned = [](const Array& matrix) {
    return std::max(matrix.row_step, matrix.column_step) * bytes_of(matrix.type) % library::vector_bytes == 0;
  };
  return (any_order || (product.a.column_step == 1 && product.b.row_step == 1)) && is_aligned(product.a) &&
         is_aligned(product.b) && is_aligned(product.d);
}

int check_matmul(Data handle, const Matmul* matmul, const Layout* a, const Layout* b, const Layout* d) {
  if (handle == nullptr) return not_initialised;
  if (matmul == nullptr || !is_valid(a) || !is_valid(b) || !is_valid(d)) return invalid_value;
  const library::Product product{array_of(nullptr, *a, matmul->a_operation),
                                 array_of(nullptr, *b, matmul->b_operation),
                                 {},
                                 array_of(nullptr, *d)};
  if (product.a.columns != product.b.rows || product.a.rows != d->rows || product.b.columns != d->columns)
    return invalid_value;
  if (timed_type(product.a.type) == library::DataType::f8 && !has_f8_kernel(product)) return not_supported;
  return check_types(product, matmul->compute_type);
}

bool has_tiles_or_planes(std::initializer_list<const Layout*> layouts) {
  return std::ranges::any_of(layouts, [](const Layout* layout) {
    return layout != nullptr && (layout->order > row_order || layout->plane_offset != 0);
  });
}

/// A batch of one serves every product.
Array in_batch_of(const Array& result, Array operand) {
  if (operand.batch < result.batch) operand.batch_step = 0, operand.batch = result.batch;
  return operand;
}

}  // namespace

ROOFCAST_EXPORT int cublasLtMatmulAlgoCheck(Data handle, const Matmul* matmul, const Layout* a, const Layout* b,
                                            const Layout* /*c*/, const Layout* d, Data /*algorithm*/,
                                            HeuristicResult* result) {
  if (result == nullptr) return invalid_value;
  *result = {.algorithm = result->algorithm, .state = check_matmul(handle, matmul, a, b, d)};
  return result->state;
}

ROOFCAST_EXPORT int cublasLtMatmulAlgoGetHeuristic(Data handle, const Matmul* matmul, const Layout* a, const Layout* b,
                                                   const Layout* /*c*/, const Layout* d, Data /*preference*/,
                                                   int wanted, HeuristicResult* results, int* count) {
  if (wanted < 1 || results == nullptr || count == nullptr) return invalid_value;
  *results = {.state = check_matmul(handle, matmul, a, b, d)};
  *count = results->state == success ? 1 : 0;
  return results->state;
}

ROOFCAST_EXPORT int cublasLtMatmul(Data handle, const Matmul* matmul, Data alpha, Data a, const Layout* a_layout,
                                   Data b, const Layout* b_layout, Data beta, Data c, const Layout* c_layout, Data d,
                                   const Layout* d_layout, Data /*algorithm*/, void* /*workspace*/,
                                   std::size_t /*workspace_bytes*/, void* stream) {
  if (const int status = check_matmul(handle, matmul, a_layout, b_layout, d_layout); status != success) return status;
  const int mode = matmul->pointer_mode, type = matmul->scale_type;
  const Array result = array_of(d, *d_layout);
  library::Product product{
      in_batch_of(result, array_of(a, *a_layout, matmul->a_operation)),
      in_batch_of(result, array_of(b, *b_layout, matmul->b_operation)),
      c == nullptr || c_layout == nullptr ? library::constant(0) : in_batch_of(result, array_of(c, *c_layout)),
      result,
      mode >= vectors_on_device ? column_at(alpha, type, result, matmul->alpha_stride)
                                : scalar_at(alpha, type, mode != 0),
      mode == vectors_on_device
          ? column_at(beta, type, result, 0)
          : scalar_at(mode == vector_and_zero ? nullptr : beta, type, mode != 0 && mode != vector_and_host)};
  if (product.c.address != 0 && !product.beta.is_zero() &&
      (product.c.rows != result.rows || product.c.columns != result.columns))
    return invalid_value;
  product.a_scale = scale_at(matmul->a_scale, matmul->a_scale_mode, result);
  product.b_scale = scale_at(matmul->b_scale, matmul->b_scale_mode, result.transposed()).transposed();
  if (timed_type(result.type) == library::DataType::f8) product.d_scale = {address_of(matmul->d_scale)};
  add_epilogue(product, *matmul, d_layout->type);
  if (has_tiles_or_planes({a_layout, b_layout, d_layout})) product.side_result = result;
  return record_product(__func__, {stream}, product, matmul->compute_type);
}

ROOFCAST_EXPORT int cublasLtMatrixTransform(Data handle, const MatrixTransform* transform, Data alpha, Data a,
                                            const Layout* a_layout, Data beta, Data b, const Layout* b_layout, Data c,
                                            const Layout* c_layout, void* stream) {
  if (handle == nullptr) return not_initialised;
  if (transform == nullptr || !is_valid(c_layout)) return invalid_value;
  if (has_tiles_or_planes({a_layout, b_layout, c_layout})) return record_uncounted(__func__), success;
  const Array result = array_of(c, *c_layout);
  const auto term = [&](Data data, const Layout* layout, int operation) {
    return data == nullptr || !is_valid(layout) ? library::constant(0)
                                                : in_batch_of(result, array_of(data, *layout, operation));
  };
  const auto weight = [&](Data scalar, Data data) {
    return scalar_at(data == nullptr ? nullptr : scalar, transform->scale_type, transform->pointer_mode != 0);
  };
  const library::Combination sum{weight(alpha, a), term(a, a_layout, transform->a_operation), weight(beta, b),
                                 term(b, b_layout, transform->b_operation), result};
  const auto fits = [&](const Array& factor, const Array& array) {
    return factor.is_zero() || (array.rows == result.rows && array.columns == result.columns);
  };
  return fits(sum.alpha, sum.x) && fits(sum.beta, sum.y) ? record_combination(__func__, {stream}, sum) : invalid_value;
}

}  // namespace roofcast::runtime::cublas

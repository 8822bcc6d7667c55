// This is cuBLASLt. A fused bias or activation is taken to cost nothing.
#include <cstring>
#include <new>

#include "libraries/cublas.hpp"

namespace roofcast::runtime::cublas {
namespace {

/// Holds a descriptor's first attributes, by their numbers. It fits the 64 bytes that programs may provide for one.
struct Attributes {
  std::array<std::int64_t, 8> values{};
};

enum LayoutAttribute : std::uint8_t {
  layout_type,
  layout_order,
  layout_rows,
  layout_columns,
  layout_leading,
  layout_batch
};
enum MatmulAttribute : std::uint8_t {
  matmul_compute,
  matmul_scale_type,
  matmul_pointer_mode,
  matmul_transa,
  matmul_transb
};
constexpr int row_order = 1;

struct HeuristicResult {
  std::array<std::uint64_t, 8> algorithm{};
  std::size_t workspace_bytes = 0;
  int state = success;
  float waves = 1;
  std::array<int, 4> reserved{};
};

int create_attributes(Attributes** place, const Attributes& attributes) {
  if (place == nullptr) return invalid_value;
  *place = new Attributes(attributes);
  return success;
}

int initialise_attributes(Attributes* place, const Attributes& attributes) {
  if (place == nullptr) return invalid_value;
  *place = attributes;
  return success;
}

int set_attribute(Attributes* attributes, unsigned number, const void* value, std::size_t bytes) {
  if (attributes == nullptr || value == nullptr) return invalid_value;
  if (number >= attributes->values.size()) return success;
  if (bytes > sizeof(std::int64_t)) return invalid_value;
  attributes->values[number] = 0;
  std::memcpy(&attributes->values[number], value, bytes);
  return success;
}

int get_attribute(const Attributes* attributes, unsigned number, void* value, std::size_t bytes, std::size_t* written) {
  if (attributes == nullptr) return invalid_value;
  if (written != nullptr) *written = bytes;
  if (value == nullptr) return success;
  std::memset(value, 0, bytes);
  if (number < attributes->values.size())
    std::memcpy(value, &attributes->values[number], std::min(bytes, sizeof(std::int64_t)));
  return success;
}

/// A matrix in row order is the transpose of the same bytes in column order.
Matrix matrix_of(const void* data, const Attributes& layout, bool transposed) {
  return {data, static_cast<int>(layout.values[layout_type]), layout.values[layout_leading],
          transposed != (layout.values[layout_order] == row_order)};
}

}  // namespace

#define ROOFCAST_DESCRIPTOR(kind)                                                                              \
  ROOFCAST_EXPORT int cublasLt##kind##Destroy(const Attributes* attributes) {                                  \
    delete attributes;                                                                                         \
    return success;                                                                                            \
  }                                                                                                            \
  ROOFCAST_EXPORT int cublasLt##kind##SetAttribute(Attributes* attributes, unsigned number, const void* value, \
                                                   std::size_t bytes) {                                        \
    return set_attribute(attributes, number, value, bytes);                                                    \
  }                                                                                                            \
  ROOFCAST_EXPORT int cublasLt##kind##GetAttribute(const Attributes* attributes, unsigned number, void* value, \
                                                   std::size_t bytes, std::size_t* written) {                  \
    return get_attribute(attributes, number, value, bytes, written);                                           \
  }
ROOFCAST_DESCRIPTOR(MatrixLayout)
ROOFCAST_DESCRIPTOR(MatmulDesc)
ROOFCAST_DESCRIPTOR(MatmulPreference)

ROOFCAST_EXPORT int cublasLtMatrixLayoutCreate(Attributes** layout, int type, std::int64_t rows, std::int64_t columns,
                                               std::int64_t leading) {
  return create_attributes(layout, {{type, 0, rows, columns, leading, 1}});
}
ROOFCAST_EXPORT int cublasLtMatrixLayoutInit_internal(Attributes* layout, std::size_t /*bytes*/, int type,
                                                      std::int64_t rows, std::int64_t columns, std::int64_t leading) {
  return initialise_attributes(layout, {{type, 0, rows, columns, leading, 1}});
}
ROOFCAST_EXPORT int cublasLtMatmulDescCreate(Attributes** matmul, int compute_type, int scale_type) {
  return create_attributes(matmul, {{compute_type, scale_type}});
}
ROOFCAST_EXPORT int cublasLtMatmulDescInit_internal(Attributes* matmul, std::size_t /*bytes*/, int compute_type,
                                                    int scale_type) {
  return initialise_attributes(matmul, {{compute_type, scale_type}});
}
ROOFCAST_EXPORT int cublasLtMatmulPreferenceCreate(Attributes** preference) {
  return create_attributes(preference, {});
}
ROOFCAST_EXPORT int cublasLtMatmulPreferenceInit_internal(Attributes* preference) {
  return initialise_attributes(preference, {});
}

ROOFCAST_EXPORT int cublasLtMatmulAlgoGetHeuristic(const void* /*handle*/, const void* /*matmul*/, const void* /*a*/,
                                                   const void* /*b*/, const void* /*c*/, const void* /*d*/,
                                                   const void* /*preference*/, int wanted, HeuristicResult* results,
                                                   int* count) {
  if (wanted < 1 || results == nullptr || count == nullptr) return invalid_value;
  *results = {};
  *count = 1;
  return success;
}

ROOFCAST_EXPORT int cublasLtMatmul(const void* handle, const Attributes* matmul, const void* /*alpha*/, const void* a,
                                   const Attributes* a_layout, const void* b, const Attributes* b_layout,
                                   const void* beta, const void* /*c*/, const Attributes* /*c_layout*/, const void* d,
                                   const Attributes* d_layout, const void* /*algorithm*/, void* /*workspace*/,
                                   std::size_t /*workspace_bytes*/, void* stream) {
  if (handle == nullptr) return not_initialised;
  if (matmul == nullptr || a_layout == nullptr || b_layout == nullptr || d_layout == nullptr) return invalid_value;
  const bool a_transposed = matmul->values[matmul_transa] != 0;
  ColumnProduct product{.m = d_layout->values[layout_rows],
                        .n = d_layout->values[layout_columns],
                        .k = a_layout->values[a_transposed ? layout_rows : layout_columns],
                        .a = matrix_of(a, *a_layout, a_transposed),
                        .b = matrix_of(b, *b_layout, matmul->values[matmul_transb] != 0),
                        .c = matrix_of(d, *d_layout, false),
                        .adds_to_c = is_nonzero(beta, static_cast<int>(matmul->values[matmul_scale_type])),
                        .batch = d_layout->values[layout_batch],
                        .compute_type = static_cast<int>(matmul->values[matmul_compute])};
  if (product.c.transposed) {
    std::swap(product.m, product.n);
    std::swap(product.a, product.b);
    for (Matrix* matrix : {&product.a, &product.b, &product.c}) matrix->transposed = !matrix->transposed;
  }
  const Handle queue{stream};
  return record_product(__func__, &queue, product);
}

}  // namespace roofcast::runtime::cublas

// This is the memory that the libraries ask for beyond a call's operands, as they did on an H200.
#pragma once

#include "roofcast/library/fourier_passes.hpp"

namespace roofcast::library {

inline std::size_t workspace_bytes(const Fourier& call) {
  return static_cast<std::size_t>(plan_of(call).work_share * points_of(call) * 2 * bytes_of(call.dtype));
}

/// It holds the row in which each block's share of the entries starts.
inline std::size_t workspace_bytes(const SparseProduct& call) {
  const std::int64_t nonzeros_per_byte = call.vectors == 1 ? (call.coo ? 100 : 1000) : call.row_order ? 6 : 64;
  return call.coo && call.vectors > 1 ? 0 : call.nonzeros / nonzeros_per_byte + sizeof(std::int64_t);
}

/// Tensor cores need the channels last, so the other layout takes a copy of each operand.
inline std::size_t workspace_bytes(const Convolution& call) {
  const bool tensor_cores = call.dtype != DataType::f32 && call.dtype != DataType::f64;
  const bool is_first_layer = call.channels * bytes_of(call.dtype) < vector_bytes;
  if (!tensor_cores || call.channels_last || volume(call.filter) == 1 || call.groups == call.channels || is_first_layer)
    return 0;
  return static_cast<std::size_t>(bytes_of(call.dtype) *
                                  (product(call.batch, call.channels, volume(call.image)) +
                                   product(call.filters, call.channels / call.groups, volume(call.filter)) +
                                   product(call.batch, call.filters, volume(call.output()))));
}

/// A handle of cuBLAS holds two workspaces, of the size that its manual gives for the architecture.
inline std::size_t blas_handle_bytes(int major_version) {
  return std::size_t{2} * (major_version == 9 || major_version == 10 ? 32 : 4) << 20;
}

}  // namespace roofcast::library

// This file times cuSPARSE's products. The sparse matrix streams past, and each entry gathers from the dense one, or
// adds to it by atomics if the matrix is transposed.
#include "roofcast/library/pass.hpp"
#include "roofcast/library/sizes.hpp"

namespace roofcast::library {
namespace {

constexpr double columns_per_sweep = 16;  // In column order, the sparse matrix is read once for so many vectors.
constexpr double columns_per_warp = 64;   // In row order, a warp takes so many at once, however few there are.

const PassCosts& family_of(const SparseProduct& call, const Costs& costs) {
  if (call.vectors == 1) return call.coo ? costs.coo_vector : costs.csr_vector;
  return call.row_order ? costs.sparse_rows : call.coo ? costs.coo_columns : costs.csr_columns;
}

}  // namespace

Stages stages_of(const SparseProduct& call, const Setting& setting) {
  const Device& device = setting.device;
  const SparseCosts& costs = setting.costs.sparse;
  const auto nonzeros = static_cast<double>(call.nonzeros), vectors = static_cast<double>(call.vectors);
  const bool in_rows = call.row_order && call.vectors > 1;
  const double number_bytes = bytes_of(call.dtype), terms = nonzeros * vectors;
  const double visits = in_rows ? pieces(vectors, columns_per_warp) : vectors;
  const double atomic_cost = call.transposed ? 1 + costs.atomic_loss : 1;
  Pass pass = pass_over_operands("sparse product",
                                 (nonzeros * atomic_cost + costs.row_entries * static_cast<double>(call.rows)) * visits,
                                 setting);
  pass.kernels = call.coo ? 2 : 3;  // One scales the result first, and for CSR one shares out the rows.
  pass.fp64_instructions = call.dtype == DataType::f64 ? terms : call.dtype == DataType::c64 ? 4 * terms : 0;

  const double sparse_bytes = setting.operands[0].bytes + setting.operands[1].bytes + setting.operands[2].bytes;
  const double result_bytes = setting.operands.back().bytes, spilled = 1 - setting.cached_shares.back();
  const double reread_bytes = (in_rows ? 0 : pieces(vectors, columns_per_sweep) - 1) * sparse_bytes;
  pass.read_bytes += reread_bytes + result_bytes, pass.written_bytes += result_bytes;
  pass.dram.read += reread_bytes * (1 - l2_kept_share(sparse_bytes, device.l2)) + result_bytes * spilled;
  pass.dram.written += result_bytes * spilled;

  if (in_rows) pass.read_bytes += terms * number_bytes;
  if (call.scattered) {
    const double live_bytes =
        product(call.columns, in_rows ? vectors : std::min(vectors, columns_per_sweep), number_bytes);
    const double gathers = in_rows ? nonzeros : terms;
    const double gather_bytes = std::max(in_rows ? vectors * number_bytes : 0, device.dram.access_bytes);
    // Reads at random hit as often as L2 has room for their array.
    const double miss_share = std::max(0.0, 1 - costs.l2_share * device.l2.bytes / live_bytes);
    pass.l2_requests = gathers * costs.requests_per_gather;
    pass.dram.read += gathers * miss_share * gather_bytes;
    if (call.transposed) pass.dram.written += gathers * miss_share * gather_bytes;
  }
  Stage stage = stage_of(pass, family_of(call, setting.costs), setting);
  stage.flops = (call.dtype >= DataType::c32 ? 8 : 2) * terms;
  stage.doubt =
      "A sparse product is timed for rows of equal length, whose entries are all scattered or all close together.";
  return {stage};
}

}  // namespace roofcast::library

#include "roofcast/execution/handlers.hpp"

#include <cassert>

#include "roofcast/execution/warp.hpp"

namespace roofcast::execution {
namespace {

const Operation* test_guard(const Operation* operation, Warp& warp) {
  const u32 passing = warp.lanes[0] & (lanes_set_in(warp.row(operation->at.in[0])) ^ (0 - u32{operation->inverted}));
  if (passing == 0) return operation + 1 + operation->guarded_operations;
  spread_lanes(warp.lanes[1] = passing, warp.row(guard_row));
  return operation + 1;
}

const Operation* exchange_values(const Operation* operation, Warp& warp) {
  std::array<const u32*, sass::max_inputs> in;
  for (std::size_t i = 0; i < in.size(); ++i) in[i] = warp.row(operation->at.in[i]);
  alignas(64) Words low, high;
  const u32 lanes = warp.lanes_of(*operation);
  operation->exchange(in.data(), lanes, low.data(), high.data());
  write_lanes(warp.row(operation->at.low), low.data(), lanes);
  write_lanes(warp.row(operation->at.high), high.data(), lanes);
  return operation + 1;
}

const Operation* compute_together(const Operation* operation, Warp& warp) {
  constexpr std::size_t most_inputs = 32, most_results = 8;
  const WideRows& rows = *operation->wide;
  assert(rows.in.size() <= most_inputs && rows.out.size() <= most_results);
  std::array<const u32*, most_inputs> in;
  std::array<u32*, most_results> out;
  alignas(64) std::array<Words, most_results> results;
  for (std::size_t i = 0; i < rows.in.size(); ++i) in[i] = warp.row(rows.in[i]);
  for (std::size_t i = 0; i < out.size(); ++i) out[i] = results[i].data();
  for (std::size_t i = 0; i < rows.out.size(); ++i) results[i] = {};
  rows.effect->collective(in.data(), out.data(), rows.effect->mode);
  for (std::size_t i = 0; i < rows.out.size(); ++i)
    write_lanes(warp.row(rows.out[i]), out[i], warp.lanes_of(*operation));
  return operation + 1;
}

}  // namespace

Handler guard_handler() { return sass::Vectorised<test_guard>::widest(); }
Handler exchange_handler() { return sass::Vectorised<exchange_values>::widest(); }

Handler wide_handler(const WideRows& rows, bool address_only) {
  if (rows.effect->accesses_memory()) return memory_handler(rows, address_only);
  return rows.effect->kind == WideEffect::Kind::print ? print : sass::Vectorised<compute_together>::widest();
}

}  // namespace roofcast::execution

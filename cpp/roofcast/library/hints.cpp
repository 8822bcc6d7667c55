#include "roofcast/library/hints.hpp"

#include <algorithm>
#include <tuple>

#include "roofcast/base/format.hpp"
#include "roofcast/library/sizes.hpp"

namespace roofcast::library {
namespace {

constexpr double least_saving = 0.15;

using Changes = std::vector<std::tuple<const char*, std::string, LibraryCall>>;

template <class Call>
void add_tf32(Call call, Changes& changes) {
  if (call.dtype != DataType::f32) return;
  call.dtype = DataType::tf32;
  changes.emplace_back("tf32", "Allow TF32, which keeps 10 bits of each factor", call);
}

Changes changes_of(const LibraryCall& call) {
  Changes changes;
  if (const auto* gemm = std::get_if<Gemm>(&call)) {
    add_tf32(*gemm, changes);
    const std::int64_t unit = vector_bytes / bytes_of(gemm->dtype);
    const auto pad = [&](std::int64_t side) {
      return side > most_side - unit ? side : (side + unit - 1) / unit * unit;
    };
    Gemm padded = *gemm;
    padded.m = gemm->a_transposed ? pad(gemm->m) : gemm->m;
    padded.n = pad(gemm->n);
    padded.k = pad(gemm->k);
    changes.emplace_back(
        "padding", formatted("Pad to {}x{}x{}, so that rows are multiples of 16 bytes", padded.m, padded.n, padded.k),
        padded);
  } else if (const auto* convolution = std::get_if<Convolution>(&call)) {
    add_tf32(*convolution, changes);
    Convolution last = *convolution;
    last.channels_last = true;
    changes.emplace_back("channels_last", "Store the channels last", last);
  }
  return changes;
}

}  // namespace

std::vector<Hint> hints_for(const LibraryCall& call, const Device& device, const Conditions& conditions) {
  const double present_seconds = time_of(call, device, conditions).seconds;
  std::vector<Hint> hints;
  for (const auto& [kind, change, changed] : changes_of(call)) {
    const double seconds = time_of(changed, device, conditions).seconds;
    if (seconds < (1 - least_saving) * present_seconds) hints.push_back({change, seconds, kind});
  }
  std::sort(hints.begin(), hints.end(), [](const Hint& a, const Hint& b) { return a.seconds < b.seconds; });
  return hints;
}

}  // namespace roofcast::library

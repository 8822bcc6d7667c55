#include "common_options.hpp"
#include "roofcast/device/catalog.hpp"
#include "roofcast/report/library_view.hpp"
#include "verb.hpp"

namespace roofcast::cli {
namespace {

struct GemmCommand {
  std::string m, n, k, card;
  Text batch, dtype;
  bool a_transposed = false, b_transposed = false, adds_to_c = false, f16_sums = false, explain = false;
  ConditionOptions conditions;

  Options options() {
    return Options{{m, "m", "M", "Rows of A and C"},
                   {n, "n", "N", "Columns of B and C"},
                   {k, "k", "K", "Columns of A and rows of B"},
                   {batch, "--batch", "COUNT", "Products in one call"},
                   {dtype, "--dtype", "TYPE", "bf16 (default), f16, tf32, f32, f64, i8, f8, c32 or c64"},
                   {a_transposed, "--a-transposed", "A is stored as K x M"},
                   {b_transposed, "--b-transposed", "B is stored as N x K, as a linear layer's weights are"},
                   {adds_to_c, "--adds-to-c", "C is read too: beta is not 0"},
                   {f16_sums, "--f16-sums", "Sum f16 products in f16"},
                   {explain, "--explain", "Show the arithmetic behind each limit"},
                   device_option(card)} +
           conditions.options();
  }

  /// The library reads and checks the sizes, as it does those of a launch file.
  [[nodiscard]] library::LibraryCall call() const {
    library::Fields fields{{"m", m}, {"n", n}, {"k", k}};
    if (batch) fields.emplace_back("batch", *batch);
    if (dtype) fields.emplace_back("dtype", *dtype);
    if (a_transposed) fields.emplace_back("a_transposed", "true");
    if (b_transposed) fields.emplace_back("b_transposed", "true");
    if (adds_to_c) fields.emplace_back("adds_to_c", "true");
    if (f16_sums) fields.emplace_back("f16_sums", "true");
    return library::call_from("gemm", fields);
  }

  [[nodiscard]] int run(const Output& output) const {
    const library::LibraryCall product = call();
    const Device device = find_device(card);
    const Conditions given = conditions.applied_to({});
    output.print(report_of(time_of(product, device, given), hints_for(product, device, given), explain));
    return 0;
  }
};

}  // namespace

Verb gemm_verb() {
  return verb_of<GemmCommand>("gemm", "Predict cuBLAS's time for a matrix product, from its shape",
                              {"roofcast gemm 4096 4096 4096 --device a100",
                               "roofcast gemm 8 11008 4096 --device rtx4090 --dtype f16 --b-transposed --cache cold"});
}

}  // namespace roofcast::cli

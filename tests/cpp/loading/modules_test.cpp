#include "roofcast/loading/modules.hpp"

#include <filesystem>

#include "roofcast/base/files.hpp"
#include "roofcast/listing/listing.hpp"
#include "roofcast/toolchain/tools.hpp"
#include "support/empty_cache.hpp"
#include "support/errors.hpp"

namespace roofcast {
namespace {

using toolchain::Variable;

/// Both modules have these names, with other contents. The code has jump tables, subroutines and an outside call.
constexpr const char* module_source = R"(
  __managed__ int steps = N;
  __device__ int table[20000] = {1, 2, N};
  __device__ int zeros[100];
  __device__ int* inside = table + 2;
  __constant__ int rounds[2] = {N, 7};
  __device__ __noinline__ float helper(float x) { return x * N + 1 / x; }
  extern "C" __global__ void __launch_bounds__(32 * N) busy(float* x, char c, double2 d, int n) {
    __shared__ float s[16 * N];
    s[n] = x[1];
    __syncthreads();
    switch (n) {
      case 0: x[0] = 1; break;
      case 1: x[3] = helper(x[2]); break;
      case 2: x[9] = 2; break;
      case 3: x[1]++; break;
      case 4: x[7] = d.y; break;
    }
    printf("%f", s[c] + steps + *inside + rounds[n] + zeros[n]);
  }
  #if __CUDA_ARCH__ >= 900
  #define CLUSTER __cluster_dims__(N, 1, 1)
  #else
  #define CLUSTER
  #endif
  extern "C" __global__ void CLUSTER plain(float* x) { if (x[0] > N) x[1] /= x[2]; }
  extern "C" __global__ void unused() {})";

auto attributes_of(const KernelCode& code) {
  std::vector<std::pair<int, int>> parameters;
  for (const Parameter& parameter : code.parameters) parameters.emplace_back(parameter.offset_bytes, parameter.bytes);
  const Resources& r = code.resources;
  return std::tuple(code.name, code.architecture, r.registers, r.static_shared_bytes, r.local_bytes, r.barriers,
                    code.max_threads, code.required_block, code.cluster, parameters);
}

auto contents_of(const KernelCode& code) {
  std::vector<std::tuple<std::string, std::uint64_t, std::uint32_t, int>> lines;
  for (const CodeLine& line : code.lines) lines.emplace_back(line.text, line.high_word, line.address, line.line);
  return std::tuple(attributes_of(code), code.target, lines, code.labels, code.constant_banks, code.constant_symbols,
                    code.symbol_bytes, code.symbol_contents, code.constant_offsets, code.notes);
}

class Modules : public WithEmptyCache, public testing::WithParamInterface<int> {
 protected:
  void SetUp() override {
    if (!toolchain::has_tool("nvcc") || !toolchain::has_tool("nvdisasm")) GTEST_SKIP() << "NVIDIA's tools are needed";
    WithEmptyCache::SetUp();
  }

  [[nodiscard]] std::string built(const std::string& form, const std::string& n) const {
    const std::string path = files.path(n + '.' + form);
    const auto outcome = toolchain::run({"nvcc",
                                         {'-' + form, "-arch=sm_" + std::to_string(GetParam()), "-DN=" + n, "-o", path,
                                          files.write("module.cu", module_source)}});
    EXPECT_TRUE(outcome.succeeded) << outcome.complaint();
    return path;
  }

  static void check_variables(const std::string& path) {
    std::map<std::string, Variable> found;
    for (const Variable& variable : module_variables(path, GetParam())) found[variable.symbol] = variable;
    EXPECT_EQ(found["steps"].kind, Variable::Kind::managed);
    EXPECT_EQ(found["steps"].initial, std::string("\4\0\0\0", 4));
    EXPECT_EQ(found["table"].initial, std::string("\1\0\0\0\2\0\0\0\4", 9) + std::string(80000 - 9, '\0'));
    EXPECT_EQ(std::pair(found["zeros"].bytes, found["zeros"].initial), std::pair(std::int64_t{400}, std::string()));
    EXPECT_EQ(found["rounds"].kind, Variable::Kind::constant);
    EXPECT_EQ(found["rounds"].initial, std::string("\4\0\0\0\7\0\0\0", 8));
    ASSERT_EQ(found["inside"].relocations.size(), 1);
    const auto& [offset_bytes, symbol, addend_bytes] = found["inside"].relocations.front();
    EXPECT_EQ(std::tuple(offset_bytes, symbol, addend_bytes), std::tuple(0, "table", 8));
  }

  toolchain::ScratchFolder files;
};

// One test does it all, since each compilation takes a second.
TEST_P(Modules, ReadWithoutNvdisasmAndInBatchesAsTheyDoAlone) {
  const std::vector<std::string> paths{built("cubin", "2"), built("fatbin", "4")};
  std::vector<std::shared_ptr<const Kernel>> kernels;
  std::vector<const CompiledKernel*> compiled;
  std::vector<KernelCode> attributes;
  for (const std::string& path : paths) {
    for (const char* name : {"busy", "plain"}) {
      compiled.push_back(&dynamic_cast<const CompiledKernel&>(*kernels.emplace_back(load_deferred(path, {name}))));
      attributes.push_back(compiled.back()->attributes(GetParam()));
      EXPECT_FALSE(compiled.back()->has_listing(GetParam()));
    }
  }
  check_variables(paths[1]);
  const std::string cubin = read_file(paths[0]);
  EXPECT_NE(toolchain::merging_class(cubin, "cubin"), "");
  EXPECT_TRUE(fails_with("truncated", [&] { toolchain::cubin_variables(cubin.substr(0, cubin.size() / 2), "cubin"); }));

  disassemble_together(compiled, GetParam());
  std::filesystem::remove_all(folder.path());
  for (std::size_t i = 0; i < compiled.size(); ++i) {
    ASSERT_TRUE(compiled[i]->has_listing(GetParam()));
    const std::string listing = compiled[i]->origin().listing(GetParam(), 0);
    const KernelCode alone = read_kernel(listing, attributes[i].name);
    EXPECT_EQ(attributes_of(attributes[i]), attributes_of(alone));
    EXPECT_EQ(contents_of(compiled[i]->code(GetParam())), contents_of(alone));
  }
}

INSTANTIATE_TEST_SUITE_P(Architectures, Modules, testing::Values(75, 90, 120));

}  // namespace
}  // namespace roofcast

#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <cstring>
#include <filesystem>
#include <vector>

#include "roofcast/base/files.hpp"
#include "roofcast/execution/executable.hpp"
#include "roofcast/listing/listing.hpp"
#include "roofcast/toolchain/nvcc.hpp"
#include "roofcast/toolchain/nvdisasm.hpp"
#include "roofcast/toolchain/tools.hpp"

namespace roofcast::execution {

/// A kernel from tests/cpp/execution/kernels. Each file is compiled once for each architecture.
inline KernelCode compiled(const std::string& file, const std::string& name, int architecture,
                           const std::vector<std::string>& options = {}) {
  static std::map<std::tuple<std::string, int, std::vector<std::string>>, std::string> listings;
  std::string& listing = listings[{file, architecture, options}];
  if (listing.empty()) {
    const std::string path = "tests/cpp/execution/kernels/" + file,
                      folder = std::filesystem::absolute(path).parent_path();
    listing = toolchain::disassemble_all(
        toolchain::compile({path, folder, read_file(path), {}, {}, options}, {architecture}).cubin, path);
  }
  return read_kernel(listing, name);
}

/// A launch whose arguments are numbers, and vectors that stand for device memory.
class TestLaunch {
 public:
  template <class... Arguments>
  TestLaunch(const KernelCode& code, Dim3 grid, Dim3 block, Arguments&&... arguments) : code_(code), executable(code) {
    launch.shape = {.grid = grid, .block = block, .cluster = code.cluster.value_or(Dim3{})};
    (add(arguments), ...);
    for (const auto& [symbol, bytes] : code.symbol_bytes) {
      std::string& contents = variable_contents_[symbol];
      if (code.symbol_contents.contains(symbol)) contents = code.symbol_contents.at(symbol);
      contents.resize(bytes);
      variables_[symbol] = add_segment(contents.data(), contents.size());
    }
    launch.variables = &variables_;
  }

  [[nodiscard]] const std::vector<GlobalAccess>& accesses() const { return executable.accesses(roots_); }

  /// The stores through one of the pointers, counted from 0, or through any.
  [[nodiscard]] Goal stores(int pointer = -1) const {
    Goal goal{.prints = pointer < 0};
    for (const GlobalAccess& access : accesses()) {
      if (access.writes && (pointer < 0 || std::ranges::count(access.roots, pointer) > 0))
        goal.stored.insert(access.instruction);
    }
    return goal;
  }

  Outcome run(const Options& options = {.instruction_limit = 100'000'000}) {
    Outcome outcome = executable.run(stores(), launch, options);
    EXPECT_EQ(outcome.ending, Outcome::Ending::finished);
    return outcome;
  }

  template <class Number>
  void add(const Number& number) {
    launch.shape.parameters.emplace_back(reinterpret_cast<const char*>(&number), sizeof number);
  }
  template <class Element>
  void add(std::vector<Element>& array) {
    roots_.push_back({code_.parameters.at(launch.shape.parameters.size()).offset_bytes});
    add(add_segment(array.data(), array.size() * sizeof(Element)));
  }

 private:
  std::uint64_t add_segment(void* data, std::size_t bytes) {
    constexpr std::uint64_t first_address = 0x43a1'9d00'0000, spacing_bytes = std::uint64_t{1} << 32;
    const std::uint64_t address = first_address + launch.segments.size() * spacing_bytes;
    launch.segments.push_back({address, static_cast<std::int64_t>(bytes), static_cast<std::byte*>(data), true});
    return address;
  }

  KernelCode code_;
  std::vector<Root> roots_;
  std::map<std::string, std::string> variable_contents_;
  std::map<std::string, std::uint64_t> variables_;

 public:
  Executable executable;
  Launch launch;
};

/// Each test runs on the code for several architectures.
class OnArchitectures : public testing::TestWithParam<int> {
 protected:
  void SetUp() override {
    if (!toolchain::has_tool("nvcc") || !toolchain::has_tool("nvdisasm")) GTEST_SKIP() << "needs NVIDIA's tools";
  }
};

}  // namespace roofcast::execution

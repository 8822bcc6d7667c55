#include "roofcast/toolchain/cubin.hpp"

#include <algorithm>
#include <cstdint>

#include "roofcast/base/format.hpp"
#include "roofcast/base/scan.hpp"
#include "roofcast/base/text.hpp"
#include "roofcast/listing/listing.hpp"
#include "roofcast/toolchain/cache.hpp"
#include "roofcast/toolchain/process.hpp"
#include "roofcast/toolchain/tools.hpp"

namespace roofcast::toolchain {
namespace {

struct CubinSymbol {
  std::string name;
  std::uint64_t symbol_index = 0;
  std::uint64_t bytes = 0;
  bool is_function = false;
  bool is_kernel = false;
};

/// The offsets are those of 64-bit ELF (System V ABI, chapter 4).
class SymbolTableReader {
 public:
  SymbolTableReader(std::string_view bytes, const std::string& place) : bytes_(bytes), place_(place) {}

  [[nodiscard]] std::vector<CubinSymbol> symbols() const {
    constexpr std::uint64_t symbol_table_type = 2;
    if (!is_cubin(bytes_)) fail("{} is not a cubin: it does not start like one", place_);
    check_range(number(0x20, 8), number(0x36, 2) * number(0x38, 2));  // the program headers, which come last
    const std::uint64_t count = number(0x3c, 2) != 0 ? number(0x3c, 2) : number(section_header(0) + 0x20, 8);
    check_range(section_header(0), std::min<std::uint64_t>(count, bytes_.size()) * section_header_bytes);
    for (std::uint64_t i = 0; i < count; ++i) {
      if (number(section_header(i) + 4, 4) == symbol_table_type) return symbols_in(i);
    }
    return {};
  }

 private:
  static constexpr std::uint64_t section_header_bytes = 64;

  void check_range(std::uint64_t offset, std::uint64_t size) const {
    if (offset > bytes_.size() || size > bytes_.size() - offset) fail("{} is truncated or damaged", place_);
  }

  [[nodiscard]] std::uint64_t number(std::uint64_t offset, std::uint64_t size) const {
    check_range(offset, size);
    std::uint64_t value = 0;
    while (size-- > 0) value = value << 8 | static_cast<unsigned char>(bytes_[offset + size]);
    return value;
  }

  [[nodiscard]] std::uint64_t section_header(std::uint64_t index) const {
    return number(0x28, 8) + index * section_header_bytes;
  }

  [[nodiscard]] std::vector<CubinSymbol> symbols_in(std::uint64_t section) const {
    constexpr std::uint64_t symbol_bytes = 24;
    constexpr std::uint64_t function_type = 2;
    constexpr std::uint64_t entry_flag = 0x10;
    const std::uint64_t header = section_header(section);
    const std::uint64_t strings = number(section_header(number(header + 0x28, 4)) + 0x18, 8);
    std::vector<CubinSymbol> found;
    for (std::uint64_t i = 0; i < number(header + 0x20, 8) / symbol_bytes; ++i) {
      const std::uint64_t symbol = number(header + 0x18, 8) + i * symbol_bytes;
      const bool defined = number(symbol + 6, 2) != 0;
      if (!defined) continue;
      const bool is_function = (number(symbol + 4, 1) & 0xf) == function_type;
      const std::uint64_t name = strings + number(symbol, 4);
      check_range(name, 1);
      found.push_back({std::string(before(bytes_.substr(name), {"\0", 1})), i, number(symbol + 16, 8), is_function,
                       is_function && (number(symbol + 5, 1) & entry_flag) != 0});
    }
    return found;
  }

  std::string_view bytes_;
  const std::string& place_;
};

std::string run_nvdisasm(std::string_view cubin, std::vector<std::string> options, const std::string& place) {
  const ScratchFolder scratch;
  options.insert(options.end(), {"-hex", scratch.write("kernel.cubin", cubin)});
  Outcome outcome = run({"nvdisasm", options});
  if (!outcome.succeeded) {
    const bool too_old = contains(outcome.errors, "is deprecated") || contains(outcome.errors, "SM70");
    fail("nvdisasm cannot read {}:{}{}", place, outcome.complaint(),
         too_old ? "\nFor this card, also put the nvdisasm of CUDA 12 on PATH or under CUDA_HOME" : "");
  }
  return std::move(outcome.output);
}

}  // namespace

bool is_cubin(std::string_view bytes) {
  constexpr std::size_t machine_offset = 0x12;
  return bytes.starts_with("\177ELF") && bytes.size() > machine_offset && bytes[machine_offset] == '\xbe';
}

std::vector<std::string> cubin_kernels(std::string_view cubin, const std::string& place) {
  std::vector<std::string> names;
  for (const CubinSymbol& symbol : SymbolTableReader(cubin, place).symbols()) {
    if (symbol.is_kernel) names.push_back(symbol.name);
  }
  return names;
}

std::uint64_t cubin_symbol_bytes(std::string_view cubin, const std::string& name, const std::string& place) {
  for (const CubinSymbol& symbol : SymbolTableReader(cubin, place).symbols()) {
    if (symbol.name == name) return symbol.bytes;
  }
  return 0;
}

std::vector<std::string> disassemble_kernels(std::string_view cubin, const std::vector<std::string>& kernels,
                                             const std::string& place) {
  std::vector<std::string> indices;
  for (const CubinSymbol& symbol : SymbolTableReader(cubin, place).symbols()) {
    if (!symbol.is_function) continue;
    const bool shared_callee = !symbol.is_kernel && !symbol.name.starts_with('$');  // "$": inside a kernel's code
    if (shared_callee || std::count(kernels.begin(), kernels.end(), symbol.name) > 0)
      indices.push_back(std::to_string(symbol.symbol_index));
  }
  if (indices.empty()) fail("{} has no code for {}", place, joined(kernels));
  const std::string all = run_nvdisasm(cubin, {"-gi", "-fun", joined(indices, ",")}, place);
  const std::string remark =
      contains(cubin, ".nv_debug_info_reg_sass")
          ? note_remark("The code is a debug build (-G), so it is unoptimised; build with -lineinfo instead.")
          : "";
  std::vector<std::string> listings;
  listings.reserve(kernels.size());
  for (const std::string& kernel : kernels) listings.push_back(extract_kernel(all, kernel) + remark);
  return listings;
}

std::string disassemble_kernel(std::string_view cubin, const std::string& kernel, const std::string& place) {
  return cached({"listing", tool_stamp("nvdisasm"), digest(cubin), kernel},
                [&] { return disassemble_kernels(cubin, {kernel}, place).front(); });
}

std::string disassemble_all(std::string_view cubin, const std::string& place) {
  cubin_kernels(cubin, place);  // names the fault of a damaged file better than nvdisasm does
  return cached({"whole listing", tool_stamp("nvdisasm"), digest(cubin)},
                [&] { return run_nvdisasm(cubin, {}, place); });
}

}  // namespace roofcast::toolchain

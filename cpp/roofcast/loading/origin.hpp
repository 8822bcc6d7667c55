#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "roofcast/loading/load.hpp"
#include "roofcast/toolchain/binary.hpp"
#include "roofcast/toolchain/cache.hpp"
#include "roofcast/toolchain/nvcc.hpp"

namespace roofcast {

/// Holds a kernel in a cubin, with the remarks that its listing gets.
struct KernelCubin {
  std::string bytes;
  std::string symbol;
  std::string place;  ///< It names the cubin in messages.
  std::string remarks{};

  [[nodiscard]] std::string listing() const;
};

/// An origin is where a compiled kernel's machine code comes from.
class CodeOrigin {
 public:
  virtual ~CodeOrigin() = default;

  /// Names the kernel as far as is known before any code is made.
  [[nodiscard]] virtual std::string name() const = 0;

  /// Returns the listing of the kernel alone, as that card would run it. A register limit of 0 is none.
  [[nodiscard]] virtual std::string listing(int compute_capability, int register_limit) const = 0;

  /// Returns the cubin whose listing that is, if the origin can give it without nvcc or nvdisasm.
  [[nodiscard]] virtual std::optional<KernelCubin> cubin(int /*compute_capability*/, int /*register_limit*/) const {
    return std::nullopt;
  }

  [[nodiscard]] virtual bool can_rebuild() const { return false; }

  /// Returns the same source with these macros as well, or null if it is not source.
  [[nodiscard]] virtual std::shared_ptr<const CodeOrigin> with_macros(
      const std::map<std::string, std::string>& /*macros*/) const {
    return nullptr;
  }

  /// Returns the one architecture that the file was made for, whose code is worth having at once.
  [[nodiscard]] virtual std::optional<int> own_architecture() const { return std::nullopt; }

  /// Returns its kind, the kernel's name, the file's name, the file's bytes, and whatever else `unpack_origin` needs.
  [[nodiscard]] virtual toolchain::Fields fields() const = 0;
};

using OriginPointer = std::shared_ptr<const CodeOrigin>;

toolchain::Source make_source(std::string text, const std::string& path, const LoadOptions& options);
OriginPointer source_origin(toolchain::Source source, const std::string& name);
OriginPointer unpack_source_origin(const toolchain::Fields& fields);

OriginPointer ptx_origin(std::string text, const std::string& path, const std::string& name);
OriginPointer cubin_origin(std::string_view cubin, const std::string& path, const std::string& name);
OriginPointer disassembly_origin(std::string_view text, const std::string& path, const std::string& name);
OriginPointer binary_origin(toolchain::Binary binary, const std::string& name);

/// Compiles the source so that it has the kernel of this name, and gives that kernel's symbol.
std::pair<toolchain::Compiled, std::string> compile_kernel(const toolchain::Source& source, const std::string& name,
                                                           int compute_capability, int register_limit);

/// Assembles one entry of a module.
KernelCubin cubin_from_ptx(const toolchain::PtxModule& module, const std::string& entry, const std::string& path,
                           int compute_capability, int register_limit);

}  // namespace roofcast

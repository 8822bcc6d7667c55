#include <algorithm>

#include "roofcast/base/names.hpp"
#include "roofcast/base/readable_names.hpp"
#include "roofcast/listing/listing.hpp"
#include "roofcast/loading/origin.hpp"
#include "roofcast/toolchain/ptxas.hpp"
#include "roofcast/toolchain/tools.hpp"

namespace roofcast {
namespace {

class PtxOrigin final : public CodeOrigin {
 public:
  PtxOrigin(std::string text, std::string path, const std::string& name)
      : text_(std::move(text)),
        path_(std::move(path)),
        modules_(toolchain::read_ptx(text_, path_)),
        symbol_(select_kernel(name, toolchain::entry_names(modules_), path_)) {
    std::erase_if(modules_, [&](const auto& module) { return module.entry(symbol_) == nullptr; });
  }

  [[nodiscard]] std::string name() const override { return readable_name(symbol_); }

  [[nodiscard]] std::string listing(int compute_capability, int register_limit) const override {
    return assembled(compute_capability, register_limit).listing();
  }

  [[nodiscard]] std::optional<KernelCubin> cubin(int compute_capability, int register_limit) const override {
    return assembled(compute_capability, register_limit);
  }

  [[nodiscard]] bool can_rebuild() const override { return true; }

  /// PTX for an architecture before Turing is usually meant to be portable.
  [[nodiscard]] std::optional<int> own_architecture() const override {
    const int number = modules_.front().target.number;
    return modules_.size() == 1 && number >= toolchain::oldest_in_cuda_13 ? std::optional(number) : std::nullopt;
  }

  [[nodiscard]] toolchain::Fields fields() const override { return {"ptx", symbol_, path_, text_}; }

 private:
  [[nodiscard]] KernelCubin assembled(int compute_capability, int register_limit) const {
    const toolchain::PtxModule& module = *toolchain::choose_module(modules_, symbol_, compute_capability);
    KernelCubin kernel = cubin_from_ptx(module, symbol_, path_, compute_capability, register_limit);
    if (modules_.size() > 1)
      kernel.remarks +=
          note_remark("Of the file's several modules, the one for " + module.target.name() + " was taken.");
    return kernel;
  }

  std::string text_;
  std::string path_;
  std::vector<toolchain::PtxModule> modules_;
  std::string symbol_;
};

}  // namespace

KernelCubin cubin_from_ptx(const toolchain::PtxModule& module, const std::string& entry, const std::string& path,
                           int compute_capability, int register_limit) {
  toolchain::Compiled compiled = toolchain::assemble(module, {path, compute_capability, entry, register_limit});
  KernelCubin kernel{std::move(compiled.cubin), entry, path};
  for (const std::string& note : compiled.notes) kernel.remarks += note_remark(note);
  const auto& types = module.entry(entry)->parameter_types;
  for (std::size_t i = 0; i < types.size(); ++i) kernel.remarks += parameter_remark(i, "", types[i]);
  return kernel;
}

OriginPointer ptx_origin(std::string text, const std::string& path, const std::string& name) {
  return std::make_shared<PtxOrigin>(std::move(text), path, name);
}

}  // namespace roofcast

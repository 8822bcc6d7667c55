#include <algorithm>

#include "roofcast/base/format.hpp"
#include "roofcast/base/names.hpp"
#include "roofcast/base/readable_names.hpp"
#include "roofcast/listing/listing.hpp"
#include "roofcast/loading/origin.hpp"

namespace roofcast {
namespace {

using toolchain::Binary;

constexpr std::string_view link_time_note =
    "The object was built for link-time optimisation, which may change its code; load the linked program to see that.";

/// The PTX is read only if the machine code lacks the name: in a library it is large.
std::string select_in_binary(const Binary& binary, const std::string& name) {
  std::vector<std::string> symbols;
  for (const Binary::Image& image : binary.images())
    symbols.insert(symbols.end(), image.kernels.begin(), image.kernels.end());
  if (matching_kernels(name, symbols).empty()) {
    for (const CodeTarget target : binary.ptx_targets()) {
      for (std::string& symbol : binary.ptx_kernels(target)) symbols.push_back(std::move(symbol));
    }
  }
  return select_kernel(name, symbols, binary.name());
}

/// Takes what the driver would: the newest machine code that the card runs, else the newest such PTX.
class BinaryOrigin final : public CodeOrigin {
 public:
  BinaryOrigin(Binary binary, const std::string& name)
      : binary_(std::move(binary)), symbol_(select_in_binary(binary_, name)) {}

  [[nodiscard]] std::string name() const override { return readable_name(symbol_); }

  [[nodiscard]] std::string listing(int compute_capability, int /*register_limit*/) const override {
    return chosen(compute_capability).listing();
  }

  [[nodiscard]] std::optional<KernelCubin> cubin(int compute_capability, int /*register_limit*/) const override {
    return chosen(compute_capability);
  }

  [[nodiscard]] toolchain::Fields fields() const override {
    return {"binary", symbol_, binary_.name(), binary_.bytes()};
  }

 private:
  [[nodiscard]] KernelCubin chosen(int compute_capability) const {
    std::vector<const Binary::Image*> images;
    std::vector<CodeTarget> targets;
    for (const Binary::Image& image : binary_.images()) {
      if (std::find(image.kernels.begin(), image.kernels.end(), symbol_) == image.kernels.end()) continue;
      images.push_back(&image);
      targets.push_back(image.target);
    }
    if (const auto target = best_target(targets, CodeForm::machine_code, compute_capability)) {
      const Binary::Image& image = *images[std::find(targets.begin(), targets.end(), *target) - targets.begin()];
      return {binary_.cubin(image), symbol_, binary_.name(),
              note_remark(
                  formatted("The code is the binary's cubin for {}, which the driver would take.", target->name()))};
    }
    if (auto kernel = from_embedded_ptx(compute_capability)) return std::move(*kernel);
    fail("{0} has no code of {1} that an sm_{2} card can run (machine code: {3}; PTX: {4}); build it with -arch=sm_{2}",
         binary_.name(), name(), compute_capability, targets.empty() ? "none" : target_list(targets),
         binary_.ptx_targets().empty() ? "none" : target_list(binary_.ptx_targets()));
  }

  [[nodiscard]] std::optional<KernelCubin> from_embedded_ptx(int compute_capability) const {
    std::vector<CodeTarget> targets = binary_.ptx_targets();
    while (const auto target = best_target(targets, CodeForm::ptx, compute_capability)) {
      const std::string text = binary_.ptx_module(*target, symbol_);
      if (!text.empty()) {
        const auto modules = toolchain::read_ptx(text, binary_.name());
        KernelCubin kernel = cubin_from_ptx(modules.front(), symbol_, binary_.name(), compute_capability, 0);
        kernel.remarks += note_remark(
            formatted("The binary has no cubin for this card, so the code is from its PTX for {}.", target->name()));
        if (binary_.awaits_link()) kernel.remarks += note_remark(link_time_note);
        return kernel;
      }
      std::erase(targets, *target);
    }
    return std::nullopt;
  }

  Binary binary_;
  std::string symbol_;
};

}  // namespace

OriginPointer binary_origin(Binary binary, const std::string& name) {
  return std::make_shared<BinaryOrigin>(std::move(binary), name);
}

}  // namespace roofcast

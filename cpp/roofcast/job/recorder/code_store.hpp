#pragma once

#include <map>

#include "roofcast/job/job.hpp"
#include "roofcast/job/recorder/messages.hpp"
#include "roofcast/toolchain/process.hpp"

namespace roofcast::recorder {

struct KnownKernel {
  std::string file;
  std::string symbol;
  std::shared_ptr<const Kernel> kernel{};
  Resources resources{};
  messages::Function::Reply facts{};
  std::vector<messages::Function::Parameter> parameters{};
  std::vector<int> parameter_offsets_bytes{};  ///< The offsets are within their constant bank.
  std::string failure{};                       ///< This says why it is not found.
};

/// Keeps the program's device code as files. A launch needs only attributes, so none waits for nvdisasm.
class CodeStore {
 public:
  CodeStore(const toolchain::ScratchFolder& folder, const Architecture& architecture)
      : folder_(folder), architecture_(architecture) {}

  /// Returns its file.
  [[nodiscard]] std::string add_module(std::string_view image) const;

  const KnownKernel& kernel(const std::string& file, const std::string& symbol);

  /// Returns those of the kernels that the card can take from the module.
  [[nodiscard]] std::vector<std::string> symbols(const std::string& file) const;

 private:
  void describe(KnownKernel& known);
  int target_of(const std::string& file, int code_target);
  [[nodiscard]] bool calls_printf(const KnownKernel& known) const;

  const toolchain::ScratchFolder& folder_;
  const Architecture& architecture_;
  std::map<std::pair<std::string, std::string>, KnownKernel> kernels_;
  std::map<std::string, int> targets_;
};

}  // namespace roofcast::recorder

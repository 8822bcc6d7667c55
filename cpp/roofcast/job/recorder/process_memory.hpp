#pragma once

#include <unordered_map>

#include "roofcast/job/recorder/address_book.hpp"
#include "roofcast/job/recorder/code_store.hpp"
#include "roofcast/job/recorder/residency.hpp"
#include "roofcast/job/recorder/variables.hpp"
#include "roofcast/job/values/kernel_work.hpp"

namespace roofcast::recorder {

/// Holds one launch, as the program made it.
struct LaunchCall {
  const KnownKernel* kernel = nullptr;
  int module = 0;
  messages::Launch shape;
  Submission submission = Submission::stream;
  std::shared_ptr<const std::string> arguments;

  [[nodiscard]] std::vector<std::string> parameters() const;
  /// It is equal for launches of one kernel in one shape.
  [[nodiscard]] std::uint64_t shape_key() const;
};

/// Tracks the device memory of one process: what is allocated, what it holds, and where its managed pages lie.
class ProcessMemory {
 public:
  ProcessMemory(int compute_capability, std::uint64_t first_variable_address)
      : compute_capability_(compute_capability), next_variable_address_(first_variable_address) {}

  void release(std::uint64_t address);

  ModuleVariables& variables_of(int module);
  /// Allocates the module's variables and gives them their initial values, the first time.
  void load_variables(int module);
  /// Gives the variables of all modules their initial values again.
  void reset_variables();
  void place_managed_variable(int module, const std::string& symbol, std::uint64_t address);

  /// `key` is equal for launches whose steering parameters and regions are.
  std::shared_ptr<values::KernelWork> work_for(const LaunchCall& call,
                                               const std::shared_ptr<values::RunnableKernel>& kernel,
                                               const std::vector<MemoryRegion>& regions, std::uint64_t key);

  std::vector<std::string> modules;  ///< Each is given by its file.
  AddressBook addresses;
  values::MemoryMap contents;
  Residency residency;
  std::vector<std::shared_ptr<values::Output>> unprinted;

 private:
  void write_initial_bytes(const ModuleVariables& variables, const toolchain::Variable& variable);

  int compute_capability_;
  std::uint64_t next_variable_address_;
  std::map<int, ModuleVariables> variables_;
  std::unordered_map<std::uint64_t, std::shared_ptr<values::KernelWork>> works_;
};

}  // namespace roofcast::recorder

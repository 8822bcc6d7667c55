#pragma once

#include <span>

#include "roofcast/job/progress.hpp"
#include "roofcast/job/recorder/code_store.hpp"
#include "roofcast/job/values/kernel_work.hpp"
#include "roofcast/sass/walk.hpp"

namespace roofcast::recorder {

/// Holds what the machine code of the launched kernels shows. Nothing is disassembled before it is asked for.
class KernelTable {
 public:
  KernelTable(int compute_capability, const Progress& progress)
      : compute_capability_(compute_capability), progress_(progress) {}

  /// Disassembles them together, and with `to_run` decodes them for execution on all cores.
  void prepare(std::span<const KnownKernel* const> kernels, bool to_run);

  /// These take a kernel that has been prepared. If its code cannot be read, everything steers it and it cannot run.
  [[nodiscard]] const sass::Steering& steering(const KnownKernel& kernel) const {
    return entries_.at(&kernel).steering;
  }
  /// Adds what steers a launch by way of the stores that it may read back.
  const sass::Steering& steering(const KnownKernel& kernel, const values::KernelWork& launch);
  std::shared_ptr<values::RunnableKernel> runnable(const KnownKernel& kernel);

 private:
  struct Entry {
    const KernelCode* code = nullptr;
    sass::Steering steering{sass::ParameterReads(true)};
    sass::Program program{};
    std::map<std::set<int>, sass::Steering> by_stores{};
    std::shared_ptr<values::RunnableKernel> runnable{};
  };

  static void make_runnable(Entry& entry);

  int compute_capability_;
  const Progress& progress_;
  std::map<const KnownKernel*, Entry> entries_;
};

}  // namespace roofcast::recorder

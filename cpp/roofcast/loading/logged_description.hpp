#pragma once

#include <memory>
#include <string>
#include <vector>

#include "roofcast/description/description.hpp"
#include "roofcast/loading/load.hpp"
#include "roofcast/logs/records.hpp"

namespace roofcast {

/// This description has the registers and spills that a compiler reported for the card in hand.
class LoggedDescription final : public Description {
 public:
  /// `records` are of one kernel, one per target.
  LoggedDescription(std::shared_ptr<const Description> plain, std::vector<KernelRecord> records,
                    std::vector<std::string> warnings);

  [[nodiscard]] std::string name() const override { return plain_->name(); }
  [[nodiscard]] std::map<std::string, double> parameters() const override { return plain_->parameters(); }
  [[nodiscard]] const std::string& text() const override { return plain_->text(); }
  [[nodiscard]] const std::string& path() const override { return plain_->path(); }
  [[nodiscard]] Workload workload(const Device& device, const Launch& launch) const override;
  [[nodiscard]] std::shared_ptr<const Kernel> with_register_limit(int /*registers*/) const override { return nullptr; }
  [[nodiscard]] std::shared_ptr<const Description> with_compiled_resources(
      const Resources& resources, std::int64_t spill_store_bytes, std::int64_t spill_load_bytes) const override {
    return plain_->with_compiled_resources(resources, spill_store_bytes, spill_load_bytes);
  }

  [[nodiscard]] const std::vector<KernelRecord>& records() const { return records_; }

 private:
  std::shared_ptr<const Description> plain_;
  std::vector<KernelRecord> records_;
  std::vector<std::shared_ptr<const Description>> variants_;  ///< Each record has one.
  std::vector<std::string> warnings_;
};

/// Takes the kernel that `options.name` names in `options.resources`; else the only one, or the description's namesake.
std::shared_ptr<const Description> with_logged_resources(std::shared_ptr<const Description> description,
                                                         const LoadOptions& options);

}  // namespace roofcast

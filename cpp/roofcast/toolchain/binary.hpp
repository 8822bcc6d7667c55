#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "roofcast/base/target.hpp"
#include "roofcast/toolchain/process.hpp"
#include "roofcast/toolchain/ptx.hpp"

namespace roofcast::toolchain {

/// Reads an object file, executable or library with device code through cuobjdump. Its bytes stay on disk.
class Binary {
 public:
  struct Image {
    CodeTarget target;
    std::vector<std::string> kernels;
  };

  explicit Binary(const std::string& path);
  Binary(std::string_view bytes, std::string name);

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] std::string bytes() const;
  [[nodiscard]] const std::vector<Image>& images() const { return images_; }
  [[nodiscard]] const std::vector<CodeTarget>& ptx_targets() const { return ptx_targets_; }
  /// Returns whether it was built for link-time optimisation (-dlto), so that the final code is not made yet.
  [[nodiscard]] bool awaits_link() const { return awaits_link_; }

  [[nodiscard]] std::string cubin(const Image& image) const;
  [[nodiscard]] std::vector<PtxModule> ptx(CodeTarget target) const;
  [[nodiscard]] std::vector<std::string> ptx_kernels(CodeTarget target) const;
  /// Returns the text of the module that has this kernel, which is empty if none has.
  [[nodiscard]] std::string ptx_module(CodeTarget target, const std::string& kernel) const;
  [[nodiscard]] std::string resource_usage() const;

 private:
  void read_index();
  [[nodiscard]] std::string image_file(std::size_t index) const;
  [[nodiscard]] const std::string& unchanged_path() const;
  [[nodiscard]] std::string dump(std::vector<std::string> options, const std::string& folder = {}) const;
  [[nodiscard]] std::string cached_dump(const std::vector<std::string>& options) const;

  std::string name_;
  std::shared_ptr<const ScratchFolder> copy_;
  std::string path_;
  std::string stamp_;
  std::string digest_;
  std::vector<Image> images_;
  std::vector<CodeTarget> ptx_targets_;  ///< Each appears once.
  bool awaits_link_ = false;
};

}  // namespace roofcast::toolchain

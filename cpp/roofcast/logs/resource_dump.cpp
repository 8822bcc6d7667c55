#include "roofcast/logs/resource_dump.hpp"

#include <algorithm>

#include "roofcast/base/format.hpp"
#include "roofcast/base/scan.hpp"
#include "roofcast/base/target.hpp"
#include "roofcast/base/text.hpp"

namespace roofcast {
namespace {

class ResourceDumpReader {
 public:
  void read(std::string_view line) {
    if (contains(line, "Fatbin ")) target_.reset();
    if (contains(line, "arch = ")) target_ = parse_target(after(line, "arch = "));
    if (contains(line, "member ") && trimmed(line).ends_with(':')) close_member();
    if (contains(line, "Resource usage:")) open_image();
    if (contains(line, "ptxasOptions") && contains(line, "--compile-only")) unlinked_ = true;
    // With -symbols, this is a variable that has no address yet.
    if (contains(line, "CUDA_OBJECT")) unlinked_ = true;
    if (contains(line, "REG:")) {
      read_figures(line);
    } else if (names_function(line)) {
      drop_function();
      const std::string_view name = trimmed(after(line, "Function "));
      function_ = name.substr(0, name.size() - (name.ends_with(':') ? 1 : 0));
    }
  }

  Findings finish() {
    drop_function();
    close_member();
    doubt_unknown_reserve(findings_);
    return std::move(findings_);
  }

 private:
  /// In a log that has both, what compilers say about a function does not count.
  [[nodiscard]] bool names_function(std::string_view line) const {
    const std::string_view name = trimmed(after(line, "Function "));
    return !name.empty() && !name.starts_with("properties") &&
           (name.ends_with(':') || (in_dump_ && !contains(name, " ")));
  }

  void open_image() {
    drop_function();
    arch_ = target_ ? target_->name() : "";
    counts_reserve_ = target_ && target_->number >= 90;
    target_.reset();
    in_dump_ = true;
  }

  void read_figures(std::string_view line) {
    const auto figure = [&](std::string_view key) { return leading_number(after(line, key)); };
    const auto registers = figure("REG:");
    const auto shared_bytes = figure("SHARED:");
    if (function_.empty() && shared_bytes)
      findings_.doubts.push_back({"the dump is cut: a line of figures has lost its name"});
    if (function_.empty() || !registers || *registers > 65535 || !shared_bytes || !figure("TEXTURE:"))
      return drop_function();
    if (contains(line, "CONSTANT[0]")) {  // Device functions have no parameter bank.
      if (counts_reserve_ && *shared_bytes > 0) with_reserve_.push_back(findings_.records.size());
      if (counts_reserve_ && *shared_bytes > 0 && *shared_bytes < printed_reserve_bytes) unlinked_ = true;
      findings_.records.push_back({function_, arch_, static_cast<int>(*registers), shared_bytes, figure("STACK:")});
    }
    function_.clear();
  }

  void drop_function() {
    if (function_.empty()) return;
    findings_.doubts.push_back(
        {formatted("the dump is cut: the figures of {} are missing or incomplete", function_), {function_}});
    function_.clear();
  }

  /// Whether an object is linked may show only after its figures.
  void close_member() {
    for (const std::size_t index : with_reserve_) {
      auto& bytes = findings_.records[index].static_shared_bytes;
      if (bytes && !unlinked_) *bytes -= printed_reserve_bytes;
    }
    with_reserve_.clear();
    unlinked_ = false;
  }

  Findings findings_;
  std::optional<CodeTarget> target_;
  std::string arch_;
  std::string function_;
  std::vector<std::size_t> with_reserve_;
  bool counts_reserve_ = false;
  bool unlinked_ = false;
  bool in_dump_ = false;
};

}  // namespace

Findings resource_dump_findings(const std::vector<std::string>& lines) {
  ResourceDumpReader reader;
  for (const std::string& line : lines) reader.read(line);
  return reader.finish();
}

void doubt_unknown_reserve(Findings& findings) {
  const auto affected = [](const auto& record) {
    return record.arch.empty() && record.static_shared_bytes >= printed_reserve_bytes;
  };
  if (std::none_of(findings.records.begin(), findings.records.end(), affected)) return;
  findings.doubts.push_back(
      {formatted("no architecture is named; from sm_90 on, the shared memory as printed may include {} "
                 "reserved bytes",
                 printed_reserve_bytes)});
}

}  // namespace roofcast

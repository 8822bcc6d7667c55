#include "roofcast/job/values/host_work.hpp"

#include <algorithm>
#include <cstring>

namespace roofcast::values {
namespace {

class HostWork final : public Work {
 public:
  HostWork(std::string title, std::vector<HostOperand> operands, std::int64_t instructions, HostFunction function)
      : Work(std::move(title)), operands_(std::move(operands)), function_(std::move(function)) {
    for (const auto& [range, read, written, guess] : operands_) {
      if (range.bytes > 0 && read) uses.push_back({false, range, range, range});
      if (range.bytes > 0 && written) uses.push_back({true, range, range, range, guess});
    }
    lay_out(false);
    whole_ = {std::vector(uses.size(), true), std::vector(outputs.size(), true),
              function_ ? instructions : Attempt::impossible};
  }

  const Attempt& attempt(const std::vector<bool>& /*wanted*/) override { return whole_; }

  execution::Outcome run(const Attempt& /*attempt*/, std::vector<execution::Segment> segments,
                         const std::string& /*details*/, const execution::Options& /*options*/) override {
    execution::Outcome outcome{.instructions = whole_.instructions};
    outcome.read.resize(segments.size()), outcome.written.resize(segments.size());
    std::vector<std::byte*> places;
    for (const auto& [range, read, written, guess] : operands_) {
      places.push_back(nullptr);
      if (range.bytes == 0) continue;
      const std::size_t index =
          std::ranges::upper_bound(segments, range.address, {}, &execution::Segment::address) - segments.begin() - 1;
      const auto offset = static_cast<std::int64_t>(range.address - segments[index].address);
      places.back() = segments[index].data + offset;
      if (read) outcome.read[index].add({offset, offset + range.bytes});
      if (written) outcome.written[index].add({offset, offset + range.bytes});
      if (written && segments[index].marks != nullptr) std::memset(segments[index].marks + offset, 1, range.bytes);
    }
    function_(places);
    return outcome;
  }

  void note_overrun(const Attempt& /*attempt*/, std::int64_t /*instructions*/) override {}

 private:
  std::vector<HostOperand> operands_;
  HostFunction function_;
  Attempt whole_;
};

}  // namespace

std::shared_ptr<Work> host_work(std::string name, std::vector<HostOperand> operands, std::int64_t instructions,
                                HostFunction function) {
  return std::make_shared<HostWork>(std::move(name), std::move(operands), instructions, std::move(function));
}

}  // namespace roofcast::values

#include "roofcast/device/draft.hpp"

#include <algorithm>
#include <utility>

#include "roofcast/base/format.hpp"
#include "roofcast/base/text.hpp"
#include "roofcast/device/memory.hpp"

namespace roofcast {
namespace {

bool from_the_card(SourceKind kind) { return kind == SourceKind::measured || kind == SourceKind::fitted; }

/// The largest carve-out is shared_per_sm_bytes, whatever list was inherited.
void trim_carveouts(Architecture& architecture) {
  std::vector<std::int64_t>& carveouts = architecture.carveouts_bytes;
  std::erase_if(carveouts, [&](std::int64_t bytes) { return bytes >= architecture.shared_per_sm_bytes; });
  carveouts.push_back(architecture.shared_per_sm_bytes);
  std::sort(carveouts.begin(), carveouts.end());
}

}  // namespace

DeviceDraft::DeviceDraft() : origins_(figures().size()), replaced_(figures().size()) {}

DeviceDraft::DeviceDraft(Device device)
    : device_(std::move(device)),
      origins_(device_.provenance ? device_.provenance->origins
                                  : std::vector(figures().size(), Origin{SourceKind::given})),
      replaced_(figures().size()) {}

void DeviceDraft::lend_measurements(std::string_view lender) {
  for (Origin& origin : origins_) {
    if (from_the_card(origin.kind)) origin = {SourceKind::borrowed, formatted("{}: {}", lender, origin.source)};
  }
}

void DeviceDraft::state(const Figure& figure, double value, Origin origin) {
  if (replaced_[figure.index()]) fail("{} is given twice", figure.key);
  replaced_[figure.index()] = figure.value_in(device_);
  figure.assign(device_, value);
  origins_[figure.index()] = std::move(origin);
}

void DeviceDraft::follow(const Figure& figure, const Figure& leader) {
  const double before = replaced_[leader.index()].value_or(leader.value_in(device_));
  const double now = leader.value_in(device_);
  if (before == now) return;
  if (figure.key == "dram.reported_bytes") {
    const Origin& size = origins_[leader.index()];
    if (size.source == driver_source) return state(figure, now, size);
    return state(figure, estimated_reported_bytes(device_),
                 {SourceKind::estimated, "dram.bytes less the driver's share, and less check bits in GDDR6"});
  }
  Origin origin = origins_[figure.index()];
  if (origin.kind == SourceKind::missing || before == 0) {
    state(figure, now, {SourceKind::estimated, formatted("taken to equal {}", leader.key)});
    return;
  }
  const std::string remark = formatted("; scaled with {}", leader.key);
  if (!origin.source.ends_with(remark)) origin.source += remark;
  // A what-if asks for exactly this scaling, which makes the figure no less certain.
  if (origins_[leader.index()].kind != SourceKind::given && from_the_card(origin.kind)) {
    origin.kind = SourceKind::borrowed;
  }
  const double scaled = figure.value_in(device_) * now / before;
  state(figure, std::clamp(scaled, figure.range.least, figure.range.most), std::move(origin));
}

void DeviceDraft::end_layer() {
  for (const Figure& figure : figures()) {
    if (!figure.follows.empty() && !replaced_[figure.index()]) follow(figure, find_figure(figure.follows));
  }
  replaced_.assign(replaced_.size(), std::nullopt);
}

Architecture DeviceDraft::architecture() const {
  Architecture result = device_.architecture;
  if (result.shared_per_sm_bytes >= result.l1_and_shared_bytes) {
    fail("architecture.shared_per_sm_bytes ({}) must leave some of architecture.l1_and_shared_bytes ({}) for L1",
         result.shared_per_sm_bytes, result.l1_and_shared_bytes);
  }
  trim_carveouts(result);
  return result;
}

Device DeviceDraft::finish() && {
  std::vector<std::string> missing;
  for (const Figure& figure : figures()) {
    if (origins_[figure.index()].kind != SourceKind::missing || !figure.follows.empty()) continue;
    if (figure.unstated > 0) {
      state(figure, figure.unstated, {SourceKind::borrowed, "h100-sxm"});
    } else {
      missing.emplace_back(figure.key);
    }
  }
  if (device_.architecture.compute_capability == 0) {
    fail("no architecture is given: add a line such as inherits = \"sm_89\" or inherits = \"rtx4090\"");
  }
  if (!missing.empty()) fail("these figures are missing: {}", joined(missing));
  device_.architecture = architecture();
  device_.provenance = std::make_shared<const Provenance>(Provenance{std::move(origins_)});
  return std::move(device_);
}

}  // namespace roofcast

#include "roofcast/calibration/calibrate.hpp"

#include <array>
#include <optional>
#include <utility>

#include "roofcast/base/format.hpp"
#include "roofcast/calibration/fit.hpp"
#include "roofcast/device/device_file.hpp"
#include "roofcast/device/names.hpp"

namespace roofcast {
namespace {

using DriverFacts = std::array<std::pair<std::string_view, double>, 6>;

DriverFacts driver_facts(const calibration::Card& card) {
  return {{{"sm_count", card.sm_count},
           {"clock.boost_mhz", card.max_mhz},
           {"l2.bytes", card.l2_bytes},
           {"dram.bytes", card.dram_bytes},
           {"dram.reported_bytes", card.dram_bytes},
           {"dram.bytes_per_second", card.dram_bytes_per_second}}};
}

/// Returns the architecture with what the driver says, and nothing measured.
Device uncalibrated_device(const calibration::Card& card, const std::string& architecture) {
  std::string text = formatted("format = 1\ninherits = \"{}\"\n", architecture);
  for (const auto& [key, value] : driver_facts(card)) {
    text += formatted("{} = {{ value = {}, kind = \"datasheet\", source = \"{}\" }}\n", key, value, driver_source);
  }
  Device device = parse_device(text, "the recording's card");
  device.name = device.title = card.name;
  return device;
}

/// A card that is sold under the same name with other SMs, or that is partitioned, is another card.
std::optional<Device> built_in_twin(const Device& device) {
  try {
    Device twin = load_device(card_file(device.title));
    const bool same = twin.sm_count == device.sm_count &&
                      twin.architecture.compute_capability == device.architecture.compute_capability;
    return same ? std::optional(std::move(twin)) : std::nullopt;
  } catch (const Error&) {
    return std::nullopt;
  }
}

/// The driver replaces what the twin only borrowed or estimated.
Device with_driver_facts(const Device& twin, const Device& plain, const DriverFacts& facts) {
  DeviceDraft draft(twin);
  for (const auto& [key, value] : facts) {
    if (origin_of(twin, key).kind != SourceKind::datasheet) draft.state(find_figure(key), value, origin_of(plain, key));
  }
  return std::move(draft).finish();
}

}  // namespace

std::string calibrated_device_file(std::string_view recording_json) {
  const calibration::Recording recording = calibration::parse_recording(recording_json);
  const DriverFacts facts = driver_facts(recording.card);
  const std::string architecture = formatted("sm_{}", recording.card.compute_capability);
  const Device plain = uncalibrated_device(recording.card, architecture);
  const std::optional<Device> twin = built_in_twin(plain);
  const Device start = twin ? with_driver_facts(*twin, plain, facts) : plain;

  calibration::Fit fit(start);
  calibration::fit_sm(recording, fit);
  calibration::fit_card(recording, fit);
  const Device device = std::move(fit).finish();

  return device_layer_text(device, architecture, [&](const Figure& figure) {
    const bool is_fact = origin_of(plain, figure.key).source == driver_source;
    return is_fact || figure.value_in(device) != figure.value_in(plain) ||
           origin_of(device, figure.key).kind != origin_of(plain, figure.key).kind;
  });
}

}  // namespace roofcast

#pragma once

#include <string>
#include <string_view>

// Calibration turns the results of microbenchmarks into a device file. A Recording holds each probe's times as a table.
// A Fit starts from the nearest known card, and replaces each figure that the recording settles: those of one SM
// (sm_figures) and those of the whole card (card_figures).
namespace roofcast {

/// Returns the text of a device file for the card of a recording (docs/calibration.md). What the recording does not
/// give comes from the built-in card of that name or, if there is none, from the architecture.
std::string calibrated_device_file(std::string_view recording_json);

}  // namespace roofcast

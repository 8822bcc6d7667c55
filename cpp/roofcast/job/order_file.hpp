// A recording keeps its turns in a text file of their own, with one line of whole numbers for each.
#pragma once

#include "roofcast/job/recording.hpp"
#include "roofcast/job/recording_folder.hpp"

namespace roofcast {

std::string order_text(const std::vector<Turn>& order);

/// The job has so many steps. A file of the first form has no times of the host.
std::vector<Turn> read_order(const StoredFile& file, std::int64_t steps);

}  // namespace roofcast

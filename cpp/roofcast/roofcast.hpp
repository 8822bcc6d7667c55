// This is the C++ library's interface, and needs only the standard library. docs/architecture.md has an example.
//
// The headers below are the public ones. Those that they include are installed too, but only for the types that these
// name. All bad input throws a roofcast::Error.
#pragma once

#include "roofcast/base/error.hpp"

// These find a card, change its figures, and load a kernel.
#include "roofcast/device/catalog.hpp"
#include "roofcast/device/figures.hpp"
#include "roofcast/loading/load.hpp"

// These analyses need no kernel.
#include "roofcast/analysis/latency_hiding.hpp"
#include "roofcast/analysis/occupancy.hpp"
#include "roofcast/analysis/roofline.hpp"
#include "roofcast/analysis/transfer.hpp"
#include "roofcast/analysis/warp_access.hpp"

// These predict a launch, advise on it, and rank its configurations.
#include "roofcast/advice/advice.hpp"
#include "roofcast/model/predict.hpp"
#include "roofcast/sweep/sweep.hpp"

// These read, record and total whole jobs.
#include "roofcast/job/launch_file.hpp"
#include "roofcast/job/run.hpp"
#include "roofcast/job/total.hpp"

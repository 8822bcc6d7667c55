#pragma once

#include <string>
#include <string_view>

#include "roofcast/job/recorder/messages.hpp"
#include "roofcast/job/values/evaluator.hpp"

// Copies and memsets of one row only move pieces. Those with gaps between their rows are steps.
namespace roofcast::values {

using messages::Rows;

/// The source holds the rows without gaps, from its offset 0.
void write_rows(MemoryMap& memory, const Rows& to, const Piece::Source& source, const Trust& trust = {});
void copy_rows(MemoryMap& memory, const Rows& to, const Rows& from);
/// Returns them without gaps, and lowers `trust` to theirs.
std::string read_rows(const MemoryMap& memory, const Rows& from, Evaluator& evaluator, Trust& trust);

}  // namespace roofcast::values

#pragma once

#include "roofcast/sass/decode/effect.hpp"

// A taint says what a value depends on, as bits that effects pass from their inputs to their results.
namespace roofcast::sass {

using Taint = u64;

namespace taint {

/// An axis is a dimension of the grid or an open loop. Each has a bit for "varies along it", and one for "not
/// linearly".
inline constexpr int grid_axes = 3;
inline constexpr int axes = 14;
inline constexpr int loop_axes = axes - grid_axes;
inline constexpr int non_affine_shift = 16;

constexpr Taint varies(int axis) { return Taint{1} << axis; }
constexpr Taint non_affine_along(int axis) { return varies(axis) << non_affine_shift; }
inline constexpr Taint any_axis = varies(axes) - 1;
inline constexpr Taint any_block = varies(grid_axes) - 1;
inline constexpr Taint any_loop = any_axis & ~any_block;

/// Returns the taint after a nonlinear operation on a value.
constexpr Taint non_affine(Taint from) { return from | (from & any_axis) << non_affine_shift; }

/// The value differs between the threads of a block, or may.
inline constexpr Taint thread = Taint{1} << axes;

/// The value came from another thread, through a shuffle, a vote, a counter or shared memory.
inline constexpr Taint exchanged = thread << non_affine_shift;

/// The value was left as it was when iterations were skipped.
inline constexpr Taint stale = thread << 1;

/// The value was read by a loop that searches what other blocks have published, as in a scan's look-back.
inline constexpr Taint published = stale << non_affine_shift;

/// Tells whether a value does not follow one of the axes in `along` linearly.
constexpr bool is_non_affine_along(Taint from, Taint along) { return (from & along << non_affine_shift) != 0; }

/// Returns the axes along which a value varies, and does so linearly.
constexpr Taint linear_axes(Taint from) { return from & any_axis & ~(from >> non_affine_shift); }

/// A source is a buffer, or something else whose values are assumed. The last bit serves all that come later.
inline constexpr int sources = 10;
constexpr Taint source(int index) { return Taint{1} << (32 + (index < sources ? index : sources - 1)); }
inline constexpr Taint any_source = ((Taint{1} << sources) - 1) << 32;

/// Comparisons share these bits, so a set bit says only that one may have gone into the value.
inline constexpr int comparisons = 32 - sources;
constexpr Taint comparison(int number) { return Taint{1} << (32 + sources + number % comparisons); }
inline constexpr Taint any_comparison = ~Taint{0} << (32 + sources);

}  // namespace taint
}  // namespace roofcast::sass

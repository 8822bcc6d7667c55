#pragma once

#include "roofcast/sass/decode/effect.hpp"

// The walk lays out the generic address space with a region of 2^40 bytes for each memory and each buffer.
namespace roofcast::sass {

inline constexpr int region_bits = 40;
inline constexpr u64 shared_region = 2;
inline constexpr u64 local_region = 3;
inline constexpr u64 parameter_region = 4;
inline constexpr u64 code_region = 5;
inline constexpr u64 workspace_region = 6;  ///< It serves a cooperative launch that is executed.
inline constexpr u64 constant_region = 7;   ///< It holds the __constant__ variables of a launch that is executed.

/// Above these bytes, a shared address holds the rank of its block in the cluster.
inline constexpr u32 shared_window_bytes = 1 << 24;

constexpr u64 start_of(u64 region) { return region << region_bits; }
/// An address a little before a region's start still belongs to it.
constexpr u64 region_of(u64 address) { return (address + (u64{1} << (region_bits - 2))) >> region_bits; }

}  // namespace roofcast::sass

// All the libraries name types by cudaDataType_t, and take scalars from the host or the device.
#pragma once

#include <optional>

#include "roofcast/library/call.hpp"
#include "roofcast/library/computation.hpp"

namespace roofcast::runtime {

using Data = const void*;

// These are values of cudaDataType_t.
inline constexpr int real_f32 = 0;
inline constexpr int real_f64 = 1;
inline constexpr int real_f16 = 2;
inline constexpr int real_i8 = 3;
inline constexpr int complex_f32 = 4;
inline constexpr int complex_f64 = 5;
inline constexpr int complex_f16 = 6;
inline constexpr int real_i32 = 10;
inline constexpr int real_bf16 = 14;
inline constexpr int real_i64 = 24;
inline constexpr int real_e4m3 = 28;
inline constexpr int real_e5m2 = 29;

library::Number number_of(int type);

/// Returns nothing for a type that the timing lacks.
std::optional<library::DataType> timed_type(library::Number type);

/// One on the host is read at once.
library::Array scalar_at(Data scalar, int type, bool on_device);

/// Answers a library's GetProperty, and returns whether it could.
bool put_version_part(int part, int* value, const std::array<int, 3>& version);

}  // namespace roofcast::runtime

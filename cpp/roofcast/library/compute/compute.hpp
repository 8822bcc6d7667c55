// This folder works out a library call's values on the host. Arrays are read a tile at a time into float, double or
// complex numbers (tiles.hpp), so each formula is written once for all types and layouts.
#pragma once

#include <cstddef>
#include <functional>
#include <vector>

#include "roofcast/library/computation.hpp"

namespace roofcast::library {

/// Returns where the host holds the byte at a device address. The rest of its matrix lies around it.
using HostPlace = std::function<std::byte*(std::uint64_t address)>;

struct Access {
  const Array* array = nullptr;
  bool read = false;
  bool written = false;
};

/// Leaves out the arrays that are absent, or multiplied by a constant 0.
std::vector<Access> accesses_of(const Computation& computation);

bool can_compute(const Computation& computation);

/// Estimates the time of `compute` on one core.
double host_seconds(const Computation& computation);

/// Counts the arithmetic of a matrix product, and is 0 for the other formulas.
double product_flops(const Computation& computation);

void compute(const Computation& computation, const HostPlace& memory);

}  // namespace roofcast::library

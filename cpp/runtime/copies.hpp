#pragma once

#include "streams.hpp"

namespace roofcast::runtime {

struct Extent {
  size_t width = 0;  ///< It is in bytes, but in elements for an array.
  size_t height = 1;
  size_t depth = 1;
};

/// This is one end of a copy.
struct Place {
  Address address = 0;
  size_t pitch_bytes = 0;
  size_t slice_bytes = 0;
};

/// The direction follows from the addresses.
Work copying(const Place& to, const Place& from, const Extent& extent);
Work filling(const Place& to, std::uint32_t value, size_t element_bytes, const Extent& extent);

/// The parameters are a cudaMemcpy3DParms.
Work copying_3d(const void* parameters);

/// These move values between the host's own memory and the recorder, and take no time.
void write_values(Address to, std::string_view bytes);
void read_values(char* to, Address from, size_t bytes);

/// The host waits for a call that has no stream.
void copy_now(const Work& work);

}  // namespace roofcast::runtime

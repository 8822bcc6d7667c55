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

/// This is cudaMemcpyKind. The direction follows from the addresses, so it is only checked.
enum Direction : std::uint8_t { host_to_host, host_to_device, device_to_host, device_to_device, any_direction };

struct CopyWork {
  Place to, from;
  Extent extent;
  int kind = any_direction;

  void operator()(const messages::Queue& queue) const;
};

struct FillWork {
  Place to;
  std::uint32_t value = 0;
  size_t element_bytes = 1;
  Extent extent;

  void operator()(const messages::Queue& queue) const;
};

/// These check what they are given as the card would.
Work copying(const Place& to, const Place& from, const Extent& extent, int kind = any_direction);
Work filling(const Place& to, std::uint32_t value, size_t element_bytes, const Extent& extent);
Work copying_to_symbol(const void* symbol, Address from, size_t bytes, size_t offset, int kind);
Work copying_from_symbol(Address to, const void* symbol, size_t bytes, size_t offset, int kind);

/// These move values between the host's own memory and the recorder, and take no time.
void write_values(Address to, std::string_view bytes);
void read_values(char* to, Address from, size_t bytes);

/// The host waits for a call that has no stream.
void copy_now(const Work& work);

/// Defines a call that does `now` with the work that is `made` of the further parameters, and one that takes a stream.
#define ROOFCAST_STREAMED(call, now, type, name, streamed_name, made, ...) \
  ROOFCAST_EXPORT int name(__VA_ARGS__) {                                  \
    return call([&] {                                                      \
      const Work work = made;                                              \
      now;                                                                 \
    });                                                                    \
  }                                                                        \
  ROOFCAST_EXPORT int streamed_name(__VA_ARGS__, Stream* stream) {         \
    return call([&] { submit(stream, made, type); });                      \
  }
#define ROOFCAST_COPY(...) ROOFCAST_STREAMED(runtime_call, copy_now(work), copy_node, __VA_ARGS__)
#define ROOFCAST_DRIVER_COPY(...) ROOFCAST_STREAMED(driver_call, copy_now(work), copy_node, __VA_ARGS__)
/// The host does not wait for a memset.
#define ROOFCAST_FILL(...) ROOFCAST_STREAMED(runtime_call, submit(nullptr, work, fill_node), fill_node, __VA_ARGS__)

}  // namespace roofcast::runtime

#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "roofcast/base/geometry.hpp"
#include "roofcast/workload/access.hpp"

namespace roofcast::sass {

enum class Element : std::uint8_t { i8, u8, i16, u16, i32, u32, i64, u64, f8, f16, bf16, f32, f64 };

/// Says what loads from a buffer return.
struct Contents {
  enum class Kind : std::uint8_t {
    /// Floats are uniform in [0.5, 1.5), and integers below 100. That is an assumption if it steers anything.
    unstated,
    uniform,  ///< Values lie in [low, high).
    /// Element i is low + i * step, rounded down for integers. This suits sorted indices, row offsets and constants.
    ramp,
    data,  ///< The values are in `bytes`.
  };
  Kind kind = Kind::unstated;
  Element element = Element::f32;
  double low = 0;
  double high = 0;
  double step = 0;
  std::shared_ptr<const std::string> bytes;
  /// Gives up to 4 bytes of a recorded buffer, if the host put them there. The rest is unstated, whatever `kind` says.
  std::function<std::optional<std::uint32_t>(std::int64_t offset_bytes, int bytes)> known{};
  /// If false, `element` is unknown, and an unstated value has the type that its load's user expects.
  bool typed = true;
};

/// Says how the copy engine (TMA) sees a buffer. Dimensions are in the order of its coordinates: the contiguous one
/// first. The 128 bytes of a tensor map begin with the address of its buffer.
struct TensorMap {
  int element_bytes = 0;
  std::vector<std::int64_t> extents;  ///< These count elements. An ordinary buffer has none.
  std::vector<std::int64_t> strides_bytes;
  std::vector<std::int64_t> box;  ///< One copy moves a box of this many elements.
};

struct BoundBuffer {
  Buffer buffer;  ///< A texture has texel_bytes.
  Contents contents;
  bool filtered = false;
  TensorMap tensor_map{};
};

/// Pointers to buffer i hold this address. The gaps let an address name its buffer, even a little out of bounds.
constexpr std::uint64_t buffer_address(int index) { return static_cast<std::uint64_t>(index + 16) << 40; }
/// A texture object for buffer i holds this handle.
constexpr std::uint64_t texture_handle(int index) { return static_cast<std::uint64_t>(index) + 1; }

/// The arguments of this launch have been checked against the kernel's parameters and laid out as the driver would.
struct BoundLaunch {
  Dim3 grid;
  Dim3 block;
  std::int64_t dynamic_shared_bytes = 0;
  std::vector<std::string> parameters;  ///< Holds the bytes of each of KernelCode::parameters.
  std::vector<BoundBuffer> buffers;
  std::vector<std::string> assumptions;  ///< These concern the arguments. The caller of the walk reports them.
  Dim3 cluster;                          ///< The cluster is measured in blocks.
  /// Holds what the host copied to __constant__ and __device__ variables, by symbol, in place of their initial bytes.
  std::map<std::string, std::shared_ptr<const std::string>> variables;
};

}  // namespace roofcast::sass

namespace roofcast {

/// These arguments need no reading: the members are those of a BoundLaunch.
struct LaidOutArguments {
  std::vector<std::string> parameters;
  std::vector<sass::BoundBuffer> buffers;
  std::map<std::string, std::shared_ptr<const std::string>> variables;
};

}  // namespace roofcast

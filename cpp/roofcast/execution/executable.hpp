#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "roofcast/execution/texture.hpp"
#include "roofcast/listing/kernel_code.hpp"
#include "roofcast/sass/arguments/bound_launch.hpp"
#include "roofcast/sass/decode/parameter_reads.hpp"

// This folder executes machine code on the CPU, for its values alone.
//
// An *executable* is a kernel decoded with all its effects, by the same rules as for a walk. Its *flow* says which
// branches decide whether each piece of code runs, and its *accesses* say which pointers each memory instruction
// follows. A *goal* names the results that are wanted. The *slice* is the part of the code that reaches them, and a
// *plan* is that slice in a form that runs fast: *runs* of *operations* on *rows* of 32 lanes. A *warp* follows the
// runs along one or more *paths*, a *cluster* takes turns among its warps, and a launch reads and writes *segments*.
namespace roofcast::execution {

/// An address may come from a root, which is eight bytes among the parameters or a variable's address.
struct Root {
  int parameter_offset = -1;  ///< The offset is in constant bank 0.
  std::string symbol{};
  auto operator<=>(const Root&) const = default;
};

/// Describes an instruction that may reach global memory.
struct GlobalAccess {
  int instruction = 0;
  bool reads = false;
  bool writes = false;
  std::vector<int> roots{};                ///< Its address may follow from the roots with these indices.
  bool through_memory = false;             ///< Its address may be a pointer that was loaded.
  bool depends_on_data = false;            ///< Memory's contents decide its address, or whether it runs.
  std::vector<int> stored_roots{};         ///< It may store these pointers.
  std::optional<sass::Element> element{};  ///< It stores this type, where the code shows that.
};

/// Instructions are given by their indices.
struct Goal {
  std::set<int> stored{};    ///< Their stores must happen.
  std::set<int> observed{};  ///< Their addresses are wanted.
  /// Further branches may be followed: those that decide about loops and long pieces of code, or all.
  enum class Branches : std::uint8_t { none, costly, all } branches = Branches::none;
  bool all_addresses = false;  ///< Every access is observed, in whatever memory.
  bool prints = false;
  std::set<int> unobserved{};  ///< `all_addresses` skips these, unless they may reach shared memory.
  auto operator<=>(const Goal&) const = default;
};

/// Says what a slice asks for.
struct Demands {
  std::set<int> loads;            ///< It reads the values of these instructions from global memory.
  bool constants = false;         ///< It reads __constant__ variables.
  bool executable = true;         ///< If false, the result of one of its instructions is not worked out.
  bool order_matters = false;     ///< Its blocks may see each other's results, so they cannot share cores.
  std::int64_t instructions = 0;  ///< This is the length of its code.
  sass::ParameterReads parameters{false};
};

/// The bounds are offsets within a segment.
struct Touched {
  std::int64_t begin = INT64_MAX;
  std::int64_t end = 0;

  [[nodiscard]] bool empty() const { return begin >= end; }
  void add(const Touched& other) { *this = {std::min(begin, other.begin), std::max(end, other.end)}; }
};

/// A segment is device memory that lies in the host's.
struct Segment {
  std::uint64_t address = 0;
  std::int64_t bytes = 0;
  std::byte* data = nullptr;
  bool writable = false;
  std::byte* marks = nullptr;  ///< If not null, this has a byte for each of `data`, which a store there makes 1.
};

/// Describes one warp's access to memory.
struct ObservedAccess {
  int instruction = 0;
  int width_bytes = 0;
  std::uint32_t lanes = 0;
  std::span<const std::uint64_t, warp_size> addresses;
};

struct Launch {
  sass::BoundLaunch shape;  ///< It has no buffers, and its parameters hold real addresses.
  /// The module's __device__ variables lie at these addresses.
  const std::map<std::string, std::uint64_t>* variables = nullptr;
  std::map<std::string, std::string> constants{};  ///< These replace the initial bytes of __constant__ variables.
  std::vector<Segment> segments{};                 ///< They are in order and disjoint. Elsewhere loads give zeros.
  /// The key is the low word of the handle, which is a root like a pointer.
  std::map<std::uint32_t, Texture> textures{};
};

struct Options {
  std::int64_t instruction_limit = INT64_MAX;
  /// A *probe* runs only these blocks, counted along x first, and lets a warp that waits for another block end.
  std::vector<std::int64_t> probed_blocks{};
  std::function<void(const ObservedAccess&)> observe{};  ///< One thread at a time calls this.
  /// The run is long, so it takes all cores where it can, while the caller's thread calls this. False stops it.
  std::function<bool(std::int64_t instructions)> watch{};
};

struct Outcome {
  enum class Ending : std::uint8_t { finished, over_limit, stuck } ending = Ending::finished;
  std::int64_t instructions = 0;  ///< Counts the instructions of warps within the slice.
  /// These count all instructions of the code that was passed through, in the slice or not.
  std::int64_t passed_instructions = 0;
  std::int64_t longest_warp_instructions = 0;
  std::vector<Touched> read{};  ///< This and the next are indexed by segment.
  std::vector<Touched> written{};
  std::uint64_t stray_address = 0;  ///< Some load or wanted store met no segment at this address.
  std::string printed{};
};

struct Code;
struct Plan;

/// Several threads may use one at the same time.
class Executable {
 public:
  explicit Executable(const KernelCode& code);
  ~Executable();

  /// Returns the accesses of a launch whose pointers are these.
  [[nodiscard]] const std::vector<GlobalAccess>& accesses(const std::vector<Root>& roots) const;
  [[nodiscard]] const Demands& demands(const Goal& goal) const;
  [[nodiscard]] Outcome run(const Goal& goal, const Launch& launch, const Options& options = {}) const;

  /// Tells whether it calls printf, other than before it traps.
  [[nodiscard]] bool prints() const;
  /// Tells whether it changes memory by instructions that are not executed, such as those of TMA.
  [[nodiscard]] bool is_opaque() const;

 private:
  const Plan& plan(const Goal& goal) const;

  std::unique_ptr<const Code> code_;
  mutable std::mutex mutex_;
  mutable std::map<std::vector<Root>, std::vector<GlobalAccess>> accesses_;
  mutable std::map<Goal, std::unique_ptr<const Plan>> plans_;
};

}  // namespace roofcast::execution

#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "roofcast/job/recording.hpp"
#include "roofcast/sass/arguments/bound_launch.hpp"

// This folder knows what a program's device memory holds, and works it out only when somebody needs it.
//
// Memory is a map of *pieces*, each with its *source*: a word, a *buffer* of real bytes, a *guess*, or the *output* of
// a *step* that has not run. A step is some *work*, such as a launch, with the pieces that it found. So the steps form
// a graph, and one whose outputs are all overwritten unread simply goes away. A *need* asks for the bytes of some
// pieces. The *evaluator* then runs the steps behind them, within a *budget* of instructions, and guesses the outputs
// of the rest.
namespace roofcast::values {

/// Holds bytes in the host's memory that start as zeros, and take room only where they are written.
class Buffer {
 public:
  /// `used_bytes` are those that will be written, which count as held.
  Buffer(std::int64_t bytes, std::int64_t used_bytes);
  ~Buffer();
  Buffer(const Buffer&) = delete;
  Buffer& operator=(const Buffer&) = delete;
  Buffer(Buffer&&) = delete;
  Buffer& operator=(Buffer&&) = delete;

  /// Counts what all buffers of this thread hold.
  static std::int64_t held_bytes();
  /// Says that its bytes are about to change.
  void renew();

  std::byte* data = nullptr;
  const std::int64_t bytes;
  std::uint64_t version = 0;  ///< No other contents of any buffer have the same.
  bool from_host = false;     ///< It holds what the host copied, unchanged.

 private:
  std::int64_t used_bytes_;
};

/// Returns a buffer with what the host copies in.
std::shared_ptr<Buffer> buffer_with(std::string_view bytes);

/// Guessed values are plausible: finite, of their type, and a hash of their place.
struct Guess {
  std::optional<sass::Element> element{};  ///< If it is unset, the bits are a small number as any type of float.
  bool either_sign = false;
  std::shared_ptr<const std::string> sample{};  ///< If it is set, the values are these bytes, repeated.
  bool operator==(const Guess&) const = default;
};

/// Says how far values can be trusted.
struct Trust {
  enum class Level : std::uint8_t { exact, follows_guess, guessed } level = Level::exact;
  std::shared_ptr<const std::string> guessed_work{};  ///< It names the work whose outputs were guessed.

  [[nodiscard]] bool exact() const { return level == Level::exact; }
  void lower_to(const Trust& other) { *this = other.level > level ? other : *this; }
  bool operator==(const Trust&) const = default;
};

struct Output;

struct Piece {
  using Source = std::variant<std::uint32_t, std::shared_ptr<Buffer>, Guess, std::shared_ptr<Output>>;

  MemoryRange range;
  Source source;
  /// Subtracted from an address, it gives the offset in a buffer or a word, or the address in an output.
  std::uint64_t shift = 0;
  Trust trust{};

  /// Tells whether its bytes are known, and are not themselves a guess.
  [[nodiscard]] bool is_usable() const { return output() == nullptr && trust.level != Trust::Level::guessed; }
  [[nodiscard]] const std::shared_ptr<Output>* output() const { return std::get_if<std::shared_ptr<Output>>(&source); }
  [[nodiscard]] const std::shared_ptr<Buffer>* buffer() const { return std::get_if<std::shared_ptr<Buffer>>(&source); }
};

/// They are in order, and disjoint. Memory that none covers holds zeros.
using Pieces = std::vector<Piece>;

/// Tells whether any of them is a guess, or follows from one.
bool holds_guess(const Pieces& pieces);

/// It has no bytes if they do not meet.
MemoryRange overlap_of(const MemoryRange& first, const MemoryRange& second);
/// Returns the least range that holds both. One without bytes adds nothing.
MemoryRange hull_of(const MemoryRange& first, const MemoryRange& second);

Pieces pieces_within(const Pieces& pieces, const MemoryRange& range);
/// Puts `inner`, which lie in the range, in place of what was there.
void replace_range(Pieces& pieces, const MemoryRange& range, const Pieces& inner);

/// Replaces the outputs that are known by now with what they hold.
void resolve(Pieces& pieces);

/// Writes a piece that is no output to the place of its first byte.
void write_out(const Piece& piece, std::byte* to);

/// It is equal only for pieces that hold the same at the same offsets from `start`. None may be an output.
std::uint64_t identity_of(const Pieces& pieces, std::uint64_t start);

/// Holds the pieces of one process's whole memory.
class MemoryMap {
 public:
  void put(const Piece& piece);
  void forget(const MemoryRange& range);
  void copy(const MemoryRange& to, std::uint64_t from);
  [[nodiscard]] Pieces within(const MemoryRange& range) const;
  /// Resolves all pieces, which lets go of the steps that have run.
  Pieces all();

 private:
  void split_at(std::uint64_t address);

  std::map<std::uint64_t, Piece> pieces_;
};

}  // namespace roofcast::values

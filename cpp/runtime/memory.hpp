#pragma once

#include <string_view>

#include "contexts.hpp"

namespace roofcast::runtime {

inline constexpr size_t allocation_alignment_bytes = 512;
inline constexpr size_t large_page_bytes = 2 << 20;

struct Pool;

/// These pages of managed memory were advised or prefetched.
struct RangeNote {
  Address begin = 0, end = 0;
  int attribute = 0, value = 0;
};

/// It is part of one large anonymous mapping. The recorder holds the values of all but the host's own memory.
struct Allocation {
  enum class Kind : std::uint8_t { device, managed, pinned, registered, reserved };
  Address address = 0;
  size_t bytes = 0;
  Kind kind = Kind::device;
  bool variable = false;  ///< It belongs to a module, and lasts as long.
  bool shared = false;    ///< Both the host and kernels use it.
  const Context* context = nullptr;
  unsigned flags = 0;     ///< Memory of the host was asked for with these.
  Pool* pool = nullptr;   ///< It counts in this pool while it is in use.
  bool in_use = true;     ///< Memory of a graph is in use only from the node that allocates it until it is freed.
  bool of_graph = false;  ///< It keeps its address until the last graph that allocates it is gone.

  size_t reached_bytes = 0;        ///< A reserved range has been mapped up to here.
  std::vector<RangeNote> notes{};  ///< A later one overrides an earlier.

  [[nodiscard]] bool on_host() const { return kind == Kind::pinned || kind == Kind::registered; }
  [[nodiscard]] bool lies_with_recorder() const { return shared || !on_host(); }
};

/// `symbol` names a managed variable of that module.
Address allocate(size_t bytes, Allocation::Kind kind, int module = -1, std::string_view symbol = {});
/// Takes addresses alone. The allocation is not in use yet.
Allocation& reserve(size_t bytes, Allocation::Kind kind, size_t alignment_bytes = 0, int module = -1,
                    std::string_view symbol = {});
/// Counts the allocation in, or out of, the card's memory and its pool. Throws if there is no room.
void set_in_use(Allocation& allocation, bool in_use);
/// Does the same for bytes that have no address.
void count_use(Allocation::Kind kind, size_t bytes, bool taken, size_t padding_bytes = 0);
void count_in_pool(Pool& pool, size_t bytes, bool taken);
size_t free_card_bytes();

/// Notes memory that the program has itself.
Allocation& add_registered(Address address, size_t bytes);
/// Notes a variable that the recorder has placed.
void add_variable(Address address, size_t bytes);
void release(Address address);

/// Frees everything that the program allocated in the context.
void release_all(const Context* context);

/// Returns null for ordinary host memory.
Allocation* allocation_at(Address address);
/// Tells whether any allocation lies in the range.
bool overlaps_allocation(Address address, size_t bytes);

/// Returns a number that no allocation has, and that the recorder will find among a launch's parameters.
Address new_handle();

size_t pitch_for(size_t width_bytes);

size_t whole_pages(size_t bytes);

}  // namespace roofcast::runtime

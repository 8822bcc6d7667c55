#pragma once

#include "memory.hpp"

// Memory that both the host and kernels use: managed memory, and pinned memory that kernels are given.
//
// The recorder holds its values. The host's pages are *closed*, so that its first touch of one faults. That *opens*
// some pages, with their values, and the next work for the card *hands them over* again.
namespace roofcast::runtime {

/// With `open`, the host's pages hold its values now.
void share(Allocation& allocation, bool open);
void stop_sharing(const Allocation& allocation);

/// Opens the pages that a call, which cannot fault, is about to use.
void open_pages(Address address, size_t bytes);
/// Tells whether any of those bytes may be shared. It takes no lock.
bool may_be_shared(Address address, size_t bytes);

/// Comes before any work for the card.
void hand_over_pages();
/// Comes before a launch with these arguments.
void share_host_memory_in(std::string_view arguments);
/// Comes when the host has waited: memory that the program registered gets its kernels' results.
void fetch_registered_memory();

}  // namespace roofcast::runtime

#include "shared_pages.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <cstring>
#include <map>
#include <set>

#include "copies.hpp"
#include "roofcast/base/hash.hpp"

namespace roofcast::runtime {
namespace {

// The driver moves managed memory in blocks of 64 KiB, and in up to 2 MiB where the host reads on.
constexpr size_t least_opened_bytes = 64 << 10;
constexpr size_t most_opened_bytes = 2 << 20;
/// Each open range is a mapping, of which Linux allows 65,530.
constexpr size_t most_open_ranges = 16'000;

struct OpenRange {
  size_t bytes = 0;
  std::optional<std::uint64_t> hash{};  ///< It covers the values that the recorder has.
};

struct SharedPages {
  std::map<Address, OpenRange> open;
  std::set<Address> registered;  ///< Kernels were given these allocations since the host last waited.
  struct sigaction earlier_handler{};
};

std::atomic<Address> lowest_shared = UINT64_MAX, highest_shared = 0;

void map_anew(Address address, size_t bytes, int protection) {
  require(mmap(pointer_to(address), bytes, protection, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED, -1,
               0) != MAP_FAILED,
          Status::out_of_memory);
}

/// Returns the bytes of a range of pages that lie within their allocation.
std::string_view values_in(Address address, size_t bytes) {
  const Allocation& allocation = *allocation_at(address);
  return {pointer_to(address), std::min<size_t>(bytes, allocation.address + allocation.bytes - address)};
}

/// Opens the closed pages from the one at this address on, and returns the end of what is open there.
Address open_from(Address address, const Allocation& allocation) {
  auto& open = lasting<SharedPages>().open;
  if (open.size() >= most_open_ranges) hand_over_pages();
  const auto next = open.upper_bound(address);
  const Address earlier_end = next == open.begin() ? 0 : std::prev(next)->first + std::prev(next)->second.bytes;
  if (earlier_end > address) return earlier_end;

  const Address begin = std::max(address - (address - allocation.address) % least_opened_bytes, earlier_end);
  const size_t wanted_bytes = earlier_end == begin
                                  ? std::clamp(2 * std::prev(next)->second.bytes, least_opened_bytes, most_opened_bytes)
                                  : least_opened_bytes;
  const Address end = std::min({begin + wanted_bytes, allocation.address + whole_pages(allocation.bytes),
                                next == open.end() ? UINT64_MAX : next->first});
  const size_t used_bytes = values_in(begin, end - begin).size();

  // Other threads must not see the pages before they hold their values.
  auto* const filled =
      static_cast<char*>(mmap(nullptr, end - begin, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  require(filled != MAP_FAILED, Status::out_of_memory);
  if (allocation.kind == Allocation::Kind::managed)
    send(messages::Migration{begin, static_cast<std::int64_t>(used_bytes)});
  read_values(filled, begin, used_bytes);
  open[begin] = {end - begin, hash_bytes({filled, used_bytes})};
  require(mremap(filled, end - begin, end - begin, MREMAP_MAYMOVE | MREMAP_FIXED, pointer_to(begin)) != MAP_FAILED,
          Status::out_of_memory);
  return end;
}

void on_fault(int number, siginfo_t* fault, void* context) {
  const int error = errno;
  const Address address = address_of(fault->si_addr);
  bool opened = false;
  if (may_be_shared(address, 1)) {
    driver_call([&] {
      const Allocation* allocation = allocation_at(address - address % getpagesize());
      if (allocation != nullptr && allocation->shared) opened = open_from(address, *allocation) > address;
    });
  }
  errno = error;
  if (opened) return;
  const struct sigaction& earlier = lasting<SharedPages>().earlier_handler;
  if ((earlier.sa_flags & SA_SIGINFO) != 0) return earlier.sa_sigaction(number, fault, context);
  if (earlier.sa_handler != SIG_DFL && earlier.sa_handler != SIG_IGN) return earlier.sa_handler(number);
  sigaction(SIGSEGV, &earlier, nullptr);
  raise(SIGSEGV);
}

/// The program may have set a handler of its own since the last time.
void handle_faults() {
  struct sigaction own{}, earlier{};
  own.sa_sigaction = on_fault;
  own.sa_flags = SA_SIGINFO | SA_RESTART | SA_NODEFER;
  sigaction(SIGSEGV, &own, &earlier);
  if (earlier.sa_sigaction != on_fault) lasting<SharedPages>().earlier_handler = earlier;
}

}  // namespace

void share(Allocation& allocation, bool open) {
  if (std::exchange(allocation.shared, true)) return;
  handle_faults();
  lowest_shared = std::min(lowest_shared.load(), allocation.address);
  highest_shared = std::max<Address>(highest_shared, allocation.address + whole_pages(allocation.bytes));
  if (open) {
    lasting<SharedPages>().open[allocation.address] = {whole_pages(allocation.bytes)};
  } else {
    map_anew(allocation.address, whole_pages(allocation.bytes), PROT_NONE);
  }
}

void stop_sharing(const Allocation& allocation) {
  auto& pages = lasting<SharedPages>();
  pages.registered.erase(allocation.address);
  if (!allocation.shared) return;
  pages.open.erase(pages.open.lower_bound(allocation.address),
                   pages.open.lower_bound(allocation.address + allocation.bytes));
  map_anew(allocation.address, whole_pages(allocation.bytes), PROT_READ | PROT_WRITE);
}

bool may_be_shared(Address address, size_t bytes) {
  return address < highest_shared && address + bytes > lowest_shared;
}

void open_pages(Address address, size_t bytes) {
  const Allocation* allocation = allocation_at(address);
  if (allocation == nullptr || !allocation->shared) return;
  const Address end = address + std::min<size_t>(bytes, allocation->address + allocation->bytes - address);
  while (address < end) address = open_from(address, *allocation);
}

void hand_over_pages() {
  auto& pages = lasting<SharedPages>();
  if (pages.open.empty()) return;
  handle_faults();
  const auto open = std::exchange(pages.open, {});
  for (const auto& [address, range] : open) mprotect(pointer_to(address), range.bytes, PROT_READ);
  // Neighbouring ranges that have changed go as one, which the recorder can then use where it lies.
  std::string_view changed;
  for (const auto& [address, range] : open) {
    const std::string_view values = values_in(address, range.bytes);
    if (range.hash == hash_bytes(values)) continue;
    if (changed.data() + changed.size() != values.data()) {
      write_values(address_of(changed.data()), changed);
      changed = {values.data(), 0};
    }
    changed = {changed.data(), changed.size() + values.size()};
  }
  write_values(address_of(changed.data()), changed);
  for (const auto& [address, range] : open) map_anew(address, range.bytes, PROT_NONE);
}

void share_host_memory_in(std::string_view arguments) {
  std::set<Address> registered;
  for (size_t at = 0; at + sizeof(Address) <= arguments.size(); at += sizeof(std::uint32_t)) {
    Address address = 0;
    std::memcpy(&address, &arguments[at], sizeof address);
    Allocation* allocation = allocation_at(address);
    if (allocation != nullptr && allocation->kind == Allocation::Kind::pinned) share(*allocation, true);
    if (allocation != nullptr && allocation->kind == Allocation::Kind::registered)
      registered.insert(allocation->address);
  }
  if (registered.empty()) return;
  // Its pages also hold other things of the program's, so they cannot be closed, and it is copied whole.
  fetch_registered_memory();
  for (const Address address : registered) write_values(address, {pointer_to(address), allocation_at(address)->bytes});
  lasting<SharedPages>().registered = std::move(registered);
}

void fetch_registered_memory() {
  for (const Address address : std::exchange(lasting<SharedPages>().registered, {}))
    read_values(pointer_to(address), address, allocation_at(address)->bytes);
}

}  // namespace roofcast::runtime

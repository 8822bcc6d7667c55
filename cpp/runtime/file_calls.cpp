// The system cannot fault on a closed page as the program does: it fails the call. So the C library's functions that
// pass the program's memory to it open the pages first.
#include <dlfcn.h>
#include <sys/uio.h>

#include <cstdio>

#include "shared_pages.hpp"

namespace roofcast::runtime {
namespace {

void open_for_system(const void* memory, size_t bytes) {
  if (may_be_shared(address_of(memory), bytes)) driver_call([&] { open_pages(address_of(memory), bytes); });
}

void open_for_system(const iovec* parts, int count) {
  for (int i = 0; parts != nullptr && i < count; ++i) open_for_system(parts[i].iov_base, parts[i].iov_len);
}

}  // namespace

/// Defines the C library's function under another name in C++, since its own is declared already.
#define ROOFCAST_OPENING(Result, name, parameters, arguments, opened)                                  \
  ROOFCAST_EXPORT Result opening_##name parameters asm(#name);                                         \
  Result opening_##name parameters {                                                                   \
    static const auto original = reinterpret_cast<decltype(&opening_##name)>(dlsym(RTLD_NEXT, #name)); \
    open_for_system opened;                                                                            \
    return original arguments;                                                                         \
  }

// clang-format off
ROOFCAST_OPENING(ssize_t, read, (int file, void* to, size_t bytes), (file, to, bytes), (to, bytes))
ROOFCAST_OPENING(ssize_t, write, (int file, const void* from, size_t bytes), (file, from, bytes), (from, bytes))
ROOFCAST_OPENING(ssize_t, pread, (int file, void* to, size_t bytes, off_t at), (file, to, bytes, at), (to, bytes))
ROOFCAST_OPENING(ssize_t, pread64, (int file, void* to, size_t bytes, off_t at), (file, to, bytes, at), (to, bytes))
ROOFCAST_OPENING(ssize_t, pwrite, (int file, const void* from, size_t bytes, off_t at), (file, from, bytes, at), (from, bytes))
ROOFCAST_OPENING(ssize_t, pwrite64, (int file, const void* from, size_t bytes, off_t at), (file, from, bytes, at), (from, bytes))
ROOFCAST_OPENING(ssize_t, readv, (int file, const iovec* parts, int count), (file, parts, count), (parts, count))
ROOFCAST_OPENING(ssize_t, writev, (int file, const iovec* parts, int count), (file, parts, count), (parts, count))
ROOFCAST_OPENING(size_t, fread, (void* to, size_t bytes, size_t count, FILE* file), (to, bytes, count, file), (to, bytes * count))
ROOFCAST_OPENING(size_t, fwrite, (const void* from, size_t bytes, size_t count, FILE* file), (from, bytes, count, file), (from, bytes * count))
// clang-format on

}  // namespace roofcast::runtime

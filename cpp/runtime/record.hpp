// A stand-in for a library needs this of the stand-in runtime. All of it is safe from any thread.
#pragma once

#include <vector>

#include "roofcast/library/call.hpp"
#include "roofcast/library/computation.hpp"

/// Begins the definition of a function that programs call. Nothing else is exported.
#define ROOFCAST_EXPORT extern "C" __attribute__((visibility("default")))

/// Defines a function that is listed as uncounted and returns `status`, unless another file gives it a body.
#define ROOFCAST_UNCOUNTED(name, status)             \
  ROOFCAST_EXPORT __attribute__((weak)) int name() { \
    roofcast::runtime::record_uncounted(#name);      \
    return status;                                   \
  }

namespace roofcast::runtime {

/// `operands` are device pointers, in the order of library::operands_of; one that is absent is null.
/// Returns false if the stream cannot take the call.
bool record_call(const library::LibraryCall& call, const std::vector<const void*>& operands, void* stream,
                 const library::Computation& computation = {});

/// Does the same, but the host waits for the stream, and gets the reduction's result.
bool record_call_for_host(const library::LibraryCall& call, const std::vector<const void*>& operands, void* stream,
                          library::Reduction reduction, void* result);

/// The report lists the name, with the number of its calls.
void record_uncounted(const char* name);

}  // namespace roofcast::runtime

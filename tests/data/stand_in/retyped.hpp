// The stand-in declares CUDA's numbers and structures anew. A file that includes this, then the stand-in's sources and
// then NVIDIA's headers, compiles only if the two agree.
#pragma once

#include <cstddef>

#include "record.hpp"

// Without C linkage, the stand-in's functions stay in its namespace and do not clash with NVIDIA's declarations.
#undef ROOFCAST_EXPORT
#define ROOFCAST_EXPORT

#define SAME(ours, theirs) static_assert(static_cast<long>(ours) == static_cast<long>(theirs))
#define SAME_PLACE(Ours, ours, Theirs, theirs) SAME(offsetof(Ours, ours), offsetof(Theirs, theirs))
#define SAME_MEMBER(Ours, ours, Theirs, theirs) \
  SAME_PLACE(Ours, ours, Theirs, theirs);       \
  SAME(sizeof(static_cast<Ours*>(nullptr)->ours), sizeof(static_cast<Theirs*>(nullptr)->theirs))

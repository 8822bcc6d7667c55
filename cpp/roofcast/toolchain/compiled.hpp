#pragma once

#include <string>
#include <vector>

#include "roofcast/base/target.hpp"
#include "roofcast/toolchain/cache.hpp"
#include "roofcast/toolchain/process.hpp"

namespace roofcast::toolchain {

/// Holds what nvcc or ptxas made.
struct Compiled {
  std::string cubin;
  std::string log;    ///< It comes from ptxas -v.
  std::string ptx{};  ///< It comes from nvcc.
  std::vector<std::string> notes{};
};

Fields to_fields(const Compiled& compiled);
Compiled compiled_from(Fields fields);

/// Holds the choices that are made again when nvcc or ptxas refuses.
struct Attempt {
  CodeTarget target;
  bool relocatable = false;
  std::vector<std::string> notes{};

  /// Changes the choices where that would cure the failure, and says whether it did.
  bool adapt_to(const Outcome& failure);

  /// Says so in the notes if it took another release of the tool than the first on the path.
  void note_stand_in(const Outcome& success);
};

/// Code for an old card depends on whether any installed release still builds it, so its key names them all.
void add_other_releases(const std::string& tool, int compute_capability, Fields& key);

}  // namespace roofcast::toolchain

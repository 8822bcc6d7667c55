#pragma once

#include <stdexcept>

namespace roofcast {

/// All bad input raises this. The message names the cause, the place and, where there is one, the remedy.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace roofcast

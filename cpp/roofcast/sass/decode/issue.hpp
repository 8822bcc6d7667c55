#pragma once

#include <array>
#include <cstdint>

#include "roofcast/sass/decode/statement.hpp"
#include "roofcast/workload/operation.hpp"

namespace roofcast::sass {

/// Copies the stall count and the scoreboards that the compiler encoded.
void read_schedule(std::uint64_t high_word, Operation& operation);

/// Counts what instructions read from the two register banks. An operand that an earlier instruction marked .reuse
/// in the same position comes from a cache, until another register of its bank is read there.
class RegisterBanks {
 public:
  void count_reads(const Statement& statement, Operation& operation);

 private:
  std::array<std::array<int, 2>, 3> cached_{};  ///< Holds the register plus one, by position and bank.
};

}  // namespace roofcast::sass

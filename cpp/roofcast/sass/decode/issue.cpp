#include "roofcast/sass/decode/issue.hpp"

#include <algorithm>
#include <utility>

namespace roofcast::sass {

void read_schedule(std::uint64_t high_word, Operation& operation) {
  constexpr int scoreboards = 6;
  const auto field = [high_word](int first_bit, int bits) {
    return static_cast<int>(high_word >> (41 + first_bit) & ((1 << bits) - 1));
  };
  const auto token = [](int scoreboard) {
    return scoreboard < scoreboards ? static_cast<Token>(scoreboard) : no_token;
  };
  operation.stall_cycles = static_cast<std::uint8_t>(std::max(field(0, 4), 1));
  operation.signals = token(field(5, 3));
  operation.releases = token(field(8, 3));
  operation.waits = static_cast<std::uint16_t>(field(11, scoreboards));
}

void RegisterBanks::count_reads(const Statement& statement, Operation& operation) {
  if (operation.pipe > Pipe::fp64) return;
  std::size_t position = 0;
  std::array<int, 2> last_read{-1, -1};  // Each bank has one, as a register that is named twice is read once.
  for (std::size_t i = 1; i < statement.operands.size() && position < cached_.size(); ++i) {
    const Operand& operand = statement.operands[i];
    if (operand.is(Operand::Kind::predicate)) continue;
    const int bank = operand.named.index % 2;
    int& cached = cached_.at(position++).at(bank);
    if (!operand.is(Operand::Kind::value_register) || operand.named.uniform || operand.named.zero()) continue;
    if (cached != operand.named.index + 1 &&
        std::exchange(last_read.at(bank), operand.named.index) != operand.named.index) {
      ++operation.register_reads.at(bank);
      if (operation.pipe == Pipe::fp64) ++operation.register_reads.at(1 - bank);
    }
    cached = operand.has("reuse") ? operand.named.index + 1 : 0;
  }
}

}  // namespace roofcast::sass

#include "roofcast/job/values/rows.hpp"

#include <cstring>

#include "roofcast/job/values/host_work.hpp"

namespace roofcast::values {
namespace {

/// Copying so many bytes takes about as long as one warp instruction.
constexpr std::int64_t bytes_per_instruction = 64;

MemoryRange span_of(const Rows& rows) { return {rows.address, rows.span_bytes()}; }

bool has_gaps(const Rows& rows) { return rows.count > 1 && rows.pitch_bytes != rows.width_bytes; }

void move_rows(std::byte* to, std::int64_t to_pitch_bytes, const std::byte* from, std::int64_t from_pitch_bytes,
               const Rows& shape) {
  for (std::int64_t row = 0; row < shape.count; ++row)
    std::memmove(to + row * to_pitch_bytes, from + row * from_pitch_bytes, shape.width_bytes);
}

void submit_rows(MemoryMap& memory, const Rows& to, const MemoryRange& source, HostFunction function) {
  const auto work = host_work("a copy of rows", {{span_of(to), has_gaps(to), true}, {source, true}},
                              to.count + span_of(to).bytes / bytes_per_instruction, std::move(function));
  submit(step_for(work, nullptr, memory), memory);
}

}  // namespace

void write_rows(MemoryMap& memory, const Rows& to, const Piece::Source& source, const Trust& trust) {
  if (!has_gaps(to) || !trust.exact()) return memory.put({span_of(to), source, to.address, trust});
  submit_rows(memory, to, {}, [to, source](std::span<std::byte* const> operands) {
    for (std::int64_t row = 0; row < to.count; ++row)
      write_out({{static_cast<std::uint64_t>(row * to.width_bytes), to.width_bytes}, source},
                operands[0] + row * to.pitch_bytes);
  });
}

void copy_rows(MemoryMap& memory, const Rows& to, const Rows& from) {
  if (!has_gaps(to) && !has_gaps(from)) return memory.copy(span_of(to), from.address);
  submit_rows(memory, to, span_of(from), [to, from](std::span<std::byte* const> operands) {
    move_rows(operands[0], to.pitch_bytes, operands[1], from.pitch_bytes, to);
  });
}

std::string read_rows(const MemoryMap& memory, const Rows& from, Evaluator& evaluator, Trust& trust) {
  Pieces pieces = memory.within(span_of(from));
  evaluator.work_out(pieces);
  std::string bytes(span_of(from).bytes, '\0');
  auto* const first = reinterpret_cast<std::byte*>(bytes.data());
  for (const Piece& piece : pieces) {
    write_out(piece, first + (piece.range.address - from.address));
    trust.lower_to(piece.trust);
  }
  if (has_gaps(from)) move_rows(first, from.width_bytes, first, from.pitch_bytes, from);
  bytes.resize(from.count * from.width_bytes);
  return bytes;
}

}  // namespace roofcast::values

#include "roofcast/job/values/guessed_outputs.hpp"

#include <algorithm>
#include <cstring>
#include <map>
#include <numeric>

namespace roofcast::values {
namespace {

constexpr std::int64_t sample_instructions = 100'000;
constexpr std::int64_t longest_sample_instructions = 2'000'000;  ///< Even one block may take far more than the rest.
constexpr std::int64_t most_sample_blocks = 256;
constexpr std::int64_t sampled_input_bytes = 1 << 20;
constexpr std::int64_t most_sample_bytes = 16 << 10;

/// Tells whether a guess fills the use's range, rather than leaving what was there.
bool is_overwritten(const Work& work, const Use& use) {
  const auto reads_it = [&](const Use& other) {
    return !other.writes && overlap_of(other.sampled, use.sampled).bytes > 0;
  };
  return use.sampled.bytes > 0 && (use.guess.either_sign || std::ranges::none_of(work.uses, reads_it));
}

void write_known(const Pieces& pieces, const MemoryRange& array, std::byte* data) {
  for (const Piece& piece : pieces) {
    std::byte* place = data + (piece.range.address - array.address);
    if (piece.output() == nullptr) {
      write_out(piece, place);
      continue;
    }
    const Output& output = **piece.output();
    const std::uint64_t start = piece.range.address - piece.shift;
    for (const Piece& guess : pieces_within(guessed_result(*output.step, output.index), {start, piece.range.bytes})) {
      if (guess.output() == nullptr) write_out(guess, place + (guess.range.address - start));
    }
  }
}

/// An integer of modest size has the bits of a denormal float or of a NaN, which real floats hardly ever are.
bool holds_integers(std::span<const std::byte> bytes) {
  constexpr std::int32_t least_normal_float = 1 << 23;
  std::int64_t modest = 0, others = 0;
  for (std::int32_t word = 0; bytes.size() >= sizeof word; bytes = bytes.subspan(sizeof word)) {
    std::memcpy(&word, bytes.data(), sizeof word);
    if (word != 0) ++(word > -least_normal_float && word < least_normal_float ? modest : others);
  }
  return modest > others;
}

}  // namespace

Pieces guessed_result(const Step& step, std::size_t output, const Sample& sample) {
  const Work& work = *step.work;
  const Trust trust{Trust::Level::guessed, work.name};
  Pieces result;
  for (const Use& use : work.uses) {
    if (use.writes && use.output == output) result = pieces_within(step.found[use.array], work.outputs[output]);
  }
  for (const Use& use : work.uses) {
    if (!use.writes || use.output != output) continue;
    // Old values are a fair guess only for an array that the step also reads.
    const bool is_read = std::ranges::any_of(
        work.uses, [&](const Use& other) { return !other.writes && overlap_of(other.likely, use.likely).bytes > 0; });
    Pieces kept{{use.likely, 0U, 0, trust}};
    for (Piece piece : pieces_within(result, use.likely)) {
      piece.trust.lower_to(is_read ? Trust{Trust::Level::follows_guess, work.name} : trust);
      replace_range(kept, piece.range, {piece});
    }
    replace_range(result, use.likely, kept);
    if (!is_overwritten(work, use)) continue;
    const Piece guess = sample.bytes ? Piece{use.sampled, Guess{.sample = sample.bytes}, use.sampled.address, trust}
                                     : Piece{use.sampled, use.guess, 0, trust};
    replace_range(result, use.sampled, {guess});
  }
  return result;
}

Sample sample_of(Step& step, const Attempt& attempt, std::size_t output) {
  Work& work = *step.work;
  if (attempt.instructions == Attempt::impossible || work.blocks() == 0 || work.outputs[output].bytes == 0) return {};
  const auto is_wanted = [&](const Use& use) { return use.writes && use.output == output; };
  const std::size_t wanted_array = std::ranges::find_if(work.uses, is_wanted)->array;

  std::map<std::size_t, Buffer> buffers;
  for (std::size_t index = 0; index < work.uses.size(); ++index) {
    if (!attempt.uses[index]) continue;
    const Use& use = work.uses[index];
    const MemoryRange& array = work.arrays[use.array];
    const Buffer& buffer = buffers.try_emplace(use.array, array.bytes, 0).first->second;
    if (use.writes) continue;
    resolve(step.found[use.array]);
    const MemoryRange start{(use.sampled.bytes > 0 ? use.sampled : use.possible).address, sampled_input_bytes};
    write_known(pieces_within(step.found[use.array], overlap_of(start, use.possible)), array, buffer.data);
  }
  const Buffer marks(work.arrays[wanted_array].bytes, 0);
  std::vector<execution::Segment> segments;
  for (const auto& [index, buffer] : buffers) {
    const bool written =
        std::ranges::any_of(work.uses, [&, index = index](const Use& use) { return use.writes && use.array == index; });
    segments.push_back(
        {work.arrays[index].address, buffer.bytes, buffer.data, written, index == wanted_array ? marks.data : nullptr});
  }

  const std::int64_t per_block = std::max<std::int64_t>(attempt.instructions / work.blocks(), 1);
  std::vector<std::int64_t> blocks(
      std::clamp<std::int64_t>(sample_instructions / per_block, 1, std::min(work.blocks(), most_sample_blocks)));
  std::iota(blocks.begin(), blocks.end(), 0);
  const execution::Outcome outcome =
      work.run(attempt, std::move(segments), *step.details, {longest_sample_instructions, std::move(blocks)});

  const execution::Touched& written = outcome.written[std::distance(buffers.begin(), buffers.find(wanted_array))];
  if (written.empty()) return {};
  const std::byte *data = buffers.at(wanted_array).data + written.begin, *marked = marks.data + written.begin;
  const std::int64_t bytes = std::min(written.end - written.begin, most_sample_bytes);
  const MemoryRange& array = work.arrays[wanted_array];
  const MemoryRange first{array.address + written.begin, bytes};
  const auto has_integers = [&](const MemoryRange& range) {
    // What it also reads may be just a counter by which its blocks take turns.
    const auto reads_it = [&](const Use& use) {
      return !use.writes && overlap_of(use.sampled, {range.address, 1}).bytes > 0;
    };
    return range.bytes > 0 && std::ranges::none_of(work.uses, reads_it) &&
           holds_integers({buffers.at(wanted_array).data + (range.address - array.address),
                           static_cast<std::size_t>(std::min(range.bytes, most_sample_bytes))});
  };
  Sample sample{.has_integers = has_integers(first) || std::ranges::any_of(work.uses, [&](const Use& use) {
                                  return is_wanted(use) && has_integers(use.sampled);
                                })};
  // One sample cannot stand for several arrays, whose types may differ.
  const auto is_filled = [&](const Use& use) { return is_wanted(use) && is_overwritten(work, use); };
  if (std::ranges::count_if(work.uses, is_filled) == 1 &&
      std::ranges::find_if(work.uses, is_filled)->sampled.address == first.address)
    sample.bytes = std::make_shared<const std::string>(reinterpret_cast<const char*>(data),
                                                       std::find(marked, marked + bytes, std::byte{0}) - marked);
  return sample;
}

}  // namespace roofcast::values

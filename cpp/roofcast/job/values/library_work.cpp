#include "roofcast/job/values/library_work.hpp"

#include <algorithm>
#include <cstring>

#include "roofcast/job/values/host_work.hpp"
#include "roofcast/library/compute/compute.hpp"

namespace roofcast::values {
namespace {

constexpr double executed_instructions_per_second = 1e8;
/// Larger products are the layers of networks, which come by the hundred and steer nothing that a guess does not. They
/// are charged so many times their cost, which puts them beyond the default budget but not beyond a raised one.
constexpr double most_cheap_flops = 2.2e9, large_product_surcharge = 256;
/// No card has as much, so such an array comes of a mistake in the program.
constexpr double most_array_bytes = 0x1p40;
/// Allocations are aligned to this, so no other lies in a smaller gap.
constexpr std::uint64_t allocation_gap_bytes = 256;

sass::Element result_element(const library::LibraryCall& call) {
  using sass::Element;
  constexpr std::array elements{Element::f16, Element::bf16, Element::f32, Element::f32, Element::f64,
                                Element::i8,  Element::f8,   Element::f32, Element::f64};
  return elements.at(static_cast<std::size_t>(std::visit([](const auto& kind) { return kind.dtype; }, call)));
}

std::vector<HostOperand> operands_by_shape(const CallStep& call) {
  std::vector<HostOperand> operands;
  for (const library::Operand& operand : library::operands_of(call.call)) {
    const std::uint64_t address = operands.size() < call.addresses.size() ? call.addresses[operands.size()] : 0;
    const MemoryRange range{address, address == 0 ? 0 : static_cast<std::int64_t>(operand.bytes)};
    operands.push_back({range, operand.read, operand.written, {result_element(call.call), true}});
  }
  return operands;
}

/// A norm must be positive, and a place counts from 1.
Guess guess_for(const library::Array& array, const library::Computation& computation) {
  using sass::Element;
  constexpr std::array elements{Element::f16, Element::bf16, Element::f32, Element::f64, Element::i8,
                                Element::i32, Element::i64,  Element::f8,  Element::f8,  Element::f16,
                                Element::f32, Element::f64,  Element::u8};
  const Element element = elements.at(static_cast<std::size_t>(array.type));
  if (const auto* fill = std::get_if<library::RandomFill>(&computation))
    return {element, fill->distribution == library::Distribution::normal};
  if (!std::holds_alternative<library::Reduction>(computation)) return {element, true};
  if (element >= Element::f8) return {element};
  std::string one(library::bytes_of(array.type), '\0');
  one[0] = 1;
  return {element, false, std::make_shared<const std::string>(one)};
}

/// Returns the operand that holds `matrices` of the array from `address` on. Gaps among its values must be kept.
std::optional<HostOperand> operand_at(std::uint64_t address, std::int64_t matrices, const library::Access& access) {
  const library::Array& array = *access.array;
  const double element_bytes = library::bytes_of(array.type);
  double below = 0, bytes = element_bytes, dense_bytes = element_bytes;
  for (const auto& [count, step] : {std::pair{array.rows, array.row_step}, std::pair{array.columns, array.column_step},
                                    std::pair{matrices, array.batch_step}}) {
    const double reach = static_cast<double>(count - 1) * static_cast<double>(step) * element_bytes;
    below += std::max(-reach, 0.0), bytes += std::abs(reach), dense_bytes *= static_cast<double>(count);
  }
  if (bytes > most_array_bytes || below >= static_cast<double>(address)) return std::nullopt;
  return HostOperand{{address - static_cast<std::uint64_t>(below), static_cast<std::int64_t>(bytes)},
                     access.read || dense_bytes != bytes,
                     access.written};
}

/// Returns nothing if it is not known where the array lies. Neighbours in a list become one operand.
std::vector<HostOperand> operands_of(const library::Access& access, const ExactBytes& read) {
  const library::Array& array = *access.array;
  std::vector<std::uint64_t> starts{array.address};
  std::vector<HostOperand> operands;
  if (array.listed) {
    const MemoryRange list{array.address, array.batch * std::int64_t{sizeof array.address}};
    const std::optional<std::string> bytes = read(list);
    if (!bytes) return {};
    starts.resize(array.batch);
    std::memcpy(starts.data(), bytes->data(), list.bytes);
    std::ranges::sort(starts);
    operands.push_back({list, true});
  }
  for (const std::uint64_t start : starts) {
    const std::optional<HostOperand> next = operand_at(start, array.listed ? 1 : array.batch, access);
    if (!next) return {};
    if (operands.size() < 2 || next->range.address >= operands.back().range.end() + allocation_gap_bytes) {
      operands.push_back(*next);
      continue;
    }
    operands.back().read |= next->range.address != operands.back().range.end();
    operands.back().range = hull_of(operands.back().range, next->range);
  }
  return operands;
}

std::int64_t charged_instructions(const library::Computation& computation) {
  const double surcharge = library::product_flops(computation) > most_cheap_flops ? large_product_surcharge : 1;
  return static_cast<std::int64_t>(
      std::min(library::host_seconds(computation) * executed_instructions_per_second * surcharge, 0x1p56));
}

}  // namespace

std::shared_ptr<Work> library_work(const CallStep& call, const std::shared_ptr<const library::Computation>& computation,
                                   const ExactBytes& read) {
  std::string name = library::name_of(call.call);
  if (computation->index() == 0) return host_work(std::move(name), operands_by_shape(call));

  bool computable = library::can_compute(*computation);
  std::vector<HostOperand> operands;
  for (const library::Access& access : library::accesses_of(*computation)) {
    const std::vector<HostOperand> some = operands_of(access, read);
    computable &= !some.empty();
    for (const HostOperand& operand : some)
      operands.emplace_back(operand).guess = guess_for(*access.array, *computation);
  }
  if (!computable) return host_work(std::move(name), std::move(operands));

  std::ranges::sort(operands, {}, [](const HostOperand& operand) { return operand.range.address; });
  std::vector<std::uint64_t> starts(operands.size());
  std::ranges::transform(operands, starts.begin(), [](const HostOperand& operand) { return operand.range.address; });
  // Operands that overlap lie in one piece on the host, so the nearest start leads to any address.
  HostFunction function = [computation, starts = std::move(starts)](std::span<std::byte* const> places) {
    library::compute(*computation, [&](std::uint64_t address) {
      const std::size_t index = std::ranges::upper_bound(starts, address) - starts.begin() - 1;
      return places[index] + (address - starts[index]);
    });
  };
  return host_work(std::move(name), std::move(operands), charged_instructions(*computation), std::move(function));
}

std::shared_ptr<Step> library_step(const std::shared_ptr<Work>& work, const library::Computation& computation,
                                   const MemoryMap& memory, std::int64_t instructions_left) {
  constexpr std::int64_t tiny_instructions = 10'000;
  std::shared_ptr<Step> step = step_for(work, nullptr, memory);
  const std::int64_t instructions = work->attempt({}).instructions;
  if (instructions <= tiny_instructions) return step;
  step->foreseen_guess |= instructions > instructions_left;
  if (!step->foreseen_guess || !std::holds_alternative<library::Product>(computation) ||
      instructions > instructions_left)
    return step;
  std::vector<HostOperand> results;
  for (const Use& use : work->uses) {
    if (use.writes) results.push_back({use.possible, false, true, use.guess});
  }
  step = step_for(host_work(*work->name, std::move(results)), nullptr, memory);
  step->foreseen_guess = true;
  return step;
}

void note_pattern(library::LibraryCall& call, const library::Computation& computation, const MemoryMap& memory) {
  constexpr std::int64_t sampled_entries = 1024;
  const auto* sum = std::get_if<library::SparseSum>(&computation);
  if (sum == nullptr || sum->indices.rows == 0) return;
  const std::int64_t count = std::min(sum->indices.rows, sampled_entries), bytes = bytes_of(sum->indices.type);
  const MemoryRange middle{sum->indices.address + (sum->indices.rows - count) / 2 * bytes, count * bytes};
  Pieces pieces = memory.within(middle);
  resolve(pieces);
  std::vector<std::byte> sample(middle.bytes);
  std::int64_t known_bytes = 0;
  for (const Piece& piece : pieces) {
    if (piece.buffer() == nullptr || !piece.trust.exact()) return;
    write_out(piece, &sample[piece.range.address - middle.address]);
    known_bytes += piece.range.bytes;
  }
  if (known_bytes < middle.bytes) return;
  std::vector<std::uint64_t> sectors(count);
  for (std::int64_t i = 0; i < count; ++i) {
    std::memcpy(&sectors[i], &sample[i * bytes], bytes);
    sectors[i] = sectors[i] * bytes_of(sum->values.type) / sector_bytes;
  }
  std::ranges::sort(sectors);
  std::get<library::SparseProduct>(call).scattered =
      2 * (sectors.end() - std::unique(sectors.begin(), sectors.end())) < count;
}

}  // namespace roofcast::values

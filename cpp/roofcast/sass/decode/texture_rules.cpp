#include <algorithm>

#include "roofcast/sass/decode/addressing.hpp"
#include "roofcast/sass/decode/rules.hpp"

namespace roofcast::sass::rules {
namespace {

/// Finds the registers that hold a fetch's coordinates. Up to sm_89, two of them may be split over both source
/// operands.
Pair coordinates(Lowering& to, const Operand& first, const Operand& second, bool flat) {
  const bool split =
      to.has("SCR") && !to.has("LL") && !to.has("LB") && !to.has("B") && second.is(Operand::Kind::value_register);
  const bool layered =
      std::any_of(to.statement().operands.begin(), to.statement().operands.end(),
                  [](const Operand& operand) { return operand.is(Operand::Kind::word) && operand.has("ARRAY"); });
  Pair place{to.bits(first, layered), flat ? to.number(0) : split ? to.bits(second) : to.bits(first, layered + 1)};
  if (to.statement().name == "TLD" || to.statement().name.starts_with("SU")) return place;
  const auto texel = [](float a) { return a > 0 ? static_cast<i32>(std::min(a, 0x1p30F)) : 0; };
  return {to.apply(non_affine, texel, place.low), to.apply(non_affine, texel, place.high)};
}

Slot texture_handle_of(Lowering& to, const Operand& second) {
  const Statement& statement = to.statement();
  for (const Operand& operand : statement.operands) {
    if (operand.is(Operand::Kind::value_register) && operand.named.uniform) return to.bits(operand);
  }
  const Operand* word = statement.find(Operand::Kind::number, 1);  // The word comes after the bank.
  if (to.has("B") || word == nullptr) return to.bits(second);
  return to.given({Given::Kind::bank_word, 4 * static_cast<u32>(word->bits)});
}

/// Returns nothing for a shape that is not worked out, such as a cube map.
std::optional<TextureUse> texture_use(const Statement& statement) {
  const bool surface = statement.name.starts_with("SU");
  std::vector<std::string_view> words = statement.modifiers;
  for (const Operand& operand : statement.operands) words.push_back(operand.text);
  constexpr std::array<std::string_view, 8> shapes{"1D",       "2D",       "3D",       "1D_BUFFER",
                                                   "ARRAY_1D", "ARRAY_2D", "1D_ARRAY", "2D_ARRAY"};
  const auto shape = std::ranges::find_first_of(shapes, words) - shapes.begin();
  const bool known = surface ? statement.has("D") && (statement.name == "SULD" || statement.name == "SUST")
                             : statement.choice({"AOFFI", "PTP", "DC", "MS", "F16"}) < 0 && statement.name != "TXD";
  if (!known || shape == shapes.size()) return std::nullopt;
  return TextureUse{.axes = std::array{1, 2, 3, 1, 1, 2, 1, 2}.at(shape),
                    .layered = shape >= 4,
                    .samples = !surface && statement.name != "TLD",
                    .surface = surface,
                    .clamps = !statement.has("IGN") && !statement.has("TRAP"),
                    .gathered_channel = statement.name == "TLD4" ? statement.choice({"R", "G", "B", "A"}, 0) : -1};
}

u32 channel_mask(const Statement& statement) {
  const bool named = !statement.operands.empty() && statement.operands.back().is(Operand::Kind::number);
  return named ? statement.operands.back().bits & 0xf : 0xf;
}

/// A texture's layer comes before its coordinates, and a surface's after them. With SCR, the two source operands
/// share the coordinates, the handle and the level evenly.
std::vector<Slot> execute_texture(Lowering& to, const TextureUse& use, const Operand& first, const Operand& second,
                                  bool writes) {
  const int count = use.axes + int{use.layered};
  const int in_first = to.has("SCR") ? (count + int{to.has("B")} + int{to.has("LL") || to.has("LB")} + 1) / 2 : count;
  const auto source = [&](int index) {
    return index < in_first ? to.bits(first, index) : to.bits(second, index - in_first);
  };
  const Slot zero = to.number(0);
  WideEffect effect{.kind = writes ? WideEffect::Kind::store : WideEffect::Kind::load, .texture = use};
  effect.in = {to.has("B") ? source(std::max(count, in_first)) : texture_handle_of(to, writes ? to.peek() : second),
               zero, zero, zero, to.number(1)};
  for (int axis = 0; axis < use.axes; ++axis) effect.in[1 + axis] = source(axis + int{use.layered && !use.surface});
  if (use.layered) effect.in[3] = source(use.surface ? use.axes : 0);
  effect.form = address_of(to, {}, Window::texture, writes ? Direction::store : Direction::load).form;
  // The CPU serves the lanes one by one.
  effect.cost_instructions = warp_size;
  const int words = std::max(access_width(to.statement()) / 4, 1);
  if (writes) std::ranges::copy(to.words(second, words), std::back_inserter(effect.in));
  std::vector<Slot> values = to.add_wide(std::move(effect), writes ? 0 : use.surface ? words : 4);
  for (int channel = 4; channel-- > 0 && !use.surface;) {
    if ((channel_mask(to.statement()) >> channel & 1) == 0) values.erase(values.begin() + channel);
  }
  return values;
}

}  // namespace

void texture(Lowering& to) {
  const Statement& statement = to.statement();
  const bool surface = statement.name.starts_with("SU"), writes = surface && statement.name != "SULD";
  to.take_predicates();
  std::vector<Operand> results;
  while (results.size() < (surface ? 1 : 2) && to.peek().is(Operand::Kind::value_register))
    results.push_back(to.take());
  Operand first = to.take();
  first.kind = Operand::Kind::value_register;  // A surface's coordinates stand in brackets.
  const Operand& second = to.take();
  const auto assign_channels = [&](const std::vector<Slot>& values) {
    for (int channel = 0; channel < std::ssize(values) && !results.empty(); ++channel)
      to.assign(channel < 2 || surface ? results.back() : results.front(), values[channel],
                surface ? channel : channel % 2);
  };
  if (const auto use = texture_use(statement); use && to.executes())
    return assign_channels(execute_texture(to, *use, first, second, writes));

  const bool flat =
      to.has("1D") || std::any_of(statement.operands.begin(), statement.operands.end(), [](const Operand& operand) {
        return operand.is(Operand::Kind::word) && operand.has("1D");
      });
  Address address = address_of(to, {}, Window::texture, writes ? Direction::store : Direction::load);
  address.base = coordinates(to, first, second, flat);
  address.extra.low = texture_handle_of(to, second);
  form_of(to, address).x_in_bytes = to.has("BA");
  form_of(to, address).access.filtered = statement.name != "TLD" && !surface;
  record_access(to, address, to.number(1));
  to.instruction().opaque = writes;
  const Slot texel = to.executes() ? to.unknown_value() : add_memory_effect(to, Action::load, 1, address, 0).out.low;
  const int channels = surface ? std::max(access_width(statement) / 4, 1) : std::popcount(channel_mask(statement));
  assign_channels(std::vector(channels, texel));
}

}  // namespace roofcast::sass::rules

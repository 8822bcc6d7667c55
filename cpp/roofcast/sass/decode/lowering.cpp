#include "roofcast/sass/decode/lowering.hpp"

#include "roofcast/base/format.hpp"

namespace roofcast::sass {
namespace {

constexpr u32 sign_bit = 0x80000000;

/// Reads 32@lo(name) and 32@hi(name), which the linker would fill in.
std::optional<Given> symbol_half(std::string_view text) {
  constexpr std::size_t prefix_length = 6;
  const bool low = text.starts_with("32@lo(");
  if (!(low || text.starts_with("32@hi(")) || !text.ends_with(')')) return std::nullopt;
  const std::string_view name = text.substr(prefix_length, text.size() - prefix_length - 1);
  return Given{low ? Given::Kind::symbol_low : Given::Kind::symbol_high, 0, 0, std::string(name)};
}

}  // namespace

void Lowering::start(const Statement& statement, Instruction& instruction) {
  statement_ = &statement;
  instruction_ = &instruction;
  cursor_ = 0;
  temporaries_ = 0;
}

const Operand& Lowering::peek(std::size_t ahead) const {
  static const Operand none;
  return cursor_ + ahead < statement_->operands.size() ? statement_->operands[cursor_ + ahead] : none;
}

const Operand& Lowering::take() {
  const Operand& operand = peek();
  ++cursor_;
  return operand;
}

std::vector<Operand> Lowering::take_predicates() {
  std::vector<Operand> predicates;
  while (peek().is(Operand::Kind::predicate)) predicates.push_back(take());
  return predicates;
}

Slot Lowering::take_predicate(bool otherwise) {
  return peek().is(Operand::Kind::predicate) ? predicate(take()) : number(otherwise);
}

Slot Lowering::given(const Given& value) {
  const auto [place, added] = givens_.try_emplace(value, max_variables + kernel_.givens.size());
  if (added) kernel_.givens.push_back(value);
  return place->second;
}

// Compilers load many constants by a product of zeros in half precision, which is slow to execute. A walk has no gain,
// since it computes a uniform value only once.
Pair Lowering::folded(const Effect& effect) {
  if (!executes()) return effect.out;
  std::array<u32, max_inputs> words{};
  std::array<const u32*, max_inputs> inputs{};
  for (int i = 0; i < effect.input_count; ++i) {
    const Given* input = effect.in[i] < max_variables ? nullptr : &kernel_.givens[effect.in[i] - max_variables];
    if (input == nullptr || input->kind != Given::Kind::number) return effect.out;
    words[i] = input->value, inputs[i] = &words[i];
  }
  u32 low = 0, high = 0;
  effect.single(inputs.data(), 1, &low, &high);

  return {number(low), number(high)};
}

Slot Lowering::hidden(char family, i64 key) {
  const auto [place, added] = variables_.try_emplace({family, key}, global_memory_slot + 1 + variables_.size());
  if (place->second >= max_variables) fail("kernel {} names more than {} registers", kernel_.code.name, max_variables);
  if (added) kernel_.variable_count = place->second + 1;
  return place->second;
}

Slot Lowering::register_slot(Register named) {
  return named.zero() ? number(0) : hidden(named.uniform ? 'U' : 'R', named.index);
}

Slot Lowering::predicate_slot(Register named) {
  return named.index == true_predicate ? number(1) : hidden(named.uniform ? 'Q' : 'P', named.index);
}

Slot Lowering::constant_word(const Operand& operand, int word) {
  if (operand.named.zero() && operand.added.zero()) {
    return given({Given::Kind::bank_word, static_cast<u32>(operand.bits) + 4 * word, operand.bank});
  }
  const Slot zero = number(0), base = register_slot(operand.named), extra = register_slot(operand.added);
  const auto form = static_cast<i32>(kernel_.forms.size());
  kernel_.forms.push_back({{}, Window::constant, operand.bank, 0, static_cast<i32>(operand.bits) + 4 * word});
  if (executes()) return add_wide({WideEffect::Kind::load, {base, zero, extra, zero, number(1)}, {}, form}, 1)[0];
  Effect& effect = add(Action::load, 1, base, zero, extra, zero);
  effect.form = form;
  return effect.out.low;
}

Slot Lowering::bits(const Operand& operand, int word) {
  switch (operand.kind) {
    case Operand::Kind::value_register:
      return register_slot(operand.named.plus(word));
    case Operand::Kind::predicate:
      return predicate_slot(operand.named);
    case Operand::Kind::constant:
      return constant_word(operand, word);
    case Operand::Kind::number:
      if (operand.real) return number(std::bit_cast<u32>(static_cast<float>(*operand.real)));
      return number(static_cast<u32>(operand.bits >> (word == 0 ? 0 : 32)));
    default:
      const auto symbol = symbol_half(operand.text);
      return symbol ? given(*symbol) : number(0);
  }
}

Slot Lowering::integer(const Operand& operand) {
  const Slot value = bits(operand);
  if (operand.negated) return apply(linear, [](u32 a) { return 0 - a; }, value);
  return operand.inverted ? apply(linear, [](u32 a) { return ~a; }, value) : value;
}

Pair Lowering::wide_integer(const Operand& operand) {
  const Pair value = wide_bits(operand);
  if (operand.negated) return apply(linear, [](u64 a) { return 0 - a; }, value);
  return operand.inverted ? apply(linear, [](u64 a) { return ~a; }, value) : value;
}

Slot Lowering::signed_real(const Operand& operand, Slot word) {
  if (!operand.absolute && !operand.negated) return word;
  return apply(
      non_affine, [](u32 a, Fixed kept, Fixed flipped) { return (a & kept.value) ^ flipped.value; }, word,
      number(operand.absolute ? ~sign_bit : ~0U), number(operand.negated ? sign_bit : 0));
}

Slot Lowering::real(const Operand& operand) { return signed_real(operand, bits(operand)); }

Pair Lowering::wide_real(const Operand& operand) {
  if (!operand.real) return {bits(operand), signed_real(operand, bits(operand, 1))};
  const auto value = std::bit_cast<u64>(*operand.real);
  return {number(static_cast<u32>(value)), number(static_cast<u32>(value >> 32))};
}

Slot Lowering::inverse(Slot truth) {
  if (truth == number(1)) return number(0);
  return apply(linear, [](u32 a) { return a ^ 1; }, truth);
}

Slot Lowering::predicate(const Operand& operand) {
  Slot truth = bits(operand);
  if (operand.has("SIGN")) truth = apply(non_affine, [](u32 a) { return a >> 31; }, truth);
  return operand.inverted ? inverse(truth) : truth;
}

void Lowering::assign_test(const std::vector<Operand>& results, Slot truth) {
  const Slot other = take_predicate(true);
  const int logic = statement_->choice({"AND", "OR", "XOR"}, 0);
  const auto combined = [&](Slot a) {
    if (logic == 1) return apply(linear, [](u32 p, u32 q) { return p | q; }, a, other);
    if (logic == 2) return apply(linear, [](u32 p, u32 q) { return p ^ q; }, a, other);
    return other == number(1) ? a : apply(linear, [](u32 p, u32 q) { return p & q; }, a, other);
  };
  const Slot first = combined(truth);
  if (results.size() > 1) assign(results[1], combined(inverse(truth)));
  if (!results.empty()) assign(results[0], first);
}

void Lowering::move(Slot destination, Slot value) {
  if (destination >= max_variables) return;
  add(Action::move, 0, value).out.low = destination;
  low_comparisons.erase(destination);
}

void Lowering::assign(const Operand& destination, Slot value, int word) {
  if (destination.is(Operand::Kind::value_register) || destination.is(Operand::Kind::predicate)) {
    move(bits(destination, word), value);
  }
}

void Lowering::assign(const Operand& destination, Pair value) {
  assign(destination, value.low);
  assign(destination, value.high, 1);
}

void Lowering::assign(const Operand& first, const std::vector<Slot>& values) {
  for (int word = 0; word < std::ssize(values); ++word) assign(first, values[word], word);
}

std::vector<Slot> Lowering::words(const Operand& first, int count) {
  std::vector<Slot> values(count);
  for (int word = 0; word < count; ++word) values[word] = bits(first, word);
  return values;
}

std::vector<Slot> Lowering::add_wide(WideEffect effect, int results) {
  if (!executes()) return {};
  while (std::ssize(effect.out) < results) effect.out.push_back(hidden('T', temporaries_++));
  new_effect(Action::wide, 0).word = static_cast<i32>(kernel_.wide_effects.size());
  return kernel_.wide_effects.emplace_back(std::move(effect)).out;
}

Slot Lowering::unknown_value() { return add(Action::unknown_value, 1).out.low; }

Slot Lowering::select(Slot truth, Slot chosen, Slot otherwise) {
  if (truth == number(1) || truth == number(0)) return truth == number(1) ? chosen : otherwise;
  return apply({0b1}, [](u32 p, u32 a, u32 b) { return (a & (0 - p)) | (b & (p - 1)); }, truth, chosen, otherwise);
}

Pair Lowering::select(Slot truth, Pair chosen, Pair otherwise) {
  return {select(truth, chosen.low, otherwise.low), select(truth, chosen.high, otherwise.high)};
}

Slot Lowering::sum(Slot a, Slot b) {
  if (a == number(0) || b == number(0)) return a == number(0) ? b : a;
  return apply(linear, [](u32 x, u32 y) { return x + y; }, a, b);
}

Pair Lowering::add_computation(Shape shape, LaneFunction for_one, WarpFunction for_warp, int results,
                               std::initializer_list<Pair> inputs) {
  Effect& effect = new_effect(Action::compute, results);
  for (const Pair input : inputs) input.high == no_slot ? append(effect, input.low) : append(effect, input);
  effect.non_affine_inputs = shape.non_affine_inputs;
  effect.product = shape.product;
  effect.single = for_one;
  effect.warp = for_warp;
  return folded(effect);
}

Effect& Lowering::new_effect(Action action, int results) {
  Effect& effect = instruction_->effects.emplace_back();
  effect.action = action;
  if (results > 0) effect.out.low = hidden('T', temporaries_++);
  if (results > 1) effect.out.high = hidden('T', temporaries_++);
  return effect;
}

}  // namespace roofcast::sass

#pragma once

#include <map>
#include <set>
#include <vector>

#include "roofcast/sass/decode/decoded_kernel.hpp"
#include "roofcast/sass/decode/lanewise.hpp"
#include "roofcast/sass/decode/statement.hpp"

namespace roofcast::sass {

/// Says how a result follows its inputs. The walk summarises loops and grids where addresses and branches are linear.
struct Shape {
  std::uint8_t non_affine_inputs = 0;
  bool product = false;
};
inline constexpr Shape linear{};
inline constexpr Shape product{0, true};
inline constexpr Shape shifted_by_second{0b10};
inline constexpr Shape non_affine{0xff};

/// Writes the effects of one statement after another. A rule reads the operands from left to right, computes into
/// temporaries and assigns the results last, so that a destination may also be a source.
class Lowering {
 public:
  Lowering(DecodedKernel& kernel, Purpose purpose) : kernel_(kernel), purpose_(purpose) {}

  [[nodiscard]] bool executes() const { return purpose_ == Purpose::execution; }

  void start(const Statement& statement, Instruction& instruction);
  [[nodiscard]] const Statement& statement() const { return *statement_; }
  [[nodiscard]] bool has(std::string_view modifier) const { return statement_->has(modifier); }
  Instruction& instruction() { return *instruction_; }
  DecodedKernel& kernel() { return kernel_; }

  /// Past the last operand these give an empty word, which reads as zero.
  [[nodiscard]] const Operand& peek(std::size_t ahead = 0) const;
  const Operand& take();
  std::vector<Operand> take_predicates();
  /// Takes the next operand if it is a predicate, or else gives a constant.
  Slot take_predicate(bool otherwise);

  Slot number(u32 value) { return given({Given::Kind::number, value}); }
  Slot special(Special which) { return given({Given::Kind::special, static_cast<u32>(which)}); }
  Slot given(const Given& value);
  Slot register_slot(Register named);
  Slot predicate_slot(Register named);
  /// Returns a variable that the hardware does not show, such as a spill slot; `key` is unique within a `family`.
  Slot hidden(char family, i64 key);

  Slot bits(const Operand& operand, int word = 0);  ///< Ignores the operand's sign modifiers.
  Pair wide_bits(const Operand& operand) { return {bits(operand), bits(operand, 1)}; }
  Slot integer(const Operand& operand);
  Pair wide_integer(const Operand& operand);
  Slot real(const Operand& operand);
  Pair wide_real(const Operand& operand);
  Slot predicate(const Operand& operand);
  Slot inverse(Slot truth);

  /// Combines a test with the next operand by the statement's AND, OR or XOR, into one or two predicates.
  void assign_test(const std::vector<Operand>& results, Slot truth);
  void assign(const Operand& destination, Slot value, int word = 0);
  void assign(const Operand& destination, Pair value);
  void move(Slot destination, Slot value);
  Slot unknown_value();

  template <class Function, class... Inputs>
  auto apply(Shape shape, Function /*function*/, Inputs... inputs) {
    return compute<Lanewise<Function>>(shape, Lanewise<Function>::for_warp(), inputs...);
  }
  /// Serves what is rare or would not vectorise, and so is not worth compiling for each vector unit.
  template <class Function, class... Inputs>
  auto apply_seldom(Function /*function*/, Inputs... inputs) {
    return compute<Lanewise<Function>>(non_affine, Lanewise<Function>::for_warp_unvectorised(), inputs...);
  }

  /// Appends an effect whose results go to new temporaries.
  template <class... Inputs>
  Effect& add(Action action, int results, Inputs... inputs) {
    Effect& effect = new_effect(action, results);
    (append(effect, inputs), ...);
    return effect;
  }
  /// Appends a wide effect whose results go to new temporaries. A walk has no use for one, and gets nothing.
  std::vector<Slot> add_wide(WideEffect effect, int results = 0);
  /// Returns the values of consecutive registers.
  std::vector<Slot> words(const Operand& first, int count);
  void assign(const Operand& first, const std::vector<Slot>& values);

  Effect& last_effect() { return instruction_->effects.back(); }

  Slot select(Slot truth, Slot chosen, Slot otherwise);
  Pair select(Slot truth, Pair chosen, Pair otherwise);
  Slot sum(Slot a, Slot b);

  std::set<i64> spill_words;  ///< These offsets in the stack frame are kept as variables.
  /// Keeps the Relation of each predicate that may hold half a 64-bit comparison.
  std::map<Slot, u32> low_comparisons;
  Slot exclusive_lanes = no_slot;  ///< After WARPSYNC.EXCLUSIVE, each lane takes the next vote with these lanes.

 private:
  /// Returns an effect's results, as numbers if all its inputs are. No slice then keeps the effect.
  Pair folded(const Effect& effect);
  template <class Lanes, class... Inputs>
  typename Lanes::Slots compute(Shape shape, WarpFunction for_warp, Inputs... inputs) {
    static_assert(Lanes::input_count == (words_of<Inputs> + ...) && Lanes::input_count <= max_inputs);
    const Pair results =
        add_computation(shape, Lanes::for_one, for_warp, words_of<typename Lanes::Slots>, {as_pair(inputs)...});
    if constexpr (std::is_same_v<typename Lanes::Slots, Pair>) {
      return results;
    } else {
      return results.low;
    }
  }
  static Pair as_pair(Slot input) { return {input}; }
  static Pair as_pair(Pair input) { return input; }
  Pair add_computation(Shape shape, LaneFunction for_one, WarpFunction for_warp, int results,
                       std::initializer_list<Pair> inputs);
  Effect& new_effect(Action action, int results);
  Slot constant_word(const Operand& operand, int word);
  Slot signed_real(const Operand& operand, Slot word);
  static void append(Effect& effect, Slot input) { effect.in.at(effect.input_count++) = input; }
  static void append(Effect& effect, Pair input) {
    append(effect, input.low);
    append(effect, input.high);
  }

  DecodedKernel& kernel_;
  Purpose purpose_;
  const Statement* statement_ = nullptr;
  Instruction* instruction_ = nullptr;
  std::size_t cursor_ = 0;
  int temporaries_ = 0;
  std::map<Given, Slot> givens_;
  std::map<std::pair<char, i64>, Slot> variables_;
};

}  // namespace roofcast::sass

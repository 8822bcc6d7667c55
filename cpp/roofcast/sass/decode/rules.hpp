#pragma once

#include "roofcast/sass/decode/lowering.hpp"

// A rule gives the meaning of the opcodes that share an operand layout. opcodes.cpp says which those are.
namespace roofcast::sass::rules {

// These are in integer_rules.cpp.
void move(Lowering& to);
void add(Lowering& to);
void multiply_add(Lowering& to);
void shift_add(Lowering& to);
void absolute(Lowering& to);
void minimum(Lowering& to);
void select(Lowering& to);
void compare(Lowering& to);

// These are in bit_rules.cpp.
void funnel_shift(Lowering& to);
void logic(Lowering& to);
void predicate_logic(Lowering& to);
void count_bits(Lowering& to);
void find_bit(Lowering& to);
void reverse_bits(Lowering& to);
void bit_mask(Lowering& to);
void extend(Lowering& to);
void permute(Lowering& to);
void pack_predicates(Lowering& to);
void unpack_predicates(Lowering& to);

// These are in float_rules.cpp.
void float_arithmetic(Lowering& to);
void float_minimum(Lowering& to);
void float_select(Lowering& to);
void float_compare(Lowering& to);
void check_division(Lowering& to);
void special_function(Lowering& to);
void double_arithmetic(Lowering& to);
void double_compare(Lowering& to);
/// Reads a float, with a zero for a denormal one under FTZ.
Slot flushed_real(Lowering& to, const Operand& operand);
/// Computes a * b + c, rounded as the statement says.
Pair fused_doubles(Lowering& to, Pair a, Pair b, Pair c);

// These are in conversion_rules.cpp.
void to_float(Lowering& to);
void to_integer(Lowering& to);
void float_to_float(Lowering& to);
void pack_floats(Lowering& to);
void round_to_whole(Lowering& to);
void narrow_integer(Lowering& to);
void pack_integers(Lowering& to);

// These are in half_rules.cpp.
void half_arithmetic(Lowering& to);
void half_minimum(Lowering& to);
void half_compare(Lowering& to);
Slot half_as_float(Lowering& to, const Operand& operand, bool bf16);
Slot packed_halves(Lowering& to, Slot low, Slot high, bool bf16);

// These are in packed_rules.cpp.
void absolute_difference(Lowering& to);
void dot_product(Lowering& to);
/// `add` and `minimum` pass such statements on to the next two.
bool works_on_fields(const Statement& statement);
void add_fields(Lowering& to);
void field_minimum(Lowering& to);

// These are in warp_rules.cpp.
void read_special(Lowering& to);
void shuffle(Lowering& to);
void vote(Lowering& to);
void match(Lowering& to);
void reduce(Lowering& to);
void elect(Lowering& to);
void barrier(Lowering& to);
void barrier_result(Lowering& to);
void converge(Lowering& to);
/// Returns a predicate that holds in that lane alone.
Slot first_active_lane(Lowering& to);
Slot differs_from_first_lane(Lowering& to, Slot value);
Slot in_any_lane(Lowering& to, Slot truth);

// These are in memory_rules.cpp.
void load(Lowering& to);
void store(Lowering& to);
void load_constant(Lowering& to);
void matrix_access(Lowering& to);
void move_matrix(Lowering& to);
void atomic(Lowering& to);
void query_space(Lowering& to);

// These are in texture_rules.cpp.
void texture(Lowering& to);

// These are in asynchronous_rules.cpp.
void copy_to_shared(Lowering& to);
void commit_copies(Lowering& to);
void counted_wait(Lowering& to);
void bulk_copy(Lowering& to);
void tile_copy(Lowering& to);
void memory_barrier(Lowering& to);
void arrive_after_copies(Lowering& to);
void matrix_multiply(Lowering& to);
void group_multiply(Lowering& to);

// These are in control_rules.cpp.
void nothing(Lowering& to);
void unknown_result(Lowering& to);
/// Serves instructions that manage the hardware's own state, which an execution does without.
void succeed(Lowering& to);
void fence(Lowering& to);
void branch(Lowering& to);
void jump_table(Lowering& to);
void call(Lowering& to);
void give_back(Lowering& to);
void end(Lowering& to);
void trap(Lowering& to);
void sleep(Lowering& to);
void move_return_address(Lowering& to);

/// Returns the Relation that a comparison's modifiers name.
u32 relation_of(const Statement& statement);

}  // namespace roofcast::sass::rules

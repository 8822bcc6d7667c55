#pragma once

#include <array>
#include <cstdint>

#include "roofcast/base/geometry.hpp"

namespace roofcast {

/// The unit that executes an instruction.
enum class Pipe : std::uint8_t {
  fp32,              ///< add, multiply and FMA
  integer_multiply,  ///< IMAD and dot products, which take lanes from the FP32 pipe
  integer,           ///< the ALU: adds, logic, shifts, moves, and comparisons, minima and selects of any 32-bit type
  fp16,
  fp64,
  special,       ///< transcendentals, bit counts and 32-bit conversions
  convert_fp64,  ///< conversions to and from 64-bit types
  tensor,
  uniform,           ///< the scalar data path, once per warp
  control,           ///< branches, barriers, waits and whatever else only takes an issue slot
  special_register,  ///< reads of thread and block indices
  shuffle,           ///< exchanges within a warp, which go through the load-store unit
  match,             ///< comparisons and reductions across a warp
  idle_memory,       ///< a memory instruction with no active lane, which still passes through the load-store unit
  memory,            ///< has an Access, whose space says which unit serves it
};
inline constexpr int pipe_count = static_cast<int>(Pipe::memory) + 1;

/// Input and accumulator type. BF16 counts as f16_f32, and 4-bit and 1-bit types as i8 with fewer flops.
enum class TensorType : std::uint8_t { f16, f16_f32, tf32, f64, i8, f8, f8_f32 };
inline constexpr int tensor_type_count = static_cast<int>(TensorType::f8_f32) + 1;

enum class Control : std::uint8_t {
  none,
  taken_branch,
  barrier,          ///< waits for the block's other warps
  commit,           ///< its token is signalled when all earlier asynchronous copies have landed
  fence,            ///< waits until earlier stores are visible to the whole device
  cluster_barrier,  ///< waits for the warps of all the cluster's blocks
};

/// The part that an instruction plays in one of the compiler's idioms. Advice reads it, and the time does not.
enum class Idiom : std::uint8_t {
  none,
  move,           ///< copies a register or a literal
  constant_move,  ///< fetches a parameter or a constant, or builds one on the FP16 pipe
  float_add,      ///< adds in floating point, with or without a product
  call,

  division,           ///< the multiply-high of an integer division, which a constant divisor needs too
  narrowed_division,  ///< the same in a kernel that divides in 64 bits where the operands do not fit in 32
  long_division,      ///< starts the subroutine that divides in 64 bits
  division_overhead,  ///< what only a run-time divisor needs: its reciprocal, and the corrections

  integer_to_float,  ///< from 32 bits or fewer
  float_to_integer,  ///< or to a whole float
  float_to_float,    ///< between types narrower than a double
  long_conversion,   ///< between a float and a 64-bit integer
  double_integer,    ///< converts between a double and an integer
  double_to_float,

  stores_argument,  ///< into local memory, in a kernel that keeps only a copy of its parameters there
  stores_table,     ///< the same where it keeps only values that are equal in every thread
};

/// A counter of unfinished operations that later ones wait on. Machine code's scoreboards are tokens 0 to 5.
using Token = std::int8_t;
inline constexpr Token no_token = -1;
inline constexpr int token_count = 16;

/// One instruction, or a run of `count` like ones, in a block's program.
struct Operation {
  Pipe pipe = Pipe::control;
  Control control = Control::none;
  TensorType tensor_type = TensorType::f16_f32;
  bool warp_group = false;  ///< an asynchronous tensor operation (wgmma): issue goes on while it runs
  bool spill = false;       ///< saves or restores a register
  bool interleaved =
      false;  ///< a run that starts on the first result of the runs it waits for, and ends after their last

  Token signals = no_token;        ///< when the result is there
  Token releases = no_token;       ///< when the operands have been read
  std::uint16_t waits = 0;         ///< a mask of tokens that must have nothing outstanding
  Token counted_token = no_token;  ///< waits until this token has at most `outstanding` unfinished
  std::uint8_t outstanding = 0;

  std::uint8_t passes =
      1;  ///< through its pipe: 2 for a 64-bit product or a pair of floats; for a match, the different values
  std::uint8_t stall_cycles = 1;  ///< the issue distance to the warp's next instruction that the compiler encoded
  std::array<std::uint8_t, 2> register_reads{};  ///< from even and odd registers, less those of the reuse cache
  std::uint32_t warp_mask = ~0U;   ///< the warps of the block that execute it; bits past the last warp are ignored
  float active_lanes = warp_size;  ///< mean over those warps; 0 if it is issued but predicated off
  float count = 1;                 ///< executions per warp and iteration; a fraction if only some iterations run it
  float chains = 0;                ///< of a run, how many can be in flight together; 0 if none waits for another
  float flops = 0;                 ///< of one execution: per active lane, or per warp on the tensor pipe
  float operand_shared_bytes = 0;  ///< what a warp-group tensor operation reads from shared memory, per warp

  std::int32_t access = -1;  ///< index into BlockClass::accesses, for Pipe::memory
  std::int32_t site = -1;    ///< index into Workload::sites
  float sleep_ns = 0;        ///< what __nanosleep asks for
  bool bf16 = false;         ///< on Pipe::fp16, in the BF16 format
  Idiom idiom = Idiom::none;
};

}  // namespace roofcast

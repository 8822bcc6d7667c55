#include <algorithm>
#include <charconv>

#include "roofcast/base/text.hpp"
#include "roofcast/sass/decode/addressing.hpp"
#include "roofcast/sass/decode/atomics.hpp"
#include "roofcast/sass/decode/products.hpp"
#include "roofcast/sass/decode/rules.hpp"

namespace roofcast::sass::rules {
namespace {

// The hardware's scoreboards are tokens 0 to 5.
constexpr Token group_multiply_token = 6;
constexpr Token bulk_copy_token = 7;

struct MatrixShape {
  float rows = 16;
  float columns = 8;
  float depth = 16;
};

float whole_number(std::string_view text) {
  unsigned value = 0;
  std::from_chars(text.data(), text.data() + text.size(), value);
  return static_cast<float>(std::min(value, 1024U));
}

/// Reads a modifier like 64x128x16, or like 16816, where the columns are always 8.
MatrixShape matrix_shape(const Statement& statement) {
  for (const std::string_view modifier : statement.modifiers) {
    if (const auto sides = split(modifier, 'x'); sides.size() == 3) {
      return {whole_number(sides[0]), whole_number(sides[1]), whole_number(sides[2])};
    }
    if (modifier.starts_with("168")) return {16, 8, whole_number(modifier.substr(3))};
    if (modifier.starts_with("88")) return {8, 8, whole_number(modifier.substr(2))};
  }
  return {};
}

TensorType tensor_type_of(const Statement& statement) {
  const char family = statement.name.front();
  const bool half_sums = statement.choice({"F16", "F32"}) == 0;
  if (family == 'D') return TensorType::f64;
  // GeForce cards halve the rate of FP32 sums, but not with block scaling (SF), which FP4 always has.
  if (family == 'I' || family == 'B' || family == 'O') return TensorType::i8;
  if (family == 'Q') return half_sums || statement.has("SF") ? TensorType::f8 : TensorType::f8_f32;
  if (statement.has("TF32")) return TensorType::tf32;
  return half_sums ? TensorType::f16 : TensorType::f16_f32;
}

/// Returns the flops of the dense operation on at least 8-bit values that takes as long.
float dense_flops(const Statement& statement, MatrixShape shape) {
  float flops = 2 * shape.rows * shape.columns * shape.depth;
  if (statement.has("SP")) flops /= 2;
  if (statement.has("S4") || statement.has("U4") || statement.name.front() == 'O') flops /= 2;
  if (statement.name.front() == 'B') flops /= 8;
  // Volta's form multiplies four tiles at once, in two or four instructions.
  if (statement.name == "HMMA" && statement.has("884") && statement.has("F16") && !statement.has("F32")) flops *= 2;
  return flops;
}

Address bulk_address(Lowering& to, const Operand& place, Window window, bool loads) {
  const Address address = address_of(to, place, window, loads ? Direction::load : Direction::store);
  Access& access = form_of(to, address).access;
  access.bulk = access.asynchronous = access.bypasses_l1 = true;
  access.multicast = to.has("MULTICAST");
  if (loads) to.instruction().operation.signals = bulk_copy_token;
  return address;
}

/// Notes that a copy will signal the barrier whose address follows that of the destination.
void signal_barrier(Lowering& to, const Operand& destination) {
  to.add(Action::signal_barrier, 0, to.register_slot(destination.added.plus(1)));
}

/// Addresses an mbarrier, which may be another block's.
Address barrier_address(Lowering& to, const Operand& place) {
  const Address address = address_of(to, place, Window::shared, Direction::atomic);
  form_of(to, address).access.multicast = true;
  return address;
}

std::vector<Slot> update_barrier(Lowering& to, const Operand& place, Slot arrivals, Slot bytes) {
  return combine_wide(to, barrier_address(to, place), arrive_with_bytes, {arrivals, bytes});
}

Slot negative(Lowering& to, Slot value) {
  return to.apply_seldom([](u32 a) { return 0 - a; }, value);
}

/// A modifier like A1TR gives the arrivals and the bytes: none, one, the operand (R), or the operand as completed (X).
void execute_memory_barrier(Lowering& to) {
  if (to.has("CCTL")) return;
  const Operand &result = to.take(), &place = to.take(), &operand = to.take();
  if (to.has("EXCH"))
    return to.assign(
        result,
        combine_wide(to, barrier_address(to, place), [](u64, u64 value, u64) { return value; }, to.wide_bits(operand)));
  if (to.has("PHASECHK")) {
    const Slot state = update_barrier(to, place, to.number(0), to.number(0))[1];
    to.instruction().yields = to.instruction().awaits = true;
    return to.assign(result,
                     to.apply_seldom([](u32 now, u32 then) { return (now ^ then) >> 31; }, state, to.bits(operand)));
  }
  to.instruction().opaque = !to.has("ARRIVE");
  std::string_view counts = "A1TR";
  for (const std::string_view modifier : to.statement().modifiers) {
    if (modifier.size() == counts.size() && modifier[0] == 'A' && modifier[2] == 'T') counts = modifier;
  }
  const auto amount = [&](char letter) {
    return letter == 'R' ? to.bits(operand) : letter == 'X' ? negative(to, to.bits(operand)) : to.number(letter - '0');
  };
  const Slot arrivals = to.sum(amount(counts[1]), to.number(to.has("OPTOUT") ? leaves_barrier : 0));
  to.assign(result, update_barrier(to, place, arrivals, amount(counts[3])));
}

/// The copy is done at once, by the first lane alone.
void execute_bulk_copy(Lowering& to, const Operand& destination, const Operand& source, Slot bytes, bool loads) {
  const Slot own_bytes = to.select(first_active_lane(to), bytes, to.number(0));
  const auto transfer = [&](WideEffect::Kind kind, const Operand& place, bool global, Slot loaded) {
    const Address address = address_of(to, place, global ? Window::generic : Window::shared, Direction::load);
    MemoryForm& form = form_of(to, address);
    form.access.bulk = form.access.asynchronous = form.only_global = true;
    form.access.multicast = !global;
    return to.add_wide({kind, inputs_of(address, {own_bytes, loaded}), {}, address.form}, 1)[0];
  };
  const Slot loaded = transfer(WideEffect::Kind::load, source, loads, to.number(0));
  transfer(WideEffect::Kind::store, destination, !loads, loaded);
  if (loads) update_barrier(to, {.added = destination.added.plus(1)}, to.number(0), negative(to, own_bytes));
}

/// With ZFILL, the low bits of the source's address count the bytes at the end that become zeros.
std::vector<Slot> load_with_zeros(Lowering& to, Address source, Slot taking_part) {
  MemoryForm& form = form_of(to, source);
  const auto width = static_cast<u32>(form.access.width_bytes);
  const auto summed = [](u64 base, u64 extra, i32 offset) { return base + extra + offset; };
  const Pair whole = to.apply_seldom(summed, source.base, source.extra, to.number(std::exchange(form.offset_bytes, 0)));
  source.base = {
      to.apply_seldom([](u32 low, Fixed bytes) { return low & (0 - bytes.value); }, whole.low, to.number(width)),
      whole.high};
  source.extra = {to.number(0), to.number(0)};
  const auto kept = [](u32 word, u32 low, Fixed bytes, Fixed first) {
    const int count = std::clamp(static_cast<int>(bytes.value - low % bytes.value - first.value), 0, 4);
    return static_cast<u32>(word & ((u64{1} << 8 * count) - 1));
  };
  std::vector<Slot> words = load_words(to, source, taking_part);
  for (u32 word = 0; word < words.size(); ++word)
    words[word] = to.apply_seldom(kept, words[word], whole.low, to.number(width), to.number(4 * word));
  return words;
}

}  // namespace

void copy_to_shared(Lowering& to) {
  const Address destination = address_of(to, to.take(), Window::shared, Direction::store);
  const Address source = address_of(to, to.take(), Window::generic, Direction::load);
  form_of(to, destination).access.asynchronous = form_of(to, source).access.asynchronous = true;
  form_of(to, source).access.bypasses_l1 = to.has("BYPASS");
  const Slot taking_part = to.take_predicate(true);
  record_access(to, source, taking_part);
  record_access(to, destination, to.number(1));  // Lanes that read nothing write zeros.
  const bool fills = to.executes() && to.has("ZFILL");
  store_words(to, destination, fills ? load_with_zeros(to, source, taking_part) : load_words(to, source, taking_part));
}

void commit_copies(Lowering& to) { to.instruction().operation.control = Control::commit; }

void counted_wait(Lowering& to) {
  Operation& operation = to.instruction().operation;
  const std::string_view counter = to.take().text;
  if (counter == "gsb0") {
    operation.counted_token = group_multiply_token;
  } else if (counter.size() == 3 && counter.starts_with("SB") && counter[2] >= '0' && counter[2] <= '5') {
    operation.counted_token = static_cast<Token>(counter[2] - '0');
  }
  operation.outstanding = static_cast<std::uint8_t>(to.take().bits);
}

void bulk_copy(Lowering& to) {
  to.instruction().opaque = to.statement().name != "UBLKCP" || to.has("MULTICAST") || !to.has("G");
  const Operand &destination = to.take(), &source = to.take();
  const bool loads = to.statement().choice({"S", "G"}) == 0;
  if (!to.has("G")) return;  // Such a copy goes between the shared memories of a cluster.
  const Slot bytes = to.apply(linear, [](u32 units) { return (units & 0xffff) * 16; }, to.bits(to.take()));
  if (to.executes()) return execute_bulk_copy(to, destination, source, bytes, loads);
  record_access(to, bulk_address(to, loads ? source : destination, Window::generic, loads), to.number(1), bytes);
  if (loads) signal_barrier(to, destination);
}

void tile_copy(Lowering& to) {
  to.instruction().opaque = true;
  const Operand &request = to.take(), &map = to.take();
  const bool loads = to.statement().name == "UTMALDG";
  const int dimensions = 1 + to.statement().choice({"1D", "2D", "3D", "4D", "5D"}, 1);
  // The request holds the address in shared memory, for a load the barrier's, and then the coordinates.
  const auto coordinate = [&](int index) { return to.register_slot(request.added.plus(1 + loads + index)); };
  Address address = bulk_address(to, {}, Window::tile, loads);
  address.base = {to.number(0), to.number(0)};
  address.extra = {to.register_slot(map.added), to.register_slot(map.added.plus(1))};
  for (int index = 0; index < dimensions; ++index) {
    const Pair stride = add_memory_effect(to, Action::tile_stride, 2,
                                          {{to.number(0), to.number(0)}, address.extra, address.form}, index)
                            .out;
    const auto advanced = [](i32 position, u64 stride_bytes, u64 offset) { return offset + position * stride_bytes; };
    address.base = to.apply(linear, advanced, coordinate(index), stride, address.base);
  }
  record_access(to, address, to.number(1));
  if (loads) signal_barrier(to, request);
}

void memory_barrier(Lowering& to) {
  if (to.executes()) return execute_memory_barrier(to);
  const Operand &result = to.take(), &place = to.take();
  if (!to.has("PHASECHK")) {
    const bool expects = to.has("ARRIVE") && !to.has("A1T0") && !to.has("ART0");
    if (expects) to.add(Action::expect_bytes, 0, to.bits(to.take()));
    to.assign(result, Pair{to.number(0), to.number(0)});
    return;
  }
  // The wait succeeds at once; how long it takes is the model's business.
  to.assign(result, to.number(1));
  const Slot address = to.sum(to.sum(to.register_slot(place.named), to.register_slot(place.added)),
                              to.number(static_cast<u32>(place.bits)));
  to.add(Action::await_copies, 0, address);
  to.instruction().awaits = true;
  to.instruction().operation.counted_token = bulk_copy_token;
}

/// An execution's copies are complete as soon as they are issued.
void arrive_after_copies(Lowering& to) {
  if (!to.executes()) return;
  if (to.has("ARVCNT") || to.has("TRANSCNT")) {
    update_barrier(to, to.take(), to.number(to.has("ARVCNT")), to.number(to.has("ARVCNT") ? 0 : ~0U));
  } else {
    combine_wide(to, barrier_address(to, to.take()), arrive_at_counter, {to.number(0), to.number(0)});
  }
}

void matrix_multiply(Lowering& to) {
  const MatrixShape shape = matrix_shape(to.statement());
  Operation& operation = to.instruction().operation;
  operation.tensor_type = tensor_type_of(to.statement());
  operation.warp_group = to.statement().name.ends_with("GMMA");
  const float warps = operation.warp_group ? 4 : 1;
  operation.flops = dense_flops(to.statement(), shape) / warps;
  const bool half_sums = operation.tensor_type == TensorType::f16 || operation.tensor_type == TensorType::f8;
  const float words_per_sum = operation.tensor_type == TensorType::f64 ? 2 : half_sums ? 0.5F : 1;
  const int words = std::min(static_cast<int>(shape.rows * shape.columns * words_per_sum / (warps * warp_size)), 128);
  const Operand& destination = to.take();
  if (to.executes() && !operation.warp_group) {
    const auto sums = matrix_product(to, static_cast<int>(shape.rows), static_cast<int>(shape.depth));
    if (!sums.empty()) return to.assign(destination, sums);
  }
  const Slot sum = to.unknown_value();
  for (int word = 0; word < words; ++word) to.assign(destination, sum, word);
}

void group_multiply(Lowering& to) {
  constexpr float row_bytes = 32, warps = 4;  // The depth of every type fills 32 bytes.
  matrix_multiply(to);
  const MatrixShape shape = matrix_shape(to.statement());
  const float rows_of_a = to.take().is(Operand::Kind::value_register) ? 0 : shape.rows;
  Operation& operation = to.instruction().operation;
  operation.operand_shared_bytes = (rows_of_a + shape.columns * (to.has("SP") ? 2.0F : 1.0F)) * row_bytes / warps;
  if (!to.statement().operands.empty() && to.statement().operands.back().text == "gsb0")
    operation.signals = group_multiply_token;
}

}  // namespace roofcast::sass::rules

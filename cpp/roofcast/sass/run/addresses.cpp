#include "roofcast/sass/run/addresses.hpp"

#include <algorithm>
#include <cassert>

#include "roofcast/sass/decode/windows.hpp"
#include "roofcast/sass/run/machine.hpp"

namespace roofcast::sass {
namespace {

constexpr Effort address_effort = 1;  // Each thread costs this.

/// Brings any address, however wild, within a region, so that differences of offsets cannot overflow.
i64 within_region(u64 offset) { return static_cast<i64>(offset << (64 - region_bits)) >> (64 - region_bits); }

i64 texel_offset(const Buffer& texture, i64 x, i64 y, bool x_in_bytes) {
  const i64 texel_bytes = std::max(texture.texel_bytes, 1), bytes = texture.bytes > 0 ? texture.bytes : i64{1} << 32;
  const i64 pitch_bytes = texture.pitch_bytes > 0 ? texture.pitch_bytes : bytes;
  const i64 column = std::min(x_in_bytes ? x : x * texel_bytes, pitch_bytes - texel_bytes);
  return std::max<i64>(std::min(y, bytes / pitch_bytes - 1), 0) * pitch_bytes + std::max<i64>(column, 0);
}

}  // namespace

Addresses::Addresses(Machine& machine, const Effect& of, const Mask& mask)
    : effect(of), form(machine.world.kernel.forms[of.form]), machine_(machine) {
  assert(mask.any() && effect.input_count >= address_inputs);
  for (int i = 0; i < address_inputs; ++i) inputs_[i] = &machine[effect.in[i]];
  LaunchMemory& memory = machine.world.memory;
  const int thread = mask.first();
  u64 region = 0;
  if (form.window == Window::generic) start_ = start_of(region = region_of(address(thread)));
  if (form.window == Window::shared || region == shared_region) {
    space = Space::shared;
  } else if (form.window == Window::local || region == local_region) {
    space = Space::local;
  } else if (form.window == Window::constant || region == parameter_region) {
    space = Space::constant;
  } else if (form.window == Window::texture) {
    space = Space::texture;
    buffer = memory.texture_buffer(input(2)[thread]);
  } else {
    buffer = form.window == Window::tile ? memory.mapped_buffer(joined_words(input(2), input(3), thread))
                                         : memory.buffer_at(address(thread));
  }
}

u64 Addresses::address(int thread) const {
  const u64 base = joined_words(input(0), input(1), thread) << form.shift;
  if (form.window == Window::tile) return base;
  const u64 sum = base + joined_words(input(2), input(3), thread) + form.offset_bytes;
  return form.window == Window::generic ? sum : static_cast<i32>(sum);
}

i64 Addresses::offset(int thread) const {
  if (space == Space::texture) {
    const auto x = static_cast<i32>(input(0)[thread]), y = static_cast<i32>(input(1)[thread]);
    return texel_offset(machine_.world.memory.buffers()[buffer].buffer, x, y, form.x_in_bytes);
  }
  return within_region(address(thread) - start_) & -i64{form.access.width_bytes};
}

bool Addresses::uniform() const {
  return std::ranges::all_of(inputs_, [](const Value* value) { return value->uniform(); });
}

Taint Addresses::taint() const { return input(0).taint | input(1).taint | input(2).taint | input(3).taint; }

void Addresses::fill(Pattern& offsets, const Mask& mask) const {
  const Value& low = input(0);
  machine_.world.effort += address_effort * warp_size * std::popcount(mask.warps);
  if (space == Space::texture || low.uniform() || !input(1).uniform() || !input(2).uniform() || !input(3).uniform()) {
    const i64 first = offset(mask.first());
    const bool alike = uniform();
    mask.for_each([&](int thread) { offsets[thread] = alike ? first : offset(thread); });
    return;
  }
  // Only the low word varies, which is the rule. Flipping the top bit of a 32-bit address makes it count as signed.
  const u32 flip = form.window == Window::generic || form.window == Window::tile ? 0 : 0x80000000;
  const int shift = form.shift;
  const i64 alignment = -i64{form.access.width_bytes};
  const i64 rest = within_region(address(mask.first()) - start_) - ((low[mask.first()] << shift) ^ flip);
  for_each_bit(mask.warps, [&](std::size_t warp) {
    const u32* words = low.words() + warp * warp_size;
    i64* of_warp = offsets.data() + warp * warp_size;
    for (int lane = 0; lane < warp_size; ++lane) of_warp[lane] = (rest + ((words[lane] << shift) ^ flip)) & alignment;
  });
}

}  // namespace roofcast::sass

// Textures and surfaces work here as "Texture Fetching" in the CUDA C++ Programming Guide describes them.
#include <cstring>

#include "roofcast/execution/areas.hpp"
#include "roofcast/execution/handlers.hpp"
#include "roofcast/sass/decode/floats.hpp"

namespace roofcast::execution {
namespace {

using Edge = Texture::Edge;
using Texel = std::array<u32, 4>;
using Position = std::array<i64, 3>;

/// Filtering places a coordinate between two texels with this many steps.
constexpr i64 filter_steps = 256;

/// Serves one lane's use of a texture.
class Sampler {
 public:
  Sampler(Warp& warp, const WideRows& rows, const Texture& texture, int lane, bool address_only)
      : warp_(warp),
        rows_(rows),
        texture_(texture),
        use_(rows.effect->texture),
        lane_(lane),
        address_only_(address_only) {}

  [[nodiscard]] Texel sample() const {
    Position first{0, 0, use_.layered ? std::min<i64>(coordinate(2), texture_.extents[2] - 1) : 0}, fractions{};
    if (!use_.samples) {
      for (int axis = 0; axis < use_.axes; ++axis) first[axis] = static_cast<i32>(coordinate(axis));
      return texel_at(first);
    }
    const bool blends = texture_.filtered || use_.gathered_channel >= 0;
    for (int axis = 0; axis < use_.axes; ++axis) {
      const float given = sass::float_of(coordinate(axis));
      const double scale = texture_.normalised_coordinates ? static_cast<double>(texture_.extents[axis]) : 1;
      const double place = std::isnan(given) ? 0 : std::clamp(given * scale, -0x1p40, 0x1p40);
      const auto steps =
          static_cast<i64>(std::floor(blends ? (place - 0.5) * filter_steps + 0.5 : place * filter_steps));
      fractions[axis] = steps & (filter_steps - 1);
      first[axis] = (steps - fractions[axis]) / filter_steps;
    }
    if (use_.gathered_channel >= 0) {
      const auto corner = [&](int index) { return corner_of(first, index)[use_.gathered_channel]; };
      return {corner(2), corner(3), corner(1), corner(0)};
    }
    return blends ? blend(first, fractions) : corner_of(first, 0);
  }

  /// A surface counts bytes along its rows. Returns null outside it, unless the access is clamped.
  [[nodiscard]] std::byte* surface_bytes(i64 bytes) const {
    const Position extents{texture_.extents[0] * texel_bytes() / bytes, texture_.extents[1], texture_.extents[2]};
    Position place{};
    for (int axis = 0; axis < 3; ++axis) {
      const i64 given = static_cast<i32>(coordinate(axis)) >> (axis == 0 ? std::countr_zero<u64>(bytes) : 0);
      place[axis] = std::max<i64>(std::min(given, extents[axis] - 1), 0);
      if (place[axis] != given && !use_.clamps) return nullptr;
    }
    return bytes_at(place, bytes);
  }

 private:
  [[nodiscard]] u32 coordinate(int axis) const { return warp_.row(rows_.in[1 + axis])[lane_]; }
  [[nodiscard]] i64 texel_bytes() const { return i64{texture_.channels} * texture_.channel_bytes; }

  [[nodiscard]] std::byte* bytes_at(const Position& place, i64 bytes) const {
    const i64 offset = place[0] * bytes + (place[1] + place[2] * texture_.extents[1]) * texture_.pitch_bytes;
    return reach_bytes(warp_, rows_, texture_.address + offset, bytes, address_only_);
  }

  [[nodiscard]] Texel texel_at(const Position& place) const {
    for (int axis = 0; axis < 3; ++axis) {
      if (place[axis] < 0 || place[axis] >= texture_.extents[axis]) return use_.samples ? texture_.border : Texel{};
    }
    Texel texel{};
    const std::byte* bytes = bytes_at(place, texel_bytes());
    for (i64 channel = 0; bytes != nullptr && channel < texture_.channels; ++channel)
      texel[channel] = channel_at(bytes + channel * texture_.channel_bytes);
    return texel;
  }

  [[nodiscard]] u32 channel_at(const std::byte* bytes) const {
    const auto read = [&](auto number) { return std::memcpy(&number, bytes, sizeof number), number; };
    if (texture_.channel_bytes == sizeof(u32)) return read(u32{});
    const bool is_byte = texture_.channel_bytes == 1;
    const u32 bits = is_byte ? read(std::uint8_t{}) : read(std::uint16_t{}), ones = is_byte ? 0xff : 0xffff;
    if (texture_.kind == Texture::Kind::real) return sass::bits_of(sass::from_half(bits, false));
    const u32 sign = texture_.kind == Texture::Kind::signed_integer ? ones / 2 + 1 : 0, whole = (bits ^ sign) - sign;
    if (!texture_.normalised_reads) return whole;
    return sass::bits_of(
        std::max(static_cast<float>(static_cast<i32>(whole)) / static_cast<float>(ones - sign), -1.0F));
  }

  /// Each bit of `corner` moves one texel along an axis. Only normalised coordinates wrap or mirror.
  [[nodiscard]] Texel corner_of(Position place, int corner) const {
    for (int axis = 0; axis < use_.axes; ++axis) {
      const i64 extent = texture_.extents[axis];
      const Edge edge = texture_.edges[axis];
      i64& index = place[axis] += corner >> axis & 1;
      if ((index >= 0 && index < extent) || edge == Edge::border) continue;
      const i64 folded = (index % (2 * extent) + 2 * extent) % (2 * extent);
      index = edge == Edge::clamp || !texture_.normalised_coordinates ? std::clamp<i64>(index, 0, extent - 1)
              : edge == Edge::wrap                                    ? folded % extent
                                                                      : std::min(folded, 2 * extent - 1 - folded);
    }
    return texel_at(place);
  }

  /// The weights are whole steps too, shared out along z, x and y in turn. Normalised integers are blended as 16-bit
  /// ones. The order and the ties were found by comparison with an H200.
  [[nodiscard]] Texel blend(const Position& first, const Position& fractions) const {
    const bool as_integers = texture_.normalised_reads && texture_.kind == Texture::Kind::unsigned_integer;
    constexpr double ones = 0xffff;
    std::array<double, 4> sums{};
    for (int corner = 0; corner < 1 << use_.axes; ++corner) {
      i64 weight = filter_steps;
      for (const int axis : {2, 0, 1}) {
        const i64 tie = axis == 1 && corner % 2 == 0 ? filter_steps / 2 - 1 : filter_steps / 2;
        const i64 further = (weight * fractions[axis] + tie) / filter_steps;
        weight = (corner >> axis & 1) != 0 ? further : weight - further;
      }
      if (weight == 0) continue;
      const Texel texel = corner_of(first, corner);
      for (int channel = 0; channel < texture_.channels; ++channel) {
        const double value = sass::float_of(texel[channel]);
        sums[channel] += static_cast<double>(weight) / filter_steps * (as_integers ? std::round(value * ones) : value);
      }
    }
    Texel blended{};
    std::ranges::transform(sums, blended.begin(), [&](double sum) {
      return sass::canonical(static_cast<float>(as_integers ? std::round(sum) / ones : sum));
    });
    return blended;
  }

  Warp& warp_;
  const WideRows& rows_;
  const Texture& texture_;
  const sass::TextureUse& use_;
  int lane_;
  bool address_only_;
};

Texel access_surface(Warp& warp, const WideRows& rows, const Sampler& sampler, int lane, bool address_only) {
  const int width_bytes = std::min<int>(rows.form->access.width_bytes, sizeof(Texel));
  std::byte* const bytes = sampler.surface_bytes(width_bytes);
  Texel words{};
  if (bytes == nullptr || address_only) return words;
  if (rows.effect->kind == WideEffect::Kind::store) {
    for (std::size_t word = sass::address_inputs + 1; word < rows.in.size(); ++word)
      words.at(word - sass::address_inputs - 1) = warp.row(rows.in[word])[lane];
    std::memcpy(bytes, words.data(), width_bytes);
    return words;
  }
  std::memcpy(words.data(), bytes, width_bytes);
  const u32 sign = rows.form->sign_extends ? 1U << (8 * width_bytes - 1) : 0;
  words[0] = (words[0] ^ sign) - sign;
  return words;
}

template <bool AddressOnly>
const Operation* use_texture(const Operation* operation, Warp& warp) {
  const WideRows& rows = *operation->wide;
  const std::map<u32, Texture>& textures = warp.core.setting.launch.textures;
  auto found = textures.end();
  for_each_lane(warp.lanes_of(*operation), [&](int lane) {
    const u32 handle = warp.row(rows.in[0])[lane];
    if (found == textures.end() || found->first != handle) found = textures.find(handle);
    Texel texel{};
    if (found == textures.end()) {
      warp.core.outcome.ending = Outcome::Ending::stuck;
    } else {
      const Sampler sampler(warp, rows, found->second, lane, AddressOnly);
      texel = rows.effect->texture.surface ? access_surface(warp, rows, sampler, lane, AddressOnly) : sampler.sample();
    }
    for (std::size_t channel = 0; channel < rows.out.size(); ++channel)
      warp.row(rows.out[channel])[lane] = texel.at(channel);
  });
  return operation + 1;
}

}  // namespace

Handler texture_handler(bool address_only) { return address_only ? use_texture<true> : use_texture<false>; }

}  // namespace roofcast::execution

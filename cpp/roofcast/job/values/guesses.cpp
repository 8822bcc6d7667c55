#include "roofcast/job/values/guesses.hpp"

#include <algorithm>
#include <cstring>

#include "roofcast/sampling/hashing.hpp"

namespace roofcast::values {
namespace {

/// Describes eight bytes of a type's values: the bits that are fixed, those that are random, and the signs.
struct Layout {
  std::uint64_t fixed = 0;
  std::uint64_t random = 0;
  std::uint64_t signs = 0;
};

/// The two lowest bits of the exponent are random, and count up from that of 1/16.
Layout layout_of(int bits, int fraction_bits) {
  const int exponent_bits = bits - 1 - fraction_bits;
  const std::uint64_t each = ~std::uint64_t{0} / (~std::uint64_t{0} >> (64 - bits)),
                      bias = (1U << (exponent_bits - 1)) - 1;
  return {each * ((bias - 4) << fraction_bits), each * ((std::uint64_t{4} << fraction_bits) - 1), each << (bits - 1)};
}

Layout layout_of(const std::optional<sass::Element>& element) {
  using sass::Element;
  if (!element) return {0x3c00'3c00'3c00'3c00, 0x007f'007f'007f'007f};
  switch (*element) {
    case Element::f8:
      return layout_of(8, 3);
    case Element::f16:
      return layout_of(16, 10);
    case Element::bf16:
      return layout_of(16, 7);
    case Element::f32:
      return layout_of(32, 23);
    case Element::f64:
      return layout_of(64, 52);
    default:
      return {};
  }
}

}  // namespace

void write_guesses(const Guess& guess, std::uint64_t address, std::span<std::byte> bytes) {
  if (guess.sample) {
    for (std::size_t done = 0; done < bytes.size();)
      done += guess.sample->copy(reinterpret_cast<char*>(&bytes[done]), bytes.size() - done,
                                 (address + done) % guess.sample->size());
    return;
  }
  const auto [fixed, random, signs] = layout_of(guess.element);
  const std::uint64_t random_signs = guess.either_sign ? signs : 0;
  for (std::size_t done = 0; done < bytes.size();) {
    const std::uint64_t place = address + done, hash = sampling::mixed(0, place / sizeof hash);
    const std::uint64_t word = (fixed + (hash & random)) | (hash & random_signs);
    if (place % sizeof word == 0 && bytes.size() - done >= sizeof word) {
      std::memcpy(&bytes[done], &word, sizeof word);
      done += sizeof word;
    } else {
      bytes[done++] = static_cast<std::byte>(word >> place % sizeof word * 8);
    }
  }
}

}  // namespace roofcast::values

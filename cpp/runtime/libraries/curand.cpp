// This is cuRAND's host interface. XORWOW and Philox are themselves, and Philox stands for the other generators.
#include "libraries/numbers.hpp"
#include "roofcast/library/random_numbers.hpp"
#include "runtime.hpp"

namespace roofcast::runtime::curand {
namespace {

using library::Distribution;
using library::Number;

// These are values of curandStatus_t.
constexpr int success = 0, not_initialised = 101, type_error = 103, out_of_range = 104, length_not_multiple = 105,
              launch_failure = 201;
// These are values of curandRngType_t.
constexpr int default_type = 100, first_quasi_type = 200, first_wide_type = 203;
constexpr std::array<std::pair<int, library::Generator>, 11> generator_types{
    {{default_type, library::Generator::xorwow},
     {101, library::Generator::xorwow},
     {121, library::Generator::mrg32k3a},
     {141, library::Generator::mtgp32},
     {142, library::Generator::mt19937},
     {161, library::Generator::philox},
     {first_quasi_type, library::Generator::sobol},
     {201, library::Generator::sobol},
     {202, library::Generator::sobol},
     {first_wide_type, library::Generator::sobol},
     {204, library::Generator::sobol}}};
constexpr std::array claimed_version{10, 4, 0};

struct Generator {
  int type = default_type;
  library::Generator kind = library::Generator::xorwow;
  bool on_host = false;
  bool seeded = false;  ///< The card has set up its states.
  void* stream = nullptr;
  std::uint64_t seed = 0;
  std::uint64_t offset = 0;
  std::uint64_t used_words = 0;
  int words_per_draw = 0;  ///< This is of the latest call, and 0 before the first.
  unsigned dimensions = 1;

  void restart() { words_per_draw = 0, seeded = false; }
  [[nodiscard]] bool is_quasi() const { return type >= first_quasi_type; }
};

int create(Generator** place, int type, bool on_host) {
  if (place == nullptr) return not_initialised;
  for (const auto& [known, kind] : generator_types) {
    if (known == type) return *place = new Generator{type, kind, on_host}, success;
  }
  return type_error;
}

/// Takes the generator's next words for the fill.
void advance(Generator& generator, library::RandomFill& fill) {
  const int words = library::random::words_per_draw(fill);
  if (generator.words_per_draw == 0)
    generator.used_words =
        generator.offset * (fill.generator == library::Generator::xorwow ? words : bytes_of(fill.numbers.type) / 4);
  // Draws of another width are dealt to XORWOW's streams differently, so they begin where all streams are unused.
  const bool changes = generator.words_per_draw != 0 && generator.words_per_draw != words;
  const std::uint64_t unit = changes && fill.generator == library::Generator::xorwow
                                 ? library::random::xorwow_streams * std::max(words, generator.words_per_draw)
                                 : words;
  fill.first_word = (generator.used_words + unit - 1) / unit * unit;
  generator.used_words = fill.first_word + library::random::draws_of(fill) * words;
  generator.words_per_draw = words;
}

int generate(Generator* generator, void* numbers, size_t count, Number type, Distribution distribution, double mean = 0,
             double deviation = 1) {
  constexpr size_t most_numbers = size_t{1} << 48;
  if (generator == nullptr) return not_initialised;
  if (distribution == Distribution::bits && (type == Number::i64) != (generator->type >= first_wide_type))
    return type_error;
  library::RandomFill fill{{address_of(numbers), type, static_cast<std::int64_t>(count), 1, 1, 1},
                           generator->kind,
                           distribution,
                           generator->seed,
                           0,
                           mean,
                           deviation};
  if (count % (generator->is_quasi() ? generator->dimensions : library::random::numbers_per_draw(fill)) != 0)
    return length_not_multiple;
  if (count == 0) return success;
  if (numbers == nullptr || count > most_numbers) return launch_failure;
  advance(*generator, fill);
  if (generator->on_host) return library::fill_with_random_numbers(fill, static_cast<std::byte*>(numbers)), success;
  const library::RandomNumbers call{fill.numbers.rows, generator->kind, distribution,
                                    bytes_of(type) == 8 ? library::DataType::f64 : library::DataType::f32,
                                    !std::exchange(generator->seeded, true)};
  return record_call(call, {numbers}, generator->stream, fill) ? success : launch_failure;
}

}  // namespace

ROOFCAST_EXPORT int curandCreateGenerator(Generator** place, int type) { return create(place, type, false); }
ROOFCAST_EXPORT int curandCreateGeneratorHost(Generator** place, int type) { return create(place, type, true); }
ROOFCAST_EXPORT int curandDestroyGenerator(const Generator* generator) {
  return generator == nullptr ? not_initialised : (delete generator, success);
}

ROOFCAST_EXPORT int curandGetVersion(int* version) {
  if (version != nullptr) *version = claimed_version[0] * 1000 + claimed_version[1] * 100 + claimed_version[2];
  return success;
}
ROOFCAST_EXPORT int curandGetProperty(int part, int* value) {
  return put_version_part(part, value, claimed_version) ? success : out_of_range;
}

ROOFCAST_EXPORT int curandSetStream(Generator* generator, void* stream) {
  return generator == nullptr ? not_initialised : (generator->stream = stream, success);
}
ROOFCAST_EXPORT int curandSetPseudoRandomGeneratorSeed(Generator* generator, std::uint64_t seed) {
  if (generator == nullptr) return not_initialised;
  if (generator->is_quasi()) return type_error;
  generator->seed = seed, generator->restart();
  return success;
}
ROOFCAST_EXPORT int curandSetGeneratorOffset(Generator* generator, std::uint64_t offset) {
  if (generator == nullptr) return not_initialised;
  generator->offset = offset, generator->restart();
  return success;
}
ROOFCAST_EXPORT int curandSetGeneratorOrdering(Generator* generator, int ordering) {
  constexpr int first_pseudo_ordering = 100, last_pseudo_ordering = 104, quasi_ordering = 201;
  if (generator == nullptr) return not_initialised;
  const bool fits = generator->is_quasi() ? ordering == quasi_ordering
                                          : ordering >= first_pseudo_ordering && ordering <= last_pseudo_ordering;
  if (fits) generator->restart();
  return fits ? success : out_of_range;
}
ROOFCAST_EXPORT int curandSetQuasiRandomGeneratorDimensions(Generator* generator, unsigned dimensions) {
  constexpr unsigned most_dimensions = 20'000;
  if (generator == nullptr) return not_initialised;
  if (!generator->is_quasi()) return type_error;
  if (dimensions < 1 || dimensions > most_dimensions) return out_of_range;
  generator->dimensions = dimensions;
  return success;
}
ROOFCAST_EXPORT int curandGenerateSeeds(Generator* generator) {
  if (generator == nullptr) return not_initialised;
  if (generator->on_host || std::exchange(generator->seeded, true)) return success;
  const library::RandomNumbers call{.generator = generator->kind, .distribution = Distribution::bits, .seeds = true};
  return record_call(call, {nullptr}, generator->stream) ? success : launch_failure;
}

#define ROOFCAST_EVEN_NUMBERS(name, type, distribution)                                   \
  ROOFCAST_EXPORT int name(Generator* generator, void* numbers, size_t count) {           \
    return generate(generator, numbers, count, Number::type, Distribution::distribution); \
  }
#define ROOFCAST_NORMAL_NUMBERS(name, Real, type, distribution)                                            \
  ROOFCAST_EXPORT int name(Generator* generator, void* numbers, size_t count, Real mean, Real deviation) { \
    return generate(generator, numbers, count, Number::type, Distribution::distribution, mean, deviation); \
  }
ROOFCAST_EVEN_NUMBERS(curandGenerate, i32, bits)
ROOFCAST_EVEN_NUMBERS(curandGenerateLongLong, i64, bits)
ROOFCAST_EVEN_NUMBERS(curandGenerateUniform, f32, uniform)
ROOFCAST_EVEN_NUMBERS(curandGenerateUniformDouble, f64, uniform)
ROOFCAST_NORMAL_NUMBERS(curandGenerateNormal, float, f32, normal)
ROOFCAST_NORMAL_NUMBERS(curandGenerateNormalDouble, double, f64, normal)
ROOFCAST_NORMAL_NUMBERS(curandGenerateLogNormal, float, f32, log_normal)
ROOFCAST_NORMAL_NUMBERS(curandGenerateLogNormalDouble, double, f64, log_normal)

ROOFCAST_EXPORT int curandGeneratePoisson(Generator* generator, void* numbers, size_t count, double mean) {
  constexpr double largest_mean = 400'000;
  if (!(mean > 0 && mean <= largest_mean)) return out_of_range;
  return generate(generator, numbers, count, Number::i32, Distribution::poisson, mean);
}
ROOFCAST_ALIAS(curandGeneratePoissonMethod, curandGeneratePoisson);

}  // namespace roofcast::runtime::curand

#include "roofcast/library/compute/compute.hpp"

#include <algorithm>

#include "roofcast/library/compute/tiles.hpp"
#include "roofcast/library/fourier_passes.hpp"
#include "roofcast/library/random_numbers.hpp"

namespace roofcast::library {
namespace {

// These are round figures for one core of an x86 server, with the baseline's vectors of 16 bytes.
constexpr double call_seconds = 5e-6;
constexpr double converted_number_seconds = 2e-9;
constexpr double float_flops_per_second = 16e9;
constexpr double uniform_number_seconds = 5e-9;
constexpr double transcendental_seconds = 20e-9;
constexpr double poisson_number_seconds = 200e-9;
constexpr double xorwow_stream_seconds = 0.5e-6;

Access reading(const Array& array, const Array& weight = {}) { return {&array, !weight.is_zero(), false}; }
Access writing(const Array& array) { return {&array, false, true}; }

std::vector<Access> all_accesses(std::monostate /*unknown*/) { return {}; }

std::vector<Access> all_accesses(const Product& p) {
  const auto before_activation =
      p.activation == Activation::gelu_gradient ? reading(p.before_activation) : writing(p.before_activation);
  return {reading(p.a, p.alpha), reading(p.b, p.alpha), reading(p.c, p.beta), writing(p.d),
          reading(p.alpha),      reading(p.beta),       reading(p.bias),      reading(p.a_scale),
          reading(p.b_scale),    reading(p.d_scale),    before_activation,    writing(p.side_result)};
}

std::vector<Access> all_accesses(const Combination& c) {
  return {reading(c.alpha), reading(c.x, c.alpha), reading(c.beta), reading(c.y, c.beta), writing(c.z)};
}

std::vector<Access> all_accesses(const Rotation& r) {
  return {{&r.x, true, true}, {&r.y, true, true}, reading(r.xx), reading(r.xy), reading(r.yx), reading(r.yy)};
}

std::vector<Access> all_accesses(const Reduction& r) { return {reading(r.x), reading(r.y), writing(r.result)}; }
std::vector<Access> all_accesses(const RandomFill& fill) { return {writing(fill.numbers)}; }

std::vector<Access> all_accesses(const RowStarts& r) { return {reading(r.rows), writing(r.starts)}; }

/// Gaps between the planes must be kept.
std::vector<Access> all_accesses(const Transform& t) {
  return {reading(t.input.array), {&t.output.array, t.output.columns != t.size[1], true}};
}

std::vector<Access> all_accesses(const SparseSum& s) {
  return {reading(s.starts),
          reading(s.indices),
          reading(s.values),
          reading(s.b),
          reading(s.alpha),
          reading(s.beta),
          {&s.c, !s.beta.is_zero(), true}};
}

double elements_of(const Array& array) {
  return static_cast<double>(array.rows) * static_cast<double>(array.columns) * static_cast<double>(array.batch);
}

double flops_of(const Product& product) {
  if (product.alpha.is_zero()) return 0;
  return (is_complex(product.a.type) ? 8 : 2) * elements_of(product.d) * static_cast<double>(product.a.columns);
}

double arithmetic_seconds(const auto& /*formula*/) { return 0; }

double arithmetic_seconds(const Product& product) {
  return flops_of(product) / float_flops_per_second * (sums_in_float(product) ? 1 : 2) +
         (product.activation >= Activation::gelu ? elements_of(product.d) * transcendental_seconds : 0);
}

double arithmetic_seconds(const RandomFill& fill) {
  const double count = elements_of(fill.numbers);
  const double each = fill.distribution == Distribution::poisson   ? poisson_number_seconds
                      : fill.distribution <= Distribution::uniform ? uniform_number_seconds
                                                                   : transcendental_seconds;
  return count * each + std::min<double>(count, random::xorwow_streams) * xorwow_stream_seconds;
}

/// A butterfly takes each point as many steps as its radix.
double arithmetic_seconds(const Transform& transform) {
  double steps = 0;
  for (std::int64_t side : transform.size) {
    for (std::int64_t radix = 0; side > 1; side /= radix)
      steps += static_cast<double>(radix = largest_prime_factor(side));
  }
  return product(transform.input.array.batch, volume(transform.size), steps) * converted_number_seconds;
}

double arithmetic_seconds(const SparseSum& sum) {
  return product(sum.c.batch, sum.values.rows, sum.c.columns) * converted_number_seconds;
}

void compute_formula(const auto& formula, const HostPlace& memory) { compute(formula, memory); }
void compute_formula(std::monostate /*unknown*/, const HostPlace& /*memory*/) {}
void compute_formula(const RandomFill& fill, const HostPlace& memory) {
  if (fill.numbers.address != 0 && fill.numbers.rows > 0) fill_with_random_numbers(fill, memory(fill.numbers.address));
}

}  // namespace

std::vector<Access> accesses_of(const Computation& computation) {
  std::vector<Access> accesses = std::visit([](const auto& formula) { return all_accesses(formula); }, computation);
  std::erase_if(accesses, [](const Access& access) {
    return access.array->address == 0 || elements_of(*access.array) <= 0 || (!access.read && !access.written);
  });
  return accesses;
}

bool can_compute(const Computation& computation) {
  const auto* product = std::get_if<Product>(&computation);
  if (computation.index() == 0 || (product != nullptr && product->side_result.address != 0)) return false;
  return std::ranges::none_of(accesses_of(computation),
                              [](const Access& access) { return access.array->type == Number::other; });
}

double host_seconds(const Computation& computation) {
  double seconds =
      call_seconds + std::visit([](const auto& formula) { return arithmetic_seconds(formula); }, computation);
  for (const auto& [array, read, written] : accesses_of(computation))
    seconds += elements_of(*array) * (is_complex(array->type) ? 2 : 1) * converted_number_seconds;
  return seconds;
}

double product_flops(const Computation& computation) {
  const auto* product = std::get_if<Product>(&computation);
  return product == nullptr ? 0 : flops_of(*product);
}

void compute(const Computation& computation, const HostPlace& memory) {
  std::visit([&](const auto& formula) { compute_formula(formula, memory); }, computation);
}

}  // namespace roofcast::library

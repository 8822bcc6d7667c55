#include "roofcast/description/lower/conditions.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "roofcast/sampling/hashing.hpp"
#include "roofcast/sampling/sample.hpp"

namespace roofcast::description {
namespace {

constexpr double usual_readings = 512;
constexpr double threads_per_reading = 128;  // So many threads cost as much as one reading.
constexpr double readings_per_measure = 8;   // A measure costs as much as so many readings.
constexpr double most_unsure_picks = 4096;
constexpr std::size_t max_strata = 16;

class CountingReader final : public sampling::Reader {
 public:
  CountingReader(const Surveyor::Read& read_one, double budget) : left(budget), read_one_(read_one) {}

  void read(std::span<const sampling::Index> points, std::span<sampling::Reading> readings) override {
    std::transform(points.begin(), points.end(), readings.begin(), std::cref(read_one_));
    left -= static_cast<double>(points.size());
  }
  [[nodiscard]] double affordable() const override { return left; }

  double left;

 private:
  const Surveyor::Read& read_one_;
};

}  // namespace

ThreadMask all_threads(const Sampler& sampler) {
  ThreadMask threads{};
  std::fill_n(threads.begin(), sampler.threads() / warp_size, ~0U);
  if (const std::int64_t rest = sampler.threads() % warp_size)
    threads[sampler.threads() / warp_size] = (1U << rest) - 1;
  return threads;
}

std::uint32_t warps_of(const ThreadMask& threads) {
  std::uint32_t warps = 0;
  for (std::size_t warp = 0; warp < threads.size(); ++warp) warps |= std::uint32_t{threads[warp] != 0} << warp;
  return warps;
}

int count_of(const ThreadMask& threads) {
  int count = 0;
  for (const std::uint32_t warp : threads) count += warp == 0 ? 0 : std::popcount(warp);
  return count;
}

void narrow(ThreadMask& threads, Sampler& sampler, const Condition& condition, const Point& point) {
  if (threads == ThreadMask{}) return;
  const Passing passing = who_passes(sampler, condition, point, 0);
  if (passing == Passing::nobody) threads = {};
  if (passing != Passing::some) return;
  const Column values = sampler.column(condition.form, point);
  for (std::size_t first = 0; first < values.size(); first += warp_size) {
    std::uint32_t holds = 0;
    for (std::size_t thread = std::min(values.size(), first + warp_size); thread-- > first;)
      holds = 2 * holds + std::uint32_t{values[thread] != 0};
    threads[first / warp_size] &= condition.negated ? ~holds : holds;
  }
}

Passing who_passes(const Sampler& sampler, const Condition& condition, const Point& point, Dependence free) {
  const Range range = sampler.range(condition.form, point, free);
  if (!range.always_true() && !range.always_false()) return Passing::some;
  return range.always_true() != condition.negated ? Passing::everybody : Passing::nobody;
}

bool Comparisons::is_linear(const Linear& form) const {
  return std::none_of(form.terms().begin(), form.terms().end(), [&](const Term& term) {
    const Atom& atom = sampler_.symbols()[term.atom];
    return atom.is_operation() && (atom.depends & along_) != 0;
  });
}

void Comparisons::add_truth(const Linear& form) {
  const Symbols& symbols = sampler_.symbols();
  if ((symbols.depends(form) & along_) == 0) return;
  depends |= symbols.depends(form);
  const std::optional<std::int32_t> id = form.lone_atom();
  const Op op = id ? symbols[*id].op : Op::variable;
  if (op == Op::logical_and || op == Op::logical_or || op == Op::logical_not) {
    add_truth(symbols[*id].first);
    add_truth(symbols[*id].second);
  } else if (!expression::is_comparison(op)) {
    comparisons_.push_back({form, form, is_linear(form), true});
  } else {
    const Atom& atom = symbols[*id];
    const bool linear = is_linear(atom.first) && atom.second == Linear();
    comparisons_.push_back({form, atom.first, linear, op == Op::equal || op == Op::not_equal});
  }
}

void Comparisons::add_amount(const Linear& form) {
  const Dependence own = sampler_.symbols().depends(form);
  if ((own & along_) == 0) return;
  depends |= own;
  amounts_.linear &= is_linear(form);
  const bool telling = (own & ~along_ & ~on_chance) == 0;
  amounts_.telling &= telling;
  amounts_.unsure |= !telling && !is_linear(form);
}

sampling::Reading Comparisons::read(const Point& point, Dependence free) const {
  sampling::Reading reading = amounts_;
  for (const Comparison& comparison : comparisons_) {
    const Passing passing = who_passes(sampler_, {comparison.truth}, point, free);
    const bool turns = passing == Passing::some && (sampler_.symbols().depends(comparison.truth) & free) != 0;
    reading.key = sampling::mixed(reading.key, static_cast<int>(passing));
    reading.linear &= comparison.linear;
    reading.telling &= !turns || comparison.linear;
    reading.unsure |= turns && !comparison.linear;
    if (!comparison.linear) continue;
    // Where it divides the threads or iterations, only the same gap divides them alike. An equality fails on two sides.
    double side = 0;
    if (passing == Passing::some || comparison.equality) {
      const double gap = sampler_.range(comparison.gap, point, free).high;
      side = passing == Passing::some ? gap : gap < 0 ? -1 : 1;
    }
    if (passing == Passing::some && free != 0)
      reading.key = sampling::mixed(reading.key, std::bit_cast<std::uint64_t>(side));
    reading.sides = sampling::mixed(reading.sides + static_cast<int>(passing), std::bit_cast<std::uint64_t>(side));
  }
  return reading;
}

sampling::Census Surveyor::census(const sampling::Box& space, const Read& read, bool thorough, const Sampler& sampler) {
  const double cost = 1 + static_cast<double>(sampler.threads()) / threads_per_reading;
  const double budget = thorough ? std::max(reserve_ / 2 / cost, usual_readings) : usual_readings;
  CountingReader reader(read, budget);
  sampling::Census result = sampling::take_census(space, reader, max_strata);
  spend((budget - reader.left) * cost);
  return result;
}

void Surveyor::refine(sampling::Sample& sample, const sampling::Census& census,
                      const sampling::Sample::Measure& size_of, bool thorough) {
  const double floor =
      reserve_ - std::clamp(reserve_ / 2, 0.0, thorough ? INFINITY : usual_readings * readings_per_measure);
  const double before = reserve_;
  double measures = 0;
  const auto measure = [&](const sampling::Index& index) {
    ++measures;
    spend(readings_per_measure);
    return size_of(index);
  };
  const auto affordable = [&] { return (reserve_ - floor) * measures / (before - reserve_); };
  sample.refine(measure, affordable);
  if (!thorough) return;
  if (std::any_of(census.strata.begin(), census.strata.end(), [](const auto& stratum) { return stratum.unsure; }))
    sample.refine(measure, [&] { return std::min(affordable(), most_unsure_picks); }, true);
  deviation = std::max(deviation, sample.deviation());
}

bool guards_a_loop(const Plan& plan, int guard) {
  const auto holds_one = [&](const std::vector<Action>& body) {
    return std::any_of(body.begin(), body.end(), [&](const Action& action) {
      int at = action.loop >= 0 ? action.guard : -1;
      while (at > guard) at = plan.guards[at].parent;
      return at == guard;
    });
  };
  return guard >= 0 &&
         (holds_one(plan.body) || std::any_of(plan.loops.begin(), plan.loops.end(),
                                              [&](const PlannedLoop& loop) { return holds_one(loop.body); }));
}

}  // namespace roofcast::description

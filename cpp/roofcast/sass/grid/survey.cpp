#include "roofcast/sass/grid/survey.hpp"

#include <algorithm>
#include <cmath>

#include "roofcast/sampling/sample.hpp"

namespace roofcast::sass {
namespace {

constexpr Effort census_effort = 400 * microsecond;
constexpr Effort cheap_effort = millisecond;
// Running every block may cost the first where they differ at all, and the second where the census is in doubt.
constexpr double easy_listing_effort = 25 * millisecond;
constexpr double listing_effort = 120 * millisecond;
constexpr Effort checking_effort = 4 * millisecond;  // Beyond this, a few alike blocks are proof enough.
constexpr Effort surveying_effort = 56 * millisecond;
constexpr double least_picks = 4;
constexpr double usual_picks = 16;
constexpr double varied_picks = 32;
constexpr double most_picks = 256;
constexpr i64 least_strata = 5;  // These cover the inside of a plane and its faces.
constexpr i64 most_strata = 32;

class Surveyor {
 public:
  explicit Surveyor(Probes& probes) : probes_(probes), world_(probes.world) {}

  Survey run() {
    probes_.at(probes_.middle());
    // Each round's probes may meet conditions, or axes, that the earlier ones left before they came to.
    constexpr int most_rounds = 4;
    for (int round = 1;; ++round) {
      const Taint steering = probes_.steering & taint::any_block;
      const Guidance guidance = probes_.guidance;
      Survey survey = take(guidance);
      const bool learnt =
          scout_missed_ || (probes_.steering & taint::any_block) != steering || probes_.guidance.adds_to(guidance);
      if (round == most_rounds || !learnt) return survey;
    }
  }

 private:
  [[nodiscard]] bool is_random() const { return (probes_.steering & world_.memory.random_sources()) != 0; }

  /// Random contents are one draw of what the user stated, so there is no exact count to miss.
  [[nodiscard]] double tolerated_deviation() const {
    constexpr double on_random_data = 0.075;  // This lies well inside the model's own error.
    return is_random() ? on_random_data : sampling::doubtful_deviation;
  }

  /// Returns the grid without the axes along which nothing steers.
  [[nodiscard]] sampling::Box steering_box() const {
    sampling::Box box{probes_.middle()};
    for (int axis = 0; axis < taint::grid_axes; ++axis) {
      if (((probes_.steering | probes_.guidance.taint) & taint::varies(axis)) == 0) continue;
      box.first[axis] = 0;
      box.count[axis] = probes_.grid[axis];
    }
    return box;
  }

  Survey take(const Guidance& guidance) {
    const sampling::Box box = steering_box();
    const bool whole_blocks = (guidance.taint & taint::exchanged) != 0;
    const auto pass = [&](Tally& tally, std::span<const Seat> seats) {
      world_.scouting_machine().start_scouting(tally, seats, whole_blocks);
      run_kernel(world_.scouting_machine());
    };
    Scout scout(world_, guidance, Mask::of_first(world_.threads), pass, whole_blocks);
    const bool scouts = guidance.any() && box.points() > least_picks;
    const auto strata =
        static_cast<std::size_t>(std::clamp(probes_.affordable(surveying_effort) / 4, least_strata, most_strata));
    const sampling::Census census = scouts ? scout.survey(box, census_effort, strata) : sampling::blind_census(box);

    const auto size_of = [&](const BlockIndex& index) { return probes_.at(index).measure; };
    const auto affordable = [&] {
      return std::min(static_cast<double>(probes_.affordable(surveying_effort)), most_picks / 2);
    };
    double unsure_blocks = 0;
    for (const sampling::Stratum& stratum : census.strata) unsure_blocks += stratum.unsure ? stratum.points : 0;
    const double most = unsure_blocks > 0 || is_random() ? usual_picks : least_picks;
    sampling::Sample sample(census, std::clamp(checking_effort / probes_.mean_effort(), least_picks, most));
    sample.measure(size_of);
    // A few picks that agree prove little where other blocks are known to differ.
    const auto differs = [&](const auto& each) { return each.second.size != probes_.all().begin()->second.size; };
    const bool varied = std::any_of(probes_.all().begin(), probes_.all().end(), differs);
    sample.widen(std::max(std::min(cheap_effort / probes_.mean_effort(), most_picks),
                          varied ? std::min(affordable(), varied_picks) : 0),
                 cheap_effort / probes_.mean_effort());
    sample.refine(size_of, affordable);
    const bool in_doubt = scout.was_thorough() || (varied && census.unsure_spread > sampling::wanted_deviation);
    const double for_all = in_doubt ? listing_effort : varied ? easy_listing_effort : 0;
    if (!is_random() && box.points() * probes_.mean_effort() <= std::min(for_all, world_.share_of_reserve()))
      return run_every_block(box);
    if (scout.has_suspect() && unsure_blocks > 0) refine_on_reserve(sample, scout.search_effort(), true);
    if (sample.deviation() > tolerated_deviation()) refine_on_reserve(sample, INFINITY, false);

    scout_missed_ = scouts && scout.met_all(guidance.ids) && !scout.met_all(probes_.guidance.ids);
    Survey survey = shares_of(sample, census);
    if (scout.unreached() != nullptr && !sample.covers_all()) survey.doubt.unreached = scout.unreached();
    survey.doubt.unread_data |= scout.left_data_unread() && !sample.covers_all();
    return survey;
  }

  double measure_on_reserve(const BlockIndex& index) {
    const Effort before = world_.effort;
    const double measure = probes_.at(index).measure;
    world_.charge_reserve(before);
    return measure;
  }

  /// Where they are few enough, that settles any doubt about the census.
  Survey run_every_block(const sampling::Box& box) {
    const sampling::Census census = sampling::blind_census(box);
    sampling::Sample sample(census, box.points());
    sample.measure([&](const BlockIndex& index) { return measure_on_reserve(index); });
    scout_missed_ = false;
    return shares_of(sample, census);
  }

  void refine_on_reserve(sampling::Sample& sample, double effort, bool everywhere) {
    const Effort floor = world_.reserve - static_cast<Effort>(std::min(effort, world_.share_of_reserve()));
    sample.refine([&](const BlockIndex& index) { return measure_on_reserve(index); },
                  [&] { return static_cast<double>(world_.reserve - floor) / probes_.mean_effort(); }, everywhere);
  }

  Survey shares_of(const sampling::Sample& sample, const sampling::Census& census) {
    const double copies = static_cast<double>(world_.launch.grid.count()) / census.space.points();
    // Along a slower axis that does not steer, every position comes about equally often.
    const bool ordered =
        census.space.count[2] == probes_.grid[2] && (probes_.grid[2] > 1 || census.space.count[1] == probes_.grid[1]);
    Survey survey{.size = sample.total() * copies, .doubt = {.variance = sample.variance() * copies * copies}};
    survey.tolerated_deviation = tolerated_deviation();
    for (const sampling::Pick& pick : sample.picks()) {
      const Probe& probe = probes_.at(pick.index);
      survey.shares.push_back(
          {&probe, pick.points * copies, ordered ? pick.position : probes_.position_of(pick.index), pick.scale});
      survey.doubt.add(probe.trace.doubt, pick.points * copies);
    }
    const auto remoteness = [&](const Share& share) {
      return share.probe->index == probes_.middle() ? -1 : std::abs(probes_.position_of(share.probe->index) - 0.5);
    };
    std::stable_sort(survey.shares.begin(), survey.shares.end(),
                     [&](const Share& a, const Share& b) { return remoteness(a) < remoteness(b); });
    for (const sampling::Stratum& stratum : census.strata) {
      const auto earlier = [&](const sampling::Cell& a, const sampling::Cell& b) {
        return census.space.position_of(a.box.last()) < census.space.position_of(b.box.last());
      };
      BlockIndex& end =
          survey.ends.emplace_back(std::max_element(stratum.cells.begin(), stratum.cells.end(), earlier)->box.last());
      for (int axis = 0; axis < taint::grid_axes; ++axis) {
        if (census.space.count[axis] == 1) end[axis] = probes_.grid[axis] - 1;
      }
    }
    return survey;
  }

  Probes& probes_;
  World& world_;
  bool scout_missed_ = false;  ///< The last round's probes met a condition that its scout did not.
};

}  // namespace

Survey survey_grid(Probes& probes) { return Surveyor(probes).run(); }

}  // namespace roofcast::sass

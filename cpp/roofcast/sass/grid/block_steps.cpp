#include "roofcast/sass/grid/block_steps.hpp"

#include <algorithm>
#include <cmath>
#include <optional>

#include "roofcast/sampling/digits.hpp"
#include "roofcast/sass/run/motion.hpp"

namespace roofcast::sass {
namespace {

// Once the whole walk has cost this, only neighbours are run.
constexpr Effort stepping_effort = 70 * millisecond;
constexpr i64 region_draws = 13;

/// A line holds the blocks along one axis of the grid that pass through a given one.
class Line {
 public:
  Line(Probes& probes, const Probe& anchor, int axis)
      : probes_(probes), anchor_(anchor), axis_(axis), length_(probes.grid[axis]), home_(anchor.index[axis]) {}

  /// Sets the motion of those of `forms` that it can, and removes them.
  void resolve(std::vector<i32>& forms, std::vector<GridMotion>& motions) {
    std::vector<i32> bent, unseen;
    for (const i32 form : forms) {
      const Taint from = anchor_.first_accesses[form]->taint;
      const bool steady = ((from | probes_.steering) & taint::varies(axis_)) == 0;
      const auto stride = steady ? std::optional<i64>(0) : local_stride(form);
      if ((from & taint::non_affine_along(axis_)) != 0 && can_probe() && !(stride && holds_throughout(form, *stride))) {
        bent.push_back(form);
      } else if (stride) {
        motions[form].steps = {{length_, *stride}};
      } else {
        unseen.push_back(form);
      }
    }
    std::vector<sampling::Displacement> computed;
    for (const i32 form : bent) {
      if (may_have_digits(form)) computed.push_back(displacement(form));
    }
    const std::vector<i64> radices =
        sampling::find_radices(length_, computed, [&] { return !computed.empty() && can_probe(); });
    for (const i32 form : bent) {
      if (may_have_digits(form))
        motions[form].steps =
            sampling::digit_steps(length_, radices, displacement(form), {visited_.begin(), visited_.end()});
      if (motions[form].steps.empty()) motions[form] = mean_motion(form);
    }
    forms = unseen;
  }

 private:
  [[nodiscard]] bool can_probe() const { return probes_.affordable(stepping_effort) > 0; }

  const TracedAccess* access_at(i32 form, i64 position) {
    if (position < 0 || position >= length_) return nullptr;
    visited_.insert(position);
    const TracedAccess* access = probes_.at(moved_to(anchor_.index, axis_, position)).first_accesses[form];
    return access != nullptr && access->buffer == anchor_.first_accesses[form]->buffer ? access : nullptr;
  }

  std::optional<Patterns::Shift> shift(i32 form, i64 from, i64 to) {
    const TracedAccess *before = access_at(form, from), *after = access_at(form, to);
    return before != nullptr && after != nullptr ? probes_.world.patterns.shift(before->first, after->first)
                                                 : std::nullopt;
  }

  /// Takes the stride from a neighbour, or for a linear address from any block on the line that has been run.
  std::optional<i64> local_stride(i32 form) {
    std::vector<i64> others;
    const bool linear = (anchor_.first_accesses[form]->taint & taint::non_affine_along(axis_)) == 0;
    for (const i64 end : {i64{0}, length_ - 1}) {
      if (linear && end != home_ && probes_.all().contains(moved_to(anchor_.index, axis_, end))) others.push_back(end);
    }
    const std::size_t ends = others.size();
    others.insert(others.end(), {home_ + 1, home_ - 1});
    for (std::size_t i = 0; i < others.size(); ++i) {
      const auto found = shift(form, home_, others[i]);
      const i64 distance = others[i] - home_;
      if (found && (i >= ends || (found->disorder == 0 && found->bytes % distance == 0)))
        return found->bytes / distance;
    }
    return std::nullopt;
  }

  /// The first and last blocks of a long axis are left out of fits, since indices are often clamped or wrapped there.
  [[nodiscard]] i64 margin() const { return length_ < 8 ? 0 : std::max<i64>(length_ / 24, 1); }

  /// Tells whether blocks far away lie within half a stride of where it puts them, as they do despite rounding, or a
  /// whole length of the axis from there, as after a cyclic shift.
  bool holds_throughout(i32 form, i64 stride_bytes) {
    const auto stride = static_cast<double>(stride_bytes);
    const i64 extent_bytes = extent_of(*anchor_.first_accesses[form], probes_.world.patterns).bytes();
    bool holds = true;
    for (const i64 position : {margin(), length_ / 5, length_ * 5 / 7, length_ - 1 - margin()}) {
      const auto found = shift(form, home_, position);
      if (!found) continue;
      const double miss = std::abs(static_cast<double>(found->bytes) - stride * static_cast<double>(position - home_));
      const double after_wrap = std::abs(miss - std::abs(stride) * static_cast<double>(length_));
      const bool scrambled = position > 0 && position < length_ - 1 && 4 * found->disorder > extent_bytes;
      holds &= !scrambled && 2 * std::min(miss, after_wrap) <= std::abs(stride);
    }
    return holds;
  }

  bool may_have_digits(i32 form) {
    const auto first = shift(form, 0, 1), far = shift(form, 0, home_);
    return first && far && first->disorder == 0 && far->disorder == 0 &&
           (anchor_.first_accesses[form]->taint & probes_.world.memory.random_sources()) == 0;
  }

  sampling::Displacement displacement(i32 form) {
    return [this, form](i64 position) -> std::optional<i64> {
      const auto found = shift(form, 0, position);
      return found ? std::optional(found->bytes) : std::nullopt;
    };
  }

  Motion motion_so_far(i32 form) {
    std::vector<Sighting> sightings;
    for (const i64 position : std::set(visited_)) {
      const TracedAccess* access =
          position < margin() || position >= length_ - margin() ? nullptr : access_at(form, position);
      if (access != nullptr) sightings.push_back({position, access});
    }
    return fit_motion(sightings, probes_.world, axis_);
  }

  GridMotion mean_motion(i32 form) {
    const auto local = local_stride(form);
    const bool random = (anchor_.first_accesses[form]->taint & probes_.world.memory.random_sources()) != 0;
    Motion motion = motion_so_far(form);
    if (random && motion.whole) {  // Each block is a single draw, so a few say little about the region.
      for (i64 draw = 1; draw < region_draws && can_probe(); ++draw) access_at(form, length_ * draw / region_draws);
      motion = motion_so_far(form);
    }
    // Between neighbours an address moves by whole rows and columns, which a mean does not.
    const bool agrees = local && !motion.jumbled &&
                        4 * std::abs(*local - motion.stride_bytes) < std::abs(motion.stride_bytes) &&
                        (anchor_.first_accesses[form]->taint & taint::any_source) == 0;
    return {{{length_, agrees ? *local : motion.stride_bytes}},
            motion.jumbled ? extent_of(*anchor_.first_accesses[form], probes_.world.patterns) : motion.scatter,
            motion.whole && !random};
  }

  Probes& probes_;
  const Probe& anchor_;
  int axis_;
  i64 length_;
  i64 home_;
  std::set<i64> visited_;
};

/// Finds the motion along one axis. An access that no two blocks on a line share moves as others to its buffer do.
std::vector<GridMotion> motions_along(Probes& probes, const std::vector<const Probe*>& typical, int axis) {
  const auto form_count = static_cast<i32>(probes.world.kernel.forms.size());
  std::vector<GridMotion> motions(form_count);
  std::map<int, i32> resolved_for_buffer;
  for (const Probe* anchor : typical) {
    std::vector<i32> forms;
    for (i32 form = 0; form < form_count; ++form) {
      if (anchor->first_accesses[form] != nullptr && motions[form].steps.empty()) forms.push_back(form);
    }
    const std::vector<i32> wanted = forms;
    if (anchor == typical[0] || probes.affordable(stepping_effort) > 1)
      Line(probes, *anchor, axis).resolve(forms, motions);
    for (const i32 form : wanted) {
      if (!motions[form].steps.empty()) resolved_for_buffer.emplace(anchor->first_accesses[form]->buffer, form);
    }
    for (const i32 form : forms) {
      const auto other = resolved_for_buffer.find(anchor->first_accesses[form]->buffer);
      motions[form].steps =
          other == resolved_for_buffer.end() ? std::vector<Step>{{probes.grid[axis], 0}} : motions[other->second].steps;
    }
  }
  return motions;
}

}  // namespace

std::vector<GridMotion> find_grid_motions(Probes& probes, const std::vector<const Probe*>& typical) {
  std::vector<GridMotion> motions(probes.world.kernel.forms.size());
  for (int axis = 0; axis < taint::grid_axes; ++axis) {
    if (probes.grid[axis] == 1) continue;
    const std::vector<GridMotion> along = motions_along(probes, typical, axis);
    for (std::size_t form = 0; form < motions.size(); ++form) {
      motions[form].steps.insert(motions[form].steps.end(), along[form].steps.begin(), along[form].steps.end());
      if (along[form].scatter.bytes() > motions[form].scatter.bytes()) {
        motions[form].scatter = along[form].scatter;
        motions[form].permutes = along[form].permutes;
      }
    }
  }
  return motions;
}

}  // namespace roofcast::sass

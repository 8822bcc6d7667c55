#pragma once

#include <functional>
#include <string>
#include <vector>

#include "roofcast/sampling/census.hpp"

namespace roofcast::sampling {

/// A sample grows until the standard deviation of its total is at most this share of it.
inline constexpr double wanted_deviation = 0.01;
/// Above this share a total may well be 5% off, which calls for a warning.
inline constexpr double doubtful_deviation = 0.02;

std::string thin_sample_warning(double deviation);

/// A pick is a point that stands for others.
struct Pick {
  Index index{};
  double points = 1;
  double position = 0.5;  ///< Those lie here, as Box::position_of gives it.
  double size = 0;        ///< This is its measure, times `scale`.
  double scale = 1;       ///< It divides the mean work that was read in its stratum by its own.
};

/// Holds some points of each stratum. The census must outlive it.
class Sample {
 public:
  using Measure = std::function<double(const Index&)>;

  /// Picks one point of each telling stratum, and shares out about `count` among the others by their work.
  Sample(const Census& census, double count);

  /// Gives the unsure strata at least their share of `count` picks, and all their points if those are few in all.
  void widen(double count, double few_points);
  /// Measures the picks that have no size yet, in the order of the first axis.
  void measure(const Measure& size_of);
  /// Adds picks where sizes differ most, or everywhere if `everywhere`, and measures them. It ends once the deviation
  /// is the wanted one, nothing is left to pick, or `affordable` gives no more.
  void refine(const Measure& size_of, const std::function<double()>& affordable, bool everywhere = false);

  [[nodiscard]] std::vector<Pick> picks() const;
  [[nodiscard]] double total() const;
  [[nodiscard]] double variance() const;
  [[nodiscard]] double deviation() const;
  /// Returns whether every point was measured, or is told by one that was.
  [[nodiscard]] bool covers_all() const;

 private:
  struct Part {
    const Stratum* stratum = nullptr;
    double share = 0;           ///< This is a share of the work, as it was read.
    std::vector<Pick> picks{};  ///< They lie along the stratum's cells.
    double spread = 0;          ///< It divides the variance of one pick by the square of their mean.
    bool measured = false;
    bool whole = false;  ///< If set, more picks would show nothing new.

    [[nodiscard]] double total() const;
    [[nodiscard]] double measure_spread() const;
  };

  [[nodiscard]] double variance_of(const Part& part) const;

  void pick(Part& part, double count) const;

  const Census& census_;
  std::vector<Part> parts_;
};

}  // namespace roofcast::sampling

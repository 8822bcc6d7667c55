#pragma once

#include <array>
#include <cstdint>
#include <span>

// Sampling finds all the work in a grid or a loop while running little of it. Both front ends do so in two steps.
//
// A *space* is a box of *points*: the blocks of a grid, or the iterations of some loops. A *reading* of a point
// evaluates only the conditions that steer it, which is cheap. A *measure* of a point counts its work in full.
//
//  1. The *census* reads the space, and sorts its points into *strata* that take the same branches and have about as
//     much to do. Linear conditions are solved by subdivision. Others are read at every point, or else at irregular
//     draws, so that no period can hide from it.
//  2. The *sample* measures a few points of each stratum, more where they differ, and tells how far its total may be
//     off. A front end warns if that is too far.
namespace roofcast::sampling {

inline constexpr int space_axes = 3;

/// The first axis is the fastest.
using Index = std::array<std::int64_t, space_axes>;

struct Box {
  Index first{};
  Index count{1, 1, 1};

  [[nodiscard]] double points() const;
  [[nodiscard]] Index last() const;
  /// Returns the middle for a share of 0.5. The share runs along the longest axis, and the others change irregularly
  /// with it.
  [[nodiscard]] Index at(double share) const;
  /// Tells where a point lies in the order of the axes, from 0 to 1.
  [[nodiscard]] double position_of(const Index& index) const;

  template <class Visit>
  void for_each(const Visit& visit) const {
    for (Index at = first; at[2] < first[2] + count[2]; ++at[2]) {
      for (at[1] = first[1]; at[1] < first[1] + count[1]; ++at[1]) {
        for (at[0] = first[0]; at[0] < first[0] + count[0]; ++at[0]) visit(at);
      }
    }
  }
};

/// Holds what a point's conditions show.
struct Reading {
  std::uint64_t key = 0;  ///< It hashes how they all come out.
  /// It hashes the linear ones alone. Where a box's corners agree in it, all its points do.
  std::uint64_t sides = 0;
  double work = 0;      ///< It is rough, and may be in any unit.
  bool linear = true;   ///< If set, all the conditions are linear.
  bool telling = true;  ///< If set, points with this key and work have the same measure.
  /// If set, they may even take other branches, and do not just differ in how many threads do.
  bool unsure = false;
};

class Reader {
 public:
  virtual ~Reader() = default;

  virtual void read(std::span<const Index> points, std::span<Reading> readings) = 0;
  /// Returns how many more points may be read.
  [[nodiscard]] virtual double affordable() const = 0;
};

}  // namespace roofcast::sampling

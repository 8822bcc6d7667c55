#pragma once

#include <cstddef>
#include <vector>

#include "roofcast/logs/log_messages.hpp"

namespace roofcast {

/// Pairs the lines that name a function with the later ones that give its figures and name nothing. Where the output
/// of parallel jobs is mixed, several names wait at once, and then the figures are theirs only if all are the same.
class LogPairing {
 public:
  struct Pair {
    const LogMessage* name = nullptr;
    const LogMessage* figures = nullptr;
  };

  /// `adjacent` says that no other function's line came between this and the name before it.
  void add_figures(const LogMessage& figures, bool adjacent);
  void add_name(const LogMessage& name) { names_.push_back(&name); }
  [[nodiscard]] bool is_waiting() const { return !names_.empty(); }

  /// Settles what still waits, at the log's end or at a gap in it.
  void close();

  std::vector<Pair> pairs;
  std::vector<std::vector<const LogMessage*>> tangles;  ///< The figures of these names cannot be told apart.
  std::vector<const LogMessage*> without_figures;
  int nameless_figures = 0;

 private:
  struct Figures {
    const LogMessage* message;
    std::size_t names_before;
    bool adjacent;
  };

  std::vector<const LogMessage*> names_;
  std::vector<Figures> figures_;
};

}  // namespace roofcast

// This gathers a job's warnings and assumptions.
#pragma once

#include <set>

#include "roofcast/job/timing/clock.hpp"

namespace roofcast::timing {

/// Keeps those of each part, each once.
class Sentences {
 public:
  /// Also sets the part's `guesses_data`.
  void note(PartTotal& part, const Cost& cost);

  void add_to(JobTotal& total, const std::string& part);

 private:
  struct Noted {
    std::vector<std::string> warnings;
    std::vector<std::string> assumptions;
    std::set<const Walk*> walks;
  };
  std::map<std::string, Noted> noted_;
};

/// Says how time is added up, and what the recorder had to say.
void add_general_sentences(JobTotal& total);

}  // namespace roofcast::timing

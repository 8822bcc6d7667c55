// The verbs predict, compare and check take a launch that is given by options, by a launch file, or by both.
#pragma once

#include <string>

#include "common_options.hpp"
#include "copy_options.hpp"
#include "roofcast/job/job.hpp"
#include "roofcast/whatif/outcome.hpp"

namespace roofcast::cli {

/// These give predict and check their file and their card.
Options job_file_options(std::string& file, Text& card);

/// This is all that the command line can change in a job.
struct StepOptions {
  CodeOptions code;
  LaunchOptions launch;
  ConditionOptions conditions;
  Settings settings;
  CopyOptions copies;

  /// These leave out the copies, which not every verb takes.
  Options options();
};

/// The file and the options describe this. --set on a job of several steps changes the card, so it stays apart.
struct GivenJob {
  explicit GivenJob(const std::string& file);
  explicit GivenJob(Job job) : job(std::move(job)) {}

  /// Options replace what the file says.
  void apply(StepOptions given);

  /// An empty name stands for the launch file's card.
  [[nodiscard]] Device device(const std::string& name) const;

  /// Predicts the launch or totals the job, with all settings made.
  [[nodiscard]] Outcome outcome(const Device& device);

  Job job;
  Settings card_settings;
};

}  // namespace roofcast::cli

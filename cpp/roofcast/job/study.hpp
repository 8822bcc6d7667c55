#pragma once

#include <optional>

#include "roofcast/job/total.hpp"
#include "roofcast/whatif/study.hpp"

namespace roofcast {

Outcome outcome_of(const JobTotal& total);

/// This sets a job's total on a card with changed figures against that on the card as it is.
struct JobStudy {
  JobTotal total;
  std::optional<WhatIf> what_if{};  ///< It is unset without settings.
};

/// Throws unless each setting is a figure of the card or, for a recording, `host_speed`.
void check_job_settings(const Device& device, const Settings& settings);

/// Returns the job's total with the settings made.
JobTotal total_with(const Job& job, const Device& device, const Settings& settings, const Progress& progress = {});

/// `unchanged` is the total without the settings, if that is known already.
JobStudy study_job(const Job& job, const Device& device, const Settings& settings,
                   std::optional<JobTotal> unchanged = {}, const Progress& progress = {});

}  // namespace roofcast

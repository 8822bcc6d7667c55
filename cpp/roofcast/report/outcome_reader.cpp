#include "roofcast/report/outcome_reader.hpp"

#include <nlohmann/json.hpp>

#include "roofcast/base/files.hpp"
#include "roofcast/base/format.hpp"
#include "roofcast/report/report.hpp"

namespace roofcast {
namespace {

constexpr const char* job_format = "roofcast.job";

AccessSummary saved_access(const Json& access) {
  return {.source = {access.at("file"), access.at("line"), access.value("caller", "")},
          .space = access.at("space") == "global" ? Space::global : Space::local,
          .spill = access.at("spill"),
          .requests = access.at("requests"),
          .sectors_per_request = access.at("sectors_per_request"),
          .efficiency = access.at("efficiency"),
          .l1_hit_rate = access.at("l1_hit_rate")};
}

Occupancy saved_occupancy(const Json& occupancy) {
  const auto limit = [&](const char* name) {
    const Json& blocks = occupancy.at("limits").at(name);
    return blocks.is_null() ? unlimited_blocks : blocks.get<int>();
  };
  return {occupancy.at("blocks_per_sm"),
          occupancy.at("warps_per_sm"),
          occupancy.at("fraction"),
          {limit("warps"), limit("registers"), limit("shared"), limit("blocks"), limit("barriers")}};
}

/// Reads as much of a prediction as its outcome needs.
Prediction saved_prediction(const Json& data) {
  Prediction prediction{data.at("kernel"), data.at("device")};
  prediction.seconds = data.at("seconds");
  prediction.bottleneck = data.at("bottleneck");
  prediction.warnings = data.at("warnings");
  if (const Json& range = data.at("error_range"); !range.is_null())
    prediction.error_range = {range.at("low_seconds"), range.at("high_seconds"), range.at("basis")};
  const Json& resources = data.at("resources");
  prediction.resources = {.registers = resources.at("registers"),
                          .static_shared_bytes = resources.at("static_shared_bytes"),
                          .dynamic_shared_bytes = resources.at("dynamic_shared_bytes"),
                          .local_bytes = resources.at("local_bytes")};
  prediction.occupancy = saved_occupancy(data.at("occupancy"));
  for (const Json& limit : data.at("limits")) {
    Limit& part = prediction.limits.emplace_back(Limit{limit.at("name"), limit.at("title"), limit.at("seconds")});
    for (const Json& term : limit.at("terms"))
      part.terms.push_back({term.at("name"), term.at("value"), term.at("unit")});
  }
  for (const Json& level : data.at("traffic"))
    prediction.traffic.push_back({level.at("name"), level.at("read_bytes"), level.at("write_bytes")});
  for (const Json& access : data.at("accesses")) prediction.accesses.push_back(saved_access(access));
  return prediction;
}

/// A total from release 0.1.0 has no such key, and tells only how its program ended.
std::string saved_failure(const Json& job) {
  if (job.contains("failure")) return job.at("failure").is_null() ? "" : job.at("failure").get<std::string>();
  const std::string ending = job.value("ending", "");
  return ending.empty() || ending == "exited with status 0" ? "" : formatted("The program {}.", ending);
}

MemoryFit saved_memory(const Json& memory) {
  return {memory.at("needed_bytes"), memory.at("usable_bytes"),
          memory.at("fits").is_null() ? std::nullopt : std::optional(memory.at("fits").get<bool>()),
          memory.at("lower_bound")};
}

Outcome read_job(const Json& data) {
  Outcome outcome{.job = true,
                  .subject = data.at("job"),
                  .device = data.at("device"),
                  .seconds = data.at("seconds"),
                  .warnings = data.value("warnings", std::vector<std::string>{}),
                  .failure = saved_failure(data)};
  if (!outcome.failure.empty() && (outcome.warnings.empty() || outcome.warnings.front() != outcome.failure))
    outcome.warnings.insert(outcome.warnings.begin(), outcome.failure);
  if (data.contains("memory")) outcome.memory = saved_memory(data.at("memory"));
  for (const Json& step : data.at("steps")) {
    outcome.parts.push_back({step.at("name"), step.at("name"), step.at("seconds")});
    if (step.contains("prediction"))
      outcome.kernels.push_back(health_of(saved_prediction(step.at("prediction")), step.at("name")));
  }
  return outcome;
}

Outcome outcome_from(const Json& data, const std::string& origin) {
  Outcome outcome;
  try {
    outcome = data.at("format") == job_format ? read_job(data) : outcome_of(saved_prediction(data));
  } catch (const Json::exception& error) {
    fail("{} is damaged: {}", origin, error.what());
  }
  if (outcome.failure.empty() && (!(outcome.seconds > 0) || outcome.parts.empty()))
    fail("{} is damaged: it holds no time", origin);
  return outcome;
}

}  // namespace

Outcome parse_outcome(const std::string& json) { return outcome_from(Json::parse(json, nullptr, false), "the result"); }

Outcome read_outcome(const std::string& path) {
  const bool job = read_file(path).find(formatted("\"{}\"", job_format)) != std::string::npos;
  return outcome_from(read_report(path, job ? "job" : "prediction"), path);
}

}  // namespace roofcast

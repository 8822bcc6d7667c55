#include <filesystem>

#include "job_options.hpp"
#include "roofcast/base/format.hpp"
#include "roofcast/base/text.hpp"
#include "roofcast/report/comparison_view.hpp"
#include "roofcast/report/outcome_reader.hpp"
#include "verb.hpp"

namespace roofcast::cli {
namespace {

/// Adds one outcome per card. `name` tells this version from the others, and is empty if there are none.
void add_version(std::vector<Outcome>& outcomes, GivenJob version, const std::string& name,
                 std::vector<std::string> cards) {
  if (cards.empty()) cards.emplace_back();
  for (const std::string& card : cards) {
    Outcome& outcome = outcomes.emplace_back(version.outcome(version.device(card)));
    if (!name.empty()) outcome.label = cards.size() > 1 ? formatted("{} on {}", name, outcome.device) : name;
  }
}

StepOptions options_in_words(const std::string& text) {
  Texts words{"compare"};
  for (const std::string_view word : split(text, ' ')) {
    if (!word.empty()) words.emplace_back(word);
  }
  StepOptions step;
  try {
    parse_command_line({{"compare", "", {}, step.options() + step.copies.options(), nullptr}}, words);
  } catch (const Error& error) {
    fail("--versus '{}': {}", text, error.what());
  }
  return step;
}

struct CompareCommand {
  Texts files, cards, other_versions;
  StepOptions step;

  Options options() {
    const Options sides{
        Option(files, "files", "FILE", "Kernels, launch files, or results saved with --json", Takes::list).required(),
        {cards, "-d,--device", "CARD", "One or more cards. A launch file may name its own", Takes::list},
        {other_versions, "--versus", "'OPTIONS'", "Another version: these options replace the given ones"}};
    return sides + step.options() + step.copies.options();
  }

  [[nodiscard]] int run(const Output& output) const {
    if (!other_versions.empty() && (files.size() > 1 || lower_case(files.front()).ends_with(".json"))) {
      fail("--versus makes other versions of one kernel or launch file: give just that file");
    }
    std::vector<Outcome> outcomes;
    for (const std::string& file : files) {
      const std::string name = files.size() > 1 ? std::filesystem::path(file).filename().string() : "";
      if (lower_case(file).ends_with(".json")) {
        outcomes.emplace_back(read_outcome(file)).label = name;
        continue;
      }
      GivenJob version(file);
      version.apply(step);
      add_version(outcomes, version, other_versions.empty() ? name : "original", cards);
      for (const std::string& words : other_versions) {
        GivenJob other = version;
        other.apply(options_in_words(words));
        add_version(outcomes, other, words, cards);
      }
    }
    output.print(report_of(compare(std::move(outcomes))));
    return 0;
  }
};

}  // namespace

Verb compare_verb() {
  return verb_of<CompareCommand>("compare", "Put cards, or versions of a kernel or job, side by side",
                                 {"roofcast compare job.toml --device a100 rtx4090",
                                  "roofcast compare transpose.toml --device a100 -p PAD=0 --versus '-p PAD=1'",
                                  "roofcast compare before.json after.json"});
}

}  // namespace roofcast::cli

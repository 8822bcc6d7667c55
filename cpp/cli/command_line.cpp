// This is the only file that includes CLI11, which is slow to compile.
#include <CLI/CLI.hpp>
#include <algorithm>

#include "roofcast/base/format.hpp"
#include "roofcast/base/text.hpp"
#include "verb.hpp"

namespace roofcast::cli {
namespace {

constexpr int help_name_columns = 32;

Options options_of(const Verb& verb, Output& output) {
  return verb.options + Options{{output.json, "--json", "Print versioned JSON instead of text"}};
}

void declare(CLI::App& command, const Option& option) {
  if (option.takes == Takes::nothing) {
    command.add_flag(option.names, option.help)->disable_flag_override();
    return;
  }
  CLI::Option* declared = command.add_option(option.names, CLI::callback_t{}, option.help);
  declared->type_name(option.value)->required(option.is_required)->take_all();
  if (option.takes == Takes::list) declared->expected(1, -1)->allow_extra_args();
}

void declare(CLI::App& app, const Verb& verb, const Options& options) {
  CLI::App* command = app.add_subcommand(verb.name, verb.summary)->group("Verbs");
  command->footer("Examples:\n  " + joined(verb.examples, "\n  "));
  for (const Option& option : options) declare(*command, option);
}

const Verb& find_verb(const std::vector<Verb>& verbs, const std::string& name) {
  std::vector<std::string> names;
  for (const Verb& verb : verbs) {
    if (verb.name == name) return verb;
    names.push_back(verb.name);
  }
  fail("unknown verb '{}'; {}", name, suggestion(name, names));
}

/// CLI11 would first report what is missing, which hides the misspelling that caused it.
void refuse_unknown_options(const Verb& verb, const Options& options, const std::vector<std::string>& unused_words) {
  std::vector<std::string> names;
  for (const Option& option : options) {
    if (option.names.starts_with('-')) names.push_back(option.name());
  }
  for (const std::string& word : unused_words) {
    if (!word.starts_with("--") || word == "--") continue;
    const std::string_view name = split(word, '=').front();
    fail("{} has no option {}; {}", verb.name, name, suggestion(name, names));
  }
}

/// This follows CLI11's own parsing, so that --help and a misspelt option come before a bad value.
void fill_fields(const CLI::App& command, const Options& options) {
  for (const Option& option : options) {
    const CLI::Option* parsed = command.get_option(option.name());
    if (option.takes == Takes::one && parsed->count() > 1) fail("{} was given more than once", option.name());
    for (const std::string& value : parsed->results()) option.take(value);
  }
}

}  // namespace

Invocation parse_command_line(const std::vector<Verb>& verbs, std::vector<std::string> words) {
  CLI::App app("Predicts how long a CUDA kernel takes on an NVIDIA GPU, what limits it and what to change.",
               "roofcast");
  app.set_version_flag("--version", "roofcast " ROOFCAST_VERSION);
  app.footer("'roofcast VERB --help' lists a verb's options, with examples.");
  app.get_formatter()->column_width(help_name_columns);
  app.get_formatter()->label("SUBCOMMAND", "VERB");
  app.require_subcommand(1);
  Output output;
  for (const Verb& verb : verbs) declare(app, verb, options_of(verb, output));

  if (words.empty()) words = {"--help"};
  const Verb* verb = words.front().starts_with('-') ? nullptr : &find_verb(verbs, words.front());
  std::reverse(words.begin(), words.end());
  try {
    app.parse(words);
  } catch (const CLI::Success& request) {
    app.exit(request);
    return {};
  } catch (const CLI::ParseError& error) {
    if (verb != nullptr) refuse_unknown_options(*verb, options_of(*verb, output), app.remaining(true));
    fail("{}; see 'roofcast {}--help'", error.what(), verb != nullptr ? verb->name + ' ' : "");
  }
  const CLI::App& command = *app.get_subcommands().front();
  verb = &find_verb(verbs, command.get_name());
  fill_fields(command, options_of(*verb, output));
  return {verb, output};
}

}  // namespace roofcast::cli

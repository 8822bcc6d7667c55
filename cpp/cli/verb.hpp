#pragma once

#include <functional>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "option.hpp"
#include "output.hpp"

namespace roofcast::cli {

struct Verb {
  std::string name;
  std::string summary;
  std::vector<std::string> examples;      ///< Each is a whole command line.
  Options options;                        ///< Every verb also gets --json.
  std::function<int(const Output&)> run;  ///< It returns the exit status, or throws an Error.
};

/// A Command is a struct of typed fields. Its `options()` binds the command line to them, and its `run` reads them.
template <class Command>
Verb verb_of(std::string name, std::string summary, std::vector<std::string> examples) {
  const auto command = std::make_shared<Command>();
  return {std::move(name), std::move(summary), std::move(examples), command->options(),
          [command](const Output& output) { return command->run(output); }};
}

struct Invocation {
  const Verb* verb = nullptr;  ///< It is null if help or the version has been printed.
  Output output;
};

/// Fills the fields of the verb that the words name. They follow the program's name. Throws an Error if they are not a
/// command.
Invocation parse_command_line(const std::vector<Verb>& verbs, std::vector<std::string> words);

}  // namespace roofcast::cli

#include <algorithm>
#include <cstdio>
#include <exception>

#include "roofcast/base/error.hpp"
#include "roofcast/base/printable.hpp"
#include "verb.hpp"

namespace roofcast::cli {

// Each verb has a file of its name.
Verb run_verb();
Verb predict_verb();
Verb compare_verb();
Verb check_verb();
Verb sweep_verb();
Verb gemm_verb();
Verb occupancy_verb();
Verb access_verb();
Verb latency_verb();
Verb roofline_verb();
Verb transfer_verb();
Verb devices_verb();
Verb inspect_verb();
Verb disassemble_verb();

namespace {

constexpr int bad_input_status = 2;
constexpr int internal_error_status = 3;

std::vector<Verb> all_verbs() {
  return {
      // Help lists them in this order.
      run_verb(),      predict_verb(),   compare_verb(), check_verb(),       sweep_verb(),
      gemm_verb(),     occupancy_verb(), access_verb(),  latency_verb(),     roofline_verb(),
      transfer_verb(), devices_verb(),   inspect_verb(), disassemble_verb(),
  };
}

/// All that follows `run ... --` is the program's, even where it looks like an option. The command is the first
/// of that verb's options.
Invocation parse_with_command(const std::vector<Verb>& verbs, const std::vector<std::string>& words) {
  const bool runs = !words.empty() && words.front() == "run";
  const auto end = runs ? std::find(words.begin(), words.end(), "--") : words.end();
  Invocation invocation = parse_command_line(verbs, {words.begin(), end});
  if (end == words.end() || invocation.verb == nullptr) return invocation;
  const Option& command = invocation.verb->options.front();
  std::for_each(end + 1, words.end(), command.take);
  return invocation;
}

}  // namespace
}  // namespace roofcast::cli

int main(int argc, char** argv) {
  using namespace roofcast::cli;
  try {
    const std::vector<Verb> verbs = all_verbs();
    const Invocation invocation = parse_with_command(verbs, {argv + 1, argv + argc});
    return invocation.verb == nullptr ? 0 : invocation.verb->run(invocation.output);
  } catch (const roofcast::Error& error) {
    std::fprintf(stderr, "roofcast: error: %s\n", roofcast::printable(error.what()).c_str());
    return bad_input_status;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "roofcast: internal error: %s\n", roofcast::printable(error.what()).c_str());
    return internal_error_status;
  }
}

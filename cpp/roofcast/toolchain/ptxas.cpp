#include "roofcast/toolchain/ptxas.hpp"

#include <algorithm>

#include "roofcast/base/files.hpp"
#include "roofcast/base/format.hpp"
#include "roofcast/base/scan.hpp"
#include "roofcast/base/text.hpp"
#include "roofcast/toolchain/tools.hpp"

namespace roofcast::toolchain {
namespace {

std::vector<std::string> ptxas_arguments(const PtxModule& module, const AssemblyRequest& request,
                                         const Attempt& attempt) {
  std::vector<std::string> words{"-arch", attempt.target.name(), "-v", "-o", "kernel.cubin", "kernel.ptx"};
  words.emplace_back(module.debug ? "-g" : "-lineinfo");
  if (!request.entry.empty()) words.insert(words.end(), {"-e", request.entry});
  if (attempt.relocatable) words.emplace_back("-c");
  if (request.register_limit > 0) {
    words.insert(words.end(), {"-maxrregcount", std::to_string(request.register_limit), "--override-directive-values"});
  }
  return words;
}

/// Returns the module's text with a .target that the card can run.
std::string retargeted(const PtxModule& module, int compute_capability, Attempt& attempt) {
  std::string text = std::string(module.first_line - 1, '\n') + module.text;
  attempt.target = module.target.suffix != 0 ? fullest_target(compute_capability) : CodeTarget{compute_capability};
  if (runs_on(module.target, CodeForm::ptx, compute_capability)) {
    if (module.target.number != compute_capability) {
      attempt.notes.push_back(formatted("The PTX is for {} and was assembled for sm_{}, as the driver would.",
                                        module.target.name(), compute_capability));
    }
    return text;
  }
  const CodeTarget changed =
      module.target.number < compute_capability ? CodeTarget{module.target.number} : attempt.target;
  attempt.notes.push_back(formatted(
      "The PTX is for {}, which this card cannot run, so its .target was changed to {}; PTX made for sm_{} may differ.",
      module.target.name(), changed.name(), compute_capability));
  return with_directive(std::move(text), ".target", changed.name());
}

/// Lowers a .version that is newer than ptxas, which often works: most code uses nothing that a version added.
bool lower_version(std::string& text, const Outcome& failure, Attempt& attempt) {
  const std::string_view known = between(failure.errors, "current version is '", "'");
  const std::string stated(trimmed(between(text, ".version", "\n")));
  if (known.empty() || known == stated) return false;
  attempt.notes.push_back(
      formatted("The PTX has version {} and was read as {}, the newest that this ptxas knows.", stated, known));
  text = with_directive(std::move(text), ".version", known);
  return true;
}

Compiled run_ptxas(const PtxModule& module, const AssemblyRequest& request) {
  Attempt attempt;
  std::string text = retargeted(module, request.compute_capability, attempt);
  // ptxas takes only ASCII.
  std::replace_if(text.begin(), text.end(), [](char c) { return (c & 0x80) != 0; }, '?');
  const ScratchFolder scratch;
  for (bool version_lowered = false;;) {
    scratch.write("kernel.ptx", text);
    const Outcome outcome = run({"ptxas", ptxas_arguments(module, request, attempt), scratch.path()});
    if (outcome.succeeded) {
      attempt.note_stand_in(outcome);
      return {read_file(scratch.path("kernel.cubin")), outcome.errors + outcome.output, "", attempt.notes};
    }
    if (attempt.adapt_to(outcome)) continue;
    if (!version_lowered && lower_version(text, outcome, attempt)) {
      version_lowered = true;
      continue;
    }
    fail("ptxas cannot assemble {} (PTX for {}) for sm_{}:{}", request.place, module.target.name(),
         request.compute_capability, outcome.complaint());
  }
}

}  // namespace

Compiled assemble(const PtxModule& module, const AssemblyRequest& request) {
  Fields key{"ptxas", tool_stamp("ptxas"), digest(module.text), request.entry,
             formatted("{} {}", request.compute_capability, request.register_limit)};
  add_other_releases("ptxas", request.compute_capability, key);
  if (auto found = cache_lookup(key)) return compiled_from(std::move(*found));
  Compiled compiled = run_ptxas(module, request);
  cache_store(key, to_fields(compiled));
  return compiled;
}

}  // namespace roofcast::toolchain

#include "roofcast/toolchain/nvcc.hpp"

#include <algorithm>
#include <filesystem>

#include "roofcast/base/files.hpp"
#include "roofcast/base/format.hpp"
#include "roofcast/base/scan.hpp"
#include "roofcast/base/text.hpp"
#include "roofcast/toolchain/header_search.hpp"
#include "roofcast/toolchain/nvcc_command.hpp"
#include "roofcast/toolchain/tools.hpp"

namespace roofcast::toolchain {
namespace {

/// nvcc gives this name to the preprocessed source that it keeps.
constexpr std::string_view preprocessed_name = "roofcast_source.cpp1.ii";

Fields source_key(const std::string& purpose, const Source& source) {
  Fields key{purpose,
             tool_stamp("nvcc"),
             source.path,
             source.folder,
             digest(source.text),
             encode_fields(source.include_dirs),
             encode_fields(source.options)};
  for (std::string& value : compiler_environment()) key.push_back(std::move(value));
  std::error_code ignored;
  // Relative paths depend on the working folder.
  key.push_back(source.options.empty() ? "" : std::filesystem::current_path(ignored).string());
  for (const auto& [name, value] : source.defines) key.push_back(formatted("{}={}", name, value));
  for (const auto& [path, text] : source.headers) key.insert(key.end(), {path, digest(text)});
  return key;
}

std::vector<std::string> included_files(const ScratchFolder& scratch) {
  std::vector<std::string> files = files_entered(read_file(scratch.path(preprocessed_name)));
  std::erase_if(files, [&](const auto& file) { return file.starts_with(scratch.path()); });
  for (std::string& program : toolkit_programs(files)) files.push_back(std::move(program));
  return files;
}

/// A cache entry starts with the included files and their digest.
std::optional<Fields> lookup_with_headers(const Fields& key, const Source& source) {
  auto entry = cache_lookup(key);
  if (!entry || entry->size() < 2) return std::nullopt;
  const auto files = decode_fields(entry->front());
  if (!files || digest_of_inputs(source, *files) != (*entry)[1]) return std::nullopt;
  return entry;
}

/// Stores nothing if a header was edited while nvcc ran: the result may be of either version.
void store_with_headers(const Fields& key, const Source& source, const std::vector<std::string>& files, Fields value,
                        std::filesystem::file_time_type start) {
  value.insert(value.begin(), {encode_fields(files), digest_of_inputs(source, files)});
  const auto now = std::filesystem::file_time_type::clock::now();
  const auto edited = [&](const std::string& file) {
    std::error_code missing;
    const auto time = std::filesystem::last_write_time(file, missing);
    return time > start && time <= now;
  };
  if (std::none_of(files.begin(), files.end(), edited)) cache_store(key, value);
}

/// Runs nvcc for the card, changing the attempt for as long as that cures a refusal.
Outcome run_for_card(const Command& base, const Source& source, const CompileRequest& request, Attempt& attempt) {
  while (true) {
    Command command = base;
    auto& words = command.arguments;
    words.insert(words.end(), {"-arch", attempt.target.name(), "-lineinfo", "-Xptxas", "-v"});
    if (attempt.relocatable) words.emplace_back("-rdc=true");
    if (request.register_limit > 0) {
      words.insert(words.end(),
                   {"-maxrregcount", std::to_string(request.register_limit), "-Xptxas", "--override-directive-values"});
    }
    Outcome outcome = run(command);
    if (outcome.succeeded) return outcome;
    if (!attempt.adapt_to(outcome))
      fail("nvcc cannot compile {} for sm_{}:{}", source.path, request.compute_capability, outcome.complaint());
  }
}

Compiled run_nvcc(const Source& source, const CompileRequest& request, const ScratchFolder& scratch) {
  Command command = nvcc_command(source, request.instance, scratch);
  const std::string ptx = scratch.path("roofcast_source.ptx");
  const std::string cubin = scratch.path("kernel.cubin");
  auto& words = command.arguments;
  words.insert(words.end(), {"--keep", "--keep-dir", scratch.path()});
  if (request.ptx_suffices) {
    words.insert(words.end(), {"-ptx", "-o", ptx});
  } else {
    words.insert(words.end(), {"-cubin", "-o", cubin});
  }
  Attempt attempt{fullest_target(request.compute_capability)};
  const Outcome outcome = run_for_card(command, source, request, attempt);
  attempt.note_stand_in(outcome);
  return {request.ptx_suffices ? "" : read_file(cubin), outcome.errors + outcome.output, text_if_present(ptx),
          attempt.notes};
}

std::vector<std::string> list_headers(const Source& source) {
  const Fields key = source_key("headers", source);
  if (const auto entry = lookup_with_headers(key, source)) return decode_fields(entry->front()).value_or(Fields{});
  const auto start = std::filesystem::file_time_type::clock::now();
  const ScratchFolder scratch;
  Command command = nvcc_command(source, "", scratch);
  command.arguments.insert(command.arguments.end(), {"-E", "-o", scratch.path(preprocessed_name)});
  if (!run(command).succeeded) return {};  // Compiling it will tell why.
  std::vector<std::string> files = included_files(scratch);
  store_with_headers(key, source, files, {}, start);
  return files;
}

}  // namespace

Compiled compile(const Source& source, const CompileRequest& request) {
  Fields key = source_key(
      formatted("nvcc {} {} {}", request.compute_capability, request.register_limit, request.instance), source);
  add_other_releases("nvcc", request.compute_capability, key);
  auto entry = lookup_with_headers(key, source);
  if (!entry && request.ptx_suffices) {
    key.emplace_back("as far as PTX");
    entry = lookup_with_headers(key, source);
  }
  if (entry) return compiled_from({entry->begin() + 2, entry->end()});
  const auto start = std::filesystem::file_time_type::clock::now();
  const ScratchFolder scratch;
  Compiled compiled = run_nvcc(source, request, scratch);
  store_with_headers(key, source, included_files(scratch), to_fields(compiled), start);
  return compiled;
}

std::string finish_compiling(const std::string& ptx, const Source& source, const CompileRequest& request) {
  const ScratchFolder scratch;
  Command command{"nvcc", source.options};
  command.arguments.insert(command.arguments.end(),
                           {"-cubin", "-o", scratch.path("kernel.cubin"), scratch.write("kernel.ptx", ptx)});
  Attempt attempt{fullest_target(request.compute_capability)};
  run_for_card(command, source, request, attempt);
  if (attempt.relocatable) fail("{} calls a function from another file", source.path);
  return read_file(scratch.path("kernel.cubin"));
}

Fields finishing_key(const std::string& ptx, const Source& source, const CompileRequest& request) {
  Fields key = source_key(formatted("finished {} {}", request.compute_capability, request.register_limit), source);
  key.insert(key.end(), {digest(ptx), tool_stamp("ptxas"), digest_of_inputs(source, {})});
  return key;
}

std::string instance_symbol(const Compiled& compiled) {
  return std::string(leading_identifier(after(compiled.ptx, formatted(" {} = ", instance_variable))));
}

std::map<std::string, std::string> own_headers(const Source& source) {
  const bool may_have_some =
      contains(source.text, "include") && (contains(source.text, "\"") || !source.include_dirs.empty());
  if (!source.headers.empty() || !may_have_some || !has_tool("nvcc")) return source.headers;
  std::vector<std::string> folders = source.include_dirs;
  folders.push_back(source.folder);
  std::map<std::string, std::string> headers;
  for (const std::string& file : list_headers(source)) {
    const auto holds = [&](const std::string& folder) { return file.starts_with(folder + '/'); };
    if (!is_in_toolkit(file) && std::any_of(folders.begin(), folders.end(), holds))
      headers[file] = text_if_present(file);
  }
  return headers;
}

}  // namespace roofcast::toolchain

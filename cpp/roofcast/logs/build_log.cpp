#include "roofcast/logs/build_log.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "roofcast/base/format.hpp"
#include "roofcast/base/scan.hpp"
#include "roofcast/logs/log_stream.hpp"
#include "roofcast/logs/resource_dump.hpp"

namespace roofcast {
namespace {

using RecordKey = std::pair<std::string, std::string>;  // The key is a name and a target.
using StreamReader = Findings (*)(const std::vector<const LogMessage*>&);

/// A prefix may name a job, or only count lines or seconds. The reading that leaves less in doubt is the right one.
Findings read_streams(const std::vector<LogMessage>& messages, StreamReader read) {
  std::vector<const LogMessage*> all;
  std::map<std::string, std::vector<const LogMessage*>> streams;
  for (const LogMessage& message : messages) {
    all.push_back(&message);
    if (message.kind != LogMessage::Kind::gap) streams[message.stream].push_back(&message);
  }
  Findings as_one = read(all);
  const bool has_gaps =
      std::any_of(all.begin(), all.end(), [](const auto* m) { return m->kind == LogMessage::Kind::gap; });
  if (as_one.doubts.empty() || streams.size() < 2) return as_one;
  Findings apart;
  for (const auto& [prefix, stream] : streams) apart.append(read(stream));
  const bool better = apart.doubts.empty() || (!has_gaps && apart.records.size() > as_one.records.size());
  return better ? apart : as_one;
}

std::string difference_between(const KernelRecord& a, const KernelRecord& b) {
  if (a.registers != b.registers)
    return formatted("{} and {} registers", a.registers.value_or(0), b.registers.value_or(0));
  if (a.static_shared_bytes == b.static_shared_bytes) return "other stack, spills or barriers";
  return formatted("{} and {} bytes of shared memory", a.static_shared_bytes.value_or(0),
                   b.static_shared_bytes.value_or(0));
}

/// A template may be compiled in many files, and pip repeats a log. Copies that differ leave the kernel in doubt.
Findings without_repeats(Findings findings) {
  std::map<RecordKey, KernelRecord> first;
  std::set<RecordKey> conflicts;
  std::erase_if(findings.records, [&](const KernelRecord& record) {
    const auto [earlier, is_new] = first.try_emplace({record.name, record.arch}, record);
    if (earlier->second != record && conflicts.insert(earlier->first).second) {
      findings.doubts.push_back(
          {formatted("{} appears twice{} with different resources ({}); give the log of one build of it", record.name,
                     record.arch.empty() ? "" : " for " + record.arch, difference_between(earlier->second, record)),
           {record.name}});
    }
    return !is_new;
  });
  std::erase_if(findings.records,
                [&](const KernelRecord& record) { return conflicts.contains({record.name, record.arch}); });
  return findings;
}

/// nvlink names its target only when it has several.
void complete_linked(Findings& linked, const std::vector<LogMessage>& messages) {
  // They go by kernel, and the empty name has those of all kernels.
  std::map<std::string, std::set<std::string>> targets;
  for (const LogMessage& message : messages) {
    if (message.kind != LogMessage::Kind::entry || !message.whole) continue;
    targets[message.name].insert(message.arch);
    targets[""].insert(message.arch);
  }
  for (KernelRecord& record : linked.records) {
    const auto& known = targets[targets.contains(record.name) ? record.name : ""];
    if (record.arch.empty() && known.size() == 1) record.arch = *known.begin();
    const bool counts_reserve = record.arch == "sm_90" || record.arch == "sm_90a";
    auto& shared_bytes = record.static_shared_bytes;
    if (counts_reserve && shared_bytes && *shared_bytes >= printed_reserve_bytes)
      *shared_bytes -= printed_reserve_bytes;
  }
  doubt_unknown_reserve(linked);
}

/// Only ptxas knows the spills. Where the later figures are in doubt, the earlier ones are no substitute.
void replace_figures(Findings& earlier, const Findings& later) {
  const std::vector<std::string> doubtful = Findings{{}, later.doubts}.names();
  std::erase_if(earlier.records,
                [&](const auto& record) { return std::binary_search(doubtful.begin(), doubtful.end(), record.name); });
  std::map<RecordKey, std::size_t> positions;
  for (std::size_t i = 0; i < earlier.records.size(); ++i)
    positions[{earlier.records[i].name, earlier.records[i].arch}] = i;
  for (const KernelRecord& record : later.records) {
    const auto found = positions.find({record.name, record.arch});
    KernelRecord& merged =
        found == positions.end() ? earlier.records.emplace_back(record) : earlier.records[found->second];
    merged.registers = record.registers;
    merged.static_shared_bytes = record.static_shared_bytes;
    merged.stack_bytes = record.stack_bytes;
    if (record.barriers) merged.barriers = record.barriers;
  }
  earlier.doubts.insert(earlier.doubts.end(), later.doubts.begin(), later.doubts.end());
}

std::string failure_text(const LogMessage& failure) {
  const auto used = leading_number(after(failure.text, "too much shared data ("));
  const auto most = leading_number(after(failure.text, " bytes, "));
  if (!used || !most) return failure.text;
  return formatted("{} uses too much shared memory ({} bytes, at most {})", failure.name, *used, *most);
}

void apply_complaints(Findings& findings, const std::vector<LogMessage>& messages) {
  std::set<std::string> failed;
  std::set<RecordKey> unknown_stacks;
  std::vector<Doubt> failures;
  for (const LogMessage& message : messages) {
    if (message.kind == LogMessage::Kind::unknown_stack) unknown_stacks.insert({message.name, message.arch});
    if (message.kind != LogMessage::Kind::failure) continue;
    failures.push_back({"the compilation failed: " + failure_text(message), {message.name}});
    failed.insert(message.name);
  }
  findings.doubts.insert(findings.doubts.begin(), failures.begin(), failures.end());
  std::erase_if(findings.records, [&](const KernelRecord& record) { return failed.contains(record.name); });
  for (KernelRecord& record : findings.records) {
    if (unknown_stacks.contains({record.name, ""}) || unknown_stacks.contains({record.name, record.arch}))
      record.stack_bytes.reset();
  }
}

}  // namespace

Findings read_build_log(std::string_view log) {
  const std::vector<std::string> lines = plain_lines(log);
  const std::vector<LogMessage> messages = log_messages(lines);
  Findings findings = without_repeats(read_streams(messages, ptxas_findings));
  Findings linked = read_streams(messages, nvlink_findings);
  complete_linked(linked, messages);
  replace_figures(findings, without_repeats(std::move(linked)));
  replace_figures(findings, without_repeats(resource_dump_findings(lines)));
  apply_complaints(findings, messages);

  // The fields that follow the registers are optional, so a cut between two of them shows in no other way.
  const std::string_view last = lines.back();
  if (contains(last, ": Used ") && !contains(last, "mem") && findings.doubts.empty()) {
    findings.doubts.push_back({"the log may be cut: its last line has no end, and may have lost its shared memory"});
  }
  std::set<std::string> said;
  std::erase_if(findings.doubts, [&](const Doubt& doubt) { return !said.insert(doubt.message).second; });
  return findings;
}

}  // namespace roofcast

#include "roofcast/logs/log_stream.hpp"

#include <algorithm>
#include <map>

#include "roofcast/base/format.hpp"
#include "roofcast/base/text.hpp"
#include "roofcast/logs/log_pairing.hpp"

namespace roofcast {
namespace {

constexpr std::size_t names_in_a_doubt = 8;

std::optional<int> small_figure(const LogMessage& message, std::string_view unit) {
  const auto value = message.figure(unit);
  return value && *value < 65536 ? std::optional(static_cast<int>(*value)) : std::nullopt;
}

Doubt cut_record(const LogMessage& name) {
  return {formatted("the log is cut: the figures of {} are missing or incomplete", name.name), {name.name}};
}

Doubt tangled_records(const std::vector<const LogMessage*>& tangle, std::string_view what) {
  Doubt doubt;
  for (const LogMessage* name : tangle) doubt.kernels.push_back(name->name);
  std::vector<std::string> shown = doubt.kernels;
  if (shown.size() > names_in_a_doubt) {
    shown.resize(names_in_a_doubt);
    shown.emplace_back("others");
  }
  doubt.message = formatted(
      "the output of parallel compilations is interleaved, so the {} cannot be matched to {}; "
      "build with one job, with make --output-sync, or with Ninja",
      what, joined(shown));
  return doubt;
}

/// Returns a record for each sound pair, in step with `pairing.pairs`, from which the others are removed.
Findings paired_findings(LogPairing& pairing) {
  pairing.close();
  Findings findings;
  std::erase_if(pairing.pairs, [&](const LogPairing::Pair& pair) {
    const bool sound = pair.name->whole && pair.figures->whole && small_figure(*pair.figures, "registers");
    if (!sound) findings.doubts.push_back(cut_record(*pair.name));
    return !sound;
  });
  for (const auto& [name, figures] : pairing.pairs) {
    findings.records.push_back({.name = name->name,
                                .arch = name->arch,
                                .registers = small_figure(*figures, "registers"),
                                .static_shared_bytes = figures->figure("bytessmem").value_or(0),
                                .barriers = small_figure(*figures, "barriers")});
  }
  for (const auto& tangle : pairing.tangles) findings.doubts.push_back(tangled_records(tangle, "\"Used\" lines"));
  for (const LogMessage* name : pairing.without_figures) findings.doubts.push_back(cut_record(*name));
  if (pairing.nameless_figures > 0)
    findings.doubts.push_back({"the log is cut: a \"Used\" line has lost its kernel's name"});
  return findings;
}

/// A record is four lines: the entry, its properties, its frame and what it uses. Device functions have the middle two.
class PtxasReader {
 public:
  void read(const LogMessage& message) {
    using Kind = LogMessage::Kind;
    if (message.kind == Kind::entry) {
      announced_.push_back(&message);
      in_one_piece_ = true;
    } else if (message.kind == Kind::properties) {
      read_properties(message);
    } else if (message.kind == Kind::frame) {
      frames_.add_figures(message, previous_ != nullptr && previous_->kind == Kind::properties);
    } else if (message.kind == Kind::used) {
      if (!used_.is_waiting() || (previous_ != nullptr && previous_->kind == Kind::entry && entries_.empty()))
        admit_announced();
      used_.add_figures(message, in_one_piece_ && (announced_.empty() || previous_->kind != Kind::entry));
      in_one_piece_ = false;
    } else if (message.kind == Kind::gap) {
      close();
    } else {
      return;
    }
    previous_ = &message;
  }

  Findings finish() {
    close();
    Findings findings = paired_findings(used_);
    std::map<const LogMessage*, const LogMessage*> frames;
    for (const auto& [properties, frame] : frames_.pairs) frames[entries_[properties]] = frame;
    for (std::size_t i = 0; i < findings.records.size(); ++i) {
      KernelRecord& record = findings.records[i];
      record.stack_bytes = used_.pairs[i].figures->figure("bytescumulativestack");
      const LogMessage* frame = frames[used_.pairs[i].name];
      if (frame == nullptr || !frame->whole) continue;
      record.stack_bytes = std::max(record.stack_bytes, frame->figure("bytesstackframe"));
      record.spill_store_bytes = frame->figure("bytesspillstores");
      record.spill_load_bytes = frame->figure("bytesspillloads");
    }
    if (used_.tangles.empty()) {
      for (const auto& tangle : frames_.tangles) findings.doubts.push_back({tangled_records(tangle, "spills").message});
    }
    if (overlapped_ && findings.doubts.empty()) {
      findings.doubts.push_back(
          {"the output of parallel compilations is interleaved; its lines were matched by their order"});
    }
    return findings;
  }

 private:
  /// An entry's "Used" line cannot come before its properties, which often settles whose it is.
  void read_properties(const LogMessage& properties) {
    frames_.add_name(properties);
    const auto entry = std::find_if(announced_.begin(), announced_.end(),
                                    [&](const auto* one) { return one->name == properties.name; });
    in_one_piece_ = entry != announced_.end() && *entry == previous_;
    if (entry == announced_.end()) return;
    overlapped_ = overlapped_ || !in_one_piece_ || used_.is_waiting();
    entries_[&properties] = *entry;
    used_.add_name(**entry);
    announced_.erase(entry);
  }

  /// Old logs, and those that were filtered, have no lines of properties.
  void admit_announced() {
    for (const LogMessage* entry : announced_) used_.add_name(*entry);
    announced_.clear();
  }

  void close() {
    used_.close();
    frames_.close();
    used_.without_figures.insert(used_.without_figures.end(), announced_.begin(), announced_.end());
    announced_.clear();
  }

  std::vector<const LogMessage*> announced_;                ///< The properties of these entries have not come yet.
  std::map<const LogMessage*, const LogMessage*> entries_;  ///< Entries are found by their properties.
  LogPairing frames_;
  LogPairing used_;
  const LogMessage* previous_ = nullptr;
  bool in_one_piece_ = false;
  bool overlapped_ = false;
};

}  // namespace

Findings ptxas_findings(const std::vector<const LogMessage*>& messages) {
  PtxasReader reader;
  for (const LogMessage* message : messages) reader.read(*message);
  return reader.finish();
}

Findings nvlink_findings(const std::vector<const LogMessage*>& messages) {
  std::map<std::string, LogPairing> by_target;  // nvlink may work on its targets in parallel.
  for (const LogMessage* message : messages) {
    if (message->kind == LogMessage::Kind::link_properties) by_target[message->arch].add_name(*message);
    if (message->kind == LogMessage::Kind::link_used) by_target[message->arch].add_figures(*message, true);
    if (message->kind != LogMessage::Kind::gap) continue;
    for (auto& [target, pairing] : by_target) pairing.close();
  }
  Findings all;
  for (auto& [target, pairing] : by_target) {
    Findings findings = paired_findings(pairing);
    for (std::size_t i = 0; i < findings.records.size(); ++i) {
      findings.records[i].stack_bytes = pairing.pairs[i].figures->figure("stack");
    }
    all.append(findings);
  }
  return all;
}

}  // namespace roofcast

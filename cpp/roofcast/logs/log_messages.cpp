#include "roofcast/logs/log_messages.hpp"

#include <algorithm>
#include <array>
#include <cctype>

#include "roofcast/base/scan.hpp"
#include "roofcast/base/target.hpp"
#include "roofcast/base/text.hpp"

namespace roofcast {
namespace {

using MessageKind = LogMessage::Kind;

constexpr std::size_t max_wrapped_lines = 64;
constexpr std::string_view digits = "0123456789";

bool is_digit(char character) { return digits.find(character) != std::string_view::npos; }

std::size_t escape_length(std::string_view text) {
  // This is a title or a link.
  if (text.substr(1, 1) == "]") return std::min(text.find_first_of("\a\x1b\n", 1), text.size());
  if (text.substr(1, 1) == "(") return 3;
  if (text.substr(1, 1) != "[") return text.substr(1, 1) == "\\" ? 2 : 1;
  return std::min(text.find_first_not_of("0123456789;:?", 2), text.size()) + 1;
}

std::string without_blanks(std::string_view text) {
  std::string result(text);
  std::erase_if(result, [](char c) { return c == ' ' || c == '\t'; });
  return result;
}

std::string stream_of(std::string_view prefix) {
  for (const char* tool : {"ptxas", "nvlink", "info "}) prefix = before(prefix, tool);
  std::string stream;
  for (const std::string_view word : split(prefix, ' ')) {
    const auto is_time = [](char a, char b) { return is_digit(a) && (b == ':' || b == '.' || b == '-'); };
    const bool numbered_job = word.ends_with(':') && word.find_first_not_of(digits) + 1 == word.size();
    if (numbered_job || std::adjacent_find(word.begin(), word.end(), is_time) == word.end()) stream += trimmed(word);
  }
  return stream;
}

/// A mangled name has no blanks, so any are from wrapping or from what follows it.
std::string printed_name(std::string_view text) {
  text = trimmed(text);
  return contains(text, "(") ? std::string(text) : without_blanks(text);
}

LogMessage entry_message(std::string_view rest) {
  LogMessage message{MessageKind::entry};
  const std::string_view quoted = after(rest, "'");
  const auto target_at = quoted.rfind("'sm_");
  const auto target =
      parse_target(without_blanks(between(quoted.substr(std::min(target_at, quoted.size())), "'", "'")));
  message.whole = target && contains(quoted.substr(target_at + 1), "'");
  message.arch = target ? target->name() : "";
  message.name =
      printed_name(message.whole ? quoted.substr(0, quoted.substr(0, target_at).rfind('\'')) : before(quoted, "'"));
  return message;
}

LogMessage properties_message(std::string_view rest) {
  rest = trimmed(rest);
  if (!rest.starts_with('\'')) return {MessageKind::properties, printed_name(rest)};
  LogMessage message{MessageKind::link_properties, printed_name(between(rest, "'", "':"))};
  message.whole = contains(rest, "':");
  return message;
}

/// The message is whole if the last field has all of its unit.
LogMessage figures_message(MessageKind kind, std::string_view rest) {
  constexpr std::array endings = {"registers", "barriers", "size",     "mem",     "]",
                                  "loads",     "textures", "surfaces", "samplers"};
  LogMessage message{kind, "", "", without_blanks(before(rest, "(target"))};
  const std::string_view last = std::string_view(message.text).substr(message.text.rfind(',') + 1);
  message.whole = std::any_of(endings.begin(), endings.end(), [&](std::string_view ending) {
    return ending == "mem" ? contains(last, "smem") || contains(last, "lmem") : contains(last, ending);
  });
  if (kind == MessageKind::frame) message.whole = contains(message.text, "spillloads");
  if (kind == MessageKind::link_used) message.whole = contains(message.text, "lmem");
  return message;
}

/// Reads "ptxas error   : ...", or "ptxas k.ptx, line 9; fatal   : ...", but not a command line that names the tool.
std::optional<LogMessage> failure_message(std::string_view line) {
  for (const std::string_view tool : {"ptxas ", "nvlink "}) {
    const auto at = line.find(tool);
    if (at == std::string_view::npos || (at > 0 && line[at - 1] == 'X')) continue;
    for (const char* severity : {" error ", " fatal "}) {
      const std::string_view rest = trimmed(after(line.substr(at), severity));
      if (!rest.starts_with(':')) continue;
      return LogMessage{MessageKind::failure, printed_name(between(rest, "unction '", "'")), "",
                        std::string(trimmed(rest.substr(1)))};
    }
  }
  return std::nullopt;
}

bool marks_gap(std::string_view line) {
  const std::string text = lower_case(trimmed(line));
  const bool is_remark = contains(text, "...") || text.ends_with(']') || text.ends_with('>') || text.ends_with('-');
  const bool says_so =
      contains(text, "truncated") || contains(text, "omitted") || contains(text, "skipped") || contains(text, "snip");
  return text == "..." || text == "[...]" || (is_remark && says_so && !contains(text, "warning"));
}

/// It also sets `start` to where the tool's words begin.
std::optional<LogMessage> read_message(std::string_view line, std::size_t& start) {
  const auto found = [&](std::string_view phrase) { return (start = line.find(phrase)) != std::string_view::npos; };
  const auto counts_registers = [&](std::string_view phrase) {
    return found(phrase) && contains(line.substr(0, start), "info") && leading_number(after(line, phrase)).has_value();
  };
  if (contains(line, "+ CategoryInfo")) return std::nullopt;  // PowerShell quotes the line there once more.
  if (found("Compiling entry function")) return entry_message(after(line, "Compiling entry function"));
  if (found("Function properties for")) return properties_message(after(line, "Function properties for"));
  if (counts_registers(": Used ")) return figures_message(MessageKind::used, line.substr(start));
  if (counts_registers(": used ")) return figures_message(MessageKind::link_used, line.substr(start));
  if (found(" bytes stack frame") && start > 0 && is_digit(line[start - 1])) {
    start = line.find_last_not_of(digits, start - 1) + 1;
    return figures_message(MessageKind::frame, line.substr(start));
  }
  if (found("Stack size for entry function"))
    return LogMessage{MessageKind::unknown_stack, printed_name(between(line.substr(start), "'", "'"))};
  start = 0;
  return marks_gap(line) ? LogMessage{} : failure_message(line);
}

bool goes_on_after(const std::vector<std::string>& lines, std::size_t index) {
  return index + 1 < lines.size() && lines[index + 1].starts_with(',');
}

/// Terminals and PowerShell break long lines. It gives nothing if the next lines do not complete this one.
std::optional<LogMessage> unwrapped(const std::vector<std::string>& lines, std::size_t first) {
  std::string line = lines[first];
  std::size_t start = 0;
  for (std::size_t i = first + 1; i < std::min(lines.size(), first + max_wrapped_lines); ++i) {
    if (read_message(lines[i], start) || contains(lines[i], "ptxas")) break;
    line += lines[i];
    if (auto message = read_message(line, start); message && message->whole && !goes_on_after(lines, i)) return message;
  }
  return std::nullopt;
}

/// A name without quotes shows no end, but it repeats that of the entry before it.
void complete_name(LogMessage& properties, const LogMessage& previous, std::string_view next_line) {
  if (previous.kind != MessageKind::entry) return;
  const std::string entry = without_blanks(previous.name);
  const std::string start = without_blanks(properties.name);
  const bool goes_on = !trimmed(next_line).empty() && entry.starts_with(start + without_blanks(next_line));
  if (goes_on || start == entry) properties.name = previous.name;
}

}  // namespace

std::optional<std::int64_t> LogMessage::figure(std::string_view unit) const {
  const std::string_view head = before(text, unit);
  if (head.size() == text.size()) return std::nullopt;
  std::int64_t sum = 0;
  for (const std::string_view term : split(head.substr(head.find_last_not_of("0123456789+") + 1), '+')) {
    const auto number = leading_number(term);
    if (!number || sum > (std::int64_t{1} << 40)) return std::nullopt;
    sum += *number;
  }
  return sum;
}

std::vector<std::string> plain_lines(std::string_view log) {
  std::vector<std::string> lines(1);
  for (std::size_t at = 0; at < log.size(); ++at) {
    if (log[at] == '\x1b') {
      at += escape_length(log.substr(at)) - 1;
    } else if (log[at] == '\n' || log[at] == '\r') {
      if (!lines.back().empty()) lines.emplace_back();
    } else if (log.substr(at, 2) == "\xC2\xA0") {  // A log that was copied from a web page has no-break spaces.
      lines.back() += ' ';
      ++at;
    } else if (log[at] != '\0' && log[at] != '\a') {
      lines.back() += log[at] == '\t' ? ' ' : log[at];
    }
  }
  return lines;
}

std::vector<LogMessage> log_messages(const std::vector<std::string>& lines) {
  std::vector<LogMessage> messages;
  for (std::size_t i = 0; i < lines.size(); ++i) {
    std::size_t start = 0;
    auto message = read_message(lines[i], start);
    if (!message) continue;
    if (!message->whole || goes_on_after(lines, i)) message = unwrapped(lines, i).value_or(*message);
    if (message->kind == MessageKind::properties && !messages.empty() && i + 1 < lines.size()) {
      complete_name(*message, messages.back(), lines[i + 1]);
    }
    message->stream = stream_of(std::string_view(lines[i]).substr(0, start));
    if (const auto target = parse_target(after(lines[i], "(target:"))) message->arch = target->name();
    messages.push_back(std::move(*message));
  }
  return messages;
}

}  // namespace roofcast

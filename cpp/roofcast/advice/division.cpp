// No GPU has an integer divider. For a divisor that it does not know, the compiler builds a reciprocal through floats,
// from an I2F that rounds up (.RP) to a multiply-high (IMAD.HI). Each division is then one more multiply-high and some
// corrections. 64-bit operands take that way if their upper halves are zero, and otherwise call a subroutine.
#include <algorithm>
#include <set>

#include "roofcast/advice/edits.hpp"
#include "roofcast/advice/remedy.hpp"
#include "roofcast/base/format.hpp"
#include "roofcast/base/scan.hpp"
#include "roofcast/workload/program.hpp"

namespace roofcast::advice {
namespace {

/// The adds, comparisons and moves that a division by a constant does without, counted in the code of CUDA 13.
struct Extras {
  int per_reciprocal = 0;
  int per_division = 0;
};
constexpr Extras unsigned_extras{4, 5};
constexpr Extras signed_extras{6, 10};
constexpr float constant_division_64_instructions = 12;

bool starts_reciprocal(std::string_view opcode) { return contains(opcode, "I2F") && contains(opcode, ".RP"); }

/// Takes the divisions out of a program, and keeps what dividing by a constant would leave.
class DivisionRemover {
 public:
  explicit DivisionRemover(const Workload& workload) : workload_(workload) {}

  void edit(BlockClass& block) {
    multiplies_ = high_multiplies_ = others_ = 0;
    const std::vector<double> iterations = iterations_of(block);
    for (std::size_t index = 0; index < block.operations.size(); ++index) {
      Operation& operation = block.operations[index];
      const double executions = block.blocks * iterations[index] * operation.count;
      if (operation.site < 0 || !edit(operation) || executions <= most_executions_) continue;
      most_executions_ = executions;
      site_ = operation.site;
    }
  }

  [[nodiscard]] int site() const { return site_; }
  [[nodiscard]] bool needs_64_bits() const { return needs_64_bits_; }

 private:
  /// Returns whether the operation stands for a division, at the user's line.
  bool edit(Operation& operation) {
    const Site& site = workload_.sites[operation.site];
    const std::string_view opcode = site.label;
    if (opcode.starts_with("CALL")) last_call_ = operation.site;
    if (in_subroutine_) {
      in_subroutine_ = !opcode.starts_with("RET");
      remove(operation);
      return false;
    }
    if (starts_reciprocal(opcode)) {
      lines_.emplace(site.file, site.line);
      if (contains(opcode, "64")) {
        needs_64_bits_ = in_subroutine_ = true;
        replace_with(operation, Pipe::integer_multiply, constant_division_64_instructions);
        operation.site = last_call_;
        return true;
      }
      extras_ = contains(opcode, ".U") ? unsigned_extras : signed_extras;
      ++multiplies_;
      ++high_multiplies_;
      others_ += extras_.per_reciprocal;
      remove(operation);
      return false;
    }
    if (!lines_.contains({site.file, site.line})) return false;
    const auto take_one_of = [&](int& count) {
      if (count == 0) return false;
      --count;
      remove(operation);
      return true;
    };
    if (opcode.starts_with("IMAD.HI")) {
      if (take_one_of(high_multiplies_)) return false;
      others_ += extras_.per_division;
      return true;
    }
    if (starts_with_any(opcode, {"MUFU.RCP", "F2I.FTZ.U32"})) {
      remove(operation);
    } else if (opcode == "IMAD") {
      take_one_of(multiplies_);
    } else if (starts_with_any(opcode,
                               {"IABS", "ISETP", "IADD", "VIADD", "IMAD.MOV", "IMAD.IADD", "LOP3", "SEL", "MOV"})) {
      take_one_of(others_);
    }
    return false;
  }

  const Workload& workload_;
  std::set<std::pair<int, int>> lines_;  ///< by file and line, those that divide
  Extras extras_;
  // The instructions that the divisions seen so far have still to come. The compiler interleaves them with other work.
  int multiplies_ = 0;
  int high_multiplies_ = 0;
  int others_ = 0;
  bool in_subroutine_ = false;
  bool needs_64_bits_ = false;
  int last_call_ = -1;
  int site_ = -1;
  double most_executions_ = 0;
};

bool has_64_bit_division(const KernelCode* code) {
  return code != nullptr && std::any_of(code->lines.begin(), code->lines.end(),
                                        [](const CodeLine& line) { return contains(line.text, "I2F.U64.RP"); });
}

}  // namespace

std::optional<Proposal> division(const Baseline& baseline) {
  const auto& sites = baseline.workload.sites;
  if (std::none_of(sites.begin(), sites.end(), [](const Site& site) { return starts_reciprocal(site.label); }))
    return std::nullopt;
  Workload fixed = baseline.workload;
  DivisionRemover remover(baseline.workload);
  for (BlockClass& block : fixed.classes) remover.edit(block);
  const bool narrower = has_64_bit_division(baseline.code) && !remover.needs_64_bits();
  const std::string text = formatted(
      "{}ake the divisor a constant, use a shift or mask for a power of two, or multiply by a reciprocal from the "
      "host: / or % by a run-time value takes about {} instructions.",
      narrower ? "Use 32-bit indices, which these values fit. M" : "M", remover.needs_64_bits() ? 70 : 20);
  return Proposal{baseline.seconds_of(std::move(fixed)), text, remover.site()};
}

}  // namespace roofcast::advice

#include "common_options.hpp"
#include "roofcast/base/files.hpp"
#include "roofcast/base/output_path.hpp"
#include "roofcast/device/catalog.hpp"
#include "roofcast/report/inspection_view.hpp"
#include "verb.hpp"

namespace roofcast::cli {
namespace {

struct DisassembleCommand {
  std::string file;
  CodeOptions code;
  Texts cards;
  Text target;

  Options options() {
    return Options{{file, "file", "FILE", "CUDA source, PTX, a cubin or a binary"}} + code.options() +
           Options{
               {cards, "-d,--device", "CARD", "Cards or architectures. Default: that of the PTX or cubin", Takes::list},
               {target, "-o,--output", "FILE", "Where to save it. Default: standard output"}};
  }

  [[nodiscard]] int run(const Output& output) const {
    Texts inputs = code.inputs();
    inputs.push_back(file);
    std::vector<int> architectures;
    for (const std::string& card : cards) {
      architectures.push_back(find_architecture(card).compute_capability);
      inputs.push_back(card);
    }
    if (target) check_output_path(*target, files_among(inputs));
    const auto kernel = load(file, code.load_options(file));
    const std::string text = disassembly(*kernel, architectures);
    if (target) write_file(*target, text);
    if (output.json) {
      output.print(disassembly_report(kernel->name(), text));
    } else if (!target) {
      print_text(text);
    }
    return 0;
  }
};

}  // namespace

Verb disassemble_verb() {
  return verb_of<DisassembleCommand>("disassemble",
                                     "Save a kernel's machine code, to predict it where NVIDIA's tools are missing",
                                     {"roofcast disassemble softmax.cu --device a100 rtx4090 --output softmax.sass"});
}

}  // namespace roofcast::cli

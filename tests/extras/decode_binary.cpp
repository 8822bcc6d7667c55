// Decodes every kernel of a binary for one architecture: decode_binary FILE 90. Prints the counts as JSON.
#include <iostream>
#include <set>

#include "roofcast/base/format.hpp"
#include "roofcast/base/text.hpp"
#include "roofcast/listing/listing.hpp"
#include "roofcast/sass/walk.hpp"
#include "roofcast/toolchain/binary.hpp"
#include "roofcast/toolchain/nvdisasm.hpp"

int main(int count, char** words) {
  using namespace roofcast;
  if (count != 3) return 2;
  const toolchain::Binary binary(words[1]);
  std::size_t kernels = 0;
  std::size_t instructions = 0;
  std::size_t unknown = 0;
  std::set<std::string> opcodes;
  for (const auto& image : binary.images()) {
    if (image.kernels.empty() || image.target.name() != formatted("sm_{}", words[2])) continue;
    for (const KernelCode& code : read_kernels(toolchain::disassemble_all(binary.cubin(image), words[1]))) {
      const sass::Program program = sass::decode(code);
      ++kernels;
      instructions += code.lines.size();
      unknown += program.unknown_instructions;
      opcodes.insert(program.unknown_opcodes.begin(), program.unknown_opcodes.end());
    }
  }
  std::cout << formatted(R"({{"kernels": {}, "instructions": {}, "unknown": {}, "opcodes": "{}"}})", kernels,
                         instructions, unknown, joined({opcodes.begin(), opcodes.end()}));
}

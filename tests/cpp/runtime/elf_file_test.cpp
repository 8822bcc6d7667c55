#ifdef __linux__

#include "runtime/elf_file.hpp"

#include <gtest/gtest.h>

#include <algorithm>

#include "roofcast/base/files.hpp"

namespace roofcast::runtime {
namespace {

bool has_symbol(const ElfFile::Symbols& symbols, std::string_view name) {
  return std::any_of(symbols.entries.begin(), symbols.entries.end(),
                     [&](const Elf64_Sym& symbol) { return symbols.name_of(symbol) == name; });
}

TEST(ElfFile, FindsTheSymbolsOfThisProgram) {
  const std::string bytes = read_file("/proc/self/exe");
  const ElfFile file(bytes);
  EXPECT_FALSE(file.segments().empty());
  EXPECT_TRUE(has_symbol(file.symbols(SHT_SYMTAB), "main"));
  EXPECT_TRUE(has_symbol(file.symbols(SHT_DYNSYM), "__libc_start_main"));
}

TEST(ElfFile, HasNoSymbolsIfItIsCutOffOrSomethingElse) {
  const std::string bytes = read_file("/proc/self/exe");
  for (const std::size_t size : {std::size_t{0}, std::size_t{20}, sizeof(Elf64_Ehdr), bytes.size() / 2})
    EXPECT_TRUE(ElfFile(std::string_view(bytes).substr(0, size)).symbols(SHT_SYMTAB).entries.empty()) << size;
  EXPECT_TRUE(ElfFile(std::string(100, '#')).segments().empty());
}

}  // namespace
}  // namespace roofcast::runtime

#endif

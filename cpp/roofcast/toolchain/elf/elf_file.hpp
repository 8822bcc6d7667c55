// The elf folder reads and writes cubins, which are ELF files, without NVIDIA's tools. Its functions for other folders
// are declared in toolchain/cubin.hpp.
#pragma once

#include <elf.h>

#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>
#include <vector>

namespace roofcast::toolchain {

/// The .nv.info sections, which hold attributes, have this type.
inline constexpr Elf64_Word attribute_section_type = SHT_LOPROC;

/// The low bits of a code section's sh_info are its function's symbol, and in older code the rest is its registers.
inline constexpr int function_symbol_bits = 24;

struct ElfSection {
  Elf64_Shdr header;
  std::string_view name;
  std::string_view bytes;  ///< A section of zeros has none.

  [[nodiscard]] bool holds_relocations() const { return header.sh_type == SHT_REL || header.sh_type == SHT_RELA; }
};

struct ElfSymbol {
  Elf64_Sym entry;
  std::string_view name;

  [[nodiscard]] bool is_defined_function() const {
    return entry.st_shndx != SHN_UNDEF && ELF64_ST_TYPE(entry.st_info) == STT_FUNC;
  }
  [[nodiscard]] bool is_kernel() const;
  [[nodiscard]] bool is_managed() const;
  /// Returns whether it is a function with a section of its own, which any kernel may call.
  [[nodiscard]] bool is_shared_callee() const {
    return is_defined_function() && !is_kernel() && !name.starts_with('$');
  }
};

struct ElfAttribute {
  /// nvdisasm prints this after EIATTR_. It is empty for those that roofcast does not read.
  std::string_view name;
  bool has_symbols;        ///< If set, its value starts with the index of a symbol.
  std::string_view bytes;  ///< They include the four that give its format, code and length.
};

/// Gives a checked view of a cubin, whose bytes must outlive it. Whatever points outside the file throws.
class ElfFile {
 public:
  ElfFile(std::string_view cubin, std::string place);

  Elf64_Ehdr header{};
  std::vector<ElfSection> sections;
  std::vector<ElfSymbol> symbols;

  /// Returns an empty section if there is none of that name.
  [[nodiscard]] ElfSection section(std::string_view name) const;
  [[nodiscard]] const ElfSymbol& symbol(std::uint64_t index) const;
  [[nodiscard]] const ElfSymbol& symbol_of(const ElfAttribute& attribute) const;
  /// Those of an SHT_REL section have an addend of 0, since theirs is in the bytes that they change.
  [[nodiscard]] std::vector<Elf64_Rela> relocations(const ElfSection& section) const;
  [[nodiscard]] std::vector<ElfAttribute> attributes(const ElfSection& section) const;

  [[nodiscard]] std::string_view part(std::string_view bytes, std::uint64_t offset, std::uint64_t size) const;

  template <class Value>
  [[nodiscard]] Value read(std::string_view bytes, std::uint64_t offset) const {
    Value value{};
    std::memcpy(&value, part(bytes, offset, sizeof value).data(), sizeof value);
    return value;
  }

 private:
  [[noreturn]] void fail_damaged() const;
  [[nodiscard]] std::string_view name_at(std::uint64_t string_section, std::uint64_t offset) const;

  std::string place_;
};

}  // namespace roofcast::toolchain

#pragma once

#include <elf.h>

#include <cstdint>
#include <span>
#include <string_view>

namespace roofcast::runtime {

/// Reads the bytes of a program or a shared library. A part that the file lacks, or that is cut off, is empty.
class ElfFile {
 public:
  struct Symbols {
    std::span<const Elf64_Sym> entries;
    std::string_view names;

    [[nodiscard]] std::string_view name_of(const Elf64_Sym& symbol) const {
      const std::string_view rest = names.substr(std::min<std::size_t>(symbol.st_name, names.size()));
      return rest.substr(0, rest.find('\0'));
    }
  };

  explicit ElfFile(std::string_view bytes) : bytes_(bytes) {
    if (!bytes.starts_with(ELFMAG) || bytes.size() < sizeof(Elf64_Ehdr) || bytes[EI_CLASS] != ELFCLASS64) return;
    const Elf64_Ehdr& header = array_at<Elf64_Ehdr>(0, 1).front();
    segments_ = array_at<Elf64_Phdr>(header.e_phoff, header.e_phnum);
    sections_ = array_at<Elf64_Shdr>(header.e_shoff, header.e_shnum);
  }

  [[nodiscard]] std::span<const Elf64_Phdr> segments() const { return segments_; }

  /// The type is SHT_DYNSYM for imports and exports, or SHT_SYMTAB for the whole table, which `strip` removes.
  [[nodiscard]] Symbols symbols(std::uint32_t type) const {
    for (const Elf64_Shdr& section : sections_) {
      if (section.sh_type != type || section.sh_link >= sections_.size()) continue;
      const auto names = array_at<char>(sections_[section.sh_link].sh_offset, sections_[section.sh_link].sh_size);
      return {array_at<Elf64_Sym>(section.sh_offset, section.sh_size / sizeof(Elf64_Sym)),
              {names.data(), names.size()}};
    }
    return {};
  }

 private:
  template <class Item>
  [[nodiscard]] std::span<const Item> array_at(std::uint64_t offset, std::uint64_t count) const {
    if (offset > bytes_.size() || count > (bytes_.size() - offset) / sizeof(Item)) return {};
    return {reinterpret_cast<const Item*>(bytes_.data() + offset), count};
  }

  std::string_view bytes_;
  std::span<const Elf64_Phdr> segments_;
  std::span<const Elf64_Shdr> sections_;
};

}  // namespace roofcast::runtime

// By default nvcc links CUDA's runtime into the program, where preloading cannot replace it. Its documented functions
// keep their names in the symbol table, so each gets a jump to the stand-in written over its first instructions. Only
// the copy in memory changes.
#include "static_runtime.hpp"

#include <dlfcn.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <map>
#include <string>

#include "elf_file.hpp"
#include "runtime.hpp"

namespace roofcast::runtime {
namespace {

/// The jump goes through a register that holds no argument.
std::string jump_to([[maybe_unused]] const void* target) {
  [[maybe_unused]] const std::string address(reinterpret_cast<const char*>(&target), sizeof target);
#if defined(__x86_64__)
  return "\x49\xbb" + address + "\x41\xff\xe3";  // The bytes encode "movabs r11, address; jmp r11".
#elif defined(__aarch64__)
  // The bytes encode "ldr x16, address; br x16".
  return std::string("\x50\x00\x00\x58\x00\x02\x1f\xd6", 8) + address;
#else
  return "";
#endif
}

class MappedFile {
 public:
  explicit MappedFile(const char* path) {
    const int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0) return;
    const size_t size = lseek(file, 0, SEEK_END);
    const void* start = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, file, 0);
    if (start != MAP_FAILED) bytes_ = {static_cast<const char*>(start), size};
    close(file);
  }
  ~MappedFile() {
    if (!bytes_.empty()) munmap(const_cast<char*>(bytes_.data()), bytes_.size());
  }
  MappedFile(const MappedFile&) = delete;
  MappedFile& operator=(const MappedFile&) = delete;
  MappedFile(MappedFile&&) = delete;
  MappedFile& operator=(MappedFile&&) = delete;

  [[nodiscard]] std::string_view bytes() const { return bytes_; }

 private:
  std::string_view bytes_;
};

/// The file at an object's path may have been replaced since it was loaded.
bool is_file_of(const ElfFile& file, const dl_phdr_info& object) {
  return file.segments().size() == object.dlpi_phnum &&
         std::memcmp(file.segments().data(), object.dlpi_phdr, file.segments().size_bytes()) == 0;
}

bool is_function(const Elf64_Sym& symbol) {
  return ELF64_ST_TYPE(symbol.st_info) == STT_FUNC && symbol.st_shndx != SHN_UNDEF;
}

using FunctionOffsets = std::map<std::string, Address>;

/// The static runtime hides its functions from other objects.
FunctionOffsets hidden_cuda_functions(const ElfFile::Symbols& symbols) {
  FunctionOffsets functions;
  for (const Elf64_Sym& symbol : symbols.entries) {
    const bool hidden =
        ELF64_ST_BIND(symbol.st_info) == STB_LOCAL || ELF64_ST_VISIBILITY(symbol.st_other) == STV_HIDDEN;
    if (!hidden || !is_function(symbol)) continue;
    const std::string_view name = symbols.name_of(symbol);
    if (name.starts_with("cuda") || name.starts_with("__cuda")) functions.emplace(name, symbol.st_value);
  }
  return functions;
}

/// CUDA 12 and 13 give some functions different meanings, so each has its own face. Older releases have none.
const char* face_for(const FunctionOffsets& functions) {
  if (!functions.contains("__cudaRegisterFatBinary") || functions.contains("cudaBindTexture")) return nullptr;
  return functions.contains("cudaGetDeviceProperties_v2") ? "libcudart.so.12" : "libcudart.so.13";
}

using Jumps = std::map<Address, std::string>;  // The key is the function's offset in its object.

Jumps jumps_to(const char* face_file, const FunctionOffsets& functions) {
  Jumps jumps;
  void* face = dlopen(face_file, RTLD_LAZY | RTLD_NOLOAD);
  for (const auto& [name, offset] : functions) {
    if (const void* target = face == nullptr ? nullptr : dlsym(face, name.c_str())) jumps[offset] = jump_to(target);
  }
  dlerror();  // The program must not find our failed look-ups there.
  return jumps;
}

/// A jump may be longer than its function, as long as only padding follows.
bool covers_a_function(const Jumps& jumps, const ElfFile::Symbols& symbols) {
  return std::any_of(symbols.entries.begin(), symbols.entries.end(), [&](const Elf64_Sym& symbol) {
    auto jump = jumps.lower_bound(symbol.st_value);
    if (!is_function(symbol) || jump == jumps.begin()) return false;
    --jump;
    return symbol.st_value < jump->first + jump->second.size();
  });
}

void write_jumps(Address base, const Jumps& jumps) {
  const Address page_bytes = getpagesize();
  char* const first = pointer_to((base + jumps.begin()->first) / page_bytes * page_bytes);
  char* const end = pointer_to(base + jumps.rbegin()->first + jumps.rbegin()->second.size());
  if (mprotect(first, end - first, PROT_READ | PROT_WRITE | PROT_EXEC) != 0) return;
  for (const auto& [offset, code] : jumps) code.copy(pointer_to(base + offset), code.size());
  mprotect(first, end - first, PROT_READ | PROT_EXEC);
  __builtin___clear_cache(first, end);
}

}  // namespace

// A runtime that is left as it is asks for the driver's private interfaces, and the recorder then tells the user.
void redirect_static_runtime(const dl_phdr_info& object) {
  const MappedFile mapped(*object.dlpi_name == '\0' ? "/proc/self/exe" : object.dlpi_name);
  const ElfFile file(mapped.bytes());
  // The runtime loads the driver, so the long symbol table of an object that loads nothing need not be read.
  if (!is_file_of(file, object) || file.symbols(SHT_DYNSYM).names.find("dlopen") == std::string_view::npos) return;
  const ElfFile::Symbols symbols = file.symbols(SHT_SYMTAB);
  const FunctionOffsets functions = hidden_cuda_functions(symbols);
  const char* face = face_for(functions);
  if (face == nullptr) return;
  const Jumps jumps = jumps_to(face, functions);
  if (!jumps.empty() && !covers_a_function(jumps, symbols)) write_jumps(object.dlpi_addr, jumps);
}

}  // namespace roofcast::runtime

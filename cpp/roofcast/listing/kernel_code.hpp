#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "roofcast/base/geometry.hpp"
#include "roofcast/workload/resources.hpp"

namespace roofcast {

struct CodeLine {
  std::string text;             ///< It reads as nvdisasm prints it, without the address and the closing semicolon.
  std::uint64_t high_word = 0;  ///< The second word of the encoding holds the scheduling fields.
  std::uint32_t address = 0;    ///< It counts within its function's section.
  int file = -1;                ///< It indexes KernelCode::files.
  int line = 0;
  /// For a line of an inlined function, this is the kernel's line that calls it, as in "k.cu:12".
  std::string caller{};
};

struct Parameter {
  int offset_bytes = 0;  ///< It counts within constant bank 0.
  int bytes = 0;
  std::string name{};  ///< It is empty if unknown.
  std::string type{};  ///< It reads as in C++ ("float const*") or PTX (".f32"), and is empty if unknown.
};

/// Holds one kernel's machine code as text, followed by that of the functions that it calls.
struct KernelCode {
  std::string name;  ///< The name is mangled.
  int architecture = 0;
  std::string target;  ///< It reads like "sm_90a".
  Resources resources;
  int max_threads = 0;  ///< Launch bounds set it, and it is 0 without them.
  std::optional<Dim3> required_block;
  std::optional<Dim3> cluster;  ///< It counts blocks.
  std::vector<Parameter> parameters;
  std::vector<CodeLine> lines;
  std::map<std::string, int> labels;            ///< It maps labels and function names to their index in `lines`.
  std::map<int, std::string> constant_banks;    ///< The banks other than 0 start with these bytes.
  std::map<int, std::string> constant_symbols;  ///< These offsets in bank 4 hold a __device__ variable's address.
  std::map<std::string, std::int64_t> symbol_bytes;
  std::vector<std::string> files;
  std::vector<std::string> notes;  ///< They say how the code was come by, where that is an assumption.
  /// It holds the initial bytes of the __device__ variables that have some.
  std::map<std::string, std::string> symbol_contents;
  /// The __constant__ variables lie at these offsets in their bank.
  std::map<std::string, int> constant_offsets;
};

}  // namespace roofcast

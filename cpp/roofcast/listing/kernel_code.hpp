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
  std::string text;             ///< as nvdisasm prints it, without the address and the closing semicolon
  std::uint64_t high_word = 0;  ///< the second word of the encoding, which holds the scheduling fields
  std::uint32_t address = 0;    ///< within its function's section
  int file = -1;                ///< index into KernelCode::files
  int line = 0;
  std::string caller{};  ///< for a line of an inlined function, the kernel's line that calls it, as in "k.cu:12"
};

struct Parameter {
  int offset_bytes = 0;  ///< in constant bank 0
  int bytes = 0;
  std::string name{};  ///< empty if unknown
  std::string type{};  ///< as in C++ ("float const*") or PTX (".f32"); empty if unknown
};

/// One kernel's machine code as text, followed by that of the functions that it calls.
struct KernelCode {
  std::string name;  ///< mangled
  int architecture = 0;
  std::string target;  ///< as in "sm_90a"
  Resources resources;
  int max_threads = 0;  ///< from launch bounds; 0 if there are none
  std::optional<Dim3> required_block;
  std::optional<Dim3> cluster;  ///< in blocks
  std::vector<Parameter> parameters;
  std::vector<CodeLine> lines;
  std::map<std::string, int> labels;            ///< labels and function names, to their index in `lines`
  std::map<int, std::string> constant_banks;    ///< the initial bytes of banks other than 0
  std::map<int, std::string> constant_symbols;  ///< offsets in bank 4 that hold a __device__ variable's address
  std::map<std::string, std::int64_t> symbol_bytes;
  std::vector<std::string> files;
  std::vector<std::string> notes;                      ///< how the code was come by, where that is an assumption
  std::map<std::string, std::string> symbol_contents;  ///< the initial bytes of __device__ variables that have some
  std::map<std::string, int> constant_offsets;         ///< of the __constant__ variables in their bank
};

}  // namespace roofcast

#pragma once

#include <string_view>

#include "roofcast/workload/operation.hpp"

namespace roofcast::sass {

class Lowering;

struct Opcode {
  Pipe pipe = Pipe::control;
  void (*rule)(Lowering&) = nullptr;  ///< This is null if the opcode is unknown.
  float flops = 0;                    ///< The count is per lane.
  std::string_view caveat{};          ///< States an assumption, where the model knows the instruction but not its cost.
};

/// Takes the name without modifiers.
Opcode find_opcode(std::string_view name);

}  // namespace roofcast::sass

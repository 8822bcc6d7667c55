#pragma once

#include <optional>
#include <string>

namespace roofcast {

/// Holds what a card's name shows of it, by the patterns in models/devices/families.
struct CardFamily {
  int architecture = 0;    ///< It is 89 for sm_89.
  std::string card_class;  ///< The class is GeForce, workstation or server.
};

/// `model` is in lower case, without the brand and separators.
std::optional<CardFamily> family_of(const std::string& model);

}  // namespace roofcast

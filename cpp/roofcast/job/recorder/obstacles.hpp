// These sentences tell a user what kept a program's work from the stand-in, and what to do about it.
#pragma once

#include <string>
#include <string_view>

namespace roofcast::recorder {

/// The file at this path asked for the driver's private interfaces.
std::string private_interface_message(std::string_view path);

/// The program loaded this framework, which may have computed on the CPU.
std::string fallback_message(std::string_view framework);

/// The stand-in could not map the card's memory. The limit is that of RLIMIT_AS, and empty if there is none.
std::string address_space_message(std::string_view limit_bytes);

}  // namespace roofcast::recorder

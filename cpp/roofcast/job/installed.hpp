#pragma once

#include <algorithm>
#include <array>
#include <string_view>

namespace roofcast {

/// Tells a file that was installed or generated from one that the user wrote or built. The stand-in uses this too.
inline bool is_installed_path(std::string_view path) {
  constexpr std::array<std::string_view, 8> system_folders{"/lib/",           "/lib64/",       "/usr/lib",
                                                           "/usr/bin/",       "/usr/include/", "/usr/local/lib",
                                                           "/usr/local/cuda", "/opt/nvidia/"};
  constexpr std::array<std::string_view, 10> parts{
      "/site-packages/", "/dist-packages/", "/lib/python3", "/libtorch",      "/include/cccl/",
      "/cub/",           "/thrust/",        "/cuda/std/",   "/include/cute/", "/include/cutlass/"};
  // Inductor's code lies in folders of two letters.
  constexpr std::string_view inductor = "/inductor/";
  const std::size_t generated = path.rfind(inductor);
  return std::ranges::any_of(system_folders, [&](auto folder) { return path.starts_with(folder); }) ||
         std::ranges::any_of(parts, [&](auto part) { return path.find(part) != std::string_view::npos; }) ||
         (generated != std::string_view::npos && path.rfind('/') == generated + inductor.size() + 2);
}

}  // namespace roofcast

# Compiles the files under models/devices into the library, so that it needs no data folder at run time.
set(device_folder ${PROJECT_SOURCE_DIR}/models/devices)
file(GLOB_RECURSE device_files CONFIGURE_DEPENDS RELATIVE ${device_folder} ${device_folder}/*.toml)
set(device_entries "")
foreach(file IN LISTS device_files)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${device_folder}/${file})
  file(READ ${device_folder}/${file} text)
  cmake_path(GET file PARENT_PATH folder)
  cmake_path(GET file STEM LAST_ONLY name)
  string(APPEND device_entries "{\"${folder}\", \"${name}\", R\"toml(${text})toml\"},\n")
endforeach()
file(CONFIGURE OUTPUT built_in_files.cpp @ONLY CONTENT [[
#include "roofcast/device/built_in_files.hpp"

std::span<const roofcast::BuiltInFile> roofcast::built_in_files() {
  static constexpr BuiltInFile files[] = {@device_entries@};
  return files;
}
]])
target_sources(roofcast PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/built_in_files.cpp)

# Likewise a single file of models/, whose text `function` returns.
function(compile_in file header function)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/models/${file})
  file(READ ${PROJECT_SOURCE_DIR}/models/${file} text)
  cmake_path(GET file STEM name)
  file(CONFIGURE OUTPUT ${name}.cpp @ONLY CONTENT [[
#include "roofcast/@header@"

std::string_view roofcast::@function@() { return R"toml(@text@)toml"; }
]])
  target_sources(roofcast PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/${name}.cpp)
endfunction()
compile_in(error-ranges.toml model/error_range.hpp error_ranges_text)
compile_in(library-costs.toml library/costs.hpp library::fitted_costs_text)

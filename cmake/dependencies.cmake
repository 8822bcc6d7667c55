# Each library comes from the system if it is there, else from a pinned release. All are used as headers only, so
# nothing that is installed needs them at run time.
include(FetchContent)

# Defines headers::<package>. `include_dir` is the folder of the release that holds the headers.
function(find_headers package minimum_version system_target url sha256 include_dir)
  find_package(${package} ${minimum_version} CONFIG QUIET)
  if(${package}_FOUND)
    get_target_property(folders ${system_target} INTERFACE_INCLUDE_DIRECTORIES)
  else()
    message(STATUS "${package} ${minimum_version} or later is not installed: taking ${url}")
    FetchContent_Declare(roofcast_${package} URL ${url} URL_HASH SHA256=${sha256} SOURCE_SUBDIR only-headers)
    FetchContent_MakeAvailable(roofcast_${package})
    string(TOLOWER ${package} lower_case_package)
    set(folders ${roofcast_${lower_case_package}_SOURCE_DIR}/${include_dir})
  endif()
  add_library(headers::${package} INTERFACE IMPORTED)
  target_include_directories(headers::${package} INTERFACE ${folders})
endfunction()

find_package(Threads REQUIRED)
find_headers(fmt 9 fmt::fmt-header-only
             https://github.com/fmtlib/fmt/archive/refs/tags/12.1.0.tar.gz
             ea7de4299689e12b6dddd392f9896f08fb0777ac7168897a244a6d6085043fea include)
find_headers(tomlplusplus 3.3 tomlplusplus::tomlplusplus
             https://github.com/marzer/tomlplusplus/archive/refs/tags/v3.4.0.tar.gz
             8517f65938a4faae9ccf8ebb36631a38c1cadfb5efa85d9a72e15b9e97d25155 include)
find_headers(nlohmann_json 3.11 nlohmann_json::nlohmann_json
             https://github.com/nlohmann/json/releases/download/v3.11.3/json.tar.xz
             d6c65aca6b1ed68e7a182f4757257b107ae403032760ed6ef121c9d55e81757d include)
find_headers(Eigen3 3.4 Eigen3::Eigen
             https://gitlab.com/libeigen/eigen/-/archive/3.4.0/eigen-3.4.0.tar.gz
             8586084f71f9bde545ee7fa6d00288b264a2b7ac3607b974e54d13e7162c1c72 .)
find_headers(CLI11 2.1 CLI11::CLI11
             https://github.com/CLIUtils/CLI11/archive/refs/tags/v2.4.2.tar.gz
             f2d893a65c3b1324c50d4e682c0cdc021dd0477ae2c048544f39eed6654b699a include)

# Debian's xxHash has no CMake package. Every target may use it, the stand-in runtime included.
find_path(xxhash_folder xxhash.h)
if(NOT xxhash_folder)
  message(STATUS "xxHash is not installed: taking release 0.8.3")
  FetchContent_Declare(roofcast_xxhash URL https://github.com/Cyan4973/xxHash/archive/refs/tags/v0.8.3.tar.gz
                       URL_HASH SHA256=aae608dfe8213dfd05d909a57718ef82f30722c392344583d3f39050c7f29a80
                       SOURCE_SUBDIR only-headers)
  FetchContent_MakeAvailable(roofcast_xxhash)
  set(xxhash_folder ${roofcast_xxhash_SOURCE_DIR})
endif()
include_directories(SYSTEM ${xxhash_folder})

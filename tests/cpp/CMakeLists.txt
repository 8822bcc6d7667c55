set(INSTALL_GTEST OFF)
FetchContent_Declare(GTest URL https://github.com/google/googletest/archive/refs/tags/v1.14.0.tar.gz
                     URL_HASH SHA256=8ad598c73ad796e0d8280b082cebd82a630d73e73cd3c70057938a6501bba5d7
                     FIND_PACKAGE_ARGS CONFIG)
FetchContent_MakeAvailable(GTest)

# One program per folder, named after it.
add_custom_target(unit_tests)
file(GLOB test_sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */*_test.cpp)
foreach(source IN LISTS test_sources)
  cmake_path(GET source PARENT_PATH stage)
  if(NOT TARGET ${stage}_test)
    add_executable(${stage}_test)
    target_include_directories(${stage}_test PRIVATE .)
    target_compile_options(${stage}_test PRIVATE -O0)
    target_link_libraries(${stage}_test PRIVATE roofcast GTest::gtest_main)
    if(ROOFCAST_SANITIZE AND first_test)
      target_precompile_headers(${stage}_test REUSE_FROM ${first_test})
    elseif(ROOFCAST_SANITIZE)
      set(first_test ${stage}_test)
      target_precompile_headers(${first_test} PRIVATE <gtest/gtest.h> <algorithm> <filesystem> <map> <random>)
    endif()
    add_test(NAME ${stage} COMMAND ${stage}_test WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
    set_tests_properties(${stage} PROPERTIES LABELS unit)
    add_dependencies(unit_tests ${stage}_test)
  endif()
  target_sources(${stage}_test PRIVATE ${source})
endforeach()

# Installs the library, then builds and runs another project against it.
set(prefix ${CMAKE_CURRENT_BINARY_DIR}/installed)
add_test(NAME install COMMAND ${CMAKE_COMMAND} --install ${PROJECT_BINARY_DIR} --prefix ${prefix})
add_test(NAME find_package
         COMMAND ${CMAKE_CTEST_COMMAND} --build-and-test ${PROJECT_SOURCE_DIR}/tests/consumer consumer
                 --build-generator ${CMAKE_GENERATOR}
                 --build-options -DCMAKE_PREFIX_PATH=${prefix} -DCMAKE_CXX_COMPILER=${CMAKE_CXX_COMPILER}
                                 -DCMAKE_CXX_FLAGS=${CMAKE_CXX_FLAGS}
                 --test-command consumer ${prefix}/${CMAKE_INSTALL_DATADIR}/roofcast/kernels/transpose.toml)
set_tests_properties(install PROPERTIES FIXTURES_SETUP installed)
set_tests_properties(find_package PROPERTIES FIXTURES_REQUIRED installed)

# Millions of launches go through NVIDIA's header, which is slow unless it is optimised.
include(${PROJECT_SOURCE_DIR}/cmake/occupancy_header.cmake)
if(occupancy_header_folder)
  set_source_files_properties(analysis/occupancy_header_test.cpp PROPERTIES SKIP_PRECOMPILE_HEADERS ON
                              COMPILE_OPTIONS "-O1;-isystem;${occupancy_header_folder}")
endif()

set(BENCHMARK_ENABLE_TESTING OFF)
set(BENCHMARK_ENABLE_INSTALL OFF)
FetchContent_Declare(benchmark URL https://github.com/google/benchmark/archive/refs/tags/v1.8.3.tar.gz
                     URL_HASH SHA256=6bc180a57d23d4d9515519f92b0c83d61b05b5bab188961f36ac7b06b0d9e9ce
                     FIND_PACKAGE_ARGS CONFIG)
FetchContent_MakeAvailable(benchmark)

include(${PROJECT_SOURCE_DIR}/cmake/occupancy_header.cmake)
if(NOT occupancy_header_folder)
  message(FATAL_ERROR "The benchmarks need cuda_occupancy.h, from a CUDA toolkit or NVIDIA's wheels")
endif()

add_executable(benchmarks execution.cpp growth.cpp occupancy_header.cpp)
target_include_directories(benchmarks SYSTEM PRIVATE ${occupancy_header_folder})
target_link_libraries(benchmarks PRIVATE roofcast benchmark::benchmark_main)

# This is another project, which uses the installed library.
cmake_minimum_required(VERSION 3.24)
project(consumer LANGUAGES CXX)

find_package(roofcast 0.1 REQUIRED)
add_executable(consumer main.cpp three_headers.cpp)
target_link_libraries(consumer PRIVATE roofcast::roofcast)

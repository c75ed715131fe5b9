cmake_minimum_required(VERSION 3.16)
project(weather CXX)

set(CMAKE_CXX_STANDARD 17)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.cpp)
add_executable(weather ${sources})
target_include_directories(weather PRIVATE include)

enable_testing()
add_test(NAME smoke COMMAND weather)

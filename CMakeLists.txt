cmake_minimum_required(VERSION 4.4)
file(READ package.json package)
string(JSON version GET "${package}" version)
string(REGEX MATCH "^[0-9.]+" version ${version})
project(metal2vulkan VERSION ${version} LANGUAGES C CXX)

if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 16)
  message(FATAL_ERROR "metal2vulkan needs GCC 16 or later, not ${CMAKE_CXX_COMPILER_VERSION}")
endif()

set(CMAKE_C_STANDARD 23)
set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)

# The output may not depend on the machine, so neither may arithmetic.
add_compile_options(-Wall -Wextra -ffp-contract=off -fsigned-char
                    $<$<CXX_COMPILER_ID:Clang>:-Wno-missing-designated-field-initializers>
                    $<$<CXX_COMPILER_ID:GNU>:-Wno-missing-field-initializers>)

include(cmake/Dependencies.cmake)
include(cmake/PrecompiledHeaders.cmake)

file(GLOB_RECURSE core_sources CONFIGURE_DEPENDS native/src/*.cpp)
add_library(metal2vulkan STATIC ${core_sources})
target_include_directories(metal2vulkan PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/native/include>
                           PRIVATE native/src)
target_compile_features(metal2vulkan PUBLIC cxx_std_23)
target_compile_options(metal2vulkan PRIVATE -fno-exceptions -fno-rtti)
target_link_libraries(metal2vulkan PRIVATE $<BUILD_INTERFACE:metal2vulkan::llvm>
                                           $<BUILD_INTERFACE:metal2vulkan::spirv>)
precompile_llvm_headers(metal2vulkan)

if(EMSCRIPTEN)
  add_subdirectory(wasm)
  return()
endif()

include(cmake/CInterface.cmake)
include(cmake/Install.cmake)

set(METAL2VULKAN_TESTS "native;harness;reference;differential;install;fuzz"
    CACHE STRING "The folders under tests/ to build")
if(METAL2VULKAN_TESTS)
  enable_testing()
  include(cmake/Tests.cmake)
endif()

# Builds the parts of LLVM and SPIRV-Tools that the core uses, for WebAssembly.
# scripts/bootstrap runs this in the cache.
#
#   LLVM_SOURCE, SPIRV_TOOLS_SOURCE, SPIRV_HEADERS_SOURCE   the source trees
#   LLVM_FILES                                              a copy of llvm-files.txt
#   OUTPUT                                                  where targets.cmake goes

cmake_minimum_required(VERSION 3.25)
project(metal2vulkan-dependencies LANGUAGES C CXX)

# The core's standard, so that both sides agree on every inline function in LLVM's headers.
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
add_compile_options(-O2 -w "$<$<COMPILE_LANGUAGE:CXX>:-fno-exceptions;-fno-rtti>")
add_compile_definitions(NDEBUG)

include(llvm.cmake)

set(SPIRV-Headers_SOURCE_DIR ${SPIRV_HEADERS_SOURCE})
set(SKIP_SPIRV_TOOLS_INSTALL ON CACHE BOOL "")
set(SPIRV_SKIP_EXECUTABLES ON CACHE BOOL "")
set(SPIRV_SKIP_TESTS ON CACHE BOOL "")
set(SPIRV_WERROR OFF CACHE BOOL "")
add_subdirectory(${SPIRV_TOOLS_SOURCE} spirv-tools EXCLUDE_FROM_ALL)
set_target_properties(SPIRV-Tools-static PROPERTIES EXCLUDE_FROM_ALL OFF)
target_precompile_headers(
  SPIRV-Tools-static PRIVATE <algorithm> <functional> <iomanip> <list> <map> <memory> <set>
  <sstream> <string> <unordered_map> <unordered_set> <vector>)

set_target_properties(llvm-subset PROPERTIES ARCHIVE_OUTPUT_DIRECTORY ${OUTPUT})
export(TARGETS llvm-subset SPIRV-Tools-static FILE ${OUTPUT}/targets.cmake)

# Builds the parts of LLVM and SPIRV-Tools that the core uses, for WebAssembly.
# scripts/bootstrap runs this in the cache.
#
#   LLVM_SOURCE, SPIRV_TOOLS_SOURCE, SPIRV_HEADERS_SOURCE   the source trees
#   OUTPUT                                                  holds copies of llvm-files.txt and
#                                                           tuning.cmake; targets.cmake goes there

cmake_minimum_required(VERSION 4.4)
project(metal2vulkan-dependencies LANGUAGES C CXX)

# The core's standard, so that both sides agree on every inline function in LLVM's headers.
set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
add_compile_options(-Oz -w "$<$<COMPILE_LANGUAGE:CXX>:-fno-exceptions;-fno-rtti>")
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

foreach(target llvm-subset SPIRV-Tools-static)
  get_target_property(sources ${target} SOURCES)
  foreach(source IN LISTS sources)
    cmake_path(GET source STEM name)
    if(name IN_LIST hot_files)
      # Inlines as -O2 does, which itself cannot use the same precompiled header.
      set(options -Os -mllvm -inline-threshold=225)
    elseif(name IN_LIST warm_files)
      set(options -Os)
    else()
      continue()
    endif()
    set_property(SOURCE ${source} TARGET_DIRECTORY ${target} APPEND
                 PROPERTY COMPILE_OPTIONS ${options})
  endforeach()
  set_target_properties(${target} PROPERTIES ARCHIVE_OUTPUT_DIRECTORY ${OUTPUT})
endforeach()

export(TARGETS llvm-subset SPIRV-Tools-static FILE ${OUTPUT}/targets.cmake)

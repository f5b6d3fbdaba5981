add_library(reference_compiler OBJECT src/compiler.cpp src/flatten.cpp src/globals.cpp
                                      src/instrument.cpp src/resumable.cpp src/signature.cpp)
target_include_directories(reference_compiler PRIVATE include)
target_link_libraries(reference_compiler PRIVATE metal2vulkan::llvm)
precompile_llvm_headers(reference_compiler)

add_library(
  reference STATIC
  src/atomics.cpp src/container.cpp src/conversions.cpp src/derivatives.cpp src/integers.cpp
  src/intrinsics.cpp
  src/kernel.cpp src/kernel_text.cpp src/machine.cpp src/math.cpp src/matrices.cpp src/memory.cpp src/numbers.cpp
  src/packing.cpp src/sampling.cpp src/simd.cpp src/stage_thread.cpp src/textures.cpp)
target_include_directories(reference PUBLIC include)
llvm_map_components_to_libnames(jit_libraries orcjit native passes irreader)
target_link_libraries(reference PRIVATE reference_compiler metal2vulkan::llvm ${jit_libraries})
# Every access of every thread of a kernel goes through this code.
target_compile_options(reference PRIVATE -O2)
precompile_headers(reference <algorithm> <array> <bit> <cmath> <functional> <map> <memory>
                   <optional> <stdexcept> <string> <vector>)

add_executable(reference-tests tests/functions_test.cpp tests/memory_test.cpp tests/stages_test.cpp
                               tests/threads_test.cpp)
target_link_libraries(reference-tests PRIVATE reference GTest::gmock_main)
precompile_headers(reference-tests <gmock/gmock.h>)
gtest_discover_tests(reference-tests)

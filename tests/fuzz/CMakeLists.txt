set(examples METAL2VULKAN_EXAMPLES="${PROJECT_SOURCE_DIR}/examples")

add_library(fuzz_support OBJECT fuzz.cpp mutate_instructions.cpp mutate_text.cpp mutator.cpp)
target_include_directories(fuzz_support PUBLIC . ${PROJECT_SOURCE_DIR}/native/src)
target_compile_definitions(fuzz_support INTERFACE ${examples})
target_link_libraries(fuzz_support PUBLIC metal2vulkan metal2vulkan::llvm LLVMFuzzMutate)
# Only the translator's own coverage should guide the search.
target_compile_options(fuzz_support PRIVATE -fno-sanitize=all)

if(METAL2VULKAN_LIBFUZZER)
  set(driver -fsanitize=fuzzer)
else()
  set(driver fuzz_replay)
  add_library(fuzz_replay OBJECT replay.cpp)
  target_link_libraries(fuzz_replay PRIVATE metal2vulkan)
endif()

set(targets container intrinsics metadata options translator)
foreach(target IN LISTS targets)
  add_executable(fuzz-${target} targets/${target}.cpp)
  target_link_libraries(fuzz-${target} PRIVATE fuzz_support ${driver})
endforeach()

if(METAL2VULKAN_LIBFUZZER OR NOT TARGET differential_runner)
  return()
endif()

add_executable(fuzz-seeds seeds.cpp)
target_compile_definitions(fuzz-seeds PRIVATE ${examples})
target_link_libraries(fuzz-seeds PRIVATE differential_runner)

# Each target must pass its seeds. The findings are in tests/package/fuzz-findings.test.js.
set(seeds ${CMAKE_CURRENT_BINARY_DIR}/seeds)
add_test(NAME fuzz.seeds COMMAND fuzz-seeds ${seeds})
set_tests_properties(fuzz.seeds PROPERTIES FIXTURES_SETUP fuzz_seeds)
foreach(target IN LISTS targets)
  add_test(NAME fuzz.${target} COMMAND fuzz-${target} ${seeds}/${target})
  set_tests_properties(fuzz.${target} PROPERTIES FIXTURES_REQUIRED fuzz_seeds)
endforeach()

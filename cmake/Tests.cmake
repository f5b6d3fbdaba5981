find_package(GTest REQUIRED CONFIG)
include(GoogleTest)
set(CMAKE_GTEST_DISCOVER_TESTS_DISCOVERY_MODE PRE_TEST)

file(GLOB_RECURSE core_test_sources CONFIGURE_DEPENDS tests/native/*.cpp)
if("native" IN_LIST METAL2VULKAN_TESTS AND core_test_sources)
  add_executable(core-tests ${core_test_sources})
  target_include_directories(core-tests PRIVATE native/src)
  target_link_libraries(core-tests PRIVATE metal2vulkan metal2vulkan::llvm metal2vulkan::spirv
                                           GTest::gmock_main)
  precompile_headers(core-tests <gmock/gmock.h> <gtest/gtest.h>)
  gtest_discover_tests(core-tests WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
endif()

foreach(folder harness reference differential install fuzz)
  if(folder IN_LIST METAL2VULKAN_TESTS)
    add_subdirectory(tests/${folder})
  endif()
endforeach()

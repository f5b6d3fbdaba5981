file(GLOB runner_sources CONFIGURE_DEPENDS src/*.cpp cases/*.cpp)
list(FILTER runner_sources EXCLUDE REGEX "/main.cpp$")
add_library(differential_runner STATIC ${runner_sources})
target_include_directories(differential_runner PUBLIC src)
target_compile_definitions(differential_runner PUBLIC METAL2VULKAN_DIFFERENTIAL="${CMAKE_CURRENT_SOURCE_DIR}")
target_link_libraries(differential_runner PUBLIC reference PRIVATE metal2vulkan gpu_harness)
precompile_headers(differential_runner <algorithm> <cmath> <filesystem> <functional> <map> <memory>
                   <optional> <sstream> <string> <vector>)

add_executable(differential src/main.cpp)
target_link_libraries(differential PRIVATE differential_runner)

add_executable(differential-tests tests/runner_test.cpp tests/seeded_faults_test.cpp)
target_link_libraries(differential-tests PRIVATE differential_runner metal2vulkan::spirv GTest::gmock_main)
precompile_headers(differential-tests <gmock/gmock.h>)

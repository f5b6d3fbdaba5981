find_package(Vulkan REQUIRED)
find_package(nlohmann_json 3.11 REQUIRED)

add_library(gpu_harness STATIC
  src/arguments.cpp
  src/blending.cpp
  src/compute.cpp
  src/descriptors.cpp
  src/device_features.cpp
  src/device_memory.cpp
  src/formats.cpp
  src/gpu.cpp
  src/hidden_values.cpp
  src/instance.cpp
  src/multisample_copy.cpp
  src/pipeline_layout.cpp
  src/reflection.cpp
  src/render.cpp
  src/render_pass.cpp
  src/sampler.cpp
  src/scenes.cpp
  src/session.cpp
  src/stage.cpp
  src/threadgroups.cpp
  src/timing.cpp)
target_compile_features(gpu_harness PUBLIC cxx_std_23)
target_include_directories(gpu_harness PUBLIC include)
target_link_libraries(gpu_harness PRIVATE Vulkan::Vulkan nlohmann_json::nlohmann_json metal2vulkan::spirv)
# Vulkan's structures are written with designated initialisers, and what is left out must be zero.
target_compile_options(gpu_harness PRIVATE -Wno-missing-field-initializers)

add_executable(gpu-harness src/job_json.cpp src/main.cpp)
target_link_libraries(gpu-harness PRIVATE gpu_harness nlohmann_json::nlohmann_json)

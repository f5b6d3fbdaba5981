cmake_minimum_required(VERSION 4.4)
project(saxpy LANGUAGES CXX)

find_package(metal2vulkan REQUIRED COMPONENTS core)
find_package(nlohmann_json REQUIRED)
find_package(Vulkan REQUIRED)

add_executable(saxpy saxpy.cpp)
target_link_libraries(saxpy PRIVATE metal2vulkan::core nlohmann_json::nlohmann_json Vulkan::Vulkan)

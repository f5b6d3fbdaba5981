cmake_minimum_required(VERSION 4.4)
project(c-consumer LANGUAGES C)

# The C interface needs neither package.
set(CMAKE_DISABLE_FIND_PACKAGE_LLVM ON)
set(CMAKE_DISABLE_FIND_PACKAGE_SPIRV-Tools ON)
find_package(metal2vulkan REQUIRED COMPONENTS c)

add_executable(c-consumer main.c)
target_compile_options(c-consumer PRIVATE -std=c99 -pedantic -Wall -Wextra -Werror)
target_link_libraries(c-consumer PRIVATE metal2vulkan::c)

# Defines metal2vulkan::llvm and metal2vulkan::spirv, for the host or for WebAssembly.

find_path(SPIRV_HEADERS_INCLUDE_DIR spirv/unified1/spirv.hpp11 REQUIRED NO_CMAKE_FIND_ROOT_PATH)

add_library(metal2vulkan::llvm INTERFACE IMPORTED)
add_library(metal2vulkan::spirv INTERFACE IMPORTED)
target_include_directories(metal2vulkan::spirv INTERFACE ${SPIRV_HEADERS_INCLUDE_DIR})

if(EMSCRIPTEN)
  # The build folder of wasm/dependencies.
  include(${METAL2VULKAN_WASM_DEPENDENCIES}/targets.cmake)
  target_link_libraries(metal2vulkan::llvm INTERFACE llvm-subset)
  target_link_libraries(metal2vulkan::spirv INTERFACE SPIRV-Tools-static)
else()
  find_package(LLVM 22.1 REQUIRED CONFIG)
  find_package(SPIRV-Tools REQUIRED CONFIG)
  target_include_directories(metal2vulkan::llvm INTERFACE ${LLVM_INCLUDE_DIRS})
  # Statically: a Vulkan driver may load an LLVM of its own, and two shared ones mix their symbols.
  set(llvm_libraries LLVMAsmParser LLVMBitReader LLVMScalarOpts)
  target_link_libraries(metal2vulkan::llvm INTERFACE ${llvm_libraries})
  # The fuzz targets load no driver, and must export the sanitizer's allocator.
  if(CMAKE_SYSTEM_NAME STREQUAL Linux AND NOT METAL2VULKAN_LIBFUZZER)
    target_link_options(metal2vulkan::llvm INTERFACE LINKER:--exclude-libs,ALL)
  endif()
  # A build of SPIRV-Tools has one of these, by its own options.
  set(spirv_library $<IF:$<TARGET_EXISTS:SPIRV-Tools-static>,SPIRV-Tools-static,SPIRV-Tools>)
  target_link_libraries(metal2vulkan::spirv INTERFACE ${spirv_library})
endif()

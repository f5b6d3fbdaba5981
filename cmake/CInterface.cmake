# Defines metal2vulkan-c, the shared library that holds the core and exports only its C interface.

set_target_properties(metal2vulkan PROPERTIES POSITION_INDEPENDENT_CODE ON
                                              CXX_VISIBILITY_PRESET hidden)

add_library(metal2vulkan-c SHARED native/c/c.cpp)
target_include_directories(metal2vulkan-c
                           PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/native/include>)
target_link_libraries(metal2vulkan-c PRIVATE metal2vulkan)
set_target_properties(metal2vulkan-c PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0
                                                INSTALL_RPATH_USE_LINK_PATH ON)

# The host's Vulkan driver may load an LLVM of its own, which must not find ours.
if(APPLE)
  target_link_options(metal2vulkan-c PRIVATE LINKER:-dead_strip "LINKER:-exported_symbol,_m2v*")
else()
  set(exports ${PROJECT_SOURCE_DIR}/native/c/exports.map)
  target_link_options(metal2vulkan-c PRIVATE
                      LINKER:--gc-sections,--no-undefined,--version-script=${exports})
  set_target_properties(metal2vulkan-c PROPERTIES LINK_DEPENDS ${exports})
endif()

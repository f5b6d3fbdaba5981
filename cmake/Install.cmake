# `cmake --install`: both libraries, their headers, and the package that `find_package` reads.

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/metal2vulkan)

# install_component(NAME TARGET): the target becomes metal2vulkan::NAME.
function(install_component name target)
  add_library(metal2vulkan::${name} ALIAS ${target})
  set_target_properties(${target} PROPERTIES EXPORT_NAME ${name})
  install(TARGETS ${target} EXPORT ${name} INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
  install(EXPORT ${name} NAMESPACE metal2vulkan:: DESTINATION ${package_folder}
          FILE component-${name}.cmake)
endfunction()

install_component(core metal2vulkan)
install_component(c metal2vulkan-c)
foreach(library IN LISTS llvm_libraries spirv_library)
  target_link_libraries(metal2vulkan INTERFACE $<INSTALL_INTERFACE:$<LINK_ONLY:${library}>>)
endforeach()

configure_file(cmake/metal2vulkanConfig.cmake.in metal2vulkanConfig.cmake @ONLY)
write_basic_package_version_file(metal2vulkanConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/metal2vulkanConfig.cmake
              ${PROJECT_BINARY_DIR}/metal2vulkanConfigVersion.cmake DESTINATION ${package_folder})
install(DIRECTORY native/include/ TYPE INCLUDE)
install(FILES LICENSE THIRD_PARTY_NOTICES.md TYPE DOC)

# add_consumer(NAME FOLDER ARGUMENT...): the project in the folder must build against an installed
# copy, and its executable NAME must succeed with the arguments.
function(add_consumer name folder)
  add_test(NAME install.${name}
           COMMAND ${CMAKE_COMMAND} -DNAME=${name} -DSOURCE=${folder} "-DARGUMENTS=${ARGN}"
                   -DBUILD=${PROJECT_BINARY_DIR} -DGENERATOR=${CMAKE_GENERATOR}
                   -DCC=${CMAKE_C_COMPILER} -DCXX=${CMAKE_CXX_COMPILER}
                   "-DPREFIXES=${CMAKE_PREFIX_PATH}" -P ${CMAKE_CURRENT_SOURCE_DIR}/consume.cmake)
endfunction()

set(examples ${PROJECT_SOURCE_DIR}/examples)
add_consumer(c-consumer ${CMAKE_CURRENT_SOURCE_DIR}/c ${examples}/saxpy.ll ${examples}/sprite.ll)
add_consumer(saxpy ${examples}/vulkan ${examples}/saxpy.ll)
set_tests_properties(install.saxpy PROPERTIES
                     ENVIRONMENT VK_INSTANCE_LAYERS=VK_LAYER_KHRONOS_validation
                     FAIL_REGULAR_EXPRESSION "Validation Error")

add_test(NAME install.exports
         COMMAND ${CMAKE_COMMAND} -DNM=${CMAKE_NM} -DLIBRARY=$<TARGET_FILE:metal2vulkan-c>
                 -DHEADER=${PROJECT_SOURCE_DIR}/native/include/metal2vulkan/c.h
                 -P ${CMAKE_CURRENT_SOURCE_DIR}/exports.cmake)

# Never built here: it tells clang-tidy how the example is compiled.
add_library(vulkan-example OBJECT EXCLUDE_FROM_ALL ${examples}/vulkan/saxpy.cpp)
target_link_libraries(vulkan-example PRIVATE metal2vulkan)

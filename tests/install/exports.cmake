# LIBRARY must export the functions that HEADER declares, and nothing else.

file(READ ${HEADER} header)
string(REGEX MATCHALL "m2v[A-Za-z]+\\(" declared "${header}")
list(TRANSFORM declared REPLACE "\\($" "")
list(SORT declared)

if(NOT CMAKE_HOST_APPLE)
  set(table --dynamic)
endif()
execute_process(COMMAND ${NM} ${table} --extern-only --defined-only ${LIBRARY}
                OUTPUT_VARIABLE symbols COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCHALL "[^ \n]+\n" exported "${symbols}")
list(TRANSFORM exported REPLACE "^_(m2v.*)" "\\1")
list(TRANSFORM exported STRIP)
list(SORT exported)

if(NOT exported STREQUAL declared)
  message(FATAL_ERROR "The header declares ${declared}, but the library exports ${exported}")
endif()

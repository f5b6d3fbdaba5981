# Installs BUILD into a temporary folder, then builds a copy of SOURCE there and runs NAME.

execute_process(COMMAND mktemp -d OUTPUT_VARIABLE scratch OUTPUT_STRIP_TRAILING_WHITESPACE
                COMMAND_ERROR_IS_FATAL ANY)

function(run)
  execute_process(COMMAND ${ARGN} RESULT_VARIABLE status)
  if(NOT status EQUAL 0)
    file(REMOVE_RECURSE ${scratch})
    message(FATAL_ERROR "${ARGN}: ${status}")
  endif()
endfunction()

run(${CMAKE_COMMAND} --install ${BUILD} --prefix ${scratch}/staged)
# An installed copy may be moved.
set(prefix "${scratch}/moved prefix")
file(RENAME ${scratch}/staged ${prefix})
file(COPY ${SOURCE}/ DESTINATION ${scratch}/source)

string(JOIN ":" search_path ${prefix} ${PREFIXES})
set(ENV{CMAKE_PREFIX_PATH} ${search_path})
set(ENV{CC} ${CC})
set(ENV{CXX} ${CXX})
run(${CMAKE_COMMAND} -S ${scratch}/source -B ${scratch}/build -G ${GENERATOR})
run(${CMAKE_COMMAND} --build ${scratch}/build)
run(${scratch}/build/${NAME} ${ARGUMENTS})
file(REMOVE_RECURSE ${scratch})

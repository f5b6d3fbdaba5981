# Defines llvm-subset. LLVM's own CMake project is not used: it spends minutes probing a platform
# that is fixed here, and it builds whole libraries, five times the files that the core reaches.

set(llvm ${LLVM_SOURCE}/llvm)
set(generated ${PROJECT_BINARY_DIR}/include)
set(edited ${PROJECT_BINARY_DIR}/edited)

# edit_copy(FILE PATTERN REPLACEMENT): writes a file under llvm to the same place under `edited`.
function(edit_copy file pattern replacement)
  file(READ ${llvm}/${file} original)
  string(REGEX REPLACE "${pattern}" "${replacement}" text "${original}")
  if(text STREQUAL original)
    message(FATAL_ERROR "${llvm}/${file} does not hold ${pattern}; is it LLVM 22.1?")
  endif()
  # An unchanged copy keeps its time, and so is not compiled again.
  file(WRITE ${edited}/${file}.next "${text}")
  file(COPY_FILE ${edited}/${file}.next ${edited}/${file} ONLY_IF_DIFFERENT)
endfunction()

file(STRINGS ${OUTPUT}/llvm-files.txt llvm_files REGEX "^[A-Z]")
list(TRANSFORM llvm_files PREPEND ${llvm}/lib/)
include(${OUTPUT}/tuning.cmake)

function(configure_llvm_headers)
  include(${LLVM_SOURCE}/cmake/Modules/LLVMVersion.cmake)
  set(PACKAGE_NAME LLVM)
  set(PACKAGE_VERSION ${LLVM_VERSION_MAJOR}.${LLVM_VERSION_MINOR}.${LLVM_VERSION_PATCH})
  set(LLVM_HOST_TRIPLE wasm32-unknown-emscripten)
  set(LLVM_DEFAULT_TARGET_TRIPLE ${LLVM_HOST_TRIPLE})
  # What is not named here is off: threads, backtraces, compression, plugins.
  foreach(feature LLVM_ON_UNIX LLVM_HAS_ATOMICS HAVE_DECL_FE_ALL_EXCEPT HAVE_DLOPEN
                  HAVE_GETPAGESIZE HAVE_GETRUSAGE HAVE_STRERROR_R HAVE_SYSCONF HAVE_SYSEXITS_H
                  HAVE_SYS_MMAN_H HAVE_UNISTD_H)
    set(${feature} 1)
  endforeach()
  foreach(header abi-breaking.h config.h llvm-config.h Targets.h)
    configure_file(${llvm}/include/llvm/Config/${header}.cmake ${generated}/llvm/Config/${header})
  endforeach()
endfunction()
configure_llvm_headers()

find_program(LLVM_TBLGEN llvm-tblgen-22 REQUIRED)

# tablegen(OUTPUT INPUT ARGUMENTS...), with the output under include/llvm and the input under llvm.
function(tablegen output input)
  cmake_path(ABSOLUTE_PATH input BASE_DIRECTORY ${llvm})
  cmake_path(GET input PARENT_PATH folder)
  set(output ${generated}/llvm/${output})
  add_custom_command(
    OUTPUT ${output}
    COMMAND ${LLVM_TBLGEN} ${ARGN} -I ${llvm}/include -I ${folder} ${input} -o ${output}
    DEPENDS ${input}
    VERBATIM)
  set(tables ${tables} ${output} PARENT_SCOPE)
endfunction()

tablegen(Analysis/TargetLibraryInfo.inc include/llvm/Analysis/TargetLibraryInfo.td
         -gen-target-library-info)
tablegen(IR/Attributes.inc include/llvm/IR/Attributes.td -gen-attrs)
tablegen(IR/RuntimeLibcalls.inc include/llvm/IR/RuntimeLibcalls.td -gen-runtime-libcalls)
tablegen(IR/IntrinsicEnums.inc include/llvm/IR/Intrinsics.td -gen-intrinsic-enums)
tablegen(IR/IntrinsicImpl.inc ${edited}/include/llvm/IR/Intrinsics.td -gen-intrinsic-impl)
set(architectures AArch64 AMDGPU ARM BPF DirectX Hexagon LoongArch Mips NVPTX PowerPC R600 RISCV
                  S390 SPIRV VE WebAssembly X86 XCore)
set(prefixes aarch64 amdgcn arm bpf dx hexagon loongarch mips nvvm ppc r600 riscv
             s390 spv ve wasm x86 xcore)
foreach(architecture prefix IN ZIP_LISTS architectures prefixes)
  tablegen(IR/Intrinsics${architecture}.h include/llvm/IR/Intrinsics.td -gen-intrinsic-enums
           -intrinsic-prefix=${prefix})
endforeach()
tablegen(TargetParser/ARMTargetParserDef.inc lib/Target/ARM/ARM.td -gen-arm-target-def)
tablegen(TargetParser/RISCVTargetParserDef.inc lib/Target/RISCV/RISCV.td -gen-riscv-target-def)
add_custom_target(llvm-tables DEPENDS ${tables})

set(files_without_ir ${llvm_files})
list(FILTER files_without_ir INCLUDE REGEX
     "/lib/(BinaryFormat|Bitstream|Demangle|Support|TargetParser)/[^/]+$")

add_library(llvm-subset STATIC ${llvm_files})
add_dependencies(llvm-subset llvm-tables)
target_include_directories(llvm-subset PUBLIC ${generated} ${llvm}/include
                           PRIVATE ${LLVM_SOURCE}/third-party/siphash/include)
set_source_files_properties(${files_without_ir} PROPERTIES SKIP_PRECOMPILE_HEADERS ON)
foreach(header ADT/SetVector.h ADT/Statistic.h ADT/StringExtras.h IR/Constants.h IR/DebugInfo.h
               IR/DebugInfoMetadata.h IR/Dominators.h IR/IRBuilder.h IR/Instructions.h
               IR/IntrinsicInst.h IR/Module.h IR/Operator.h IR/PassManager.h Support/CommandLine.h
               Support/raw_ostream.h)
  target_precompile_headers(llvm-subset PRIVATE
                            "$<$<COMPILE_LANGUAGE:CXX>:<llvm/${header}$<ANGLE-R>>")
endforeach()

# Parsing LLVM's headers is most of the time that a file takes to compile.

# precompile_headers(TARGET <header>...). List only the toolchain's headers, which never change.
function(precompile_headers target)
  # A precompiled header holds its build folder's path, so ccache must not hand it to another one.
  set(stem ${CMAKE_CURRENT_BINARY_DIR}/CMakeFiles/${target}.dir/cmake_pch.hxx)
  string(SHA1 folder ${stem})
  set_source_files_properties(${stem}.cxx PROPERTIES COMPILE_OPTIONS -frandom-seed=${folder})
  target_compile_options(${target} PRIVATE
                         "$<$<CXX_COMPILER_ID:Clang>:SHELL:-Xclang -fno-pch-timestamp>")
  # ccache hashes this file in its place, so that object files are shared all the same.
  file(CONFIGURE OUTPUT ${stem}.pch.sum CONTENT "${ARGN}")

  list(TRANSFORM ARGN REPLACE "(.+)>$" "$<$<COMPILE_LANGUAGE:CXX>:\\1$<ANGLE-R>>")
  target_precompile_headers(${target} PRIVATE ${ARGN})
endfunction()

function(precompile_llvm_headers target)
  precompile_headers(
    ${target}
    <algorithm> <array> <functional> <map> <memory> <optional> <set> <span> <string> <string_view>
    <unordered_map> <variant> <vector>
    <llvm/ADT/APFloat.h> <llvm/ADT/DenseMap.h> <llvm/ADT/DenseSet.h> <llvm/ADT/MapVector.h>
    <llvm/ADT/STLExtras.h> <llvm/ADT/SetVector.h> <llvm/ADT/SmallVector.h>
    <llvm/ADT/StringExtras.h> <llvm/ADT/StringMap.h>
    <llvm/IR/Constants.h> <llvm/IR/DebugInfoMetadata.h> <llvm/IR/Dominators.h>
    <llvm/IR/IRBuilder.h> <llvm/IR/Instructions.h> <llvm/IR/IntrinsicInst.h> <llvm/IR/Module.h>
    <llvm/IR/Operator.h> <llvm/IR/PassManager.h>
    <llvm/Support/Error.h> <llvm/Support/FormatVariadic.h> <llvm/Support/raw_ostream.h>
    ${ARGN})
endfunction()

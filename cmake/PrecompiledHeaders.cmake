# Parsing LLVM's headers is most of the time that a file takes to compile.

function(precompile_headers target)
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

# Keeps the module small: what is left out of LLVM, and which files are compiled for speed. A change
# here recompiles only the files that it concerns.

# omit(FILE PATTERN REPLACEMENT): compiles an edited copy of a file under llvm/lib.
function(omit file pattern replacement)
  edit_copy(lib/${file} "${pattern}" "${replacement}")
  list(TRANSFORM llvm_files REPLACE ".*/lib/${file}$" ${edited}/lib/${file})
  set(llvm_files ${llvm_files} PARENT_SCOPE)
endfunction()

# The intrinsics of other processors, and the code that upgrades their old forms. Their names are
# then unknown ones, which the core refuses as before. The others come first and keep their numbers.
edit_copy(include/llvm/IR/Intrinsics.td "include \"llvm/IR/Intrinsics[A-Za-z0-9]+\\.td\"" "")
omit(IR/Intrinsics.cpp "#define GET_LLVM_INTRINSIC_FOR_[A-Z]+_BUILTIN" "")
omit(IR/AutoUpgrade.cpp
     "Name\\.consume_front\\(\"(aarch64|amdgcn|arm|nvvm|riscv|wasm|x86)\\.\"\\)" false)
# The tables of vector maths libraries, which every instance would fill as it starts.
omit(Analysis/TargetLibraryInfo.cpp "#include \"llvm/Analysis/VecFuncs\\.def\""
     [[{"", "", ElementCount(), false, "", std::nullopt}]])
# The parser of link-time summaries. The core gives it no index to fill.
omit(AsmParser/LLParser.cpp "if \\(!Index\\)\n +(return skipModuleSummaryEntry)" "\\1")
# The dump of the values behind a fault. The core reports only the verifier's first line.
omit(IR/Verifier.cpp "WriteTs\\(V1, Vs\\.\\.\\.\\)" "(void)0")

# By a profile of the corpus. The other files, most of the code, take a few percent of the time and
# are compiled with -Oz.
set(hot_files
    # LLVM
    Attributes BasicBlock BitcodeReader BitstreamReader DataLayout FoldingSet Function Instruction
    JSON Metadata SHA256 SmallPtrSet SmallVector StringMap Type Use User Value ValueList
    raw_ostream xxhash
    # SPIRV-Tools
    assembly_grammar basic_block binary construct function instruction opcode operand spirv_endian
    spirv_target_env validate validate_cfg validate_id validation_state)
set(warm_files
    # LLVM
    APInt CloneFunction Constants Dominators Instructions InstructionSimplify LLLexer LLVMContext
    LLVMContextImpl MetadataLoader Module Operator PromoteMemoryToRegister StringRef
    ValueMapper ValueSymbolTable Verifier
    # SPIRV-Tools
    validate_instruction validate_layout)

/** The corpus's kernels that are refused under default options: file, kernel, code and reason. */
export const refusedKernels = [
  [
    "float64/Tests.metallib",
    "testAtomicAdd",
    "unresolved-symbol",
    "its library is not in the corpus",
  ],
  [
    "float64/Tests.metallib",
    "testAtomicsCompile",
    "unresolved-symbol",
    "its library is not in the corpus",
  ],
  ["float64/Tests.metallib", "testExtendedVectorsCompile", "recursion", "real recursion"],
];

/** The corpus's kernels that are refused under default options: file, kernel, code and reason. */
export const refusedKernels = [
  [
    "float64/Tests.metallib",
    "testAtomicAdd",
    "unresolved-symbol",
    "the corpus's libraries are of other commits, and lack its callees",
  ],
  [
    "float64/Tests.metallib",
    "testAtomicsCompile",
    "unresolved-symbol",
    "the corpus's libraries are of other commits, and lack its callees",
  ],
  ["float64/Tests.metallib", "testExtendedVectorsCompile", "recursion", "real recursion"],
];

/** The corpus's kernels that are refused under default options: file, kernel, code and reason. */
export const refusedKernels = [
  ...["bgemm", "hgemm", "sgemm"].map((name) => [
    "candle/libMetalFlashAttention.metallib",
    name,
    "unsupported-intrinsic",
    "a table of visible functions; it translates with the constant fused_activation off",
  ]),
  ["float64/Tests.metallib", "testAtomicAdd", "unresolved-symbol", "a dynamic library"],
  ["float64/Tests.metallib", "testAtomicsCompile", "unresolved-symbol", "a dynamic library"],
  ["float64/Tests.metallib", "testExtendedVectorsCompile", "recursion", "real recursion"],
  ["metal-rs/raytracing.metallib", "raytracingKernel", "unsupported-intrinsic", "ray tracing"],
  ...["cull_and_encode", "cull_and_encode_multi_lod"].map((name) => [
    "renderr/shaders.metallib",
    name,
    "unsupported-intrinsic",
    "indirect command encoding",
  ]),
];

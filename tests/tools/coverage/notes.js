/** What the coverage page says that no table of the translator does. */

/** A heading for each family of intrinsics.def. */
export const families = {
  Float: "floats",
  Integer: "integers",
  Conversion: "conversions",
  Memory: "memory",
  Atomic: "atomics",
  Barrier: "barriers",
  Simd: "SIMD-groups, and quads as `quad_*`",
  Matrix: "SIMD-group matrices",
  AsyncCopy: "asynchronous copies",
  Texture: "[textures](graphics.md#textures)",
  Fragment: "fragment functions",
  Tile: "[tile functions](stages.md#tile-functions)",
  Mesh: "[object and mesh functions](stages.md#object-and-mesh-functions)",
  Table: "[function tables](linking.md#function-tables)",
  Ray: "[ray tracing](ray-tracing.md)",
  Command: "[indirect commands](indirect-commands.md)",
  Other: "others",
};

/** Each kind of function, the page that describes it, and whether WGSL has it. */
export const functionKinds = [
  ["kernel, vertex and fragment functions", "support.md#language", true],
  ["post-tessellation vertex functions", "stages.md#tessellation", false],
  ["object and mesh functions", "stages.md#object-and-mesh-functions", false],
  ["tile functions, and fragment functions with imageblocks", "stages.md#imageblocks", false],
  ["SwiftUI effects and Core Image kernels", "effects.md", true],
  ["visible functions and exports, through their callers", "linking.md", true],
  ["intersection functions, through their callers", "ray-tracing.md", false],
];

/** The families and the ids of intrinsics.def that WGSL refuses. */
export const notInWgsl = [
  ...["Tile", "Mesh", "Ray", "Command", "Fence", "WriteSlice", "IsHelper", "ControlPointCount"],
  ...["TexelLoad", "TexelStore", "TexelUpdate", "TexelCompareExchange"],
  ...["ClampedLevel", "UnclampedLevel", "AtCentroid", "AtSample", "AtOffset"],
];

const again = "copy or build it again";
const switchOff = "do without it, or switch it off with a function constant";

/** By heading, each code with its causes and their remedies. */
export const diagnostics = {
  "The input": [
    ["not-metal", "the input is not compiled AIR", "give a `.metallib`, `.air` or `.ll` file"],
    ["msl-source", "the input is MSL source", "compile it with `xcrun metal`"],
    ["truncated", "the file ends too early", again],
    ["invalid-container", "a damaged metallib", again],
    ["invalid-bitcode", "bitcode that LLVM cannot read", again],
    [
      "hash-mismatch",
      "a module differs from its recorded SHA-256",
      `${again}, or turn the check off for an edited file`,
    ],
    ["invalid-text", "text that LLVM cannot parse", "mend the line that is named"],
    ["invalid-air", "IR or metadata that is not valid", "mend the text, or build the file again"],
    [
      "no-functions",
      "the command line's input holds no function",
      "give a library with entry points",
    ],
  ],
  "What the host must add": [
    [
      "constant-required",
      "a function constant decides a slot, a type or an output",
      "give it a value",
    ],
    [
      "descriptor-required",
      "a kernel's `[[stage_in]]`, or [some attributes of a patch](stages.md#tessellation), without `stageInput`",
      "give that option",
    ],
    [
      "format-required",
      "in WGSL, a writable texture has no entry in `textureFormats`",
      "give one; the WebGPU host does",
    ],
    [
      "sampler-required",
      "in WGSL, an emulated sample has no entry in `webgpu.samplers`",
      "give one; the WebGPU host does for a descriptor",
    ],
    ["binding-collision", "two resources fall on one binding", "move the bases apart"],
    [
      "binding-collision",
      "an imageblock's plane is a colour's attachment",
      "choose other `imageblockAttachments`",
    ],
    [
      "varying-mismatch",
      "in `link`, a varying is missing or has another type",
      "pair functions that fit",
    ],
    [
      "unresolved-symbol",
      "a function or variable that no input defines",
      "add its [library](linking.md)",
    ],
    [
      "link-mismatch",
      "a linked function has other types than its call",
      "link the version that the caller was compiled with",
    ],
    [
      "link-mismatch",
      "linked functions have different constants at one index",
      "renumber them, or link fewer functions",
    ],
    [
      "not-an-entry-point",
      "an export, an intersection function, or a visible function that is no effect",
      "translate its caller",
    ],
  ],
  "What a target lacks": [
    [
      "feature-missing",
      "the device profile lacks the feature that is named",
      "translate for a device that has it",
    ],
    [
      "limit-exceeded",
      "in WGSL, the function needs more than the device's limit that is named",
      "the same",
    ],
    [
      "not-in-webgpu",
      "tessellation, object and mesh functions, imageblocks and tiles, ray tracing, indirect commands",
      "translate to SPIR-V",
    ],
    ["not-in-webgpu", "device addresses, 64-bit or ordered atomics, fences", "the same"],
    [
      "not-in-webgpu",
      "framebuffer fetch, raster order groups, early fragment tests that matter, `[[post_depth_coverage]]`, writes for each sample by a function that reads nothing of it",
      "the same",
    ],
    [
      "not-in-webgpu",
      "texture buffers, multisampled arrays, arrays of unknown length, some storage and vertex formats",
      "the same",
    ],
    ["not-in-webgpu", "a sample of a cube that would have to be [emulated](webgpu.md)", "the same"],
    [
      "not-in-webgpu",
      "a vertex function that writes memory, uses its SIMD-group or has no position; what the tables above mark",
      "the same",
    ],
    ["recursion", "a function calls itself", "write a loop"],
    ["too-large", "one of the [limits](support.md#limits)", "split the shader"],
    [
      "too-large",
      "an imageblock needs more planes than are listed",
      "list more `imageblockAttachments`",
    ],
  ],
  "What is not supported": [
    [
      "unsupported-argument",
      "[some uses of imageblocks](stages.md#tile-functions), program-scope bindings and device variables, an attribute that is not listed above",
      switchOff,
    ],
    [
      "unsupported-argument",
      "a `[[sample_mask]]` argument of a function that runs for each sample: Vulkan gives only that sample's bit",
      "use `[[sample_id]]`, or give `sampleCount` 1",
    ],
    [
      "unsupported-argument",
      "two such arguments, of which one has `[[post_depth_coverage]]`",
      "use one",
    ],
    [
      "unsupported-argument",
      "Core Image's `group::destination`; an [effect's argument](effects.md#arguments) of another type",
      "the message gives it",
    ],
    [
      "unsupported-argument",
      "an intersection function's argument that is not listed above",
      "leave the function out of `linkedFunctions`",
    ],
    [
      "unsupported-intrinsic",
      "some forms of [ray tracing](ray-tracing.md#limits), of [indirect commands](indirect-commands.md#limits) and of [tile functions](stages.md#tile-functions)",
      "the message gives it",
    ],
    [
      "unsupported-intrinsic",
      "an `air.*` function that is not listed above, such as a program-scope built-in",
      switchOff,
    ],
    [
      "unsupported-texture",
      "a texture or sampler behind a device address, as in an argument buffer that another one or an intersection function table points to",
      "bind that argument buffer itself",
    ],
    [
      "unsupported-texture",
      "a texture or sampler that the shader stores in a buffer",
      "have the host fill the argument buffer",
    ],
    [
      "unsupported-texture",
      "64-bit texels; the residency of a sparse texture; bicubic filtering of a cube; an offset that varies on all three axes, with a bound or anisotropic sampler",
      "the message gives it",
    ],
    [
      "unsupported-instruction",
      "barriers that cannot be paired, or an instruction that Metal's compiler does not produce",
      "the message gives it",
    ],
    [
      "unsupported-type",
      "`double`, integers above 64 bits, a constant that holds pointers",
      "use another type",
    ],
  ],
  "The call": [
    ["invalid-option", "an unknown option or a wrong value", "the message gives the right ones"],
    ["unknown-function", "no input has a function of that name", "`inspect` lists them"],
    ["usage", "a wrong command line", "see `--help`"],
    ["io-error", "a file cannot be read or written", "the message gives the system's reason"],
    ["timed-out", "a function took longer than the time limit", "raise the limit"],
    [
      "crashed",
      "the WebAssembly instance trapped, ran out of memory or overflowed its stack",
      "if Metal loads the file, report it",
    ],
    ["internal-error", "the translator's own checks reject its output", "report it"],
  ],
  Warnings: [
    [
      "unsupported-argument",
      "a tile function's `[[threadgroup(n)]]` memory lasts for one dispatch only",
      "pass what another function needs in a buffer",
    ],
    [
      "unknown-constant",
      "the function does not declare a constant that was given",
      "`inspect` lists its constants",
    ],
    ["unused-slot", "an option names a slot that no selected function uses", "check the number"],
    [
      "not-in-webgpu",
      "in WGSL, `[[point_size]]` is dropped, so a point covers one pixel",
      "draw lines or triangles",
    ],
    [
      "level-zero",
      "with `explicitLoopSamples`, a sample reads level 0",
      "give the sample a level or gradients",
    ],
    [
      "no-linked-function",
      "no function fits a call through a table or a pointer, which then does nothing",
      "add the [library](linking.md), if the call is ever made",
    ],
  ],
};

import type { Imageblock, Mesh, Payload, Tessellation, Tile } from "./stage-reflection.js";
import type { WebGpuInterface } from "./webgpu-reflection.js";

/** What a host needs to build a pipeline around one translated function and to fill its buffers. */
export interface Reflection {
  schemaVersion: 1;
  /** The Metal function's name. */
  name: string;
  stage: "kernel" | "vertex" | "fragment" | "object" | "mesh";
  /** The name of the entry point in the translated module. */
  entryPoint: string;
  /** Whether the module negates clip-space y. */
  flipY: boolean;
  /** The resources that the module uses. One that is declared but never used is left out. */
  bindings: Binding[];
  inputs: StageVariable[];
  outputs: StageVariable[];
  constants: FunctionConstant[];
  pushConstants: HiddenValue[];
  /** Null for vertex and fragment functions. */
  threadgroup: Threadgroup | null;
  /** Present for a post-tessellation vertex function. */
  tessellation?: Tessellation;
  imageblock?: Imageblock;
  /** Present when the function depends on the size of a tile. */
  tile?: Tile;
  mesh?: Mesh;
  /** Present when an object or mesh function uses it. */
  payload?: Payload;
  requires: Requirements;
  /** Present for a SwiftUI effect or a Core Image kernel, which the fragment function wraps. */
  effect?: "color" | "layer" | "distortion" | "fill" | "core_image" | "core_image_warp";
  /** Present when the function reads a function table: the id that stands there for each function. */
  linkedFunctions?: { name: string; id: number }[];
  /** Present for WGSL, whose `requires` has WebGPU's features and limits, and WGSL's language features as extensions. */
  webgpu?: WebGpuInterface;
}

export type Binding = BufferBinding | TextureBinding | SamplerBinding | ColorBinding;

interface BindingSlot {
  name: string;
  /**
   * The n of `[[buffer(n)]]`, `[[texture(n)]]`, `[[sampler(n)]]` or `[[color(n)]]`; element i of an
   * array is at n + i. Null for a `constexpr` sampler and for a member of an argument buffer.
   */
  metalIndex: number | null;
  set: number;
  binding: number;
  /** Descriptors. In an array of unknown length, those of one element. */
  count: number;
  /** For a texture or sampler in an argument buffer. Its `name` is then its path. */
  member?: BufferMember;
  /** From the shader's uses, not from its declaration. */
  access: "read" | "write" | "read_write";
}

export interface BufferMember {
  /** The n of the argument buffer's `[[buffer(n)]]`. */
  bufferIndex: number;
  /** Of its first element, in bytes. */
  offset: number;
  /**
   * The arrays that it is in, outermost first. Descriptors count through them, the last fastest. Only
   * the first may have a null length, which the host then chooses.
   */
  arrays: { stride: number; length: number | null }[];
}

export interface BufferBinding extends BindingSlot {
  kind: "buffer";
  descriptorType: "storage_buffer" | "uniform_buffer";
  addressSpace: "device" | "constant";
  /** The element type that the shader declares. A member that is a pointer holds a device address. */
  layout: TypeLayout;
  /** The least number of bytes to bind: one element, or all of a uniform buffer. */
  minSize: number;
  /** The bound offset must be a multiple of this, besides meeting the device's own limit. */
  alignment: number;
  /** For a buffer that Metal's host binds at no slot: the tessellation factors, or a draw's patch index buffer. */
  role?: "tessellation_factors" | "patch_indices";
}

/** A type as Metal lays it out. */
export interface TypeLayout {
  /** The MSL name, such as `float4x4`, `packed_half3` or a struct's. */
  type: string;
  /** Bytes of one element. */
  size: number;
  /** Present for structs. */
  members?: MemberLayout[];
}

export interface MemberLayout extends TypeLayout {
  name: string;
  offset: number;
  /** Present for arrays, whose stride is `size`. */
  arrayLength?: number;
}

export interface TextureBinding extends BindingSlot {
  kind: "texture";
  descriptorType:
    "sampled_image" | "storage_image" | "uniform_texel_buffer" | "storage_texel_buffer";
  /** The image view to bind. */
  shape: {
    dimension: "1d" | "2d" | "3d" | "cube" | "buffer";
    arrayed: boolean;
    multisampled: boolean;
    depth: boolean;
  };
  sampleType: "float" | "sint" | "uint";
  /** The `binding` of each sampler that it is sampled with. */
  samplers: number[];
  /** The `MTLPixelFormat` that a storage image must have, where the module declares one. */
  format?: string;
  /** For a storage image: each texture takes `count` descriptors, views of one level from `first` on. */
  levels?: { first: number; count: number };
}

/**
 * Colour attachment `metalIndex`. A fragment function reads it as the input attachment of that index.
 * A tile function takes a 2D array view of it as a storage image.
 */
export interface ColorBinding extends BindingSlot {
  kind: "color";
  descriptorType: "input_attachment" | "storage_image";
  sampleType: "float" | "sint" | "uint";
  multisampled: boolean;
}

export interface SamplerBinding extends BindingSlot {
  kind: "sampler";
  descriptorType: "sampler";
  /** Vulkan's `compareEnable`. A sampler that is used in both ways has two bindings. */
  compares: boolean;
  /** The state of a `constexpr` sampler, which the host must create; null for a bound one. */
  state: SamplerState | null;
}

export type AddressMode = "clamp_to_border" | "clamp_to_edge" | "repeat" | "mirrored_repeat";

export interface SamplerState {
  addressMode: [AddressMode, AddressMode, AddressMode];
  /** The module filters bicubically by itself, through samplers with these filters. */
  magFilter: "nearest" | "linear";
  minFilter: "nearest" | "linear";
  /** With `none` only level 0 is read: create the sampler with nearest mipmaps and levels 0 to 0.25. */
  mipFilter: "none" | "nearest" | "linear";
  /** The module scales pixel coordinates itself, so the Vulkan sampler is always a normalized one. */
  coordinates: "normalized" | "pixel";
  compare:
    | "never"
    | "less"
    | "less_or_equal"
    | "greater"
    | "greater_or_equal"
    | "equal"
    | "not_equal"
    | "always";
  maxAnisotropy: number;
  minLod: number;
  maxLod: number;
  lodBias: number;
  borderColor: "transparent_black" | "opaque_black" | "opaque_white";
  reduction: "weighted_average" | "min" | "max";
}

/** A vertex attribute, a varying, a colour attachment or a built-in value. */
export interface StageVariable {
  name: string;
  /** Null for a built-in. */
  location: number | null;
  /** The MSL type, such as `half4` or `uint2`. At the interface a lane narrower than 32 bits is widened to 32. */
  type: string;
  /** For a built-in, the MSL attribute, such as `position`. */
  builtin?: string;
  /**
   * For a result that chooses a layer or a viewport, the specialization id of their number. Once that
   * is given, an index beyond them takes the first, as in Metal.
   */
  countId?: number;
  /** For a varying, the string by which Metal matches it between the stages. */
  key?: string;
  /** For a varying that a mesh function writes for each primitive. */
  perPrimitive?: true;
  /** For a colour output, 1 for the second source of dual-source blending, else 0. */
  index?: number;
}

/** A function constant that the module leaves to specialization. */
export interface FunctionConstant {
  name: string;
  index: number;
  /** The MSL type. */
  type: string;
  /** Whether Metal would insist on a value. */
  required: boolean;
  /**
   * The specialization ids of its lanes. Each takes 4 bytes: narrower integers are extended, a `half`
   * is given as a `float` and a `bool` as a `VkBool32`. A 64-bit lane takes 8 bytes.
   */
  ids: number[];
  /** The id of the `VkBool32` that says whether the constant is defined. It is false by default. */
  definedId: number;
}

/** A push constant that the translation needs and Metal does not. Its words are unsigned. */
export interface HiddenValue {
  /**
   * - `buffer_unbound`: 1 when nothing is bound at the slot, else 0.
   * - `texture_unbound`: bit i is 1 when nothing is bound at the slot plus i. Only an array has a use
   *   for more than bit 0.
   * - `buffer_identity`: any number that is the same for two slots exactly when they hold the same
   *   buffer, or are both unbound.
   * - `buffer_offset`: the byte offset at which Metal's host would bind the buffer.
   * - `buffer_remainder`: with `unalignedBuffers`, the bytes from the descriptor's offset to that one.
   * - `buffer_address`: two words, the device address of the buffer at that offset.
   * - `grid_size`: three words, the threads of an `exactGrid` dispatch.
   * - `dispatch_base`: three words, with `dispatchBase` the position of this dispatch's first threadgroup.
   * - `threadgroup_count`: three words, with `dispatchBase` the threadgroups of the whole grid.
   * - `stage_in_origin`, `stage_in_size`: three words each, the region of `setStageInRegion`.
   * - `amplification_id`, `amplification_count`: the host draws once for each view, counting from 0.
   * - `sample_count`: the samples of a pixel in the render pass.
   * - `base_vertex`, `base_instance`: in WGSL, the draw's own. A draw without indices has its first vertex as the base.
   * - `patch_start`: the `patchStart` of a draw of patches.
   * - `factor_instance_stride`: the `instanceStride` of the tessellation factor buffer, in bytes.
   * - `factor_scale`: the bits of the `float` that scales the tessellation factors.
   * - `zero`: in WGSL, 0. It keeps the driver from rearranging arithmetic that must be precise.
   */
  role:
    | "buffer_unbound"
    | "texture_unbound"
    | "buffer_identity"
    | "buffer_offset"
    | "buffer_remainder"
    | "buffer_address"
    | "grid_size"
    | "dispatch_base"
    | "threadgroup_count"
    | "stage_in_origin"
    | "stage_in_size"
    | "amplification_id"
    | "amplification_count"
    | "sample_count"
    | "base_vertex"
    | "base_instance"
    | "patch_start"
    | "factor_instance_stride"
    | "factor_scale"
    | "zero";
  /** The slot, for the roles of a buffer or texture. */
  metalIndex: number | null;
  /** In bytes from the start of the push constants. An object function's start at 32, and a fragment function's at 64. */
  offset: number;
  size: number;
}

export interface Threadgroup {
  /** Null when the size is left to specialization. */
  size: [number, number, number] | null;
  /** The specialization ids of the size, when it is not fixed. */
  sizeIds: [number, number, number] | null;
  /** From `[[max_total_threads_per_threadgroup]]`. */
  maxThreads: number | null;
  /** Bytes of threadgroup memory, the translator's scratch included, apart from lengths left to specialization. */
  memory: number;
  /** Further scratch, when the size is left to specialization: bytes for each thread, with their number rounded up to a multiple of 32. */
  memoryPerThread: number;
  arguments: ThreadgroupArgument[];
}

/** A `[[threadgroup(n)]]` argument. */
export interface ThreadgroupArgument {
  name: string;
  metalIndex: number;
  /** In bytes; null when it is left to specialization. */
  length: number | null;
  /** The specialization id that takes the length in bytes, when it is not fixed. */
  lengthId: number | null;
}

export interface Requirements {
  /** Members of Vulkan's feature structures, such as `shaderFloat16`. */
  features: string[];
  /** Boolean members of Vulkan's property structures that must be true, such as `shaderRoundingModeRTEFloat16`. */
  properties: string[];
  /** Device extensions beyond Vulkan 1.2. */
  extensions: string[];
  /** The least value of each Vulkan limit that the module needs above the guaranteed one. */
  limits: Record<string, number>;
  /** Flags that the device's `supportedOperations` must have for this stage, such as `VK_SUBGROUP_FEATURE_SHUFFLE_BIT`. */
  subgroupOperations: string[];
  /** The subgroup size that the pipeline must require, together with full subgroups. */
  subgroupSize: number | null;
}

/** What `link` gives for a `VkPipelineLayout`. */
export interface PipelineLayout {
  schemaVersion: 1;
  /** By set number, so some may be empty. */
  sets: { bindings: LayoutBinding[] }[];
  pushConstantRanges: { stage: LayoutBinding["stage"]; offset: number; size: number }[];
  /** Those that are left, by location. */
  varyings: { name: string; key: string; type: string; location: number }[];
}

export interface LayoutBinding {
  name: string;
  stage: "vertex" | "mesh" | "fragment";
  binding: number;
  descriptorType: Binding["descriptorType"];
  /** Null for an array whose length the host chooses. */
  count: number | null;
}

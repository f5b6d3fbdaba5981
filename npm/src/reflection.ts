/** What a host needs to build a pipeline around one translated function and to fill its buffers. */
export interface Reflection {
  schemaVersion: 1;
  /** The Metal function's name. */
  name: string;
  stage: "kernel" | "vertex" | "fragment";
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
  /** Null unless the function is a kernel. */
  threadgroup: Threadgroup | null;
  requires: Requirements;
}

export type Binding = BufferBinding | TextureBinding | SamplerBinding;

interface BindingSlot {
  name: string;
  /** The n of `[[buffer(n)]]`, `[[texture(n)]]` or `[[sampler(n)]]`; null for a `constexpr` sampler. */
  metalIndex: number | null;
  set: number;
  binding: number;
  count: number;
  /** From the shader's uses, not from its declaration. */
  access: "read" | "write" | "read_write";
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
}

export interface SamplerBinding extends BindingSlot {
  kind: "sampler";
  descriptorType: "sampler";
  /** The state of a `constexpr` sampler, which the host must create; null for a bound one. */
  state: SamplerState | null;
}

export type AddressMode = "clamp_to_border" | "clamp_to_edge" | "repeat" | "mirrored_repeat";

export interface SamplerState {
  addressMode: [AddressMode, AddressMode, AddressMode];
  magFilter: "nearest" | "linear" | "bicubic";
  minFilter: "nearest" | "linear" | "bicubic";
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
  /** For a varying, the string by which Metal matches it between the stages. */
  key?: string;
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
   * - `buffer_unbound`, `texture_unbound`: 1 when nothing is bound at the slot, else 0.
   * - `buffer_identity`: any number that is the same for two slots exactly when they hold the same
   *   buffer, or are both unbound.
   * - `buffer_offset`: the byte offset at which Metal's host would bind the buffer.
   * - `buffer_remainder`: with `unalignedBuffers`, the bytes from the descriptor's offset to that one.
   * - `buffer_address`: two words, the device address of the buffer at that offset.
   * - `grid_size`: three words, the threads of an `exactGrid` dispatch.
   * - `dispatch_base`: three words, with `dispatchBase` the position of this dispatch's first threadgroup.
   * - `threadgroup_count`: three words, with `dispatchBase` the threadgroups of the whole grid.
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
    | "threadgroup_count";
  /** The slot, for the roles of a buffer or texture. */
  metalIndex: number | null;
  /** In bytes from the start of the push constants. A fragment function's start at 64. */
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

import type { WebGpuOptions } from "./webgpu-options.js";

/** `ir` is the translator's own IR as text, for debugging. Its form is not stable. */
export type Target = "spirv" | "spvasm" | "wgsl" | "ir";

/** Text is read as on the command line, such as `0x10`. Give an integer above 2^53 as a bigint. */
export type ConstantScalar = boolean | number | bigint | string;

/** A scalar, or the lanes of a vector. */
export type ConstantValue = ConstantScalar | readonly ConstantScalar[];

/** Where one stage's resources go: a resource's binding is its kind's base plus its Metal index. */
export interface BindingLayout {
  set: number;
  bufferBase: number;
  textureBase: number;
  samplerBase: number;
  constexprSamplerBase: number;
  colorBase: number;
  /** Resources that have no Metal slot to themselves. */
  extraBase: number;
}

/** Where `[[stage_in]]` attributes come from: a kernel's `stageInputDescriptor`, or a patch's `vertexDescriptor`. */
export interface StageInput {
  /** By `[[attribute(n)]]`. A format is a case of `MTLAttributeFormat`, such as `float3`. */
  attributes: Readonly<Record<number, { format: string; offset?: number; bufferIndex?: number }>>;
  /** By buffer index. */
  layouts: Readonly<
    Record<
      number,
      {
        stride: number;
        /** `threadPositionInGridX` by default. */
        stepFunction?:
          | "constant"
          | `threadPositionInGrid${"X" | "Y"}${"" | "Indexed"}`
          | "perInstance"
          | "perPatch"
          | `perPatchControlPoint${"" | "Indexed"}`;
      }
    >
  >;
  indexBufferIndex?: number;
  indexType?: "uint16" | "uint32";
}

/** The state of Metal's tessellator, with Metal's defaults. */
export interface TessellationOptions {
  /** `pow2` by default. */
  partitionMode?: "pow2" | "integer" | "fractionalOdd" | "fractionalEven";
  /** `clockwise` by default. */
  winding?: "clockwise" | "counterClockwise";
  /** `constant` by default. */
  factorStepFunction?: "constant" | "perPatch" | "perInstance" | "perPatchAndPerInstance";
  /** 16 by default. */
  maxFactor?: number;
  /** `tessellationFactorScaleEnabled`. */
  factorScale?: boolean;
  /** Whether the draw has a patch index buffer. */
  patchIndices?: boolean;
  /** For a function that does not declare their number. */
  controlPoints?: number;
}

/** What an effect's signature leaves to the code that applies it. */
export interface EffectOptions {
  /** SwiftUI: the pixels of a point. 1 by default. */
  scale?: number;
  /** SwiftUI: it is a shape style, although a `half4` follows the position. */
  fill?: boolean;
  /** Core Image: the `sample_t` arguments, by name or position. */
  images?: readonly (string | number)[];
  /** Core Image, where the library does not tell: a last `float2` is the destination. True by default. */
  destination?: boolean;
}

/** One `VkCooperativeMatrixPropertiesKHR`. The types and the scope have Vulkan's numbers. */
export interface CooperativeMatrixProperties {
  MSize: number;
  NSize: number;
  KSize: number;
  AType: number;
  BType: number;
  CType: number;
  ResultType: number;
  saturatingAccumulation: boolean;
  scope: number;
}

export interface TranslateOptions {
  /** `spirv` by default. */
  target?: Target;
  /** Function constants, by name or index. */
  constants?: Readonly<Record<string, ConstantValue>>;
  /** The other constants stay specialization constants (default), or fold as Metal's undefined. */
  unsetConstants?: "specialize" | "undefined";
  /** Without it the size is specialization constants 0, 1 and 2. */
  threadgroupSize?: readonly [x: number, y?: number, z?: number];
  /** Bytes of `[[threadgroup(n)]]`, by n. The others are specialization constants 16 + n. */
  threadgroupMemory?: Readonly<Record<number, number>>;
  /** Indices of the `[[sampler(n)]]` that the host creates with pixel coordinates. */
  pixelCoordinateSamplers?: readonly number[];
  /** Cases of `MTLPixelFormat`, such as `rgba8Unorm`, for writable textures by name or index. */
  textureFormats?: Readonly<Record<string, string>>;
  /** The samples of a pixel. Without it framebuffer fetch takes there to be one. */
  sampleCount?: 1 | 2 | 4 | 8;
  stageInput?: StageInput;
  tessellation?: TessellationOptions;
  /** In pixels. Without it the size is specialization constants 5 and 6. */
  tileSize?: readonly [width: number, height: number];
  /** The colour attachments that hold an explicit imageblock, one for each 16 bytes. From 7 down by default. */
  imageblockAttachments?: readonly number[];
  /** Metal's `payloadMemoryLength`. Without it the payload is as long as its declared type. */
  payloadLength?: number;
  /** The names of a fragment function's inputs that a mesh function writes for each primitive. */
  perPrimitive?: readonly string[];
  /** Leaves no sample with implicit derivatives in a divergent loop. It can change the picture. */
  explicitLoopSamples?: boolean;
  /** Gives, for a fragment function, a vertex shader that feeds it over the whole viewport. */
  passthrough?: boolean;
  /** Reads and writes buffers by scalars, for hosts that place vectors at any multiple of 4. */
  wordAccess?: boolean;
  /** True by default. False suits hosts that use a viewport of negative height. */
  flipY?: boolean;
  /** Runs SPIRV-Tools' validator on the result. True by default. */
  validate?: boolean;
  /** Descriptor sets and binding bases, for each stage. */
  bindings?: Partial<
    Record<"kernel" | "vertex" | "fragment" | "object" | "mesh", Partial<BindingLayout>>
  >;
  /** `dispatchThreads`: the grid need not be a multiple of the threadgroup. */
  exactGrid?: boolean;
  /** Lets the host split a grid into several dispatches, each with its first threadgroup's position. */
  dispatchBase?: boolean;
  /** Indices of the `[[buffer(n)]]` that the host binds at any multiple of 4 bytes. */
  unalignedBuffers?: readonly number[];
  /** Makes uniform buffers of the `constant` buffers that have a bounded size of at most 16 KiB. */
  uniformBuffers?: boolean;
  /** The subgroup width that the host promises, which makes SIMD-group operations native; under 32, only their reductions use it. */
  subgroupSize?: 4 | 8 | 16 | 32 | 64;
  /** What the device lists. With a `subgroupSize` of 32, SIMD-group matrices use those that fit. */
  cooperativeMatrices?: readonly CooperativeMatrixProperties[];
  /** The host's promise that the device rounds `half` to nearest even without being asked. Only SPIR-V uses it. */
  roundsToNearest?: boolean;
  /** A parsed Khronos profiles JSON, as `vulkaninfo --json` writes it. The output uses only what it has. */
  profile?: object;
  /** Adds `lineMap` to the result and `airLine` to diagnostics. The code stays the same. */
  lineMap?: boolean;
  /** The visible and intersection functions that tables may hold. All that there are by default. */
  linkedFunctions?: readonly string[];
  effect?: EffectOptions;
  /** The device and the host's state, for the target `wgsl`. */
  webgpu?: WebGpuOptions;
}

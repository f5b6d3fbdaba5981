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

/** Where a kernel's `[[stage_in]]` attributes come from: Metal's `stageInputDescriptor`. */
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
        stepFunction?: "constant" | `threadPositionInGrid${"X" | "Y"}${"" | "Indexed"}`;
      }
    >
  >;
  indexBufferIndex?: number;
  indexType?: "uint16" | "uint32";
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
  bindings?: Partial<Record<"kernel" | "vertex" | "fragment", Partial<BindingLayout>>>;
  /** `dispatchThreads`: the grid need not be a multiple of the threadgroup. */
  exactGrid?: boolean;
  /** Lets the host split a grid into several dispatches, each with its first threadgroup's position. */
  dispatchBase?: boolean;
  /** Indices of the `[[buffer(n)]]` that the host binds at any multiple of 4 bytes. */
  unalignedBuffers?: readonly number[];
  /** Makes uniform buffers of the `constant` buffers that have a bounded size of at most 16 KiB. */
  uniformBuffers?: boolean;
  /** The subgroup width that the host promises, which makes SIMD-group operations native. */
  subgroupSize?: 32 | 64;
  /** A parsed Khronos profiles JSON, as `vulkaninfo --json` writes it. The output uses only what it has. */
  profile?: object;
  /** Adds `lineMap` to the result and `airLine` to diagnostics. The code stays the same. */
  lineMap?: boolean;
  /** The device and the host's state, for the target `wgsl`. */
  webgpu?: WebGpuOptions;
}

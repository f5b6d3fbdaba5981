import type { SamplerState } from "./reflection.js";
import type { Interpolation } from "./webgpu-reflection.js";

/** What the shader must know of a bound sampler. The defaults are `MTLSamplerDescriptor`'s. */
export type KnownSampler = Partial<
  Pick<
    SamplerState,
    | "addressMode"
    | "magFilter"
    | "minFilter"
    | "mipFilter"
    | "compare"
    | "minLod"
    | "maxLod"
    | "borderColor"
  >
>;

export interface WebGpuOptions {
  /** The device's features. Without them the output uses any that it needs, but never `shader-f16`. */
  features?: readonly string[];
  /** The device's limits. Those that are listed are checked. */
  limits?: Readonly<Record<string, number>>;
  /** Lists of `[[buffer(n)]]` that hold one buffer. Each list takes one binding. */
  sharedBuffers?: readonly (readonly number[])[];
  /**
   * The uniform buffers that go into the buffer of hidden values. By default all do if they are too
   * many for the device, and otherwise none.
   */
  packedBuffers?: readonly number[];
  /** The `[[texture(n)]]` whose format the device cannot filter. */
  unfilterableTextures?: readonly number[];
  /** The states of `[[sampler(n)]]`, which let the shader do what WebGPU's samplers cannot. */
  samplers?: Readonly<Record<number, KnownSampler>>;
  /** For a vertex function, `webgpu.interpolation` from the fragment function's reflection. */
  interpolation?: Readonly<Record<string, Interpolation>>;
}

import type { AddressMode, SamplerState } from "../reflection.js";
import type { KnownSampler } from "../webgpu-options.js";
import { cached } from "./cached.js";

/** A sampler as Metal describes one, in the reflection's words. */
export type SamplerDescriptor = KnownSampler &
  Partial<Pick<SamplerState, "coordinates" | "maxAnisotropy">>;

export type FullSampler = Required<SamplerDescriptor>;

export const defaultSampler: FullSampler = {
  addressMode: ["clamp_to_edge", "clamp_to_edge", "clamp_to_edge"],
  magFilter: "nearest",
  minFilter: "nearest",
  mipFilter: "none",
  compare: "never",
  minLod: 0,
  maxLod: 32,
  borderColor: "transparent_black",
  coordinates: "normalized",
  maxAnisotropy: 1,
};

export const isGpuSampler = (sampler: GPUSampler | SamplerDescriptor): sampler is GPUSampler =>
  "label" in sampler;

const choices: Record<string, string[] | undefined> = {
  addressMode: ["clamp_to_edge", "clamp_to_border", "repeat", "mirrored_repeat"],
  magFilter: ["nearest", "linear"],
  minFilter: ["nearest", "linear"],
  mipFilter: ["none", "nearest", "linear"],
  compare: [
    "never",
    "less",
    "less_or_equal",
    "greater",
    "greater_or_equal",
    "equal",
    "not_equal",
    "always",
  ],
  borderColor: ["transparent_black", "opaque_black", "opaque_white"],
  coordinates: ["normalized", "pixel"],
};

function checkMember(key: string, value: unknown): void {
  if (!(key in defaultSampler))
    throw new TypeError(`a sampler has no ${key}, but ${Object.keys(defaultSampler).join(", ")}`);
  const isList = key === "addressMode";
  if (isList && !(Array.isArray(value) && value.length === 3))
    throw new TypeError(`a sampler's ${key} is a list of three`);
  const words = choices[key];
  for (const word of (isList ? value : [value]) as string[]) {
    if (words && !words.includes(word))
      throw new TypeError(`a sampler's ${key} is not ${word}, but one of ${words.join(", ")}`);
  }
}

export function completeSampler(descriptor: SamplerDescriptor): FullSampler {
  const given = Object.entries<unknown>(descriptor).filter(([, value]) => value !== undefined);
  for (const [key, value] of given) checkMember(key, value);
  return structuredClone({ ...defaultSampler, ...Object.fromEntries(given) });
}

export function knownStateOf(sampler: FullSampler): KnownSampler {
  const { addressMode, magFilter, minFilter, mipFilter, compare, minLod, maxLod, borderColor } =
    sampler;
  return { addressMode, magFilter, minFilter, mipFilter, compare, minLod, maxLod, borderColor };
}

/** The shader has a border of its own wherever one can be reached. */
const addressModes: Record<AddressMode, GPUAddressMode> = {
  clamp_to_border: "clamp-to-edge",
  clamp_to_edge: "clamp-to-edge",
  repeat: "repeat",
  mirrored_repeat: "mirror-repeat",
};

function descriptorOf(state: FullSampler, compares: boolean): GPUSamplerDescriptor {
  const filter = (name: string) => (name === "nearest" || name === "none" ? "nearest" : "linear");
  const isLinear = [state.magFilter, state.minFilter, state.mipFilter].every(
    (name) => name === "linear",
  );
  // Above zero, so that a minified texture still takes the minification filter.
  const highest = state.mipFilter === "none" ? 0.25 : 32;
  const lodMinClamp = Math.min(Math.max(state.minLod, 0), highest);
  return {
    addressModeU: addressModes[state.addressMode[0]],
    addressModeV: addressModes[state.addressMode[1]],
    addressModeW: addressModes[state.addressMode[2]],
    magFilter: filter(state.magFilter),
    minFilter: filter(state.minFilter),
    mipmapFilter: filter(state.mipFilter),
    lodMinClamp,
    lodMaxClamp: Math.min(Math.max(state.maxLod, lodMinClamp), highest),
    maxAnisotropy: isLinear ? state.maxAnisotropy : 1,
    ...(compares && {
      compare: state.compare.replace("_or", "").replace("_", "-") as GPUCompareFunction,
    }),
  };
}

export class Samplers {
  readonly #device: GPUDevice;
  readonly #known = new Map<string, GPUSampler>();

  constructor(device: GPUDevice) {
    this.#device = device;
  }

  get(state: FullSampler, compares: boolean): GPUSampler {
    const descriptor = descriptorOf(state, compares);
    return cached(this.#known, JSON.stringify(descriptor), () =>
      this.#device.createSampler(descriptor),
    );
  }
}

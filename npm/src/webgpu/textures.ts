import type { LayoutEntry } from "../webgpu-reflection.js";
import type { TextureView } from "./arguments.js";
import { cached } from "./cached.js";
import { textureUsage } from "./usage.js";

export const formatOf = (view: TextureView): GPUTextureFormat => view.format ?? view.texture.format;

/** The case of `MTLPixelFormat` for a format that can be written. */
export function metalFormatOf(format: GPUTextureFormat): string {
  if (format === "rg11b10ufloat") return "rg11b10Float";
  return format.replace(/[fsu](?=loat$|norm$|int$)/, (letter) => letter.toUpperCase());
}

export function isFilterable(format: GPUTextureFormat, features: readonly string[]): boolean {
  if (/^depth|16[su]norm$/.test(format)) return false;
  return !format.endsWith("32float") || features.includes("float32-filterable");
}

const placeholderFormats = {
  float: "rgba8unorm",
  "unfilterable-float": "rgba8unorm",
  depth: "depth16unorm",
  sint: "rgba8sint",
  uint: "rgba8uint",
} as const;

/** Makes the views that layout entries ask for. */
export class Textures {
  readonly #device: GPUDevice;
  readonly #views = new WeakMap<GPUTexture, Map<string, GPUTextureView>>();
  readonly #placeholders = new Map<string, GPUTexture>();

  constructor(device: GPUDevice) {
    this.#device = device;
  }

  /** An unbound slot reads as zeros. */
  view(entry: LayoutEntry, given: TextureView | undefined, level = 0): GPUTextureView {
    const baseMipLevel = (given?.baseMipLevel ?? 0) + level;
    // A function that picks the level takes a view of every one that a texture could have.
    if (!given || (level > 0 && baseMipLevel >= given.texture.mipLevelCount))
      return this.view(entry, { texture: this.#placeholder(entry) });
    const { texture, ...range } = given;
    const dimension = (entry.texture ?? entry.storageTexture)?.viewDimension;
    const descriptor: GPUTextureViewDescriptor = {
      ...(texture.format.startsWith("depth") && {
        aspect: entry.texture?.sampleType === "uint" ? "stencil-only" : "depth-only",
      }),
      ...range,
      dimension,
      ...(entry.storageTexture && { baseMipLevel, mipLevelCount: 1 }),
    };
    const views = cached(this.#views, texture, () => new Map<string, GPUTextureView>());
    return cached(views, JSON.stringify(descriptor), () => texture.createView(descriptor));
  }

  #placeholder(entry: LayoutEntry): GPUTexture {
    const { texture, storageTexture } = entry;
    const dimension = (texture ?? storageTexture)?.viewDimension;
    const usage = storageTexture ? textureUsage.storage : textureUsage.sampled;
    // Two bindings may not write one texture.
    return cached(this.#placeholders, JSON.stringify(texture ?? entry), () =>
      this.#device.createTexture({
        label: "unbound",
        size: [1, 1, dimension?.startsWith("cube") ? 6 : 1],
        dimension: dimension === "3d" ? "3d" : "2d",
        format: texture
          ? placeholderFormats[texture.sampleType]
          : (storageTexture?.format as GPUTextureFormat),
        ...(texture?.multisampled
          ? { sampleCount: 4, usage: usage | textureUsage.attachment }
          : { usage }),
      }),
    );
  }
}

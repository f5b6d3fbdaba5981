// Textures that suit what a function declares.

import type { TextureBinding } from "metal2vulkan";
import { texelsOf } from "./pictures";
import { type Resources, textureUsage } from "./resources";

/** The edge of a texture whose many layers would take too long to paint at full size. */
const maxLayeredSize = 256;

export const byteFormats = { float: "rgba8unorm", uint: "rgba8uint", sint: "rgba8sint" } as const;
export const wordFormats = { float: "r32float", uint: "r32uint", sint: "r32sint" } as const;

export function typeNameOf({ shape }: TextureBinding): string {
  const parts = [shape.depth ? "depth" : "texture", shape.dimension];
  return parts.join("") + (shape.multisampled ? "_ms" : "") + (shape.arrayed ? "_array" : "");
}

function formatOf({ shape, access, sampleType }: TextureBinding, device: GPUDevice) {
  if (shape.depth) return "depth16unorm";
  const needsWords = access === "read_write" && !device.features.has("texture-formats-tier2");
  return (needsWords ? wordFormats : byteFormats)[sampleType];
}

/** A format with one channel takes the picture's red. */
function convert(texels: Uint8ClampedArray<ArrayBuffer>, format: GPUTextureFormat) {
  if (format.startsWith("rgba8")) return texels;
  const red = texels.filter((_, index) => index % 4 === 0);
  if (format === "depth16unorm") return Uint16Array.from(red, (value) => value * 257);
  return format === "r32float"
    ? Float32Array.from(red, (value) => value / 255)
    : Uint32Array.from(red);
}

/** `variant` picks the stock landscape of the first layer. One that is only written starts as zeros. */
export function createTexture(
  { device }: Resources,
  binding: TextureBinding,
  fullSize: number,
  picture: ImageBitmap | undefined,
  variant: number,
): GPUTexture {
  const { dimension, arrayed } = binding.shape;
  const layers = dimension === "cube" ? 6 : arrayed || dimension === "3d" ? 4 : 1;
  const size = layers > 1 ? Math.min(fullSize, maxLayeredSize) : fullSize;
  const height = dimension === "1d" ? 1 : size;
  const format = formatOf(binding, device);
  const { copyFrom, copyTo, sampled, storage } = textureUsage;
  const texture = device.createTexture({
    size: [size, height, layers],
    dimension: dimension === "3d" ? "3d" : "2d",
    format,
    usage:
      copyFrom |
      copyTo |
      (binding.descriptorType === "storage_image" ? storage | sampled : sampled),
  });
  for (let layer = 0; layer < layers && binding.access !== "write"; layer++) {
    const data = convert(texelsOf(size, picture, variant + layer), format);
    const bytesPerRow = data.byteLength / size;
    const offset = height === 1 ? (bytesPerRow * size) / 2 : 0;
    device.queue.writeTexture({ texture, origin: [0, 0, layer] }, data, { bytesPerRow, offset }, [
      size,
      height,
    ]);
  }
  return texture;
}

import { writeFileSync } from "node:fs";
import { PNG } from "pngjs";
import { outputPath } from "./paths.js";

const formats = {
  rgba8Unorm: [Uint8Array, 4],
  rgba32Float: [Float32Array, 4],
  rgba32Uint: [Uint32Array, 4],
  rgba32Sint: [Int32Array, 4],
  r32Float: [Float32Array, 1],
  r32Uint: [Uint32Array, 1],
  stencil8: [Uint8Array, 1],
  depth32Float: [Float32Array, 1],
};

/** A 2D texture whose level l holds `texel(x, y, l)`, or zeros. */
export function texture2d(format, width, height, texel, levels = 1) {
  const [ArrayType, channels] = formats[format];
  const values = [];
  for (let level = 0; level < levels; level++)
    for (let y = 0; y < Math.max(height >> level, 1); y++)
      for (let x = 0; x < Math.max(width >> level, 1); x++)
        values.push(...(texel?.(x, y, level) ?? Array(channels).fill(0)));
  return { format, size: [width, height], levels, data: ArrayType.from(values) };
}

/** The channels at (x, y) of level 0, where row 0 is the top one. */
export function texelAt({ format, size: [width], data }, x, y) {
  const channels = formats[format][1];
  const start = (y * width + x) * channels;
  return [...data.subarray(start, start + channels)];
}

/** Level 0 as one string a row, with the character that `glyph` gives for each texel. */
export function picture(texture, glyph) {
  const [width, height] = texture.size;
  return Array.from({ length: height }, (_, y) =>
    Array.from({ length: width }, (_, x) => glyph(texelAt(texture, x, y))).join(""),
  );
}

export function savePng(name, { size: [width, height], data }) {
  writeFileSync(outputPath(name), PNG.sync.write({ width, height, data: Buffer.from(data) }));
}

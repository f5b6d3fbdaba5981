/** SwiftUI effects and Core Image kernels: their AIR, and what they do to a picture. */
import { airModule, builtin, named, operands } from "./air.js";
import { seeded } from "./random.js";
import { texelAt, texture2d } from "./texture.js";
import { mslType } from "./types.js";

export const size = [12, 9];

/** A picture in which no two texels are alike. */
export function noise(seed = 1, extent = size) {
  const random = seeded(seed);
  return texture2d("rgba8Unorm", ...extent, () => [...random.bytes(4)]);
}

/** Bilinear, at a place in pixels. Beyond the picture it is `transparent`, or else its `edge`. */
export function colorAt(image, [x, y], beyond = "edge") {
  const [width, height] = image.size;
  const clamp = (value, end) => Math.min(Math.max(value, 0), end - 1);
  const texel = (column, row) =>
    beyond === "transparent" && (clamp(column, width) !== column || clamp(row, height) !== row)
      ? [0, 0, 0, 0]
      : texelAt(image, clamp(column, width), clamp(row, height));
  const [left, top] = [Math.floor(x - 0.5), Math.floor(y - 0.5)];
  const [across, down] = [x - 0.5 - left, y - 0.5 - top];
  return [0, 1, 2, 3].map((channel) => {
    const row = (at) =>
      texel(left, at)[channel] * (1 - across) + texel(left + 1, at)[channel] * across;
    return (row(top) * (1 - down) + row(top + 1) * down) / 255;
  });
}

/** The channels of a picture whose pixel with the centre `[x, y]` has the colour `paint([x, y])`. */
export const painted = (paint) =>
  texture2d("rgba32Float", ...size, (x, y) => paint([x + 0.5, y + 0.5])).data;

export const input = (name, typeName) => builtin(name, typeName, "visible_input");
export const opaqueInput = (name, typeName, llvm) => ({
  name,
  llvm,
  metadata: () => `${operands("air.visible_input")}, ${named(typeName, name)}`,
});

/** A module with the effect `test`, which gives `%result`. `structs` names its arguments' structs. */
export function effect({ args, result, body, structs = [], stage = "visible", globals }) {
  const outputs = [{ ...builtin("result", result, "visible_output"), llvm: mslType(result).llvm }];
  const attributes = stage === "visible" ? ["air.stitching_info", ...structs] : [];
  return airModule({
    globals,
    functions: [{ stage, name: "test", args, outputs, attributes, body: `${body}\nreturn` }],
  });
}

import { airModule, attribute, builtin, color } from "../support/air.js";
import { draw } from "../support/harness.js";
import { texture2d } from "../support/texture.js";
import { translate } from "../support/translate.js";

export const clipPosition = builtin("position", "float4", "position");
export const pixelPosition = builtin(
  "pixel",
  "float4",
  "position",
  "air.center",
  "air.no_perspective",
);
export const cleared = -1;

/** Clockwise in Metal's picture, and large enough to cover it. */
export const cover = [-1, 1, 0, 1, 3, 1, 0, 1, -1, -3, 0, 1];

/** `%name = <4 x float>` of up to four floats, with zeros after them. */
export function float4(name, ...lanes) {
  return lanes
    .map((lane, index) => {
      const before = index === 0 ? "zeroinitializer" : `%${name}.${index - 1}`;
      const result = index === lanes.length - 1 ? `%${name}` : `%${name}.${index}`;
      return `${result} = insertelement <4 x float> ${before}, float ${lane}, i32 ${index}`;
    })
    .join("\n");
}

/** The module that `render` draws with. Its functions are `vs` and `fs`. */
export function stages({ vertex = {}, fragment = {}, ...rest }) {
  return airModule({
    ...rest,
    functions: [
      {
        stage: "vertex",
        name: "vs",
        args: [attribute("position", "float4", 0), ...(vertex.args ?? [])],
        outputs: [clipPosition, ...(vertex.outputs ?? [])],
        body: `${vertex.body ?? ""}\nreturn`,
      },
      {
        stage: "fragment",
        name: "fs",
        args: fragment.args,
        attributes: fragment.attributes,
        outputs: fragment.outputs ?? [color("color", "float4", 0)],
        body: `${fragment.body ?? float4("color", "1.0")}\nreturn`,
      },
    ],
  });
}

/**
 * Draws `positions`, in clip space, on a float target of 4 by 4. `vertex` and `fragment` add
 * `{args, outputs, body}` to functions that pass `%position` on and return `%color`. `modules`
 * replaces their translations.
 */
export async function render({
  positions = cover,
  vertex = {},
  fragment = {},
  options,
  modules,
  ...state
}) {
  const source = stages({ vertex, fragment });
  const target = texture2d("rgba32Float", 4, 4);
  await draw({
    colors: [{ texture: target, clear: Array(4).fill(cleared) }],
    count: positions.length / 4,
    ...state,
    vertex: {
      ...(modules?.vertex ?? translate(source, options, "vs")),
      buffers: { ...vertex.buffers, 30: Float32Array.from(positions) },
    },
    fragment: { ...(modules?.fragment ?? translate(source, options, "fs")), ...fragment.state },
    attributes: { 0: { format: "float4", bufferIndex: 30 }, ...state.attributes },
    layouts: { 30: { stride: 16 }, ...state.layouts },
  });
  return target;
}

import { size } from "./effects.js";
import { draw } from "./harness.js";
import { texture2d } from "./texture.js";
import { packStruct } from "./types.js";

/** Draws an effect with its passthrough shader. `translate` takes options, and `values` names. */
export async function drawEffect(translate, { values, options, buffers, ...state } = {}) {
  const fragment = translate(options);
  const target = texture2d("rgba32Float", ...size);
  await draw({
    vertex: translate({ ...options, passthrough: true }),
    fragment: {
      ...fragment,
      ...state,
      buffers: { ...buffers, ...(values && { 0: packStruct(fragment, 0, values) }) },
    },
    colors: [{ texture: target, clear: [9, 9, 9, 9] }],
    count: 3,
  });
  return target.data;
}

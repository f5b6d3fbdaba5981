import { expectClose } from "../support/compare.js";
import { draw } from "../support/harness.js";
import { texture2d } from "../support/texture.js";

/** Draws on a float target, and compares every pixel with `formula(x, y)`. */
export async function expectPicture([width, height], state, formula, absolute) {
  const target = texture2d("rgba32Float", width, height);
  await draw({ colors: [{ texture: target, clear: [-9, -9, -9, -9] }], ...state });
  expectClose(target.data, texture2d("rgba32Float", width, height, formula).data, { absolute });
}

export const mix = (from, to, amount) => from + (to - from) * amount;

const bitsOf = (value) => new Uint32Array(Float32Array.of(value).buffer)[0];
const anyFloat =
  (...values) =>
  (random) =>
    bitsOf(random.pick(values));
const between = (low, high) => (random) => random.int(low, high);
const lanes =
  (...makers) =>
  (index, random) =>
    makers[index % makers.length](random);

const patchVertex = lanes(
  anyFloat(0, 1, 2, 3),
  anyFloat(1, -1, 0.5, 0),
  anyFloat(1, 0, 0.25),
  between(12, 14),
);

/** Rive packs floats and indices into untyped words, which have these names in its shaders. */
export const riveWords = {
  LB: patchVertex,
  MB: patchVertex,
  // A span of a colour ramp: both its ends, its row and its two colours.
  AC: lanes(
    between(0xc0002000, 0xc0004000),
    between(0, 2),
    ...Array(2).fill((random) => random.word()),
  ),
  // Tessellated vertices, contours and paths.
  BC: lanes(anyFloat(0.5, 2), anyFloat(1, 3), anyFloat(0.5, 1, 2, 4), between(1, 2)),
  QC: lanes(anyFloat(0, 0.5), anyFloat(1), between(1, 5), between(0, 9)),
  JB: (index, random) => (index % 16 > 5 ? anyFloat(0, 0.5, 1) : anyFloat(0.5, 1, 2))(random),
};

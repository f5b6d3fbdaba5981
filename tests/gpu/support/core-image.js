/** Core Image kernels that call its library, and what they must draw. */
import { colorAt, effect, input, opaqueInput, size } from "./effects.js";

const members = ["%Texture", "%Filter", "ptr addrspace(2)", "<2 x float>"];
const pair = "<2 x float>";

/** A kernel of one sampler, `%src`, which `%this` points to. `calls` are `[result, name, ...types]`. */
export function samplerKernel(body, calls = []) {
  const declarations = calls.map(
    ([result, name, ...types]) => `declare ${result} @${name}(${types.join(", ")})`,
  );
  const stores = members.map(
    (type, at) => `%member${at} = getelementptr %Sampler, ptr %this, i32 0, i32 ${at}
      store ${type} %src.coerce${at}, ptr %member${at}`,
  );
  return effect({
    stage: "ci",
    globals: `%Texture = type { ptr addrspace(1) }
      %Filter = type { ptr addrspace(2) }
      %Sampler = type { ${members.join(", ")} }
      ${declarations.join("\n")}`,
    args: [
      opaqueInput("src.coerce0", "texture2d<float, sample>", members[0]),
      opaqueInput("src.coerce1", "sampler", members[1]),
      opaqueInput("src.coerce2", "float4x4", members[2]),
      input("src.coerce3", "float2"),
    ],
    result: "float4",
    body: `%this = alloca %Sampler\n${stores.join("\n")}\n${body}`,
  });
}

/** The ways to call a function of a sampler. Each gives its name and its first operands. */
const method = (type) => (name, more) => [
  `_ZNK9coreimage${type.length}${type}${name.length}${name}E${more ? "Dv2_f" : "v"}`,
  [["ptr", "%this"]],
];
function free(word, more) {
  const name = word === "sample" ? word : `sampler${word[0].toUpperCase()}${word.slice(1)}`;
  return [
    `_ZN9coreimage${name.length}${name}ENS_7samplerE${more ? "Dv2_f" : ""}`,
    members.map((type, at) => [type, `%src.coerce${at}`]),
  ];
}

/** Each step is `[value, type, function, operand?]`, and `ending` makes `%result` of the values. */
function calling(way, steps, ending) {
  const calls = steps.map(([value, type, name, operand]) => {
    const [symbol, first] = way(name, operand);
    return { value, type, symbol, operands: operand ? [...first, [pair, operand]] : first };
  });
  const lines = calls.map(
    ({ value, type, symbol, operands }) =>
      `${value} = call ${type} @${symbol}(${operands.map((it) => it.join(" ")).join(", ")})`,
  );
  return samplerKernel(
    ending(lines),
    calls.map(({ type, symbol, operands }) => [type, symbol, ...operands.map(([it]) => it)]),
  );
}

/** Calls `name` at a place that is (2, 0.25) from the pixel's centre. */
const nearby = (way, name, scalar = "float") =>
  calling(
    way,
    [
      ["%here", pair, "coord"],
      ["%step", pair, "transform", "<float 2.0, float 0.25>"],
      ["%color", `<4 x ${scalar}>`, name, "%there"],
    ],
    ([here, step, color]) => `${here}\n${step}\n%there = fadd ${pair} %here, %step\n${color}
      %result = ${scalar === "half" ? "fpext" : "bitcast"} <4 x ${scalar}> %color to <4 x float>`,
  );

const sampled = (image, [x, y]) => colorAt(image, [x + 2, y + 0.25], "transparent");

/** As `nearby`, but between four texels, of which it takes one channel. */
const gathering = (way, name, scalar) =>
  nearby(way, name, scalar).replace("float 2.0, float 0.25", "float 0.5, float -0.5");
const gathered =
  (channel) =>
  (image, [x, y]) =>
    [
      [x, y - 1],
      [x + 1, y - 1],
      [x + 1, y],
      [x, y],
    ].map((at) => colorAt(image, at, "transparent")[channel]);

const extent = (way) => calling(way, [["%result", "<4 x float>", "extent"]], ([line]) => line);
const originAndSize = calling(
  free,
  [
    ["%origin", pair, "origin"],
    ["%size", pair, "size"],
  ],
  (lines) => `${lines.join("\n")}
    %result = shufflevector ${pair} %origin, ${pair} %size, <4 x i32> <i32 0, i32 1, i32 2, i32 3>`,
);
const whole = () => [0, 0, ...size];

/** `[title, source, (image, pixel) => colour]`. */
export const samplerCases = [
  ["sampler::sample", nearby(method("sampler"), "sample"), sampled],
  ["Sampler::sample", nearby(method("Sampler"), "sample"), sampled],
  ["sampler_h::sample", nearby(method("sampler_h"), "sample", "half"), sampled],
  ["sample", nearby(free, "sample"), sampled],
  ["sampler::gatherX", gathering(method("sampler"), "gatherX"), gathered(0)],
  ["sampler::gatherY", gathering(method("sampler"), "gatherY"), gathered(1)],
  ["Sampler_h::gatherZ", gathering(method("Sampler_h"), "gatherZ", "half"), gathered(2)],
  ["sampler::gatherW_unordered", gathering(method("sampler"), "gatherW_unordered"), gathered(3)],
  ["sampler::extent", extent(method("sampler")), whole],
  ["samplerExtent", extent(free), whole],
  ["samplerOrigin and samplerSize", originAndSize, whole],
];

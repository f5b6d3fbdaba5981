import { expect, test } from "@jest/globals";
import { pack } from "metal2vulkan/webgpu";
import { times } from "../gpu/support/random.js";

const member = (name, offset, type, size, more) => ({ name, offset, type, size, ...more });
const light = {
  type: "Light",
  size: 16,
  members: [member("at", 0, "packed_float3", 12), member("on", 12, "bool", 1)],
};
const scene = {
  type: "Scene",
  size: 112,
  members: [
    member("turn", 0, "float3x3", 48),
    member("lights", 48, light.type, light.size, { arrayLength: 2, members: light.members }),
    member("big", 80, "long", 8),
    member("small", 88, "char2", 2),
    member("count", 92, "metal::_atomic", 4, { members: [member("__s", 0, "uint", 4)] }),
    member("way", 96, "float3", 16),
  ],
};

test("a struct is laid out as Metal does", () => {
  const bytes = pack(scene, {
    turn: times(9, (index) => index + 1),
    lights: [{}, { at: [10, 11, 12], on: true }],
    big: -2n,
    small: [-1, 3],
    count: 7,
  });
  const floats = new Float32Array(bytes.buffer);
  expect([...floats.subarray(0, 19)]).toEqual([
    1, 2, 3, 0, 4, 5, 6, 0, 7, 8, 9, 0, 0, 0, 0, 0, 10, 11, 12,
  ]);
  expect([...new Int32Array(bytes.buffer, 76)]).toEqual([1, -2, -1, 0x3ff, 7, 0, 0, 0, 0]);
});

test("a list is so many elements, whether nested or flat", () => {
  const layout = { type: "float3", size: 16 };
  const expected = new Uint8Array(Float32Array.of(1, 2, 3, 0, 4, 5, 6, 0).buffer);
  expect(
    pack(layout, [
      [1, 2, 3],
      [4, 5, 6],
    ]),
  ).toEqual(expected);
  expect(pack(layout, [1, 2, 3, 4, 5, 6])).toEqual(expected);
  expect(pack(light, [{}, {}, {}]).length).toBe(48);
});

test("a list fills a metal::array, or several of them", () => {
  const members = [member("__elems", 0, "float2", 8, { arrayLength: 2 })];
  const floatsOf = (value) => [
    ...new Float32Array(pack({ type: "metal::array", size: 16, members }, value).buffer),
  ];
  const pairs = times(2, (index) => [2 * index + 1, 2 * index + 2]);
  expect(floatsOf(pairs)).toEqual([1, 2, 3, 4]);
  expect(floatsOf(pairs.flat())).toEqual([1, 2, 3, 4]);
  expect(floatsOf([pairs, [[5, 6]]])).toEqual([1, 2, 3, 4, 5, 6, 0, 0]);
});

test("halves round to nearest even, at and around every one of them", () => {
  const halves = [...new Float16Array(Uint16Array.from(times(0x7c01, (bits) => bits)).buffer)];
  const values = halves.flatMap((half, index) =>
    [0, 0.499, 0.5, 0.501].map(
      (share) =>
        -(half + share * ((index === 0x7bff ? 65536 : (halves[index + 1] ?? 0)) - half) || half),
    ),
  );
  const packed = Buffer.from(pack({ type: "half", size: 2 }, values));
  expect(packed.equals(Buffer.from(Float16Array.from(values).buffer))).toBe(true);
  expect([
    ...new Uint16Array(
      pack({ type: "bfloat", size: 2 }, [1, 1 + 2 ** -8, 1 + 3 * 2 ** -8, 1e39]).buffer,
    ),
  ]).toEqual([0x3f80, 0x3f80, 0x3f82, 0x7f80]);
});

test.each([
  [{ turned: 1 }, /Scene has no member turned/],
  [{ way: [1, 2] }, /Scene.way is a float3/],
  [{ lights: [{}, {}, {}] }, /Scene.lights has 2 elements, not 3/],
  [{ lights: [{ on: "yes" }] }, /Scene.lights\[0\].on is a bool/],
])("%j is refused", (value, message) => {
  expect(() => pack(scene, value)).toThrow(message);
});

import { expect, test } from "@jest/globals";
import { CommandBuffer, emptyCommand } from "../support/commands.js";
import { describeCorpus } from "../support/corpus.js";
import { addressOf, dispatch } from "../support/harness.js";
import { seeded, times } from "../support/random.js";
import { packStruct } from "../support/types.js";

const random = seeded(1);
const chunks = times(40, (index) => ({
  offset: 64 * index,
  vertexCount: index % 7 === 0 ? 0 : 3 * index,
  ...{ originX: random.int(-90, 90), originY: random.int(-90, 90), originZ: random.int(-90, 90) },
  lodLevel: index % 6,
}));
const originOf = ({ originX, originY, originZ }) => [originX, originY, originZ];

/** A cube of 100 around the origin, which a chunk's sphere of 24 must touch. */
const planes = Float32Array.from(
  [0, 1, 2].flatMap((axis) => [1, -1].flatMap((sign) => [0, 0, 0, 50].with(axis, sign))),
);
const visible = chunks.filter(
  (chunk) => chunk.vertexCount > 0 && originOf(chunk).every((value) => Math.abs(value + 8) <= 74),
);
const vertices = new Uint8Array(64 * chunks.length);

const chunkBytes = 24;
const inputsFor = (kernel) =>
  Uint8Array.from(
    chunks.flatMap((chunk) => [
      ...new Uint8Array(packStruct(kernel, 0, chunk).buffer, 0, chunkBytes),
    ]),
  );

/** Where one list of draws goes. */
function drawList() {
  const list = { commands: new CommandBuffer(chunks.length, 2), holder: new Uint32Array(2) };
  const pointer = { at: list.holder, to: list.commands.words };
  return { ...list, pointer, uniforms: new Float32Array(4 * chunks.length) };
}

/** Threads take their places in any order. */
function expectDraws({ commands, uniforms }, count, wanted) {
  expect(count).toBe(wanted.length);
  const order = times(count, (index) =>
    wanted.find(({ vertexCount }) => vertexCount === commands.read(index).draw[0]),
  );
  expect(new Set(order)).toEqual(new Set(wanted));
  order.forEach((chunk, index) => {
    const own = uniforms.subarray(4 * index, 4 * index + 3);
    expect([...own]).toEqual(originOf(chunk));
    expect(commands.read(index)).toEqual({
      ...emptyCommand(2),
      draw: [chunk.vertexCount, 1, 0, 0],
      primitiveType: 3,
      buffers: [addressOf(vertices.subarray(chunk.offset)), addressOf(own)],
    });
  });
  expect(commands.read(count)).toEqual(emptyCommand(2));
}

describeCorpus("renderr/shaders.metallib", (translate) => {
  const grid = { threads: chunks.length, threadgroupSize: 8 };

  test("cull_and_encode draws the chunks in the frustum", async () => {
    const kernel = translate("cull_and_encode");
    const [list, count] = [drawList(), new Uint32Array(1)];
    const buffers = [inputsFor(kernel), planes, count, list.uniforms, list.holder, vertices];
    await dispatch(kernel, { ...grid, buffers, pointers: [list.pointer] });
    expect(visible.length).toBeGreaterThan(10);
    expectDraws(list, count[0], visible);
  });

  test("cull_and_encode_multi_lod sorts them into six command buffers", async () => {
    const kernel = translate("cull_and_encode_multi_lod");
    const [lists, counts] = [times(6, drawList), new Uint32Array(6)];
    const buffers = [
      ...[inputsFor(kernel), planes, new Float32Array(4), counts],
      ...lists.map(({ uniforms }) => uniforms),
      ...lists.map(({ holder }) => holder),
      ...[vertices, Uint32Array.of(chunks.length)],
    ];
    await dispatch(kernel, { ...grid, buffers, pointers: lists.map(({ pointer }) => pointer) });
    lists.forEach((list, level) =>
      expectDraws(
        list,
        counts[level],
        visible.filter(({ lodLevel }) => lodLevel === level),
      ),
    );
  });
});

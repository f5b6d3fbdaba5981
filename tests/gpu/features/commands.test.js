import { expect, test } from "@jest/globals";
import { device, kernel, load, threadId } from "../support/air.js";
import { CommandBuffer, emptyCommand } from "../support/commands.js";
import { addressOf, dispatch } from "../support/harness.js";
import { picture } from "../support/texture.js";
import { translate } from "../support/translate.js";
import { cleared, render } from "./render.js";

const encoder = (body) =>
  kernel({
    args: [device("holder", "ulong"), device("data"), threadId],
    body: `${load("%commands", "ptr addrspace(1)", "%holder", 0)}
      ${load("%pipeline", "ptr addrspace(1)", "%holder", 1)}
      %own = getelementptr i32, ptr addrspace(1) %data, i32 %id
      ${body}
      ret void`,
  });
const command = (name, rest = "") =>
  `call void @air.${name}(ptr addrspace(1) %commands, i32 %id${rest && `, ${rest}`})`;
const words = (...values) => values.map((value) => `i32 ${value}`).join(", ");
const pipeline = 0x123456789abn;
const data = new Uint32Array(4);

function encode(body, commands, threads = 2, more = []) {
  const holder = BigUint64Array.of(0n, pipeline);
  const pointers = [{ at: holder, to: commands.words }, ...more];
  return dispatch(translate(encoder(body)), { buffers: [holder, data], pointers, threads });
}

const draw = (...values) => command("draw_primitives_render_command", words(...values));
const drawIndexed = (type, count, ...rest) =>
  command(
    `draw_indexed_primitives_render_command.p1${type}`,
    `${words(3, count)}, ptr addrspace(1) %own, ${words(...rest)}`,
  );
const vertexBuffer = (slot, stride = -1) =>
  command(
    "set_vertex_buffer_render_command.p1i8",
    `ptr addrspace(1) %own, i64 ${stride}, i32 ${slot}`,
  );

test("a render command keeps its draw, its pipeline and its buffers", async () => {
  const commands = new CommandBuffer(2, 2, 1);
  await encode(
    `${drawIndexed("i16", 9, 9, 9, 9)}
    ${command("set_pipeline_state_render_command", "ptr addrspace(1) %pipeline")}
    ${vertexBuffer(1)}
    ${command("set_fragment_buffer_render_command.p1i8", "ptr addrspace(1) %data, i32 0")}
    ${draw(4, 5, 6, 7, "%id")}`,
    commands,
  );
  expect(commands.read(1)).toMatchObject({
    draw: [6, 7, 5, 1],
    indexedDraw: [0, 0, 0, 0, 0],
    primitiveType: 4,
    pipeline,
    buffers: [0n, addressOf(data) + 4n, addressOf(data)],
  });
});

test.each([
  ["i16", 2],
  ["i32", 4],
])("an indexed draw of %s replaces a plain one", async (type, indexBytes) => {
  const commands = new CommandBuffer(2, 0);
  await encode(`${draw(0, 9, 9, 9, 9)}\n${drawIndexed(type, 6, 2, -3, 8)}`, commands);
  expect(commands.read(1)).toEqual({
    ...emptyCommand(0),
    indexedDraw: [6, 2, 0, -3 >>> 0, 8],
    primitiveType: 3,
    indexBuffer: addressOf(data) + 4n,
    indexBytes,
  });
});

test.each([
  ["i16", [0, 2, 4]],
  ["i32", [0, 1, 2]],
])("the first index of %s counts from the bound buffer", async (type, firsts) => {
  const commands = new CommandBuffer(3, 0);
  await encode(drawIndexed(type, 6, 1, 0, 0), commands, 3, [
    { at: commands.boundIndices, to: data },
  ]);
  expect([0, 1, 2].map((index) => commands.read(index).indexedDraw[2])).toEqual(firsts);
});

test.each([
  ["set", 1],
  ["clear", 0],
])("a compute command keeps its grid (%s barrier)", async (verb, barrier) => {
  const commands = new CommandBuffer(2, 1);
  commands.at(1, 76)[0] = 7;
  await encode(
    `%size = call i32 @air.get_size_command_buffer(ptr addrspace(1) %commands)
    %grid = insertelement <3 x i32> <i32 0, i32 3, i32 4>, i32 %size, i32 0
    ${command("concurrent_dispatch_threadgroups_compute_command", "<3 x i32> %grid, <3 x i32> <i32 5, i32 6, i32 7>")}
    ${command("set_kernel_buffer_compute_command.p1i8", "ptr addrspace(1) %own, i32 0")}
    ${command("set_pipeline_state_compute_command", "ptr addrspace(1) %pipeline")}
    ${command(`${verb}_barrier_compute_command`)}`,
    commands,
  );
  expect(commands.read(1)).toEqual({
    ...emptyCommand(1),
    ...{ dispatch: [2, 3, 4], threadgroupSize: [5, 6, 7], barrier, pipeline },
    buffers: [addressOf(data) + 4n],
  });
});

test("a reset clears one command, and nothing is written beyond a count", async () => {
  const commands = new CommandBuffer(3, 1);
  commands.at(0).fill(7);
  commands.words[0] = 2;
  const last = commands.read(2);
  await encode(`${command("reset_render_command")}\n${vertexBuffer(1)}`, commands, 3);
  expect([0, 1, 2].map((index) => commands.read(index))).toEqual([
    emptyCommand(1),
    emptyCommand(1),
    last,
  ]);
});

test("Vulkan draws the commands as they stand", async () => {
  // A triangle over each corner's pixel.
  const corners = [
    [-1, 1],
    [0.5, 1],
    [-1, -0.5],
    [0.5, -0.5],
  ];
  const positions = corners.flatMap(([x, y]) => [x, y, 0, 1, x + 0.6, y, 0, 1, x, y - 0.6, 0, 1]);
  const drawn = async (state) =>
    picture(await render({ positions, ...state }), ([red]) => (red === cleared ? "." : "#"));
  const commands = new CommandBuffer(2, 0);

  await encode(draw(3, 3, 6, 1, 0), commands);
  expect(await drawn({ indirect: commands.at(1) })).toEqual(["...#", "....", "....", "#..."]);
  await encode(drawIndexed("i16", 3, 1, 6, 0), commands);
  const indexed = { indirect: commands.at(1, 16), indices: Uint16Array.of(3, 4, 5, 0, 1, 2) };
  expect(await drawn(indexed)).toEqual(["....", "....", "....", "...#"]);
  // The fourth thread's indices start at the seventh of the bound buffer.
  const four = new CommandBuffer(4, 0);
  await encode(drawIndexed("i16", 3, 1, 0, 0), four, 4, [{ at: four.boundIndices, to: data }]);
  const indices = Uint16Array.of(0, 1, 2, 0, 1, 2, 3, 4, 5);
  expect(await drawn({ indirect: four.at(3, 16), indices })).toEqual([
    "...#",
    "....",
    "....",
    "....",
  ]);
});

test.each([
  ["WGSL", draw(3, 0, 3, 1, 0), { target: "wgsl" }, /no indirect command buffers.*not-in-webgpu/],
  ["a stride", vertexBuffer(0, 12), {}, /stride.*unsupported-intrinsic/],
  [
    "a copy",
    command("copy_render_command", "ptr addrspace(1) %commands, i32 0"),
    {},
    /copy_render_command/,
  ],
])("%s is refused by name", (_, body, options, message) => {
  expect(() => translate(encoder(body), options)).toThrow(message);
});

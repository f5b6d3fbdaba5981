import { describe, expect, test } from "@jest/globals";
import { createTranslator } from "metal2vulkan";
import {
  attribute,
  builtin,
  constant,
  device,
  load,
  store,
  varyingIn,
  varyingOut,
} from "../support/air.js";
import { expectClose } from "../support/compare.js";
import { draw } from "../support/harness.js";
import { texelAt, texture2d } from "../support/texture.js";
import { translate, translator } from "../support/translate.js";
import { float4, render, stages } from "./render.js";

const names = { vertex: "vs", fragment: "fs" };
const open = (functions) => translator.open(stages(functions));
const located = (variables) =>
  Object.fromEntries(variables.filter((it) => !it.builtin).map((it) => [it.name, it.location]));

describe("link", () => {
  // `costly` comes from an attribute, a buffer, a loop and a local array.
  const vertex = {
    args: [constant("weights", "float"), device("log", "float"), attribute("turns", "uint", 1)],
    outputs: ["costly", "first", "ignored", "second"].map((name) => varyingOut(name, "float")),
    body: `entry:
      %history = alloca [8 x float]
      br label %loop
    loop:
      %turn = phi i32 [0, %entry], [%next, %loop]
      ${load("%weight", "float", "%weights", "%turn", 2)}
      ${store("%weight", "float", "%history", "%turn", 0)}
      %next = add i32 %turn, 1
      %more = icmp ule i32 %next, %turns
      br i1 %more, label %loop, label %done
    done:
      ${load("%costly", "float", "%history", "%turns", 0)}
      %first = fadd float 1.0, 0.0
      %ignored = fadd float 2.0, 0.0
      %second = fadd float 3.0, 0.0
      ${store("%second", "float", "%log", 0)}`,
  };
  const fragment = {
    args: ["second", "ignored", "absent", "first"].map((name) => varyingIn(name, "float")),
    body: `%unused = fmul float %ignored, %absent\n${float4("color", "%first", "%second")}`,
  };

  test("drops what is never read with all that computed it, and keeps the stores", async () => {
    const modules = open({ vertex, fragment }).link(names);
    const { inputs, outputs, bindings } = modules.vertex.reflection;
    expect(located(outputs)).toEqual({ second: 0, first: 1 });
    expect(located(modules.fragment.reflection.inputs)).toEqual({ second: 0, first: 1 });
    expect(located(inputs)).toEqual({ position: 0 });
    expect(bindings.map(({ name }) => name)).toEqual(["log"]);
    expect(open({ vertex, fragment }).link(names, { target: "spvasm" }).vertex.code).not.toMatch(
      /OpLoopMerge/,
    );

    const log = new Float32Array(1);
    const target = await render({ modules, vertex: { buffers: { 1: log } } });
    expectClose([...texelAt(target, 1, 1), ...log], [1, 3, 0, 0, 3], { absolute: 1e-6 });
  });

  test("keeps all that a varying that is read needs", async () => {
    const reading = { args: [varyingIn("costly", "float")], body: float4("color", "%costly") };
    const target = await render({
      modules: open({ vertex, fragment: reading }).link(names),
      vertex: {
        buffers: [Float32Array.of(5, 6, 7), new Float32Array(1), Uint32Array.of(2, 2, 2)],
      },
      attributes: { 1: { format: "uint", bufferIndex: 2 } },
      layouts: { 2: { stride: 4 } },
    });
    expectClose(texelAt(target, 1, 1), [7, 0, 0, 0], { absolute: 1e-5 });
  });

  test("matches names across two libraries", async () => {
    const library = open({ fragment });
    const modules = open({ vertex }).link({ vertex: "vs", fragment: { library, name: "fs" } });
    const target = await render({ modules, vertex: { buffers: { 1: new Float32Array(1) } } });
    expectClose(texelAt(target, 2, 0), [1, 3, 0, 0], { absolute: 1e-6 });
  });

  test("gives one layout for both stages", () => {
    const tinted = {
      args: [varyingIn("first", "float"), constant("tint", "float")],
      body: `${load("%own", "float", "%tint", 0, 2)}\n${float4("color", "%first", "%own")}`,
    };
    const library = open({ vertex, fragment: tinted });
    const buffer = { descriptorType: "storage_buffer", count: 1 };
    expect(library.link(names, { unalignedBuffers: [0] }).layout).toEqual({
      schemaVersion: 1,
      sets: [
        { bindings: [{ name: "log", stage: "vertex", binding: 1, ...buffer }] },
        { bindings: [{ name: "tint", stage: "fragment", binding: 0, ...buffer }] },
      ],
      pushConstantRanges: [{ stage: "fragment", offset: 64, size: 4 }],
      varyings: [{ name: "first", key: "user(first)", type: "float", location: 0 }],
    });
    const inOneSet = (bufferBase) => ({ bindings: { fragment: { set: 0, bufferBase } } });
    expect(library.link(names, inOneSet(2)).layout.sets).toHaveLength(1);
    expect(() => library.link(names, inOneSet(1))).toThrow(
      /'log' of 'vs' and 'tint' of 'fs'.*binding-collision/,
    );
  });

  test("gives each stage the shared constants and its own", async () => {
    const read = (result) => `%${result} = load float, ptr addrspace(2) @SCALE.value`;
    const library = open({
      constants: [["SCALE", "float"]],
      vertex: { outputs: [varyingOut("passed", "float")], body: read("passed") },
      fragment: {
        args: [varyingIn("passed", "float")],
        body: `${read("own")}\n${float4("color", "%passed", "%own")}`,
      },
    });
    const modules = library.link(
      { vertex: "vs", fragment: { name: "fs", constants: { SCALE: 3 } } },
      { constants: { SCALE: 2 } },
    );
    expectClose(texelAt(await render({ modules }), 0, 0), [2, 3, 0, 0], { absolute: 1e-6 });
  });

  test.each(["SCALE", "0", "00"])(
    "a shared constant %p need be in only one library",
    async (key) => {
      const library = open({
        fragment: { args: [varyingIn("passed", "float")], body: float4("color", "%passed", "1.0") },
      });
      const body = "%passed = load float, ptr addrspace(2) @SCALE.value";
      const modules = open({
        constants: [["SCALE", "float"]],
        vertex: { outputs: [varyingOut("passed", "float")], body },
      }).link({ vertex: "vs", fragment: { library, name: "fs" } }, { constants: { [key]: 2 } });
      expectClose(texelAt(await render({ modules }), 0, 0), [2, 1, 0, 0], { absolute: 1e-6 });
    },
  );

  test("lets each stage say how its own slots are bound", () => {
    const reading = (result) => ({
      args: [constant("tint", "float")],
      body: load(`%${result}`, "float", "%tint", 0, 2),
    });
    const own = reading("own");
    const library = open({
      vertex: { ...reading("passed"), outputs: [varyingOut("passed", "float")] },
      fragment: {
        args: [...own.args, varyingIn("passed", "float")],
        body: `${own.body}\n${float4("color", "%passed", "%own")}`,
      },
    });
    const unaligned = (...call) =>
      library.link(...call).layout.pushConstantRanges.map(({ stage }) => stage);
    const shared = { unalignedBuffers: [0] };
    expect(unaligned(names, shared)).toEqual(["vertex", "fragment"]);
    expect(unaligned({ ...names, vertex: { name: "vs", ...shared } })).toEqual(["vertex"]);
    expect(unaligned({ ...names, vertex: { name: "vs", unalignedBuffers: [] } }, shared)).toEqual([
      "fragment",
    ]);
  });

  const generated = (role, type, key, ...rest) =>
    builtin("uv", type, role, `generated(${key})`, ...rest);

  test.each([
    [
      "missing",
      varyingOut("other", "float"),
      varyingIn("uv", "half"),
      /'fs' reads 'half uv \[\[user\(uv\)\]\]', which the vertex function 'vs' does not write.*'float other/,
    ],
    [
      "of another type",
      varyingOut("uv", "float"),
      varyingIn("uv", "half"),
      /'fs' reads 'half uv.*', but the vertex function 'vs' writes 'float uv/,
    ],
    [
      "of another type under a generated key",
      generated("vertex_output", "float", "2uvf"),
      generated("fragment_input", "half", "2uvDh", "air.flat"),
      /'fs' reads 'half uv', but the vertex function 'vs' writes 'float uv'/,
    ],
  ])("names both sides of a varying that is %s", (_, output, input, message) => {
    const library = open({
      vertex: { outputs: [output], body: `%${output.name} = fadd float 1.0, 0.0` },
      fragment: {
        args: [input],
        body: `%wide = fpext half %uv to float\n${float4("color", "%wide")}`,
      },
    });
    expect(() => library.link(names)).toThrow(message);
  });

  test("refuses a library that is closed or that another translator opened", async () => {
    const foreign = (await createTranslator()).open(stages({}));
    const closed = open({});
    closed.close();
    const linkWith = (library) => () =>
      open({}).link({ vertex: "vs", fragment: { library, name: "fs" } });
    expect(linkWith(foreign)).toThrow(/one translator/);
    expect(linkWith({})).toThrow(/one translator/);
    expect(linkWith(closed)).toThrow(/closed/);
  });

  test.each([[[]], [["vs", "fs"]], [[{ vertex: "vs" }]], [[{ vertex: "vs", fragment: null }]]])(
    "says what it takes when it is called with %j",
    (call) => expect(() => open({}).link(...call)).toThrow(/\{ vertex, fragment \}/),
  );
});

test.each([true, false])(
  "a passthrough shader feeds its fragment function (flipY: %s)",
  async (flipY) => {
    const source = stages({
      vertex: { outputs: [varyingOut("another", "float")], body: "%another = fadd float 1.0, 0.0" },
      fragment: {
        args: [varyingIn("count", "int", ["air.flat"]), varyingIn("place", "float4")],
        body: `%number = sitofp i32 %count to float
        %color = insertelement <4 x float> %place, float %number, i32 2`,
      },
    });
    const target = texture2d("rgba32Float", 4, 4);
    await draw({
      vertex: translate(source, { passthrough: true, flipY }, "fs"),
      fragment: translate(source, {}, "fs"),
      colors: [{ texture: target, clear: [9, 9, 9, 9] }],
      ...(flipY ? {} : { viewports: [[0, 4, 4, -4]] }),
      cull: "back",
      count: 3,
    });
    const expected = texture2d("rgba32Float", 4, 4, (x, y) => [(x + 0.5) / 4, (y + 0.5) / 4, 0, 1]);
    expectClose(target.data, expected.data, { absolute: 1e-6 });
  },
);

// Inputs of a fragment function that a function constant switches on.
import { expect, test } from "@jest/globals";
import { builtin, device, enabledBy, varyingOut } from "../support/air.js";
import { texelAt } from "../support/texture.js";
import { translate } from "../support/translate.js";
import { float4, render, stages } from "./render.js";

const switches = {
  constants: [["A", "bool"]],
  globals: `@on = internal addrspace(2) global i8 0
    @off = internal addrspace(2) global i8 0
    define internal void @initialize() section "air.static_init" {
      %given = load i8, ptr addrspace(2) @A.value
      %on = call i8 @air.normalize_function_constant_predicate.i8(i8 %given)
      store i8 %on, ptr addrspace(2) @on
      %off = xor i8 %on, 1
      store i8 %off, ptr addrspace(2) @off
      ret void
    }`,
};

const readSwitch = `%byte = load i8, ptr addrspace(2) @on
  %on = icmp ne i8 %byte, 0`;

const modulesOf = (source, options) => ({
  vertex: translate(source, options, "vs"),
  fragment: translate(source, options, "fs"),
});

test("a constant that chooses the interpolation must be given", async () => {
  const input = (name, ...mode) => builtin(name, "float", "fragment_input", "user(x)", ...mode);
  const source = stages({
    ...switches,
    vertex: {
      outputs: [varyingOut("x", "float")],
      body: "%x = extractelement <4 x float> %position, i32 0",
    },
    fragment: {
      args: [
        enabledBy("on", input("flat", "air.flat")),
        enabledBy("off", input("smooth", "air.center", "air.perspective")),
      ],
      body: `${readSwitch}
        %x = select i1 %on, float %flat, float %smooth
        ${float4("color", "%x")}`,
    },
  });
  expect(() => translate(source, {}, "fs")).toThrow(/interpolation of input 0 depends on/);
  const lastOfRow = async (A) =>
    texelAt(await render({ modules: modulesOf(source, { constants: { A } }) }), 3, 1)[0];
  expect(await lastOfRow(true)).toBe(-1);
  expect(await lastOfRow(false)).toBeCloseTo(0.75, 5);
});

test("a constant that makes a function run for each sample must be given", async () => {
  const source = stages({
    ...switches,
    fragment: {
      args: [enabledBy("on", builtin("sample", "uint", "sample_id")), device("runs")],
      body: `%before = call i32 @air.atomic.global.add.u.i32(ptr addrspace(1) %runs, i32 1, i32 0, i32 2, i1 true)
        ${float4("color", "1.0")}`,
    },
  });
  expect(() => translate(source, {}, "fs")).toThrow(/runs for each sample depends on/);
  async function runs(options, samples) {
    const counter = new Uint32Array(1);
    const data = new Float32Array(64 * samples);
    await render({
      modules: modulesOf(source, options),
      colors: [{ texture: { format: "rgba32Float", size: [4, 4], samples, data } }],
      fragment: { state: { buffers: [counter] } },
    });
    return counter[0];
  }
  expect(await runs({ constants: { A: true } }, 4)).toBe(64);
  // A pixel on an edge that clipping makes runs once for each side.
  expect(await runs({ constants: { A: false } }, 4)).toBeLessThan(32);
  expect(await runs({ sampleCount: 1 }, 1)).toBe(16);
});

import { expect, test } from "@jest/globals";
import { expectClose } from "../support/compare.js";
import { dispatch } from "../support/harness.js";
import { seeded, times } from "../support/random.js";
import { translate } from "../support/translate.js";
import { cooperativeProgram, divergentProgram } from "./control-flow.js";
import { isIrreducible } from "./graph.js";
import { maskedProgram } from "./masks.js";
import { property } from "./property.js";

async function check({ source, state, expected }) {
  await dispatch(translate(source), state);
  expectClose(state.buffers[0], expected, {});
}

property("control-flow", divergentProgram, check);
property("barriers", cooperativeProgram, check);
property("masks", maskedProgram, check);

test.each([
  ["control-flow", divergentProgram],
  ["barriers", cooperativeProgram],
])("the %s programs include irreducible graphs, switches and calls", (_, generate) => {
  const programs = times(50, (index) => generate(seeded(index + 1)));
  const count = (has) => programs.filter(has).length;
  expect(count(({ blocks }) => isIrreducible(blocks))).toBeGreaterThanOrEqual(5);
  expect(count(({ blocks }) => !isIrreducible(blocks))).toBeGreaterThanOrEqual(5);
  expect(count(({ source }) => source.includes("switch i64"))).toBeGreaterThanOrEqual(5);
  expect(count(({ source }) => source.includes("call i32 @helper"))).toBeGreaterThanOrEqual(5);
});

import { expect, test } from "@jest/globals";
import { workspace } from "./support/run.js";
import { bitcode, example, inCheckout, metallib } from "./support/shaders.js";

test("300 damaged files each end in valid output or a diagnostic, and harm nothing", () => {
  const space = workspace({
    "kernels.metallib": metallib(["saxpy", "reduce"].map((name) => [name, bitcode(example(name))])),
    "sprite.air": bitcode(example("sprite")),
    "reduce.ll": example("reduce"),
  });
  const args = [inCheckout("tests/tools/corrupt.js"), space.folder, "--cases", "300", "--json"];
  const { status, stdout } = space.spawn(process.execPath, [...args, "--jobs", "1"]);
  const results = JSON.parse(stdout);
  expect(results.filter(({ fault }) => fault)).toEqual([]);
  expect({ status, runs: results.length }).toEqual({ status: 0, runs: 600 });

  const outcomes = (checked) =>
    results.filter(({ checkHashes }) => checkHashes === checked).map(({ outcome }) => outcome);
  const reached = ["translated", "truncated", "invalid-bitcode", "invalid-text", "crashed"];
  expect(outcomes(false)).toEqual(expect.arrayContaining(reached));
  expect(outcomes(false)).not.toContain("hash-mismatch");
  expect(outcomes(true)).toContain("hash-mismatch");
}, 300_000);

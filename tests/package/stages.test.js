/** Tessellation, meshes and tiles from the command line, and their reflection's schema. */
import { expect, test } from "@jest/globals";
import { validate, workspace } from "./support/run.js";
import { schemaErrors } from "./support/schema.js";
import { vulkanStages as source } from "./support/stages.js";

test("each flag reaches its stage", () => {
  const { run, json, read } = workspace({ in: source });
  const flags =
    "--payload-length 32 --per-primitive other --tile-size 16,8 --imageblock-attachments 3 " +
    "--tessellation controlPoints=9 --tessellation factorScale=true --tessellation partitionMode=integer";
  expect(run(`in -o out ${flags}`)).toMatchObject({ status: 0, stderr: "" });
  const expected = {
    object: { stage: "object", payload: { length: 32 } },
    mesh: { stage: "mesh", outputs: [{ name: "shade", perPrimitive: true }] },
    patch: { tessellation: { controlPoints: 9 }, pushConstants: [{ role: "factor_scale" }] },
    fragment: { requires: { extensions: [] } },
    tile: { tile: { size: [16, 8] }, imageblock: { attachments: [3] } },
  };
  for (const [name, reflection] of Object.entries(expected)) {
    expect(json(`out/${name}.json`)).toMatchObject(reflection);
    expect(schemaErrors(json(`out/${name}.json`))).toEqual([]);
    validate(read(`out/${name}.spv`));
  }
});

test("--stage selects object functions, and link takes a mesh function", () => {
  const { run, list } = workspace({ in: source });
  expect(run("in -o a --stage object").status).toBe(0);
  expect(list()).toEqual(["a/object.json", "a/object.spv", "in"]);
  const reports = JSON.parse(run("link in --vertex mesh --fragment fragment --json").stdout);
  expect(reports).toMatchObject([
    { stage: "mesh" },
    { reflection: { inputs: [{ perPrimitive: true }] } },
  ]);
});

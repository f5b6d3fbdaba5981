/** Tessellation, meshes and tiles from the command line, and their reflection's schema. */
import { expect, test } from "@jest/globals";
import { grid, mesh, payload, set, varying } from "../gpu/features/meshes.js";
import { airModule, builtin, color, named, varyingIn } from "../gpu/support/air.js";
import { validate, workspace } from "./support/run.js";
import { schemaErrors } from "./support/schema.js";

const pixel = `!"air.struct_type_info", !{i32 0, i32 4, i32 0, !"uint", !"count"}`;
const source = airModule({
  functions: [
    {
      stage: "object",
      name: "object",
      args: [payload(4), grid],
      body: "store i32 1, ptr addrspace(6) %payload\nret void",
    },
    {
      stage: "mesh",
      name: "mesh",
      args: [
        mesh({
          primitive: [varying("shade", "float4", "mesh_primitive_data", 0)],
          vertices: 3,
          primitives: 1,
        }),
      ],
      body: `${set("primitive_data.v4f32", "i32 0", "i32 0", "<4 x float> zeroinitializer")}\nret void`,
    },
    {
      stage: "vertex",
      name: "patch",
      attributes: [`!{!"air.patch", !"quad"}`],
      outputs: [builtin("position", "float4", "position")],
      body: "%position = freeze <4 x float> zeroinitializer\nreturn",
    },
    {
      stage: "fragment",
      name: "fragment",
      args: [varyingIn("shade", "float4", ["air.flat"])],
      outputs: [color("shade", "float4", 0)],
      body: "return",
    },
    {
      stage: "kernel",
      name: "tile",
      args: [
        {
          name: "block",
          llvm: "ptr addrspace(4)",
          metadata: () =>
            `!"air.imageblock", !"explicit", ${pixel}, ${named("imageblock", "block")}`,
        },
      ],
      body: `%at = call ptr addrspace(4) @air.imageblock_data(<2 x i16> zeroinitializer, i32 0, i16 0)
        store i32 1, ptr addrspace(4) %at
        ret void`,
    },
  ],
});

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

// Further inputs and effects, on the command line and through a worker.

import { describe, expect, test } from "@jest/globals";
import { createTranslator } from "metal2vulkan";
import { createTranslator as createAsyncTranslator } from "metal2vulkan/worker";
import { airModule, device, kernel } from "../gpu/support/air.js";
import { effect, input } from "../gpu/support/effects.js";
import { handle, visible, withCallee } from "../gpu/support/linking.js";
import { validate, workspace } from "./support/run.js";
import { schemaErrors } from "./support/schema.js";
import { bitcode } from "./support/shaders.js";

const caller = kernel({
  globals: "declare i32 @scaled(i32)",
  args: [device("out"), handle("table", "visible_function_table")],
  body: `%function = call ptr @air.get_function_pointer_visible_function_table(ptr addrspace(1) %table, i32 0)
    %first = call i32 %function(i32 1)
    %second = call i32 @scaled(i32 %first)
    store i32 %second, ptr addrspace(1) %out
    ret void`,
});
const filters = airModule({
  functions: [visible("twice", "%y = shl i32 %x, 1"), visible("next", "%y = add i32 %x, 1")],
});
const math = airModule({
  functions: [],
  constants: [["factor", "uint"]],
  globals: `define i32 @scaled(i32 %x) {
    %factor = load i32, ptr addrspace(2) @factor.value
    %y = mul i32 %x, %factor
    ret i32 %y
  }`,
});
const translator = await createTranslator();
const bytesOf = ({ code }) => Buffer.from(code.buffer);

describe("libraries", () => {
  const files = { "app.ll": caller, "filters.air": bitcode(filters), "math.ll": math };
  const both = "app.ll --library filters.air --library math.ll";
  const options = { linkedFunctions: ["next"], constants: { factor: 3 } };
  const libraries = [files["filters.air"], math];
  const expected = translator.open(caller, { libraries }).translate("test", options);

  test("the command line gives what the API does", () => {
    const space = workspace(files);
    expect(space.run(`${both} --linked-function next --constant factor=3 -o out/`).status).toBe(0);
    expect(space.read("out/test.spv")).toEqual(bytesOf(expected));
    expect(space.json("out/test.json").linkedFunctions).toEqual([{ name: "next", id: 1 }]);
    expect(schemaErrors(expected.reflection)).toEqual([]);
  });

  test("so does a worker", async () => {
    const workers = await createAsyncTranslator({ jobs: 1 });
    try {
      const library = await workers.open(caller, { libraries });
      expect(bytesOf(await library.translate("test", options))).toEqual(bytesOf(expected));
    } finally {
      workers.close();
    }
  });

  test("each worker of the command line's pool has the libraries", () => {
    const names = Array.from({ length: 40 }, (_, index) => `app${index}`);
    const space = workspace({
      ...files,
      ...Object.fromEntries(names.map((name) => [`in/${name}.ll`, caller])),
    });
    const flags = "--linked-function next --constant factor=3 --jobs 2 -o out/";
    expect(space.run(`${both.replace("app.ll", "in/")} ${flags}`).status).toBe(0);
    for (const name of names) expect(space.read(`out/${name}/test.spv`)).toEqual(bytesOf(expected));
  });

  test("they count towards the limit on an input's size", () => {
    const part = new Uint8Array(2 ** 24);
    expect(() => translator.open(caller, { libraries: Array(64).fill(part) })).toThrow(
      /1 GiB.*too-large/,
    );
  });

  test("the command line leaves out what only others call, unless it is named", () => {
    const space = workspace({ "all.ll": withCallee });
    expect(space.run("all.ll -o out/")).toMatchObject({
      status: 0,
      stdout: "PASS: translated 1 function to out/, and left out 1 that only others call\n",
      stderr: "",
    });
    expect(space.json("out/test.json").name).toBe("test");
    expect(space.run("all.ll --entry test --entry twice -o out/")).toMatchObject({
      status: 2,
      stderr: expect.stringMatching(/twice.*not-an-entry-point/),
    });
  });

  test("a line map changes no code", () => {
    const library = translator.open(caller, { libraries });
    const mapped = library.translate("test", { ...options, lineMap: true });
    expect(mapped.code).toEqual(expected.code);
  });

  test.each([
    ["app.ll -o out/", 2, /'scaled'.*--library.*unresolved-symbol/],
    ["app.ll --library absent.air -o out/", 1, /absent\.air.*io-error/],
    ["app.ll --library - -o out/", 1, /must be a file/],
    [`${both} --linked-function last -o out/`, 1, /'last'.*unknown-function/],
    [`${both} -o out.spv --emit-meta math.ll`, 1, /math\.ll/],
    ["filters.air -o out/", 2, /not-an-entry-point/],
  ])("%s ends with %d", (args, status, message) => {
    const space = workspace(files);
    expect(space.run(args)).toMatchObject({ status, stderr: expect.stringMatching(message) });
    expect(space.list()).toEqual(Object.keys(files));
  });
});

describe("effects", () => {
  const body = "%result = fadd <4 x half> %color, %color";
  const point = input("point", "float2");
  const swiftUi = effect({ args: [point, input("color", "half4")], result: "half4", body });
  const coreImage = effect({
    stage: "ci",
    args: [input("color", "half4"), input("place.coerce", "float2")],
    result: "half4",
    body,
  });
  const shift = effect({
    args: [point],
    result: "float2",
    body: "%result = fneg <2 x float> %point",
  });

  test.each([
    ["--effect-fill", swiftUi, { effect: { fill: true } }],
    ["--effect-scale 2.5", shift, { effect: { scale: 2.5 } }],
    [
      "--effect-image color --no-effect-destination",
      coreImage,
      { effect: { images: ["color"], destination: false } },
    ],
    ["--stage passthrough", swiftUi, { passthrough: true }],
  ])("%s", (flags, source, options) => {
    const library = translator.open(source);
    const expected = library.translate("test", options);
    const { status, bytes } = workspace({ "in.ll": source }).run(`in.ll ${flags} -o -`);
    expect({ status, bytes }).toEqual({ status: 0, bytes: bytesOf(expected) });
    expect(bytes).not.toEqual(bytesOf(library.translate("test")));
    expect(schemaErrors(expected.reflection)).toEqual([]);
    validate(bytes);
  });
});

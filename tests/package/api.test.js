import { readFileSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { describe, expect, test } from "@jest/globals";
import { createTranslator, TranslationError } from "metal2vulkan";
import { thrownBy, validate } from "./support/run.js";
import { schemaErrors } from "./support/schema.js";
import * as shaders from "./support/shaders.js";

const { bitcode, example, metallib } = shaders;
const translator = await createTranslator();
const codeOf = (action) => thrownBy(action).diagnostics[0].code;

describe("createTranslator", () => {
  const path = shaders.inCheckout("dist/core.wasm");
  test.each([
    ["a path", () => path],
    ["a file URL", () => pathToFileURL(path)],
    ["bytes", () => readFileSync(path)],
    ["a module", () => new WebAssembly.Module(readFileSync(path))],
    ["an options object", () => ({ wasm: pathToFileURL(path).href })],
  ])("takes %s", async (_, source) => {
    const library = (await createTranslator(source())).open(example("saxpy"));
    expect(library.translate("saxpy").code[0]).toBe(shaders.spirvMagic);
  });

  test("names a missing module", async () => {
    await expect(createTranslator("missing.wasm")).rejects.toThrow(/missing\.wasm/);
  });
});

describe("open", () => {
  const expected = translator.open(example("saxpy")).translate("saxpy").code;
  const air = bitcode(example("saxpy"));
  const padded = Uint8Array.from([1, 2, 3, ...air, 4]);

  test.each([
    ["text as bytes", Buffer.from(example("saxpy"))],
    ["text with a byte-order mark", Buffer.from(`\ufeff${example("saxpy")}`)],
    ["text with CRLF", example("saxpy").replaceAll("\n", "\r\n")],
    ["bitcode", air],
    ["an ArrayBuffer", Uint8Array.from(air).buffer],
    ["part of a buffer", padded.subarray(3, -1)],
    ["a metallib", metallib([["saxpy", air]])],
  ])("reads %s", (_, input) => {
    expect(translator.open(input).translate("saxpy").code).toEqual(expected);
  });

  test("lists the functions", () => {
    const versions = { airVersion: "2.6", languageVersion: "3.1" };
    expect(translator.open(example("sprite")).functions).toEqual([
      { name: "sprite_vertex", stage: "vertex", ...versions },
      { name: "sprite_fragment", stage: "fragment", ...versions },
    ]);
  });

  test("does not decode a metallib's functions", () => {
    const modules = [
      ["broken", Buffer.alloc(64, 0xff)],
      ["saxpy", air],
    ];
    const library = translator.open(metallib(modules));
    expect(library.functions.map(({ name }) => name)).toEqual(["broken", "saxpy"]);
    expect(library.translate("saxpy").code).toEqual(expected);
    expect(() => library.translate("broken")).toThrow(TranslationError);
  });

  test("checks hashes unless told not to", () => {
    const bytes = metallib([["saxpy", air]]);
    bytes[bytes.indexOf("HASH") + 6] ^= 1;
    expect(() => translator.open(bytes).translate("saxpy")).toThrow(/hash|SHA-256/);
    const unchecked = translator.open(bytes, { checkHashes: false });
    expect(unchecked.translate("saxpy").code).toEqual(expected);
  });

  test.each([[undefined], [null], [7], [[1, 2]], [Promise.resolve()]])("rejects %p", (input) => {
    expect(() => translator.open(input)).toThrow(/takes a Uint8Array/);
  });
});

describe("a library", () => {
  test("describes a function", () => {
    const signature = translator.open(example("reduce")).describe("reduce");
    expect(signature.arguments.slice(1, 4)).toEqual([
      { name: "sums", typeName: "float", role: "buffer", index: 1 },
      { name: "partial", typeName: "float", role: "threadgroup", index: 0 },
      { name: "i", typeName: "uint", role: "thread_position_in_grid" },
    ]);
    expect(signature.constants).toEqual([{ name: "SCALE", type: "float", index: 0 }]);
  });

  test.each([
    ["saxpy", "saxpy"],
    ["reduce", "reduce"],
    ["sprite", "sprite_vertex"],
    ["sprite", "sprite_fragment"],
  ])("translates %s.ll's %s to a valid module and reflection", (file, name) => {
    const { code, reflection, diagnostics } = translator.open(example(file)).translate(name);
    validate(code);
    expect(code.byteLength).toBe(code.buffer.byteLength);
    expect(reflection).toMatchObject({ schemaVersion: 1, name, entryPoint: "main" });
    expect(schemaErrors(reflection)).toEqual([]);
    expect(diagnostics).toEqual([]);
  });

  test("has a schema that rejects a wrong reflection", () => {
    const { reflection } = translator.open(example("saxpy")).translate("saxpy");
    reflection.bindings[0].access = "execute";
    expect(schemaErrors(reflection)).not.toEqual([]);
  });

  test("throws a refusal with its diagnostics, and goes on", () => {
    const library = translator.open(shaders.partlyRefused);
    const error = thrownBy(() => library.translate("bad"));
    expect(error).toBeInstanceOf(TranslationError);
    expect(error.message).toContain("air.no_such_intrinsic");
    expect(error.diagnostics).toMatchObject([{ severity: "error", entry: "bad" }]);
    validate(library.translate("good").code);
  });

  test("refuses an unknown function", () => {
    const library = translator.open(example("saxpy"));
    expect(codeOf(() => library.translate("sapxy"))).toBe("unknown-function");
    expect(codeOf(() => library.describe("sapxy"))).toBe("unknown-function");
    expect(() => library.translate(library.functions[0])).toThrow(/must be a string/);
  });

  test.each(["close", Symbol.dispose])("is unusable after %p, and its results stay", (method) => {
    const library = translator.open(example("saxpy"));
    const { code } = library.translate("saxpy");
    library[method]();
    library[method]();
    expect(() => library.translate("saxpy")).toThrow("the library is closed");
    translator.open(example("reduce")).translate("reduce");
    validate(code);
  });
});

describe("options", () => {
  const reduce = translator.open(example("reduce"));
  const sprite = translator.open(example("sprite"));
  const scaled = (constants, library = reduce) =>
    library.translate("reduce", { target: "spvasm", constants }).code;

  test("fix the threadgroup and its memory", () => {
    const options = { threadgroupSize: [64], threadgroupMemory: { 0: 256 } };
    expect(reduce.translate("reduce", options).reflection.threadgroup).toMatchObject({
      size: [64, 1, 1],
      arguments: [{ metalIndex: 0, length: 256 }],
    });
  });

  test("move bindings", () => {
    const bindings = { fragment: { set: 3, textureBase: 40 } };
    expect(sprite.translate("sprite_fragment", { bindings }).reflection.bindings).toContainEqual(
      expect.objectContaining({ name: "image", set: 3, binding: 40 }),
    );
  });

  test("may be undefined", () => {
    const options = { target: undefined, constants: undefined, flipY: undefined };
    expect(sprite.translate("sprite_vertex", options).reflection.flipY).toBe(true);
  });

  test.each([
    [{ SCALE: 2.5 }, " 2.5\n"],
    [{ 0: "2.5" }, " 2.5\n"],
    [new Map([["SCALE", 2.5]]), " 2.5\n"],
    [{ SCALE: Float32Array.of(2.5) }, " 2.5\n"],
    [{ SCALE: 7n }, " 7\n"],
    [{ SCALE: 2 ** 70 }, " 1.18059162e+21\n"],
    [{ SCALE: -0 }, " -0\n"],
    [{ SCALE: Infinity }, " 0x1p+128\n"],
    [{ SCALE: -Infinity }, " -0x1p+128\n"],
    [{ SCALE: NaN }, " 0x1.8p+128\n"],
  ])("fold the constant %p", (constants, literal) => {
    expect(scaled(constants)).toContain(`OpConstant %float${literal}`);
  });

  test("take a 64-bit constant as a bigint, and never as a rounded number", () => {
    const library = translator.open(shaders.wideConstant);
    expect(scaled({ SCALE: 2n ** 63n + 77n }, library)).toContain("OpConstant %float 77\n");
    expect(codeOf(() => scaled({ SCALE: 2 ** 63 + 77 }, library))).toBe("invalid-option");
  });

  test("warn of a constant that the function does not declare", () => {
    expect(reduce.translate("reduce", { constants: { SCAEL: 1 } }).diagnostics).toMatchObject([
      { severity: "warning", code: "unknown-constant" },
    ]);
  });

  test.each([
    [{ threadGroupSize: [8] }, "threadGroupSize"],
    [{ threadgroupSize: [0] }, "threadgroupSize"],
    [{ threadgroupSize: [NaN] }, "threadgroupSize"],
    [{ validate: "no" }, "validate"],
    [{ target: "dxil" }, "target"],
    [{ constants: { SCALE: "much" } }, "SCALE"],
  ])("refuse %j by name", (options, name) => {
    const error = thrownBy(() => reduce.translate("reduce", options));
    expect(error.diagnostics[0].code).toBe("invalid-option");
    expect(error.message).toContain(name);
  });
});

// A function's AIR as text, its embedded sources, and the map between AIR and output lines.
import { describe, expect, test } from "@jest/globals";
import { createTranslator } from "metal2vulkan";
import { describeCorpusFile } from "../webgpu/support/corpus.js";
import { thrownBy } from "./support/run.js";
import { bitcode, example, kernels, metallib, partlyRefused } from "./support/shaders.js";

const translator = await createTranslator();
const textTargets = ["spvasm", "wgsl"];
const lineOf = (text, number) => text.split("\n")[number - 1];

/** The lines of code that come from the one AIR line that matches. */
function codeFrom(library, name, target, pattern) {
  const air = library.disassemble(name).split("\n");
  const matches = air.filter((line) => pattern.test(line));
  expect(matches).toHaveLength(1);
  const { code, lineMap } = library.translate(name, { target, lineMap: true });
  return lineMap
    .filter((pair) => air[pair.air - 1] === matches[0])
    .map(({ output }) => lineOf(code, output).trim());
}

const withDebugInfo = kernels(
  [["marked", "store i32 7, ptr addrspace(1) %out, !dbg !24"]],
  `!llvm.dbg.cu = !{!20}
!llvm.module.flags = !{!22}
!20 = distinct !DICompileUnit(language: DW_LANG_C_plus_plus, file: !21, emissionKind: FullDebug)
!21 = !DIFile(filename: "shaders/two\\0Alines.metal", directory: "/")
!22 = !{i32 2, !"Debug Info Version", i32 3}
!23 = distinct !DISubprogram(name: "marked", file: !21, unit: !20, spFlags: DISPFlagDefinition)
!24 = !DILocation(line: 12, column: 3, scope: !23)`,
).replace("%out) {", "%out) !dbg !23 {");

describe("disassemble", () => {
  test("leaves text as it is, and gives one module of a listing", () => {
    const [saxpy, reduce] = [example("saxpy"), example("reduce")];
    expect(translator.open(saxpy).disassemble("saxpy")).toBe(saxpy);
    const listing = `0x0 -- saxpy:\n${saxpy}0x1 -- reduce:\n${reduce}`;
    expect(translator.open(listing).disassemble("reduce")).toBe(reduce);
  });

  test("prints bitcode as text that translates to the same words", () => {
    const library = translator.open(metallib([["reduce", bitcode(example("reduce"))]]));
    const again = translator.open(library.disassemble("reduce"));
    expect(again.translate("reduce")).toEqual(library.translate("reduce"));
  });

  test("turns debug info into a comment, whatever the file's name", () => {
    const text = translator.open(bitcode(withDebugInfo)).disassemble("marked");
    expect(text).toMatch(/^ {2}store i32 7, .* ; two\?lines\.metal:12$/m);
    expect(text).not.toMatch(/!dbg|!DI/);
    expect(translator.open(text).functions).toMatchObject([{ name: "marked" }]);
  });

  test("refuses an unknown name and a wrong hash", () => {
    const bytes = metallib([["saxpy", bitcode(example("saxpy"))]]);
    bytes[bytes.length - 1] ^= 1;
    const codeFor = (name) =>
      thrownBy(() => translator.open(bytes).disassemble(name)).diagnostics[0].code;
    expect(["other", "saxpy"].map(codeFor)).toEqual(["unknown-function", "hash-mismatch"]);
  });
});

describe("sourceArchive", () => {
  const modules = [["saxpy", bitcode(example("saxpy"))]];
  const archive = Buffer.from("BZh9 and \0 the rest");

  test("gives the embedded bytes, or nothing", () => {
    const found = translator.open(metallib(modules, archive)).sourceArchive("saxpy");
    expect([...found]).toEqual([...archive]);
    expect(translator.open(metallib(modules)).sourceArchive("saxpy")).toBeUndefined();
  });

  test.each([
    ["HSRD", 6],
    ["SOFF", 6],
    ["SARC", 4],
  ])("a damaged %s tag loses only the sources", (tag, field) => {
    const bytes = metallib(modules, archive);
    bytes.writeUInt32LE(0xffffffff, bytes.indexOf(tag) + field);
    const library = translator.open(bytes);
    expect(library.sourceArchive("saxpy")).toBeUndefined();
    expect(library.translate("saxpy").reflection.name).toBe("saxpy");
  });
});

describe.each([
  ["text", (text) => text],
  ["bitcode", bitcode],
])("lineMap of %s", (_, encode) => {
  const reduce = translator.open(encode(example("reduce")));

  test("pairs each operation with its SPIR-V instruction", () => {
    const from = (pattern) => codeFrom(reduce, "reduce", "spvasm", pattern);
    expect(from(/= fadd /)).toEqual([expect.stringContaining("OpFAdd")]);
    expect(from(/= fmul /)).toEqual([expect.stringContaining("OpFMul")]);
    expect(from(/call void @air.wg.barrier/)).toEqual([
      expect.stringContaining("OpControlBarrier"),
    ]);
  });

  test("pairs a line of WGSL with all that is folded into it", () => {
    const from = (pattern) => codeFrom(reduce, "reduce", "wgsl", pattern);
    expect(from(/= fadd /)).toEqual([expect.stringMatching(/= partial\[.*\] \+ partial\[/)]);
    expect(from(/= fmul /)).toEqual([expect.stringMatching(/^sums\[.*\] = .* \* /)]);
    expect(from(/call void @air.wg.barrier/)).toEqual(["workgroupBarrier();"]);
  });

  test("follows a branch, and a function that is inlined", () => {
    const body = `%old = load i32, ptr addrspace(1) %out
      %odd = icmp ugt i32 %old, 5
      br i1 %odd, label %change, label %done
      change:
      %new = call i32 @mixed(i32 %old)
      store i32 %new, ptr addrspace(1) %out
      br label %done
      done:`;
    const helper = "define i32 @mixed(i32 %x) {\n%y = xor i32 %x, 85\nret i32 %y\n}";
    const library = translator.open(encode(kernels([["a\nb", body]], helper)));
    const from = (target, pattern) => codeFrom(library, "a\nb", target, pattern);
    expect(from("spvasm", /= xor /)).toEqual([expect.stringContaining("OpBitwiseXor")]);
    expect(from("wgsl", /= xor /)).toEqual([expect.stringContaining("^ 85u")]);
    expect(from("wgsl", /br i1/)).toEqual([expect.stringMatching(/^if /)]);
    expect(from("spvasm", /br i1/)).toContainEqual(expect.stringContaining("OpBranchConditional"));
  });

  test.each(textTargets)("changes nothing else in %s, and is absent by default", (target) => {
    const { lineMap, ...rest } = reduce.translate("reduce", { target, lineMap: true });
    expect(lineMap.length).toBeGreaterThan(10);
    expect(reduce.translate("reduce", { target })).toEqual(rest);
  });

  test("serves both stages of a link", () => {
    const library = translator.open(encode(example("sprite")));
    const air = library.disassemble("sprite_vertex");
    const names = { vertex: "sprite_vertex", fragment: "sprite_fragment" };
    const { vertex, fragment } = library.link(names, { target: "spvasm", lineMap: true });
    const origin = ({ code, lineMap }, word) =>
      lineOf(air, lineMap.find(({ output }) => lineOf(code, output).includes(word)).air);
    expect(origin(vertex, "OpFAdd")).toContain("= fadd");
    expect(origin(fragment, "OpImageSample")).toContain("@air.sample_texture_2d");
  });

  test("locates a refusal, of the lowering or for WebGPU", () => {
    const lineAtFault = (text, name, target) => {
      const library = translator.open(encode(text));
      const refusal = thrownBy(() => library.translate(name, { target, lineMap: true }));
      return lineOf(library.disassemble(name), refusal.diagnostics[0].airLine);
    };
    expect(lineAtFault(partlyRefused, "bad", "spirv")).toContain("call void @air.no_such");
    const chase =
      "%to = load ptr addrspace(1), ptr addrspace(1) %out\nstore i8 1, ptr addrspace(1) %to";
    expect(lineAtFault(kernels([["chase", chase]]), "chase", "wgsl")).toContain("store i8 1");
  });
});

for (const [file, hasSources] of [
  ["gfx/gfx-shaders-macos.metallib", true],
  ["gsm/LocalShaders.metallib", true],
  ["indium/cubemap.metallib", false],
]) {
  describeCorpusFile(file, (read) => {
    test("each function's text translates again, and the map changes no code", () => {
      const library = translator.open(read());
      for (const { name } of library.functions) {
        const options = { target: "spvasm", unsetConstants: "undefined", validate: false };
        const { code, reflection } = library.translate(name, options);
        expect(library.translate(name, { ...options, lineMap: true }).code).toBe(code);
        const again = translator.open(library.disassemble(name));
        expect(again.translate(name, options).reflection.bindings).toEqual(reflection.bindings);
        again.close();
        const magic = library.sourceArchive(name)?.subarray(0, 3);
        expect(magic && String.fromCharCode(...magic)).toBe(hasSources ? "BZh" : undefined);
      }
    });
  });
}

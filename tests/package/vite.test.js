// What metal2vulkan/vite puts in a build. bundlers.test.js has it in a browser.

import { mkdirSync, symlinkSync } from "node:fs";
import { expect, test } from "@jest/globals";
import { createTranslator } from "metal2vulkan";
import { device, kernel } from "../gpu/support/air.js";
import { withCallee } from "../gpu/support/linking.js";
import { workspace } from "./support/run.js";
import { example, inCheckout, kernels, partlyRefused } from "./support/shaders.js";

const translator = await createTranslator();

/** Builds `main.js` with the plugin's options, which are given as code, and runs the result. */
function build(files, options = "") {
  const space = workspace({
    "package.json": '{"type": "module"}',
    "vite.config.js": `import metal2vulkan from "metal2vulkan/vite";
      const output = { entryFileNames: "main.js" };
      export default {
        plugins: [metal2vulkan(${options})],
        build: { assetsInlineLimit: 0, rolldownOptions: { input: "main.js", output } },
      };`,
    ...files,
  });
  mkdirSync(space.path("node_modules"));
  symlinkSync(inCheckout(""), space.path("node_modules/metal2vulkan"));
  const node = (...args) => space.spawn(process.execPath, args, { timeout: 100_000 });
  const { status, stderr } = node(inCheckout("node_modules/vite/bin/vite.js"), "build");
  return { ...space, node, status, stderr, result: () => JSON.parse(node("dist/main.js").stdout) };
}

test("an import holds the code and the reflection, and nothing else is shipped", () => {
  const space = build(
    {
      "sprite.ll": example("sprite"),
      "reduce.ll": example("reduce"),
      "main.js": `import { sprite_fragment } from "./sprite.ll";
        import binary from "./reduce.ll?spirv";
        import raw from "./reduce.ll?raw";
        console.log(JSON.stringify([sprite_fragment, [...binary.reduce.code], raw]));`,
    },
    `{ configure: ({ stage }) => (stage === "kernel" ? { constants: { SCALE: 3 } } : {}) }`,
  );
  expect(space).toMatchObject({ status: 0, stderr: "" });
  const { code, reflection } = translator
    .open(example("sprite"))
    .translate("sprite_fragment", { target: "wgsl" });
  const words = translator.open(example("reduce")).translate("reduce", { constants: { SCALE: 3 } });
  expect(space.result()).toEqual([{ code, reflection }, [...words.code], example("reduce")]);
  expect(space.node("-p", "fs.readdirSync('dist').join()").stdout).toBe("main.js\n");
  expect(String(space.read("dist/main.js"))).not.toMatch(/sprite_vertex|WebAssembly/);
});

test("names stay names, in the code and in the declarations", () => {
  const names = [
    ...["default", "class", "__proto__", "shader1", "größe", "import.meta.env.MODE"],
    ...['"];throw 1;//', "`${1}`\\", "</script>\n\u2028", "process.env.NODE_ENV"],
  ];
  const space = build(
    {
      "odd.ll": kernels(names.map((name) => [name])),
      "main.js": `import all, { class as named } from "./odd.ll";
        const pairs = Object.entries(all).map(([name, shader]) => [name, shader.reflection.name]);
        console.log(JSON.stringify([pairs, named === all.class, "toString" in all]));`,
      "use.ts": `/// <reference types="metal2vulkan/vite/client" />
        import all, { shader1 } from "./odd.ll";
        import undeclared from "./other.metallib";
        import binary from "./other.metallib?spirv";
        export const texts: string[] = [shader1.code, all.größe.code, undeclared.any.code];
        export const words: Uint32Array = binary.any.code;
        export const set: number = shader1.reflection.bindings[0].set;
        // @ts-expect-error: the library has no such function
        all.missing;
        // @ts-expect-error: WGSL is text
        undeclared.any.code.buffer;`,
    },
    "{ declarations: true }",
  );
  expect(space.result()).toEqual([names.map((name) => [name, name]), true, false]);
  const flags = ["--strict", "--noEmit", "--module", "preserve", "--target", "es2022"];
  const tsc = inCheckout("node_modules/@typescript/native/bin/tsc");
  expect(space.node(tsc, ...flags, "use.ts")).toMatchObject({ status: 0, stdout: "" });
});

const listing = {
  "in.ll": partlyRefused,
  "main.js": 'import all from "./in.ll"; console.log(JSON.stringify(Object.keys(all)));',
};

test.each([
  ["", /in\.ll:\s+bad: .*no_such_intrinsic[^]*skipRefused/],
  ["{ skipRefused: true, flipy: true }", /flipy.*invalid-option/],
])("the options %j fail the build", (options, message) => {
  const { status, stderr } = build(listing, options);
  expect(status).toBe(1);
  expect(stderr).toMatch(message);
});

test.each([
  ["{ skipRefused: true }", /in\.ll: bad: .*no_such_intrinsic/],
  ['{ configure: ({ name }) => name !== "bad" && {} }', /^$/],
  ["{ skipRefused: true, constants: { N: 1 } }", /no constant 'N'/],
])("the options %j leave a function out", (options, message) => {
  const space = build(listing, options);
  expect(space.stderr).toMatch(message);
  expect(space.result()).toEqual(["good"]);
});

test("libraries are linked in, and what only others call is left out", () => {
  const caller = kernel({
    globals: "declare i32 @twice(i32)",
    args: [device("out")],
    body: "%y = call i32 @twice(i32 21)\nstore i32 %y, ptr addrspace(1) %out\nret void",
  });
  const space = build(
    {
      "app.ll": caller,
      "lib/all.ll": withCallee,
      "main.js": `import { test } from "./app.ll";
        import all from "./lib/all.ll";
        console.log(JSON.stringify([test.code, Object.keys(all)]));`,
    },
    '{ libraries: ["lib/all.ll"] }',
  );
  expect(space).toMatchObject({ status: 0, stderr: "" });
  expect(space.result()).toEqual([expect.stringContaining("42u"), ["test"]]);
});

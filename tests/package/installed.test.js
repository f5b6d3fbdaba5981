// The package as users get it: packed, and installed outside the checkout.

import { readdirSync, writeFileSync } from "node:fs";
import { afterAll, beforeAll, describe, expect, test } from "@jest/globals";
import { createTranslator } from "metal2vulkan";
import { openPage } from "../tools/browser.js";
import { install } from "./support/installed.js";
import { validate, workspace } from "./support/run.js";
import { crashingText, example, inCheckout } from "./support/shaders.js";

const project = workspace({ "package.json": '{"type": "module"}', "sprite.ll": example("sprite") });
const installed = project.path("node_modules/metal2vulkan");

let tarball;
beforeAll(() => {
  tarball = install(project);
});

test.each([
  ["publint", "--strict"],
  // The package is an ES module only, so resolution from CommonJS is not checked.
  ["attw", "--profile", "esm-only", "--exclude-entrypoints", "core.wasm", "--no-definitely-typed"],
])("%s finds nothing wrong with the tarball", (tool, ...flags) => {
  const result = project.spawn(inCheckout(`node_modules/.bin/${tool}`), [tarball, ...flags]);
  expect(result.status === 0 || result.stdout + result.stderr).toBe(true);
});

test("it has no install script, and carries its licences", () => {
  const { scripts } = project.json("node_modules/metal2vulkan/package.json");
  expect(Object.keys(scripts).filter((name) => name.endsWith("install"))).toEqual([]);
  expect(readdirSync(installed)).toEqual(
    expect.arrayContaining(["LICENSE", "THIRD_PARTY_NOTICES.md"]),
  );
});

test("npx writes modules that spirv-val accepts", () => {
  const args = ["--offline", "metal2vulkan", "sprite.ll", "-o", "out/"];
  expect(project.spawn("npx", args).status).toBe(0);
  validate(project.read("out/sprite_vertex.spv"));
  validate(project.read("out/sprite_fragment.spv"));
});

test("its types serve a strict TypeScript program, which runs", () => {
  writeFileSync(
    project.path("use.ts"),
    `import { createTranslator, type Reflection } from "metal2vulkan";
    import * as worker from "metal2vulkan/worker";
    const library = (await createTranslator()).open(${JSON.stringify(example("saxpy"))});
    const words: Uint32Array = library.translate("saxpy", { threadgroupSize: [8, 8] }).code;
    const text: string = library.translate("saxpy", { target: "spvasm" }).code;
    const reflection: Reflection = library.translate("saxpy").reflection;
    // @ts-expect-error: there is no such option
    export const wrong = () => library.translate("saxpy", { flip: true });
    const remote = await (await worker.createTranslator()).open(${JSON.stringify(example("saxpy"))});
    const signal = new AbortController().signal;
    const wgsl: string = (await remote.translate("saxpy", { target: "wgsl", signal })).code;
    const [first] = await remote.translateAll(undefined, { threadgroupSize: [8, 8], onProgress: ({ result }) => result.ok && result.code.buffer });
    console.log(wgsl.includes("@compute"), first.ok && first.code.length === words.length);
    console.log(words[0].toString(16), text.includes("OpEntryPoint"), reflection.stage);`,
  );
  const tsc = inCheckout("node_modules/@typescript/native/bin/tsc");
  const flags = ["--strict", "--module", "nodenext", "--target", "es2022"];
  expect(project.spawn(process.execPath, [tsc, ...flags, "use.ts"]).stdout).toBe("");
  expect(project.spawn(process.execPath, ["use.js"]).stdout).toBe(
    "true true\n7230203 true kernel\n",
  );
});

describe("in Chromium", () => {
  let browser;
  beforeAll(async () => {
    browser = await openPage({ package: installed });
  });
  afterAll(() => browser?.close());

  test("it gives Node's result, before and after a crash, and prints nothing", async () => {
    const printed = [];
    browser.page.on("console", (message) => printed.push(message.text()));
    const result = await browser.page.evaluate(async (crashingText) => {
      const { createTranslator } = await import("/package/dist/index.js");
      const translator = await createTranslator();
      const response = await fetch("/package/examples/sprite.ll");
      const library = translator.open(await response.arrayBuffer());
      const translate = () => [...library.translate("sprite_fragment").code];
      const before = translate();
      try {
        translator.open(crashingText);
      } catch (error) {
        return { before, crash: error.diagnostics[0].code, after: translate() };
      }
    }, crashingText);

    const { code } = (await createTranslator())
      .open(example("sprite"))
      .translate("sprite_fragment");
    expect(result).toEqual({ before: [...code], crash: "crashed", after: [...code] });
    expect(printed).toEqual([]);
  });

  test("it says when the module is not served", async () => {
    const load = browser.page.evaluate(async () => {
      const { createTranslator } = await import("/package/dist/index.js");
      await createTranslator("/package/missing.wasm");
    });
    await expect(load).rejects.toThrow(/missing\.wasm \(status 404\)/);
  });
});

// Names from a file stay names in the text targets. cli.test.js and vite.test.js have the rest.

import { execFileSync } from "node:child_process";
import { expect, test } from "@jest/globals";
import { createTranslator } from "metal2vulkan";
import { validate } from "./support/run.js";
import { example, kernels } from "./support/shaders.js";

const translator = await createTranslator();
const payload = '*/ }\n"; fn injected() {} \u2028\x1b[2J //\\';
const harmless = "_".repeat(Buffer.byteLength(payload));

/** The example, with the suffix after the name of every function, argument, type and constant. */
function openRenamed(file, suffix) {
  const escaped = Buffer.from(suffix).toString("hex").replace(/../g, "\\$&");
  const text = example(file)
    .replace(new RegExp(`@(${file}\\w*)`, "g"), `@"$1${escaped}"`)
    .replace(/(!"air\.arg_name", !"\w+)"/g, `$1${escaped}"`)
    .replace(/(!"generated\(\w+)\)"/g, `$1${escaped})"`)
    .replace(/!"([A-Z]\w+)"(?<!"Metal")/g, `!"$1${escaped}"`);
  return translator.open(text);
}

test.each([
  ["reduce", "reduce"],
  ["sprite", "sprite_vertex"],
  ["sprite", "sprite_fragment"],
])("%s.ll's %s", (file, name) => {
  const library = openRenamed(file, payload);
  const translate = (target) => library.translate(name + payload, { target });
  const plain = openRenamed(file, harmless).translate(name + harmless, { target: "wgsl" });

  const { code, reflection } = translate("wgsl");
  expect(reflection.bindings[0].name).toBe(
    plain.reflection.bindings[0].name.replace(harmless, payload),
  );
  expect(code).toBe(
    plain.code.replaceAll(harmless, Buffer.from(payload).toString("latin1").replace(/\W/g, "_")),
  );

  const flags = ["--target-env", "vulkan1.2", "-o", "-", "-"];
  const assembled = execFileSync("spirv-as", flags, { input: translate("spvasm").code });
  validate(assembled);
  expect(assembled.length).toBe(translate("spirv").code.byteLength);
});

test("a name that is not UTF-8 translates as it is listed", () => {
  const library = translator.open(kernels([[Buffer.from("größe", "latin1")]]));
  expect(library.functions[0].name).toMatch(/^gr\ufffd+e$/);
  validate(library.translate(library.functions[0].name).code);
});

test("two names that would be listed alike are refused", () => {
  const text = kernels(["ké", "kè"].map((name) => [Buffer.from(name, "latin1")]));
  expect(() => translator.open(text)).toThrow(/both listed as 'k\ufffd'/);
});

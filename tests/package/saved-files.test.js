// Text, options and profiles as people and their tools really save them.

import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { expect, test } from "@jest/globals";
import { createTranslator } from "metal2vulkan";
import { thrownBy, workspace } from "./support/run.js";
import { bitcode, example, inCheckout } from "./support/shaders.js";

const translator = await createTranslator();
const text = example("reduce");
const asWindows = (content) => `\ufeff${content.replaceAll("\n", "\r\n")}`;
const asUtf16 = (content) => Buffer.from(asWindows(content), "utf16le");
const listing = `shaders.metallib:\tfile format metallib

Disassembly of section MODULE_LIST:

0x00000000000120 -- saxpy:
${example("saxpy")}
0x00000000000c40 -- reduce:
${text}`;

test.each([
  ["with CRLF and a byte-order mark", asWindows(text)],
  ["without its last newline", text.trimEnd()],
  ["indented, with spaces at the ends of lines", text.replace(/^(.*)$/gm, "\t$1  ")],
  ["with a comment in Latin-1", Buffer.from(`; größe\n${text}`, "latin1")],
  ["from llvm-dis", execFileSync("llvm-dis", ["-o", "-"], { input: bitcode(text) })],
  ["from metal-objdump", listing],
  ["from metal-objdump, with CRLF", asWindows(listing)],
])("text %s gives the same module", (_, input) => {
  const translate = (source) => translator.open(source).translate("reduce").code;
  expect(translate(input)).toEqual(translate(text));
});

test.each([
  [/UTF-16.*save it as UTF-8/, asUtf16(text)],
  [/lone carriage return/, text.replaceAll("\n", "\r")],
  [/colour codes/, text.replace(/^define/m, "\x1b[32mdefine\x1b[0m")],
  [/zero byte/, `${text}\0`],
  [/Git LFS pointer/, "version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 1\n"],
  [/name of a file/, "shaders.metallib\n"],
  [/^2:1: LLVM cannot parse/, `\n\`\`\`llvm\n${text}\`\`\`\n`],
])("other text is refused with %p", (message, input) => {
  expect(thrownBy(() => translator.open(input)).message).toMatch(message);
});

test("paths may have spaces and accents, and settings CRLF and a byte-order mark", () => {
  const profile = readFileSync(inCheckout("tests/differential/profiles/bare.json"), "utf8");
  const options = { constants: { SCALE: " 2.5\r" }, threadgroupSize: [64] };
  const space = workspace({
    "mes shäders/réduire #1.ll": asWindows(text),
    "mes shäders/GPU (été).json": asWindows(profile),
    "options 100%.json": asWindows(JSON.stringify(options, null, 2)),
  });
  const settings = ["--profile", "mes shäders/GPU (été).json", "--options", "options 100%.json"];
  expect(space.run(["mes shäders/réduire #1.ll", ...settings]).status).toBe(0);
  const { code } = translator.open(text).translate("reduce", {
    constants: { SCALE: 2.5 },
    threadgroupSize: [64],
    profile: JSON.parse(profile),
  });
  expect(space.read("réduire #1.out/reduce.spv")).toEqual(Buffer.from(code.buffer));
});

test.each([
  ["--options", asUtf16("{}"), /in UTF-8/],
  ["--profile", '{"profiles": {},}', /settings is not JSON.*position 16/],
])("%s in another form is refused with the cause", (flag, settings, message) => {
  const { status, stderr } = workspace({ in: text, settings }).run(`in ${flag} settings`);
  expect(status).toBe(1);
  expect(stderr).toMatch(message);
});

test.each(["2,5", "2.5f", "1_000", "−2.5"])("the constant %s is refused, not guessed", (SCALE) => {
  const error = thrownBy(() => translator.open(text).translate("reduce", { constants: { SCALE } }));
  expect(error.message).toContain(`'${SCALE}' is not a value for the float constant 'SCALE'`);
});

import { linkSync, mkdirSync } from "node:fs";
import { expect, test } from "@jest/globals";
import { bin, workspace } from "./support/run.js";
import { bitcode, crashingText, example, metallib, mslSource } from "./support/shaders.js";

const air = bitcode(example("saxpy"));
const library = metallib([["saxpy", air]]);

const inputs = {
  "saxpy.air": air,
  "other.metallib": library,
  "sprite.ll": example("sprite"),
  "reduce.ll": example("reduce"),
  "saxpy.json": "{}",
  "broken.json": "{,}",
  "array.json": "[]",
  "typo.json": '{"flipy": false}',
};

function expectFailure({ status, stdout, stderr }, expectedStatus, message) {
  expect(stderr).toMatch(message);
  expect(stderr).toMatch(/^metal2vulkan: .*\n$/);
  expect(stderr.includes("FALLBACK")).toBe(expectedStatus === 2);
  expect({ status, stdout }).toEqual({ status: expectedStatus, stdout: "" });
}

test.each([
  ["an empty file", "", /empty/],
  ["a picture", Buffer.from("89504e470d0a1a0a0000000d49484452", "hex"), /not a .*metallib/i],
  ["MSL source", mslSource, /source.*xcrun/],
  ["a truncated metallib", library.subarray(0, -100), /truncated/],
  ["a metallib's first bytes", library.subarray(0, 20), /truncated/],
  ["truncated bitcode", air.subarray(0, 500), /truncated/],
  ["text with a mistake", example("saxpy").replace("fmul", "fmull"), / 28:14: /],
  ["text that crashes the reader", crashingText, /\[crashed\]/],
])("%s is refused in one line, and earlier output stays", (_, input, message) => {
  const space = workspace({ in: input, "out.spv": "earlier" });
  expectFailure(space.run("in out.spv --emit-meta out.json"), 2, message);
  expect(space.list()).toEqual(["in", "out.spv"]);
  expect(String(space.read("out.spv"))).toBe("earlier");
});

test.each([
  ["--json-lines saxpy.air", /unknown option '--json-lines'/],
  ["-o out/", /missing required argument 'input'/],
  ["missing.air", /cannot read missing\.air: no such file/],
  ["saxpy.air --options .", /cannot read \..*directory/],
  ["saxpy.air missing.air -o out/", /cannot read missing\.air/],
  ["saxpy.air sprite.ll --entry sapxy", /no input has a function 'sapxy'/],
  ["saxpy.air reduce.ll --stage vertex", /no input has a vertex function/],
  ["saxpy.air sprite.ll --constant N=1", /constant N/],
  ["saxpy.air reduce.ll -o one.spv", /2 functions.*one\.spv/],
  ["saxpy.air - -o out/", /standard input is one of several/],
  ["- --watch", /cannot be watched/],
  ["saxpy.air --jobs 0", /at least 1/],
  ["saxpy.air --entry sapxy", /sapxy.*saxpy/],
  ["saxpy.air --entry saxpy --entry sapxy", /sapxy/],
  ["saxpy.air --stage vertex", /no vertex function/],
  ["saxpy.air --stage vertex --entry saxpy", /saxpy is kernel, not vertex/],
  ["saxpy.air --stage geometry", /geometry.*fragment/],
  ["saxpy.air --target dxil", /target/],
  ["saxpy.air --threadgroup-size 8x8", /"8x8" is not a whole number/],
  ["saxpy.air --threadgroup-size 1,2,3,4", /threadgroupSize/],
  ["saxpy.air --timeout soon", /seconds/],
  ["reduce.ll --constant SCALE", /needs "=" and a value/],
  ["reduce.ll --constant SCALE=much", /SCALE/],
  ["saxpy.air --options broken.json", /broken\.json is not JSON/],
  ["saxpy.air --options array.json", /array\.json is not an object/],
  ["saxpy.air --options typo.json", /flipy/],
  ["saxpy.air --profile missing.json", /cannot read missing\.json/],
  ["sprite.ll -o one.spv", /2 functions.*one\.spv.*--entry/],
  ["sprite.ll -o -", /2 functions.*standard output/],
  ["sprite.ll -o out/ --emit-meta one.json", /2 functions.*--emit-meta/],
  ["saxpy.air -o code.json", /named like a reflection.*--emit-meta/],
  ["saxpy.air a.spv -o b.spv", /both a\.spv and b\.spv/],
  ["saxpy.air a.spv --emit-meta ./a.spv", /written twice/],
  ["saxpy.air - --emit-meta -", /standard output can take only one/],
  ["saxpy.air -o ./saxpy.air", /overwrite an input/],
  ["saxpy.air a.spv --emit-meta saxpy.air", /overwrite an input/],
  ["saxpy.air -o . --options saxpy.json", /overwrite an input/],
  ["saxpy.air -o other.metallib", /is a Metal file/],
  ["saxpy.air -o sprite.ll/out/", /cannot write sprite\.ll\/out.*not a directory/],
  ["saxpy.air a.spv --emit-meta sprite.ll/a.json", /cannot write sprite\.ll\/a\.json/],
  ["link sprite.ll --vertex sprite_vertex", /required option '--fragment/],
  ["link sprite.ll --vertex sprite_vertex --fragment b", /no function 'b'/],
  ["link sprite.ll --vertex sprite_fragment --fragment sprite_vertex", /is fragment, not vertex/],
  ["link sprite.ll --vertex sprite_vertex --fragment sprite_fragment -o -", /five files/],
  [
    "link sprite.ll --vertex sprite_vertex --fragment sprite_fragment --constant N=1",
    /constant 'N'/,
  ],
  ["playground missing.metallib", /cannot read missing\.metallib/],
  ["sprite.ll --stage passthrough --entry sprite_vertex", /is vertex, not fragment/],
  ["sprite.ll --texture-format 0=bgra", /MTLPixelFormat/],
  ["sprite.ll --sample-count 3", /1, 2, 4 or 8/],
])("%s is a wrong call that changes nothing", (args, message) => {
  const space = workspace(inputs);
  expectFailure(space.run(args), 1, message);
  expect(space.list()).toEqual(Object.keys(inputs).sort());
  for (const [name, data] of Object.entries(inputs)) {
    expect(space.read(name).equals(Buffer.from(data))).toBe(true);
  }
});

test("the input is not overwritten under another name", () => {
  const space = workspace({ in: air });
  linkSync(space.path("in"), space.path("alias.spv"));
  expectFailure(space.run("in -o alias.spv"), 1, /overwrite an input/);
});

test("one unwritable file keeps the others from being written", () => {
  const space = workspace({ in: example("sprite") });
  mkdirSync(space.path("out/sprite_fragment.json"), { recursive: true });
  expectFailure(space.run("in -o out/"), 1, /cannot write out\/sprite_fragment\.json/);
  expect(space.list()).toEqual(["in"]);
});

test("a write that fails half way leaves the earlier file", () => {
  const space = workspace({ in: example("reduce"), "out.spvasm": "earlier" });
  const script = 'ulimit -f 1; exec "$0" "$1" in out.spvasm';
  const result = space.spawn("sh", ["-c", script, process.execPath, bin]);
  expectFailure(result, 1, /cannot write out\.spvasm: file too large/);
  expect(space.list()).toEqual(["in", "out.spvasm"]);
  expect(String(space.read("out.spvasm"))).toBe("earlier");
});

test.each([
  ["source --json", 2],
  ["missing --json", 1],
  ["source --json --no-such-flag", 1],
])("%s still prints one JSON array", (args, expectedStatus) => {
  const { status, stdout } = workspace({ source: mslSource }).run(args);
  expect(status).toBe(expectedStatus);
  expect(JSON.parse(stdout)).toMatchObject([
    { entry: null, ok: false, output: null, diagnostics: [{ severity: "error" }] },
  ]);
});

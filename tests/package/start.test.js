// What makes the command line start quickly.

import { closeSync, cpSync, openSync, rmSync } from "node:fs";
import { expect, test } from "@jest/globals";
import { bin, validate, workspace } from "./support/run.js";
import { example, inCheckout, kernels } from "./support/shaders.js";

test("V8 compiles at once the functions that the build has marked", () => {
  const flags = ["--experimental-wasm-compilation-hints", "--trace-wasm-compilation-times"];
  const program = "new WebAssembly.Module(fs.readFileSync(process.argv[1]))";
  const args = [...flags, "-e", program, inCheckout("dist/core.wasm")];
  const compiled = workspace()
    .spawn(process.execPath, args)
    .stdout.match(/using Liftoff/g);
  expect(compiled.length).toBeGreaterThan(1000);
});

test("for a file that is named as text, the reader of bitcode is not compiled", () => {
  const space = workspace({ "in.ll": example("saxpy"), in: example("saxpy") });
  const [named, unnamed] = ["in.ll", "in"].map((input) => {
    // V8 drops lines when a pipe is full.
    const trace = openSync(space.path("trace"), "w");
    const args = ["--trace-wasm-compilation-times", bin, input];
    space.spawn(process.execPath, args, { stdio: ["ignore", trace] });
    closeSync(trace);
    const sizes = String(space.read("trace")).matchAll(/bodysize (\d+)/g);
    return sizes.reduce((sum, [, bytes]) => sum + Number(bytes), 0);
  });
  expect(named).toBeLessThan(unnamed - 100_000);
});

test("compiled JavaScript is kept in the home folder, and a run does not depend on it", () => {
  const space = workspace({ in: example("saxpy") });
  const [home, translation] = [space.path("home"), "in -o -"];
  const run = (HOME) => space.run(translation, { env: { HOME, TMPDIR: space.folder } });
  const first = run(home);
  validate(first.bytes);
  const kept = space.list().filter((name) => name !== "in");
  expect(kept).not.toEqual([]);
  for (const name of kept) expect(name).toMatch(/^home\/.cache\/metal2vulkan\/node\//);
  const traced = space.run(translation, {
    env: { HOME: home, NODE_DEBUG_NATIVE: "COMPILE_CACHE" },
  });
  expect(traced.stderr).toMatch(/main\.cjs was accepted/);
  expect(traced.bytes).toEqual(first.bytes);

  for (const name of kept) space.write(name, space.read(name).fill(7, 1000, 2000));
  for (const other of [home, space.path("in"), "relative", "", undefined])
    expect(run(other)).toEqual(first);
  expect(space.list()).toEqual([...kept, "in"]);
});

test("a small input starts no worker, and gives what a worker does", () => {
  const space = workspace({
    small: example("sprite"),
    large: `${example("sprite")}\n;${" ".repeat(128 << 10)}`,
    "spy.cjs": `process.on("worker", () => console.error("a worker"));`,
  });
  const run = (input) =>
    space.run(`${input} --entry sprite_vertex -o -`, {
      env: { ...process.env, NODE_OPTIONS: "--require ./spy.cjs" },
    });
  const [small, large] = [run("small"), run("large")];
  expect([small.status, large.status]).toEqual([0, 0]);
  expect(small.stderr).not.toContain("a worker");
  expect(large.stderr).toContain("a worker");
  expect(small.bytes).toEqual(large.bytes);
});

test.each([
  [63, 1],
  [64, 2],
  [200, 3],
])("for %d functions, %d of three workers start at once", (count, workers) => {
  const space = workspace({ in: kernels(Array.from({ length: count }, (_, n) => [`k${n}`])) });
  const program = `import { readFileSync } from "node:fs";
    import { createTranslator } from "metal2vulkan/worker";
    let workers = 0;
    process.on("worker", () => workers++);
    const library = await (await createTranslator({ jobs: 3 })).open(readFileSync(process.argv[1]));
    const all = library.translateAll();
    await new Promise((resolve) => process.nextTick(resolve));
    console.log(workers, (await all).every(({ ok }) => ok));`;
  const args = ["--input-type=module", "-e", program, space.path("in")];
  const { stdout } = space.spawn(process.execPath, args, { cwd: inCheckout("") });
  expect(stdout).toBe(`${workers} true\n`);
});

test.each([
  ["missing", (space) => rmSync(space.path("dist/core.wasm"))],
  ["damaged", (space) => space.write("dist/core.wasm", "no module")],
])("a %s core is named as the cause", (_, spoil) => {
  const space = workspace({ in: example("saxpy") });
  for (const name of ["dist/cli", "dist/core.wasm", "package.json"]) {
    cpSync(inCheckout(name), space.path(name), { recursive: true });
  }
  spoil(space);
  const { status, stderr } = space.spawn(process.execPath, ["dist/cli/bin.cjs", "in"]);
  expect(stderr).toMatch(/^metal2vulkan: error: cannot start the translator.*install.*\n$/);
  expect(status).toBe(1);
});

// The command line on much work: several inputs, folders, jobs, progress and watching.

import { spawn } from "node:child_process";
import { on } from "node:events";
import { existsSync, renameSync, rmSync, statSync, symlinkSync } from "node:fs";
import { createInterface } from "node:readline";
import { afterEach, describe, expect, test } from "@jest/globals";
import { bin, validate, workspace } from "./support/run.js";
import { bitcode, example, kernels, longAndShort, metallib, mslSource } from "./support/shaders.js";

const storing = (value, name = "k") =>
  kernels([[name, `store i32 ${value}, ptr addrspace(1) %out`]]);
const modules = (space) => space.list().filter((name) => name.endsWith(".spv"));

describe("several inputs", () => {
  const library = metallib([["k", bitcode(storing(1))]]);
  const inputs = {
    "src/a.ll": storing(2),
    "src/x/default.metallib": library,
    "src/y/default.metallib": library,
    "src/y/default.air": bitcode(storing(3)),
    "src/y/nameless": library,
    "src/y/notes.txt": "not a shader",
    "src/y/source.metal": mslSource,
    "src/.hidden/b.ll": storing(4),
    "src/node_modules/c.ll": storing(5),
  };

  test.each([
    ["src -o out", ["a", "x/default", "y/default-air", "y/default-metallib", "y/nameless"], "out/"],
    ["src/x out", ["default"], "out/"],
    ["src/x/default.metallib src/y/default.metallib -o out/", ["x/default", "y/default"], "out/"],
    ["src/a.ll ./src/a.ll src/x -o out", ["a", "x/default"], "out/"],
    ["src/y/default.air src/y/nameless", ["default.out", "nameless.out"], ""],
  ])("%s", (args, folders, prefix) => {
    const space = workspace(inputs);
    symlinkSync("..", space.path("src/x/.loop"));
    const { status, stdout, stderr } = space.run(args);
    rmSync(space.path("src/x/.loop"));
    expect({ status, stderr }).toEqual({ status: 0, stderr: "" });
    expect(stdout).toMatch(new RegExp(`^PASS: translated ${folders.length} function`));
    expect(modules(space)).toEqual(folders.map((folder) => `${prefix}${folder}/k.spv`));
    expect(space.read("src/y/nameless")).toEqual(library);
    validate(space.read(modules(space)[0]));
  });

  test("one that is refused does not stop the others", () => {
    const space = workspace({ "a.ll": storing(1), "b.air": "junk", "c.ll": storing(3) });
    const { status, stdout, stderr } = space.run(". -o out --json --target spvasm");
    expect(status).toBe(2);
    expect(stderr).toMatch(
      /^.*FALLBACK: b\.air: .*\nFAIL: refused 1 input and 0 of 2 functions\n$/,
    );
    expect(JSON.parse(stdout)).toMatchObject([
      { input: "a.ll", output: "out/a/k.spvasm" },
      { input: "b.air", entry: null, ok: false },
      { input: "c.ll", output: "out/c/k.spvasm" },
    ]);
    expect(String(space.read("out/c/k.spvasm"))).toContain("OpConstant %uint 3\n");
  });

  test("a name or a constant needs to be in only one", () => {
    const space = workspace({ "a.ll": example("saxpy"), "b.ll": example("reduce") });
    expect(space.run("a.ll b.ll --entry reduce --constant SCALE=2 -o r.spv").status).toBe(0);
    expect(modules(space)).toEqual(["r.spv"]);
  });

  test("a folder without shaders is a wrong call", () => {
    const { status, stderr } = workspace({ "src/a.metal": mslSource }).run("src");
    expect(status).toBe(1);
    expect(stderr).toMatch(/src holds no compiled Metal shader/);
  });

  test("inspect names each", () => {
    const { run } = workspace({ "a.ll": storing(1, "one"), "b.ll": storing(2, "two") });
    expect(run("inspect .").stdout).toMatch(/^a\.ll:\nkernel one [^]*\n\nb\.ll:\nkernel two /);
    expect(JSON.parse(run("inspect b.ll a.ll --json").stdout)).toMatchObject([
      { input: "b.ll", name: "two" },
      { input: "a.ll", name: "one" },
    ]);
  });
});

test("the files and the messages do not depend on --jobs", () => {
  const body = (at) =>
    at % 7 ? `store i32 ${at}, ptr addrspace(1) %out` : "call void @air.none()";
  const entries = Array.from({ length: 120 }, (_, at) => [`k${at}`, body(at)]);
  const [one, three] = [1, 3].map((jobs) => {
    const space = workspace({ in: kernels(entries, "declare void @air.none()") });
    const { stdout, stderr } = space.run(`in --json --jobs ${jobs}`);
    return { stdout, stderr, files: modules(space).map(space.read) };
  });
  expect(one.files).toHaveLength(102);
  expect(three).toEqual(one);
});

test("a terminal shows progress on one line, and is left clean", () => {
  const space = workspace({
    in: longAndShort(40_000),
    "terminal.cjs": "Object.assign(process.stderr, { isTTY: true, columns: 30 });",
  });
  const run = (TERM) =>
    space.spawn(process.execPath, ["--require", "./terminal.cjs", bin, "in", "--jobs", "1"], {
      env: { ...process.env, TERM },
    });
  const lines = run("xterm").stderr.split("\r\x1b[K");
  expect([lines.shift(), lines.pop()]).toEqual(["", ""]);
  expect(lines[0]).toBe("[....................] 0/2 ");
  for (const line of lines) expect(line).toMatch(/^\[[#.]{20}\] \d\/2 .{0,2}$/);
  expect(run("dumb")).toMatchObject({ status: 0, stderr: "" });
});

test("a slot that no function uses gets a warning", () => {
  const { run } = workspace({ in: example("reduce") });
  const { status, stderr } = run("in --threadgroup-memory 1=64 --unaligned-buffers 1,9");
  expect(status).toBe(0);
  expect(stderr.match(/warning: .*\]\]/g)).toEqual([
    "warning: --threadgroup-memory names [[threadgroup(1)]]",
    "warning: --unaligned-buffers names [[buffer(9)]]",
  ]);
  expect(run("in --threadgroup-memory 0=64").stderr).toBe("");
});

describe("--watch", () => {
  let child;
  afterEach(() => child.kill());

  /** Gives a function that waits for the next run, and gives what that printed. */
  function watch(space, args) {
    const script = 'exec "$0" "$@" 2>&1';
    const words = [process.execPath, bin, ...args.split(" "), "--watch", "--target", "spvasm"];
    child = spawn("sh", ["-c", script, ...words], { cwd: space.folder });
    const lines = on(createInterface(child.stdout), "line");
    return async () => {
      for (let printed = ""; ;) {
        const [line] = (await lines.next()).value;
        if (line.startsWith("Watching")) return printed;
        printed += `${line}\n`;
      }
    };
  }
  const stored = (space, path) => Number(/uint (\d{3})\n/.exec(space.read(path))[1]);

  test("follows a file through a mistake, a rename over it and its removal", async () => {
    const space = workspace({ in: storing(100) });
    const nextRun = watch(space, "in -o out/");
    expect(await nextRun()).toMatch(/^PASS/);

    space.write("in", storing("oops"));
    expect(await nextRun()).toMatch(/FALLBACK.*invalid-text/);
    expect(stored(space, "out/k.spvasm")).toBe(100);

    space.write("new", storing(200));
    renameSync(space.path("new"), space.path("in"));
    expect(await nextRun()).toMatch(/^PASS/);
    expect(stored(space, "out/k.spvasm")).toBe(200);

    rmSync(space.path("in"));
    await new Promise((resolve) => setTimeout(resolve, 500));
    space.write("in", storing(300));
    expect(await nextRun()).toMatch(/^PASS/);
    expect(stored(space, "out/k.spvasm")).toBe(300);
  });

  test("translates only what changed in a folder, and everything for new options", async () => {
    const space = workspace({ "a.ll": storing(100), "b.ll": storing(200), "options.json": "{}" });
    const nextRun = watch(space, ". -o out/ --options options.json");
    expect(await nextRun()).toMatch(/^PASS: translated 2 /);
    const { ino } = statSync(space.path("out/a/k.spvasm"));

    space.write("new/c.ll", storing(300));
    expect(await nextRun()).toMatch(/^PASS: translated 1 /);
    expect(stored(space, "out/new/c/k.spvasm")).toBe(300);
    expect(statSync(space.path("out/a/k.spvasm")).ino).toBe(ino);

    space.write("options.json", '{"flipy": true}');
    expect(await nextRun()).toMatch(/error: .*flipy/);
    space.write("options.json", '{"threadgroupSize": [4]}');
    expect(await nextRun()).toMatch(/^PASS: translated 3 /);
    expect(space.json("out/a/k.json").threadgroup.size).toEqual([4, 1, 1]);
    expect(existsSync(space.path("out/out"))).toBe(false);
  });
});

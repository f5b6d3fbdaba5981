import { lstatSync, symlinkSync } from "node:fs";
import { describe, expect, test } from "@jest/globals";
import { bin, validate, workspace } from "./support/run.js";
import { bitcode, example, kernels, metallib, partlyRefused } from "./support/shaders.js";

const written = (space, inputs) => space.list().filter((name) => !(name in inputs));

describe("outputs", () => {
  const inputs = { in: example("sprite") };
  const pairs = (folder, extension, ...names) =>
    names.flatMap((name) => [`${folder}/${name}.json`, `${folder}/${name}.${extension}`]);

  test.each([
    ["in -o out/", pairs("out", "spv", "sprite_fragment", "sprite_vertex")],
    ["in", pairs("in.out", "spv", "sprite_fragment", "sprite_vertex")],
    ["in -o a/b --stage vertex", pairs("a/b", "spv", "sprite_vertex")],
    ["in -o out --stage vertex --target spvasm", pairs("out", "spvasm", "sprite_vertex")],
    ["in --entry sprite_vertex --function sprite_vertex -o v.spv", ["v.spv"]],
    ["in f.spv --stage fragment --emit-meta meta/f.json", ["f.spv", "meta/f.json"]],
    ["in -o out --stage passthrough", pairs("out", "spv", "sprite_fragment.passthrough")],
    [
      "link in --vertex sprite_vertex --fragment sprite_fragment -o out",
      ["out/layout.json", ...pairs("out", "spv", "sprite_fragment", "sprite_vertex")],
    ],
    ["in f --stage fragment", ["f"]],
  ])("%s", (args, expected) => {
    const space = workspace(inputs);
    const { status, stdout, stderr } = space.run(args);
    expect({ status, stderr }).toEqual({ status: 0, stderr: "" });
    expect(stdout).toMatch(/^PASS.*\n$/);
    expect(written(space, inputs)).toEqual(expected);
    for (const name of expected.filter((name) => !/json|spvasm/.test(name))) {
      validate(space.read(name));
    }
  });

  test("link takes two libraries, whose functions may have one name", () => {
    const renamed = (name) => example("sprite").replaceAll(`@${name}`, "@main0");
    const { run, json, list } = workspace({
      a: renamed("sprite_vertex"),
      b: renamed("sprite_fragment"),
    });
    const { status, stdout } = run("link a b --vertex main0 --fragment main0 --json");
    expect(status).toBe(0);
    expect(JSON.parse(stdout)).toMatchObject([
      { input: "a", stage: "vertex", ok: true, output: "a.out/main0.vertex.spv" },
      { input: "b", stage: "fragment", ok: true, output: "a.out/main0.fragment.spv" },
    ]);
    expect(list()).toHaveLength(7);
    expect(json("a.out/layout.json").varyings[0].location).toBe(0);
  });

  test("link refuses a varying that is not written, and writes nothing", () => {
    const other = example("sprite").replaceAll("generated(", "user(");
    const { run, list } = workspace({ a: example("sprite"), b: other });
    const { status, stderr } = run("link a b --vertex sprite_vertex --fragment sprite_fragment");
    expect(status).toBe(2);
    expect(stderr).toMatch(/FALLBACK.*sprite_fragment.*sprite_vertex.*\[varying-mismatch\]/);
    expect(list()).toEqual(["a", "b"]);
  });

  test("the extension chooses the target, and --target overrides it", () => {
    const { run, read } = workspace({ in: example("saxpy") });
    run("in --stage compute -o a.spvasm");
    run("in -o b.spvasm --target spirv");
    expect(String(read("a.spvasm"))).toMatch(/OpEntryPoint GLCompute \S+ "main"/);
    validate(read("b.spvasm"));
  });

  test.each(["- -o -", "- -", "-"])("%s is a filter", (args) => {
    const { status, bytes, stderr } = workspace().run(args, { input: bitcode(example("saxpy")) });
    expect(status).toBe(0);
    validate(bytes);
    expect(stderr).toContain("PASS");
  });

  test("a link is written through, and a pipe is not replaced", () => {
    const { run, spawn, path, read } = workspace({ in: example("saxpy"), "real.spv": "old" });
    symlinkSync("real.spv", path("link.spv"));
    run("in -o link.spv");
    expect(lstatSync(path("link.spv")).isSymbolicLink()).toBe(true);

    const script = 'mkfifo pipe; cat pipe > piped.spv & "$0" "$1" in -o pipe; wait';
    spawn("sh", ["-c", script, process.execPath, bin], { timeout: 60_000 });
    expect(lstatSync(path("pipe")).isFIFO()).toBe(true);
    expect(read("piped.spv")).toEqual(read("real.spv"));
  });
});

describe("a refusal", () => {
  test("has one FALLBACK line and status 2, and the rest is written", () => {
    const space = workspace({ in: partlyRefused });
    const { status, stdout, stderr } = space.run("in -o out/");
    expect(status).toBe(2);
    expect(stderr.match(/.*FALLBACK.*/g)).toEqual([expect.stringMatching(/bad.*no_such/)]);
    expect(stdout + stderr).not.toContain("PASS");
    expect(space.list()).toEqual(["in", "out/good.json", "out/good.spv"]);
  });

  test("stands beside the successes in --json", () => {
    const { run, json } = workspace({ in: partlyRefused });
    const common = { input: "in", stage: "kernel" };
    expect(JSON.parse(run("in -o out/ --json").stdout)).toEqual([
      {
        ...{ ...common, entry: "bad", ok: false, output: null, reflection: null },
        diagnostics: [expect.objectContaining({ severity: "error", entry: "bad" })],
      },
      {
        ...{ ...common, entry: "good", ok: true, output: "out/good.spv", diagnostics: [] },
        reflection: json("out/good.json"),
      },
    ]);
  });
});

describe("options", () => {
  test("flags override a file, which may have a byte-order mark", () => {
    const options = {
      threadgroupSize: [2],
      threadgroupMemory: { 0: 512 },
      constants: { SCALE: 3 },
      bindings: { kernel: { set: 2 } },
    };
    const { run, json, read } = workspace({
      in: example("reduce"),
      "options.json": `\ufeff${JSON.stringify(options)}`,
    });
    const flags = "--threadgroup-size 8,4 --threadgroup-memory 0=128 --constant SCALE=2.5";
    expect(run(`in a.spvasm --emit-meta a.json --options options.json ${flags}`).status).toBe(0);
    expect(json("a.json")).toMatchObject({
      threadgroup: { size: [8, 4, 1], arguments: [{ length: 128 }] },
      bindings: [{ set: 2 }, { set: 2 }],
    });
    expect(String(read("a.spvasm"))).toContain("OpConstant %float 2.5\n");
  });

  test.each([
    ["", true],
    [" --no-flip-y", false],
    [" --options options.json", false],
  ])("flipY with%s", (flags, flipY) => {
    const { run } = workspace({ in: example("sprite"), "options.json": '{"flipY": false}' });
    const { stdout } = run(`in v.spv --stage vertex --emit-meta -${flags}`);
    expect(JSON.parse(stdout).flipY).toBe(flipY);
  });

  test("the host's state has flags", () => {
    const flags = "--exact-grid --dispatch-base --unaligned-buffers 0,3 --unaligned-buffers 1";
    const { stdout } = workspace({ in: example("saxpy") }).run(
      `in --json --uniform-buffers ${flags}`,
    );
    const { pushConstants, bindings } = JSON.parse(stdout)[0].reflection;
    const roles = pushConstants.map(({ role, metalIndex }) => `${role} ${metalIndex}`);
    expect(roles).toEqual(
      expect.arrayContaining([
        "grid_size null",
        "dispatch_base null",
        "buffer_remainder 0",
        "buffer_remainder 1",
        "buffer_remainder 3",
      ]),
    );
    expect(bindings.find(({ name }) => name === "a").descriptorType).toBe("uniform_buffer");
  });

  test("--rounds-to-nearest spares the device the properties for rounding", () => {
    const halving = `%whole = load half, ptr addrspace(1) %out
      %part = fmul half %whole, 0.5
      store half %part, ptr addrspace(1) %out`;
    const { run } = workspace({ in: kernels([["halve", halving]]) });
    const properties = (flags) => JSON.parse(run(flags).stdout)[0].reflection.requires.properties;
    expect(properties("in --json")).toContain("shaderRoundingModeRTEFloat16");
    expect(properties("in --json --rounds-to-nearest")).toEqual([]);
  });

  test("--unset-constants undefined leaves no specialization constant", () => {
    const { run } = workspace({ in: example("reduce") });
    const constants = (flags) => JSON.parse(run(flags).stdout)[0].reflection.constants;
    expect(constants("in --json")).toHaveLength(1);
    expect(constants("in --json --unset-constants undefined")).toEqual([]);
  });

  test("a constant needs to be declared by one selected function", () => {
    const library = metallib(["saxpy", "reduce"].map((name) => [name, bitcode(example(name))]));
    const { run } = workspace({ in: library });
    expect(run("in --constant SCALE=2")).toMatchObject({ status: 0, stderr: "" });
    expect(run("in --constant 0=2")).toMatchObject({ status: 0, stderr: "" });
    expect(run("in --constant SCALE=2 --entry saxpy").status).toBe(1);
    const { status, stderr } = run("in --constant SCAEL=2");
    expect(status).toBe(1);
    expect(stderr).toMatch(/SCAEL.*SCALE/);
  });
});

describe("function names", () => {
  const sprite = (vertex, fragment) =>
    example("sprite")
      .replaceAll("@sprite_vertex", `@${vertex}`)
      .replaceAll("@sprite_fragment", `@${fragment}`);

  test("a passthrough shader does not take another function's file", () => {
    const { run, list } = workspace({ in: sprite("a.Passthrough", "a") });
    expect(run("in").status).toBe(0);
    expect(run("in --stage passthrough").status).toBe(0);
    expect(new Set(list().map((name) => name.toLowerCase())).size).toBe(7);
  });

  test.each([
    "a --stage passthrough",
    `link b a --vertex ${"n".repeat(240)} --fragment ${"n".repeat(240)} --target spvasm`,
  ])("the longest plain name leaves room for what is added to it, case %#", (args) => {
    const long = "n".repeat(240);
    const { run } = workspace({ a: sprite("v", long), b: sprite(long, "f") });
    expect(run(args)).toMatchObject({ status: 0, stderr: "" });
  });

  const plain = ["größe", "a_b", "v1.2"];
  const names = [
    ...plain,
    ...["../escape", "a/b", "a\\b", "..", "-", "NUL", "Blur", "blur", "é", "e\u0301"],
    ...["x".repeat(400), `${"x".repeat(400)}y`, "red\x1b[31m\nPASS", "c1\x9b\u202e"],
  ];
  const text = kernels(names.map((name) => [name]));

  test("stay inside the folder, in files of their own on any file system", () => {
    const space = workspace({ in: text });
    const reports = JSON.parse(space.run("in -o out/ --json").stdout);
    expect(reports.map(({ entry }) => entry)).toEqual(names);
    const files = written(space, { in: text });
    expect(new Set(files.map((name) => name.normalize().toLowerCase())).size).toBe(
      2 * names.length,
    );
    for (const { entry, output } of reports) {
      if (plain.includes(entry)) expect(output).toBe(`out/${entry}.spv`);
      else expect(output).toMatch(/^out\/\w+~[0-9a-f]{16}\.spv$/);
      expect(space.json(output.replace(/spv$/, "json")).name).toBe(entry);
    }
  });

  test.each(["inspect in", "inspect in --json", "in --json", "in --entry none"])(
    "put no control character on the terminal: %s",
    (args) => {
      const { stdout, stderr } = workspace({ in: text }).run(args);
      expect(stdout + stderr).toContain("größe");
      expect((stdout + stderr).replaceAll("\n", "")).not.toMatch(/[\p{Cc}\u202e]/u);
      expect(stdout).not.toMatch(/^PASS/m);
    },
  );
});

describe("inspect", () => {
  test("prints signatures and writes nothing", () => {
    const space = workspace({ in: example("reduce") });
    const { status, stdout } = space.run("inspect in");
    expect(status).toBe(0);
    expect(stdout).toContain("kernel reduce (AIR 2.6, MSL 3.1)\n");
    expect(stdout).toContain("argument float sums [[buffer(1)]]\n");
    expect(stdout).toContain("constant float SCALE [[function_constant(0)]]\n");
    expect(space.list()).toEqual(["in"]);
  });

  test("selects, and prints JSON", () => {
    const { stdout } = workspace().run("inspect - --stage fragment --json", {
      input: example("sprite"),
    });
    expect(JSON.parse(stdout)).toMatchObject([
      { name: "sprite_fragment", stage: "fragment", outputs: [{ typeName: "float4" }] },
    ]);
  });
});

test.each([
  ["--help", /--threadgroup-size[^]*inspect/],
  ["inspect --help", /Usage: metal2vulkan inspect/],
  ["--version", /^\d+\.\d+\.\d+\n$/],
])("%s", (args, expected) => {
  expect(workspace().run(args)).toMatchObject({
    status: 0,
    stdout: expect.stringMatching(expected),
  });
});

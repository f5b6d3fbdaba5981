import { afterAll, afterEach, describe, expect, test } from "@jest/globals";
import * as synchronous from "metal2vulkan";
import { createTranslator, TranslationError } from "metal2vulkan/worker";
import { validate, workspace } from "./support/run.js";
import * as shaders from "./support/shaders.js";

const { bitcode, example, inCheckout, kernels } = shaders;
const reference = await synchronous.createTranslator();
const translator = await createTranslator({ jobs: 2 });
afterAll(() => translator.close());

/** What a worker gives belongs to Node's realm, and not to Jest's. */
const plain = (value) =>
  JSON.parse(JSON.stringify(value, (_, part) => (ArrayBuffer.isView(part) ? [...part] : part)));

describe("the synchronous API's results", () => {
  test.each([
    ["describe", "reduce", ["reduce"]],
    ["translate", "saxpy", ["saxpy"]],
    ["translate", "sprite", ["sprite_fragment", { target: "wgsl" }]],
    ["translate", "reduce", ["reduce", { constants: new Map([["SCALE", -0]]) }]],
    ["translate", "reduce", ["reduce", { constants: new Proxy({ SCALE: 7n, library: 1 }, {}) }]],
    ["link", "sprite", [{ vertex: "sprite_vertex", fragment: { name: "sprite_fragment" } }]],
  ])("%s on %s.ll", async (method, file, args) => {
    const library = await translator.open(example(file));
    const expected = reference.open(example(file));
    expect(plain(library.functions)).toEqual(expected.functions);
    expect(plain(await library[method](...args))).toEqual(plain(expected[method](...args)));
  });

  test("link across libraries, of one translator only", async () => {
    const [first, second] = await Promise.all([1, 2].map(() => translator.open(example("sprite"))));
    const stages = (library) => ({
      vertex: "sprite_vertex",
      fragment: { name: "sprite_fragment", library },
    });
    const local = reference.open(example("sprite"));
    expect(plain(await first.link(stages(second)))).toEqual(plain(local.link(stages(local))));
    await expect(first.link(stages(local))).rejects.toThrow(/one translator/);
    await expect(first.link("sprite_vertex")).rejects.toThrow(/vertex, fragment/);
    second.close();
    await expect(first.link(stages(second))).rejects.toThrow("the library is closed");
  });

  test("refusals and wrong calls", async () => {
    const library = await translator.open(shaders.partlyRefused);
    const error = await library.translate("bad").catch((thrown) => thrown);
    expect(error).toBeInstanceOf(TranslationError);
    expect(TranslationError).toBe(synchronous.TranslationError);
    expect(error.diagnostics).toMatchObject([{ code: "unsupported-intrinsic", entry: "bad" }]);
    await expect(library.translate("good", { flipy: true })).rejects.toThrow(/flipy/);
    await expect(library.translate(7)).rejects.toMatchObject({ name: "TypeError" });
    await expect(translator.open(null)).rejects.toThrow(/takes a Uint8Array/);
    await expect(translator.open(shaders.mslSource)).rejects.toThrow(/msl-source/);
    validate((await library.translate("good")).code);
  });
});

test("the input and the options may change as soon as a call returns", async () => {
  const bytes = bitcode(example("reduce"));
  const opening = translator.open(bytes);
  bytes.fill(0);
  const options = { target: "spvasm", constants: { SCALE: 2.5 } };
  const library = await opening;
  const calls = [library.translate("reduce", options), library.translateAll(undefined, options)];
  options.constants.SCALE = 3;
  for (const { code } of (await Promise.all(calls)).flat()) expect(code).toContain("%float 2.5\n");
});

test("transfer takes the caller's buffer", async () => {
  const bytes = Uint8Array.from(bitcode(example("saxpy")));
  const library = await translator.open(bytes, { transfer: true });
  expect(bytes.length).toBe(0);
  validate((await library.translate("saxpy")).code);
});

test("a trap is a diagnostic, and open libraries survive it", async () => {
  const library = await translator.open(example("saxpy"));
  const before = await library.translate("saxpy");
  await expect(translator.open(shaders.crashingText)).rejects.toThrow(/\[crashed\]/);
  expect(await library.translate("saxpy")).toEqual(before);
});

describe("translateAll", () => {
  const names = Array.from({ length: 40 }, (_, index) => `k${index}`);
  const text = kernels(names.map((name, at) => [name, `store i32 ${at}, ptr addrspace(1) %out`]));

  test("gives each function's own result in order, and counts them", async () => {
    const seen = [];
    const library = await translator.open(text);
    const results = await library.translateAll(undefined, { onProgress: (at) => seen.push(at) });
    const local = reference.open(text);
    const expected = names.map((name) => ({ name, ok: true, ...local.translate(name) }));
    expect(plain(results)).toEqual(plain(expected));
    expect(seen.map(({ done, total }) => [done, total])).toEqual(names.map((_, i) => [i + 1, 40]));
    expect(new Set(seen.map(({ result }) => result))).toEqual(new Set(results));
  });

  test("keeps refusals among the results", async () => {
    const library = await translator.open(shaders.partlyRefused);
    expect(await library.translateAll(["good", "bad"], { target: "wgsl" })).toMatchObject([
      { name: "good", ok: true, code: expect.stringContaining("@compute") },
      { name: "bad", ok: false, diagnostics: [{ code: "unsupported-intrinsic" }] },
    ]);
    await expect(library.translateAll({ target: "wgsl" })).rejects.toThrow(/list of names/);
  });

  test("lets another call in", async () => {
    const single = await createTranslator({ jobs: 1 });
    const own = await single.open(text);
    let finished = 0;
    const rest = own.translateAll(undefined, { onProgress: () => finished++ });
    await own.translate("k39");
    expect(finished).toBeLessThanOrEqual(2);
    await rest;
    single.close();
  });

  test.each(["signal", "exception", "close"])("is stopped by a %s", async (way) => {
    const library = await translator.open(text);
    const controller = new AbortController();
    let calls = 0;
    const onProgress = () => {
      if (++calls < 3) return;
      if (way === "exception") throw new Error("enough");
      if (way === "signal") controller.abort(new Error("enough"));
      else library.close();
    };
    const all = library.translateAll(undefined, { signal: controller.signal, onProgress });
    await expect(all).rejects.toThrow(way === "close" ? "the library is closed" : "enough");
    await (await translator.open(text)).translateAll(names.slice(0, 8));
    expect(calls).toBe(3);
  });
});

describe("a call that never finishes", () => {
  // The real worker, which spins for the function "spin" and dies for "die".
  const space = workspace({
    "faults.mjs": `import { parentPort } from "node:worker_threads";
      parentPort.on("message", ({ args = "" }) => {
        while (args.includes("spin"));
        if (args.includes("die")) process.exit(9);
      });`,
    "script.mjs": `import "./faults.mjs";
      import ${JSON.stringify(inCheckout("dist/worker/node-script.js"))};`,
  });
  let own;
  afterEach(() => own.close());
  const open = async (options) => {
    own = await createTranslator({ script: space.path("script.mjs"), jobs: 1, ...options });
    return own.open(example("saxpy"));
  };
  const expected = plain(reference.open(example("saxpy")).translate("saxpy"));

  test("passes its time limit, and the calls behind it go on", async () => {
    const library = await open();
    const [spin, next] = [library.translate("spin", { timeLimit: 20 }), library.translate("saxpy")];
    await expect(spin).rejects.toMatchObject({
      diagnostics: [{ code: "timed-out", entry: "spin" }],
    });
    expect(plain(await next)).toEqual(expected);
  });

  test("is ended by its signal, running or waiting", async () => {
    const library = await open({ timeLimit: 0 });
    const signal = AbortSignal.timeout(50);
    const calls = Array.from({ length: 20 }, () => library.translate("spin", { signal }));
    for (const { reason } of await Promise.allSettled(calls)) expect(reason).toBe(signal.reason);
    await expect(library.translate("saxpy", { signal })).rejects.toBe(signal.reason);
    expect(plain(await library.translate("saxpy"))).toEqual(expected);
  });

  test("leaves the other calls to a second worker, and ends with the translator", async () => {
    const library = await open({ jobs: 2, timeLimit: 0 });
    const spin = library.translate("spin");
    expect(plain(await library.translate("saxpy"))).toEqual(expected);
    own.close();
    await expect(spin).rejects.toThrow("the translator is closed");
    await expect(library.translate("saxpy")).rejects.toThrow("the translator is closed");
  });

  test("because its worker dies is a diagnostic", async () => {
    const library = await open();
    expect(await library.translateAll(["die", "saxpy"])).toMatchObject([
      { ok: false, diagnostics: [{ code: "crashed", entry: "die" }] },
      { ok: true },
    ]);
  });
});

test("the pool makes do with one worker when no other starts", async () => {
  const space = workspace({
    "script.mjs": `import { appendFileSync, readFileSync } from "node:fs";
      const starts = new URL("starts", import.meta.url);
      appendFileSync(starts, "x");
      if (readFileSync(starts).length > 1) throw new Error("no room");
      await import(${JSON.stringify(inCheckout("dist/worker/node-script.js"))});`,
  });
  using own = await createTranslator({ script: space.path("script.mjs"), jobs: 2 });
  const names = Array.from({ length: 200 }, (_, index) => [`k${index}`]);
  const results = await (await own.open(kernels(names))).translateAll();
  expect(results.filter(({ ok }) => ok)).toHaveLength(200);
  expect(`${space.read("starts")}`).toBe("xx");
});

test("WebAssembly is interrupted too", async () => {
  const library = await translator.open(shaders.longAndShort(20_000));
  await expect(library.translate("long", { timeLimit: 1 })).rejects.toThrow(/timed-out/);
  validate((await library.translate("short")).code);
});

test.each([
  [{ jobs: 0 }, /jobs must be/],
  [{ timeLimit: "1" }, /timeLimit must be/],
  [{ timeout: 1 }, /no option timeout/],
  [{ wasm: "missing.wasm" }, /missing\.wasm/],
  [{ script: "/missing.js" }, /worker did not start.*missing\.js/],
])("createTranslator rejects %j", async (options, message) => {
  await expect(createTranslator(options)).rejects.toThrow(message);
});

test("a program waits for its calls, and ends without closing anything", () => {
  const program = `import { createTranslator } from "metal2vulkan/worker";
    const translator = await createTranslator({ timeLimit: 0 });
    const library = await translator.open(${JSON.stringify(example("saxpy"))});
    library.translate("saxpy").then(({ reflection }) => console.log(reflection.name));`;
  const args = ["--input-type=module", "-e", program];
  const result = workspace().spawn(process.execPath, args, {
    cwd: inCheckout(""),
    timeout: 60_000,
  });
  expect(result).toMatchObject({ status: 0, stdout: "saxpy\n", stderr: "" });
});

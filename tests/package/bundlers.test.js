// A fresh project that has installed the packed package, in Chromium under each way to serve it.

import { spawn } from "node:child_process";
import { on } from "node:events";
import { symlinkSync } from "node:fs";
import { afterAll, beforeAll, describe, expect, test } from "@jest/globals";
import { createTranslator } from "metal2vulkan";
import { openPage } from "../tools/browser.js";
import { install } from "./support/installed.js";
import { workspace } from "./support/run.js";
import * as shaders from "./support/shaders.js";

const { bitcode, example, inCheckout, kernels, metallib } = shaders;

/** Uses all that the worker promises, and leaves the outcome in `globalThis.outcome`. */
const workerProgram = (specifier) => `import { createTranslator } from "${specifier}";
  async function use() {
    const translator = await createTranslator({ jobs: 2 });
    const failureOf = (call) => call.catch((error) => error.diagnostics?.[0].code ?? error.name);
    const library = await translator.open(${JSON.stringify(example("sprite"))});
    const long = await translator.open(${JSON.stringify(shaders.longAndShort(20_000))});
    const failures = await Promise.all([
      failureOf(translator.open("define " + "{".repeat(200000))),
      failureOf(long.translate("long", { timeLimit: 1 })),
      failureOf(long.translate("long", { signal: AbortSignal.timeout(1) })),
    ]);
    const progress = [];
    const results = await library.translateAll(undefined, { onProgress: ({ done }) => progress.push(done) });
    translator.close();
    return { failures, progress, modules: results.map(({ code }) => [...code]), crossOriginIsolated };
  }
  globalThis.outcome = use();`;

const libraryStoring = (value) =>
  metallib([["fill", bitcode(kernels([["fill", `store i32 ${value}, ptr addrspace(1) %out`]]))]]);

const project = workspace({
  "package.json": '{"type": "module"}',
  "vite.config.js": `import metal2vulkan from "metal2vulkan/vite";
    const plugins = [metal2vulkan({ threadgroupSize: [64] })];
    export default { base: "/vite/", plugins, build: { chunkSizeWarningLimit: 2000 } };`,
  "index.html": '<script type="module" src="/main.js"></script>',
  "main.js": `import "./worker-program.js";
    import { fill } from "./my shäders.metallib";
    globalThis.shader = fill;
    import.meta.hot?.accept("./my shäders.metallib", (next) => (globalThis.updated = next?.fill));`,
  "my shäders.metallib": libraryStoring(111),
  "worker-program.js": workerProgram("metal2vulkan/worker"),
  "plain/main.js": workerProgram("/package/dist/worker/index.js"),
  "plain/index.html": '<link rel="icon" href="/"><script type="module" src="main.js"></script>',
  "webpack/index.html": '<link rel="icon" href="/"><script src="main.js"></script>',
  "webpack.cjs": `require(${JSON.stringify(inCheckout("node_modules/webpack"))})(
      { mode: "production", entry: "./worker-program.js", performance: false,
        optimization: { minimize: false }, output: { path: __dirname + "/webpack" } },
      (error, stats) => process.stdout.write(String(error ?? stats.toString("errors-warnings"))));`,
});
const vite = inCheckout("node_modules/vite/bin/vite.js");

const translator = await createTranslator();
const sprite = translator.open(example("sprite"));
const expectedOutcome = {
  failures: ["crashed", "timed-out", "TimeoutError"],
  progress: [1, 2],
  modules: sprite.functions.map(({ name }) => [...sprite.translate(name).code]),
  crossOriginIsolated: false,
};

function expectedShader(value) {
  const options = { target: "wgsl", threadgroupSize: [64] };
  const { code, reflection } = translator.open(libraryStoring(value)).translate("fill", options);
  return { code, reflection };
}

let browser;
let origin;
beforeAll(async () => {
  install(project);
  symlinkSync(inCheckout("node_modules/vite"), project.path("node_modules/vite"));
  const folders = {
    package: project.path("node_modules/metal2vulkan"),
    plain: project.path("plain"),
    webpack: project.path("webpack"),
    vite: project.path("dist"),
  };
  browser = await openPage(folders, { isolated: false });
  origin = new URL(browser.page.url()).origin;
});
afterAll(() => browser?.close());

const read = (name) => browser.page.evaluate((key) => globalThis[key], name);

async function expectWorkerRuns(url) {
  await browser.page.goto(url);
  await browser.page.waitForFunction(() => "outcome" in globalThis);
  expect(await read("outcome")).toEqual(expectedOutcome);
}

test("the worker runs from a plain module script", () =>
  expectWorkerRuns(`${origin}/plain/index.html`));

test("the worker's script can be given, and one that is missing is reported", async () => {
  await browser.page.goto(origin);
  const open = (script) =>
    browser.page.evaluate(
      async ([script, text]) => {
        const { createTranslator } = await import("/package/dist/worker/index.js");
        return (await (await createTranslator({ script })).open(text)).functions;
      },
      [script, example("saxpy")],
    );
  expect(await open("/package/dist/worker/browser-script.js")).toMatchObject([{ name: "saxpy" }]);
  await expect(open("/package/missing.js")).rejects.toThrow(/did not start.*did not load/);
});

test("the worker runs under webpack", async () => {
  expect(project.spawn(process.execPath, ["webpack.cjs"])).toMatchObject({
    status: 0,
    stdout: "webpack compiled successfully",
  });
  await expectWorkerRuns(`${origin}/webpack/index.html`);
});

test("the worker and the plugin run in Vite's production build", async () => {
  expect(project.spawn(process.execPath, [vite, "build"])).toMatchObject({ status: 0, stderr: "" });
  expect(project.list().filter((name) => /^dist.*\.wasm$/.test(name))).toHaveLength(1);
  await expectWorkerRuns(`${origin}/vite/index.html`);
  expect(await read("shader")).toEqual(expectedShader(111));
});

describe("on Vite's development server", () => {
  let server;
  let url;
  beforeAll(async () => {
    const env = { ...process.env, NO_COLOR: "1", NODE_ENV: "development" };
    server = spawn(process.execPath, [vite, "--host", "127.0.0.1"], { cwd: project.folder, env });
    let printed = "";
    for await (const [chunk] of on(server.stdout, "data", { close: ["end"] })) {
      if ((url = /http:\S+\/vite\//.exec((printed += chunk))?.[0])) break;
    }
  });
  afterAll(() => server?.kill());

  test("they run, and a changed library is replaced without a reload", async () => {
    await expectWorkerRuns(url);
    expect(await read("shader")).toEqual(expectedShader(111));

    project.write("my shäders.metallib", shaders.mslSource);
    await browser.page.locator("vite-error-overlay").getByText("msl-source").waitFor();
    // Vite's watcher drops a change that comes within 50 ms of the last.
    await browser.page.waitForTimeout(100);
    project.write("my shäders.metallib", libraryStoring(222));
    await browser.page.waitForFunction(() => globalThis.updated);
    expect(await read("updated")).toEqual(expectedShader(222));
    expect(await read("shader")).toEqual(expectedShader(111));
  });

  test("a library outside the project is not served", async () => {
    const outside = workspace({ "other.metallib": libraryStoring(333) });
    const get = async (path) => (await fetch(`${url}@fs${path}?import`)).text();
    expect(await get(outside.path("other.metallib"))).not.toContain("@compute");
    project.write("other.metallib", libraryStoring(333));
    expect(await get(project.path("other.metallib"))).toContain("@compute");
  });
});

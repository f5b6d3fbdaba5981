// The playground's speed on loopback: npm run bench:playground -- [--rounds N] [--webgpu] [LIBRARY]

import { existsSync } from "node:fs";
import { basename, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs } from "node:util";
import { launch } from "../../tools/browser.js";
import { corpusFolder } from "../../tools/shader-files.js";
import { manyKernels } from "../support/libraries.js";
import { Playground } from "../support/page.js";
import { startServer } from "../support/server.js";

const { values, positionals } = parseArgs({
  options: { rounds: { type: "string", default: "5" }, webgpu: { type: "boolean" } },
  allowPositionals: true,
});
const rounds = Number(values.rounds);
const [library = join(corpusFolder, "mlx/mlx-default.metallib")] = positionals;

/** The milliseconds that a person takes before the next step, in which the last one's work ends. */
const pause = 1000;

function report(what, times, goal) {
  const sorted = times.toSorted((a, b) => a - b).map(Math.round);
  const spread = sorted.length > 1 ? ` (median of ${sorted.length}, worst ${sorted.at(-1)})` : "";
  console.log(
    `${what}: ${sorted[sorted.length >> 1]} ms${spread}${goal ? `; the goal is under ${goal}` : ""}`,
  );
}

/** Runs in the page before its own scripts. */
function instrument() {
  const { document, MutationObserver, requestAnimationFrame } = globalThis;
  /** The time of the first frame whose translation holds the text. */
  globalThis.whenShown = (text) =>
    new Promise((resolve) => {
      const observer = new MutationObserver(() => {
        if (!document.querySelector('[aria-label="Translation"]')?.textContent.includes(text))
          return;
        observer.disconnect();
        requestAnimationFrame(() => resolve(performance.now()));
      });
      observer.observe(document, { subtree: true, childList: true, characterData: true });
    });
  globalThis.first = globalThis.whenShown("@fragment");
  document.addEventListener(
    "beforeinput",
    ({ timeStamp }) => (globalThis.typedAt = timeStamp),
    true,
  );
}

/** The longest that a timer had to wait while `work` ran, which no task can have exceeded. */
async function longestBlock({ page }, work) {
  await page.evaluate(() => {
    let last = performance.now();
    globalThis.longest = 0;
    globalThis.ticker = setInterval(() => {
      globalThis.longest = Math.max(globalThis.longest, performance.now() - last);
      last = performance.now();
    }, 4);
  });
  await work();
  return page.evaluate(() => (clearInterval(globalThis.ticker), globalThis.longest));
}

async function edit(site, value) {
  await site.page.evaluate(
    (text) => void (globalThis.shown = globalThis.whenShown(text)),
    `vec2f(${value}.5f)`,
  );
  await site.replaceLine(
    "%centred = fsub",
    `%centred = fsub fast <2 x float> %uv, splat (float ${value}.5)`,
  );
  return site.page.evaluate(async () => (await globalThis.shown) - globalThis.typedAt);
}

/** The longest that one task held the page's thread, by the clock and in processor time. */
async function longestTask({ page }, work) {
  await browser.startTracing(page, { categories: ["toplevel"] });
  await work();
  const { traceEvents } = JSON.parse(await browser.stopTracing());
  const threadOf = ({ pid, tid }) => `${pid} ${tid}`;
  const main = traceEvents.filter(({ args }) => args?.name === "CrRendererMain").map(threadOf);
  const tasks = traceEvents.filter((event) => event.tdur && main.includes(threadOf(event)));
  if (tasks.length === 0) throw new Error("the trace has no task of the page's thread");
  const longest = (key) => tasks.reduce((most, task) => Math.max(most, task[key]), 0) / 1000;
  return { clock: longest("dur"), processor: longest("tdur") };
}

/** Opens the library, and measures until every function has its status. */
async function translateWhole(site, measure) {
  // The first such call compiles Playwright's own script on the page's thread.
  await site.page.waitForFunction(() => true);
  const chooser = site.page.waitForEvent("filechooser");
  await site.button("Open…").click();
  const start = performance.now();
  const longest = await measure(site, async () => {
    await (await chooser).setFiles(library);
    // Locators would search the page on its own thread.
    await site.page.waitForFunction(
      (name) => {
        const { document } = globalThis;
        if (document.querySelector(".notice")) throw new Error(`${name} did not open`);
        return (
          document.querySelector(".file").textContent === name &&
          !document.querySelector("progress")
        );
      },
      basename(library),
      { polling: 100, timeout: 0 },
    );
  });
  return { longest, total: performance.now() - start };
}

async function scrollMany(site) {
  await site.open("many.metallib", manyKernels(10_000));
  const longest = await longestBlock(site, () =>
    site.page.evaluate(async () => {
      const list = globalThis.document.querySelector("[role=listbox]");
      for (let step = 1; step <= 120; step++) {
        list.scrollTop = (step * list.scrollHeight) / 120;
        await new Promise(globalThis.requestAnimationFrame);
      }
    }),
  );
  report("The longest block while 10,000 functions scroll by and translate", [longest], 50);
}

const server = await startServer();
// A software GPU would take the cores that are being measured.
const browser = await launch({ webgpu: values.webgpu });
let site;

/** Each page has a context of its own, so nothing is cached. Gives the time to the first translation. */
async function navigate() {
  await site?.page.close();
  site = await Playground.create(browser);
  await site.page.addInitScript(instrument);
  await sleep(pause);
  await site.page.goto(server.url);
  const first = await site.page.evaluate(() => globalThis.first);
  await sleep(pause);
  return first;
}

async function measureLibrary() {
  const [runs, tasks] = [[], []];
  for (let round = 0; round < rounds; round++) {
    await navigate();
    runs.push(await translateWhole(site, longestBlock));
    await navigate();
    tasks.push((await translateWhole(site, longestTask)).longest);
  }
  const counts = await site.page.locator(".counts button").allTextContents();
  report(
    `${basename(library)} whole (${counts.join(", ")})`,
    runs.map(({ total }) => total),
  );
  report(
    "  the longest block meanwhile",
    runs.map(({ longest }) => longest),
    50,
  );
  for (const key of ["clock", "processor"]) {
    const times = tasks.map((task) => task[key]);
    report(`  the longest task, in ${key} time`, times, 50);
  }
}

try {
  console.log(
    `Chromium ${browser.version()}, ${values.webgpu ? "with software" : "without"} WebGPU`,
  );
  const firsts = [];
  for (let round = 0; round < rounds; round++) firsts.push(await navigate());
  report("From navigation to the first translation", firsts, 1000);

  const edits = [];
  for (let value = 1; value <= 4 * rounds; value++) edits.push(await edit(site, value));
  report("From an edit to its translation", edits, 100);

  if (existsSync(library)) await measureLibrary();
  else console.log(`Skipping the large library: there is no ${library}`);
  await scrollMany(site);
} finally {
  await browser.close();
  server.stop();
}

// Times translation beside the time that LLVM in the same build needs only to read the same modules.

import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { cpus, tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { createTranslator } from "metal2vulkan";
import { toJson } from "../../dist/cli/terminal.js";
import { folderCommand, printTable, runCommand } from "./command.js";
import { measure, median } from "./measure.js";
import { groupBy } from "./shader-files.js";

const inCheckout = (path) => fileURLToPath(new URL(`../../${path}`, import.meta.url));

async function inNode(files, options, rounds) {
  const loaded = files.map((file) => ({ ...file, bytes: readFileSync(file.path) }));
  const result = measure(await createTranslator(), loaded, options, rounds);
  return { runtime: `Node ${process.versions.node}`, ...result };
}

async function inChromium(files, options, rounds, shaders) {
  const { openPage } = await import("./browser.js");
  const folders = { dist: inCheckout("dist"), tools: inCheckout("tests/tools"), shaders };
  const { page, version, close } = await openPage(folders);
  try {
    const result = await page.evaluate(
      async ({ files, options, rounds }) => {
        const { createTranslator } = await import("/dist/index.js");
        const { measure } = await import("/tools/measure.js");
        for (const file of files) {
          const response = await fetch(`/shaders/${encodeURIComponent(file.name)}`);
          file.bytes = await response.arrayBuffer();
        }
        return measure(await createTranslator(), files, options, rounds);
      },
      { files, options, rounds },
    );
    return { runtime: `Chromium ${version}`, ...result };
  } finally {
    await close();
  }
}

/** Whole processes, in turn so that both see the same load. */
function timeStartUp(runs) {
  const folder = mkdtempSync(join(tmpdir(), "metal2vulkan-"));
  const time = (...args) => {
    const start = performance.now();
    execFileSync(process.execPath, args);
    return performance.now() - start;
  };
  const translate = [inCheckout("dist/cli/bin.js"), inCheckout("examples/saxpy.ll"), "-o", folder];
  try {
    const pairs = Array.from({ length: runs }, () => [time("-e", "0"), time(...translate)]);
    const [node, cli] = [0, 1].map((side) => median(pairs.map((pair) => pair[side])));
    return { runs, node, cli };
  } finally {
    rmSync(folder, { recursive: true });
  }
}

function row(label, timings, combine, digits) {
  const of = (key) => combine(timings.map((timing) => timing[key]));
  const [read, unvalidated, validated] = ["read", "unvalidated", "validated"].map(of);
  const withRatio = (time) => [time.toFixed(digits), (time / read).toFixed(2)];
  const sizes = [timings.length, Math.round(of("instructions"))];
  return [label, ...sizes, read.toFixed(digits), ...[unvalidated, validated].flatMap(withRatio)];
}

function print({ runtime, processor, rounds, timings, refused, startUp }) {
  const sum = (values) => values.reduce((a, b) => a + b);
  const projects = [...groupBy(timings, ({ project }) => project)];
  console.log(`${runtime} on ${processor}; milliseconds, each entry's median of ${rounds} rounds`);
  printTable([
    ["project", "entries", "instructions", "read", "unvalidated", "ratio", "validated", "ratio"],
    ...projects.map(([project, own]) => row(project, own, sum, 1)),
    row("total", timings, sum, 1),
    row("median entry", timings, median, 2),
  ]);
  console.log(`Left out: ${refused} refused entry points.`);
  if (!startUp) return;
  const { runs, node, cli } = startUp;
  console.log(
    `Command line on examples/saxpy.ll: ${cli.toFixed(0)} ms, ${(cli / node).toFixed(2)} times ` +
      `the ${node.toFixed(0)} ms of "node -e 0" (medians of ${runs} runs).`,
  );
}

const command = folderCommand("bench")
  .description("Times warm translation beside LLVM's reading of the same modules.")
  .option("--rounds <n>", "timed passes over the folder", Number, 3)
  .option("--browser", "measure in headless Chromium, and not in Node and on the command line");

await runCommand(command, async (files, options, { rounds, browser, json }) => {
  if (!Number.isInteger(rounds) || rounds < 1) throw new Error("--rounds takes a number from 1");
  const startUp = browser ? undefined : timeStartUp(15);
  const run = browser ? inChromium : inNode;
  const measured = await run(files, options, rounds, command.processedArgs[0]);
  if (measured.timings.length === 0) throw new Error("no entry point translates");
  const result = { processor: cpus()[0]?.model, rounds, startUp, ...measured };
  if (json) process.stdout.write(toJson(result));
  else print(result);
});

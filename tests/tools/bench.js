// Times translation beside the time that LLVM in the same build needs only to read the same modules.

import { readFileSync } from "node:fs";
import { cpus } from "node:os";
import { createTranslator } from "metal2vulkan";
import { printable } from "../../dist/cli/printable.js";
import { toJson } from "../../dist/cli/terminal.js";
import { folderCommand, printTable, runCommand } from "./command.js";
import { measure, median } from "./measure.js";
import { inCheckout, timeJobs, timeStartUp, timeTools } from "./processes.js";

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

function row(label, timings, combine, digits) {
  const of = (key) => combine(timings.map((timing) => timing[key]));
  const [read, unvalidated, validated] = ["read", "unvalidated", "validated"].map(of);
  const withRatio = (time) => [time.toFixed(digits), (time / read).toFixed(2)];
  const sizes = [timings.length, Math.round(of("instructions"))];
  return [label, ...sizes, read.toFixed(digits), ...[unvalidated, validated].flatMap(withRatio)];
}

function print({ runtime, processor, rounds, timings, refused, startUp, jobs, tools }) {
  const sum = (values) => values.reduce((a, b) => a + b);
  const projects = [...Map.groupBy(timings, ({ project }) => project)];
  console.log(`${runtime} on ${processor}; milliseconds, each entry's median of ${rounds} rounds`);
  printTable([
    ["project", "entries", "instructions", "read", "unvalidated", "ratio", "validated", "ratio"],
    ...projects.map(([project, own]) => row(project, own, sum, 1)),
    row("total", timings, sum, 1),
    row("median entry", timings, median, 2),
  ]);
  console.log(`Left out: ${refused} refused entry points.`);
  if (tools) {
    const ratios = tools.map(({ both, validated }) => both / validated);
    const total = (key) => sum(tools.map((timing) => timing[key]));
    console.log(
      `llvm-dis and spirv-val on ${tools.length} of them: ` +
        `${(total("both") / total("validated")).toFixed(1)} times the validated translation in all, ` +
        `and ${median(ratios).toFixed(1)} times for the median entry point.`,
    );
  }
  if (!startUp) return;
  const { runs, node, cli } = startUp;
  console.log(
    `Command line on examples/saxpy.ll: ${cli.toFixed(0)} ms, ${(cli / node).toFixed(2)} times ` +
      `the ${node.toFixed(0)} ms of "node -e 0" (medians of ${runs} runs).`,
  );
  console.log(
    `Command line on ${printable(jobs.file)}: ${jobs.one.toFixed(0)} ms with one job and ` +
      `${jobs.two.toFixed(0)} ms with two, which is ${(jobs.one / jobs.two).toFixed(2)} times as ` +
      `fast (medians of ${jobs.runs} runs).`,
  );
}

const command = folderCommand("bench")
  .description("Times warm translation beside LLVM's reading of the same modules.")
  .option("--rounds <n>", "timed passes over the folder", Number, 3)
  .option("--tools <n>", "also time llvm-dis and spirv-val on so many entry points", Number)
  .option("--browser", "measure in headless Chromium, and not in Node and on the command line");

await runCommand(command, async (files, options, { rounds, browser, json, tools: count }) => {
  if (!Number.isInteger(rounds) || rounds < 1) throw new Error("--rounds takes a number from 1");
  const startUp = browser ? undefined : timeStartUp(15);
  const jobs = browser ? undefined : timeJobs(rounds, files);
  const run = browser ? inChromium : inNode;
  const measured = await run(files, options, rounds, command.processedArgs[0]);
  if (measured.timings.length === 0) throw new Error("no entry point translates");
  const tools = count && (await timeTools(rounds, files, options, measured.timings, count));
  const result = { processor: cpus()[0]?.model, rounds, startUp, jobs, tools, ...measured };
  if (json) process.stdout.write(toJson(result));
  else print(result);
});

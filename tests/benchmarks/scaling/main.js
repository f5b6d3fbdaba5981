// Measures how CPU time and memory grow from the size of the largest real inputs to ten times that.
import { Command, Option } from "commander";
import { createTranslator, TranslationError } from "metal2vulkan";
import { createWatchedTranslator } from "../../tools/memory.js";
import { shapes } from "./shapes.js";

const command = new Command("npm run bench:scaling --")
  .addOption(new Option("--shape <names...>").choices(Object.keys(shapes)))
  .addOption(new Option("--target <names...>").choices(["spirv", "wgsl"]))
  .option("--scale <number>", "the larger input, in largest real ones", Number, 10)
  .option("--rounds <number>", "takes the least time of so many", Number, 3)
  .option("--validate", "includes the validators");
const flags = command.parse().opts();
const { shape: names = Object.keys(shapes), target: targets = ["spirv", "wgsl"] } = flags;

const warm = await createTranslator();

function cpuMilliseconds() {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1000;
}

/** Opens the input and translates all its functions. */
function time(translator, input, target) {
  const start = cpuMilliseconds();
  const library = translator.open(input);
  for (const { name } of library.functions)
    library.translate(name, { target, validate: flags.validate ?? false });
  library.close();
  return cpuMilliseconds() - start;
}

const least = (input, target, rounds) =>
  Math.min(...Array.from({ length: rounds }, () => time(warm, input, target)));

/** What a new instance needs for the input, beyond what it starts with. */
async function megabytes(input, target) {
  const { translator, highWater } = await createWatchedTranslator();
  const start = highWater();
  time(translator, input, target);
  return (highWater() - start) / 1e6;
}

const withGrowth = (before, after) => [before, after, after / before].map((it) => it.toFixed(1));

async function measure(small, large, target) {
  try {
    // The extra rounds warm the code.
    const before = least(small, target, flags.rounds + 2);
    const after = least(large, target, flags.rounds);
    const memory = [await megabytes(small, target), await megabytes(large, target)];
    return [...withGrowth(before, after), ...withGrowth(...memory)];
  } catch (error) {
    if (!(error instanceof TranslationError)) throw error;
    const [{ code }] = error.diagnostics;
    // WGSL allows less nesting than the larger inputs have.
    if (code !== "too-large") process.exitCode = 1;
    return ["", "", code];
  }
}

function printRow(shape, target, figures) {
  console.log(shape.padEnd(24) + target.padEnd(6) + figures.map((it) => it.padStart(11)).join(""));
}

const scales = [flags.scale / 10, flags.scale];
const headings = (unit) => [...scales.map((scale) => `${unit} at ${scale}`), "growth"];
printRow("shape", "target", [...headings("ms"), ...headings("MB")]);
for (const name of names) {
  const [small, large] = scales.map(shapes[name]);
  for (const target of targets) printRow(name, target, await measure(small, large, target));
}

// Measures how CPU time grows from the size of the largest real inputs to ten times that.
import { Command, Option } from "commander";
import { createTranslator, TranslationError } from "metal2vulkan";
import { shapes } from "./shapes.js";

const command = new Command("npm run bench:scaling --")
  .addOption(new Option("--shape <names...>").choices(Object.keys(shapes)))
  .addOption(new Option("--target <names...>").choices(["spirv", "wgsl"]))
  .option("--scale <number>", "the larger input, in largest real ones", Number, 10)
  .option("--rounds <number>", "takes the least time of so many", Number, 3)
  .option("--validate", "includes the validators");
const flags = command.parse().opts();
const { shape: names = Object.keys(shapes), target: targets = ["spirv", "wgsl"] } = flags;

const translator = await createTranslator();

function cpuMilliseconds() {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1000;
}

/** Opens the input and translates all its functions. */
function time(input, target) {
  const start = cpuMilliseconds();
  const library = translator.open(input);
  for (const { name } of library.functions)
    library.translate(name, { target, validate: flags.validate ?? false });
  library.close();
  return cpuMilliseconds() - start;
}

const least = (input, target, rounds) =>
  Math.min(...Array.from({ length: rounds }, () => time(input, target)));

function measure(small, large, target) {
  try {
    // The extra rounds warm the code.
    const before = least(small, target, flags.rounds + 2);
    const after = least(large, target, flags.rounds);
    return [before, after, after / before].map((figure) => figure.toFixed(1));
  } catch (error) {
    if (!(error instanceof TranslationError)) throw error;
    process.exitCode = 1;
    return ["", "", error.diagnostics[0].code];
  }
}

function printRow(shape, target, figures) {
  console.log(shape.padEnd(24) + target.padEnd(6) + figures.map((it) => it.padStart(12)).join(""));
}

const scales = [flags.scale / 10, flags.scale];
printRow("shape", "target", [...scales.map((scale) => `ms at ${scale}`), "growth"]);
for (const name of names) {
  const [small, large] = scales.map(shapes[name]);
  for (const target of targets) printRow(name, target, measure(small, large, target));
}

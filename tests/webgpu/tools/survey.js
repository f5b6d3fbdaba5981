// Has Dawn create a pipeline from each kernel, vertex and fragment function of the corpus.
// usage: survey.js [--no-f16] [--every N] [PROJECT]...
import { readFileSync } from "node:fs";
import { parseArgs } from "node:util";
import { createTranslator } from "metal2vulkan";
import { corpusFolder, shaderFiles } from "../../tools/shader-files.js";
import { openDevice } from "../support/dawn.js";
import { tryPipeline } from "../support/pipelines.js";

const { values, positionals } = parseArgs({
  options: { "no-f16": { type: "boolean" }, every: { type: "string", default: "1" } },
  allowPositionals: true,
});
const translator = await createTranslator();
const open = () => openDevice({ without: values["no-f16"] ? ["shader-f16"] : [] });
let dawn = await open();

const results = [];
let seen = 0;
for (const { project, name: file, path } of shaderFiles(corpusFolder, positionals)) {
  const library = translator.open(readFileSync(path));
  for (const { name, stage } of library.functions) {
    if (!["kernel", "vertex", "fragment"].includes(stage) || seen++ % Number(values.every) !== 0)
      continue;
    const { verdict, message } = await tryPipeline(dawn, library, name);
    // Nothing else frees the pipelines soon enough.
    if (results.push({ project, verdict }) % 200 === 0) {
      dawn.device.destroy();
      dawn = await open();
    }
    if (message) console.log(`${verdict} ${file} ${name}: ${message.replace(`${name}: `, "")}`);
  }
  library.close();
}

const summarize = (list) =>
  [...Map.groupBy(list, ({ verdict }) => verdict)]
    .map(([verdict, { length }]) => `${length} ${verdict}`)
    .join(", ");
console.log();
for (const [project, list] of Map.groupBy(results, ({ project }) => project))
  console.log(project.padEnd(14), summarize(list));
console.log("all".padEnd(14), summarize(results));
process.exit(
  results.some(({ verdict }) => ["rejected", "internal-error", "crashed"].includes(verdict))
    ? 1
    : 0,
);

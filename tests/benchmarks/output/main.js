/** Times translated shaders on a Vulkan device, beside the same algorithms written in GLSL. */
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { Command } from "commander";
import { deviceInfo, disconnect, dispatch, draw } from "../../gpu/support/harness.js";
import { translator } from "../../gpu/support/translate.js";
import { printTable } from "../../tools/command.js";
import { corpusFolder } from "../../tools/shader-files.js";
import { compileBaseline, compileVertexStage } from "./baseline.js";
import { fragments } from "./fragments.js";
import { kernels } from "./kernels.js";
import { race } from "./race.js";

const { only, rounds } = new Command("npm run bench:output --")
  .option("--only <regex>", "the cases whose name matches", "")
  .option("--rounds <count>", "how often the variants take turns", Number, 10)
  .parse()
  .opts();

const device = await deviceInfo();
const [scale, timedRuns] = device.isCpu ? [1, 5] : [32, 30];

/** What a host passes when it knows its device and its dispatch. */
const promisesFor = ({ threadgroupSize, threadgroupMemory, asksForRounding }) => ({
  ...(threadgroupSize && { threadgroupSize: [threadgroupSize].flat(), threadgroupMemory }),
  subgroupSize: device.subgroupSize,
  uniformBuffers: true,
  // The tests hold lavapipe to this.
  roundsToNearest: device.isCpu && !asksForRounding,
});

function kernelRunner(item, translation) {
  const { result, ...state } = item.make(translation, scale);
  const { threadgroupSize, threadgroupMemory } = item;
  const run = (kernel) =>
    dispatch(kernel, { ...state, threadgroupSize, threadgroupMemory, timedRuns });
  return { run, result, tolerance: result instanceof Float32Array ? 1e-3 : 0 };
}

function fragmentRunner(item, translation) {
  const side = device.isCpu ? 512 : 1024;
  const texture = { format: "rgba8Unorm", size: [side, side], data: new Uint8Array(4 * side ** 2) };
  const vertex = compileVertexStage(item, translation.reflection);
  const run = (module) =>
    draw({
      ...{ vertex, fragment: { ...module, ...item.bind(translation) } },
      ...{ colors: [{ texture }], count: 3, instances: scale, timedRuns },
    });
  return { run, result: texture.data, tolerance: 1 };
}

const rows = [["case", "GLSL, ms", "with promises", "by default"]];
for (const item of [...kernels, ...fragments].filter(({ name }) => name.match(only))) {
  const library = translator.open(readFileSync(join(corpusFolder, item.file)));
  const [promised, plain] = [promisesFor(item), {}].map((options) =>
    library.translate(item.entry, { constants: item.constants, ...options }),
  );
  library.close();
  const baseline = compileBaseline(item, plain.reflection, device.subgroupSize);
  const runner = (item.make ? kernelRunner : fragmentRunner)(item, plain);
  const [glsl, ...ours] = await race(item.name, [baseline, promised, plain], runner, rounds);
  rows.push([item.name, glsl.toPrecision(3), ...ours.map((time) => (time / glsl).toFixed(2))]);
}
await disconnect();
console.log(`${device.name}, with subgroups of ${device.subgroupSize}: time relative to GLSL`);
printTable(rows);

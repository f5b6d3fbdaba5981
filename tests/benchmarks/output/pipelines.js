/** Times the creation of each kernel's pipeline on a Vulkan device, and prints the slowest. */
import { readFileSync } from "node:fs";
import { disconnect, dispatch } from "../../gpu/support/harness.js";
import { translator } from "../../gpu/support/translate.js";
import { folderCommand, printTable, runCommand } from "../../tools/command.js";
import { unlessRefused } from "../../tools/measure.js";

process.env.MESA_SHADER_CACHE_DISABLE = "true";

await runCommand(folderCommand("bench:pipelines"), async (files, options, { json }) => {
  const timings = [];
  for (const { name: file, path } of files) {
    using library = unlessRefused(() => translator.open(readFileSync(path)));
    for (const { name, stage } of library?.functions ?? []) {
      const kernel = stage === "kernel" && unlessRefused(() => library.translate(name, options));
      if (!kernel) continue;
      const start = performance.now();
      await dispatch(kernel, { compileOnly: true });
      timings.push({ file, entry: name, time: Math.round(performance.now() - start) });
    }
  }
  await disconnect();
  if (json) return console.log(JSON.stringify(timings));
  const slowest = timings.toSorted((a, b) => b.time - a.time).slice(0, 5);
  printTable(
    [["file", "kernel", "ms"], ...slowest.map((it) => [it.file, it.entry, it.time])],
    [0, 1],
  );
  console.log(`These are the slowest of ${timings.length} kernels.`);
});

// Times whole processes: the command line, and the tools that stand for a translator built on them.

import { execFileSync, spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { createTranslator } from "metal2vulkan";
import { median } from "./measure.js";

export const inCheckout = (path) => fileURLToPath(new URL(`../../${path}`, import.meta.url));

function time([program, ...args]) {
  const start = performance.now();
  const { status, stderr, error } = spawnSync(program, args, { maxBuffer: Infinity });
  // A library may hold functions that are refused.
  if (status !== 0 && status !== 2) throw error ?? new Error(String(stderr));
  return performance.now() - start;
}

/** The median milliseconds of each command. They run in turn, so that all see the same load. */
function timeProcesses(runs, commandsIn) {
  const rows = Array.from({ length: runs }, () => {
    const folder = mkdtempSync(join(tmpdir(), "metal2vulkan-"));
    try {
      return commandsIn(folder).map(time);
    } finally {
      rmSync(folder, { recursive: true });
    }
  });
  return rows[0].map((_, column) => median(rows.map((row) => row[column])));
}

const commandLine = (...args) => [process.execPath, inCheckout("dist/cli/bin.cjs"), ...args];

export function timeStartUp(runs) {
  const [node, cli] = timeProcesses(runs, (folder) => [
    [process.execPath, "-e", "0"],
    commandLine(inCheckout("examples/saxpy.ll"), "-o", folder),
  ]);
  return { runs, node, cli };
}

export function timeJobs(runs, files) {
  const size = ({ path }) => statSync(path).size;
  const { name, path } = files.reduce((a, b) => (size(b) > size(a) ? b : a));
  const [one, two] = timeProcesses(runs, (folder) =>
    ["1", "2"].map((jobs) => commandLine(path, "-o", join(folder, jobs), "--jobs", jobs)),
  );
  return { runs, file: name, one, two };
}

/** Adds to evenly spaced timings what `llvm-dis` on the module and `spirv-val` on the output take. */
export async function timeTools(runs, files, options, timings, count) {
  const translator = await createTranslator();
  const step = Math.ceil(timings.length / count);
  return timings
    .filter((_, index) => index % step === 0)
    .map((timing) => {
      const { path } = files.find(({ name }) => name === timing.file);
      const library = translator.open(readFileSync(path));
      const bitcode = execFileSync("llvm-as", {
        input: library.disassemble(timing.entry),
        maxBuffer: Infinity,
      });
      const { code } = library.translate(timing.entry, options);
      library.close();
      const [disassembling, validating] = timeProcesses(runs, (folder) => {
        const [air, spirv] = ["in.air", "out.spv"].map((name) => join(folder, name));
        writeFileSync(air, bitcode);
        writeFileSync(spirv, code);
        return [
          ["llvm-dis", air],
          ["spirv-val", "--target-env", "vulkan1.2", spirv],
        ];
      });
      return { ...timing, both: disassembling + validating };
    });
}

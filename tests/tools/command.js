import { Command } from "commander";
import { readJsonObject } from "../../dist/cli/input.js";
import { printable } from "../../dist/cli/printable.js";
import { corpusFolder, shaderFiles } from "./shader-files.js";

/** The arguments that the corpus and benchmark commands share. */
export function folderCommand(name) {
  const append = (value, earlier = []) => [...earlier, ...value.split(",")];
  return new Command(`npm run ${name} --`)
    .argument("[folder]", "shaders, with one subfolder for each project", corpusFolder)
    .option("--project <names>", "only these projects; repeatable, or joined by commas", append)
    .option("--options <json>", "the translator's options, as JSON text or a file")
    .option("--json", "print every entry point's result as JSON");
}

/** Parses the command line and calls `action(files, translatorOptions, flags)`. */
export async function runCommand(command, action) {
  // npm runs scripts in the package's folder; paths are meant from where it was called.
  process.chdir(process.env.INIT_CWD ?? ".");
  const flags = command.parse().opts();
  const { options = "{}" } = flags;
  try {
    const files = shaderFiles(command.processedArgs[0], flags.project);
    const parsed = options.startsWith("{") ? JSON.parse(options) : await readJsonObject(options);
    await action(files, parsed, flags);
  } catch (error) {
    command.error(`error: ${printable(error.message)}`);
  }
}

/** Prints rows of cells. A column is right-aligned unless its index is in `textColumns`. */
export function printTable(rows, textColumns = [0]) {
  const cells = rows.map((row) => row.map((cell) => printable(String(cell))));
  const widths = cells[0].map((_, column) => Math.max(...cells.map((row) => row[column].length)));
  const pad = (cell, column) =>
    textColumns.includes(column) ? cell.padEnd(widths[column]) : cell.padStart(widths[column]);
  for (const row of cells) console.log(row.map(pad).join("  ").trimEnd());
}

// Damages the files under a folder at random, and checks that the package survives each one.

import { readFileSync, statSync, writeFileSync } from "node:fs";
import { printable } from "../../dist/cli/printable.js";
import { toJson } from "../../dist/cli/terminal.js";
import { folderCommand, printTable, runCommand } from "./command.js";
import { corruption, tryCorruptions } from "./corruption.js";

const command = folderCommand("corrupt")
  .description("Translates damaged copies of files. Exits with 1 after a fault.")
  .option("--cases <n>", "how many damaged files", Number, 10_000)
  .option("--seed <n>", "the first case's seed", Number, 1)
  .option("--max-bytes <n>", "leave out larger files", Number, 100_000)
  .option("--jobs <n>", "the most workers at once", Number)
  .option("--timeout <seconds>", "when a call is ended", Number, 10)
  .option("--save <file>", "only write the first seed's damaged file there");

await runCommand(command, async (found, options, { cases, seed, maxBytes, jobs, ...flags }) => {
  const files = found
    .filter(({ path }) => statSync(path).size <= maxBytes)
    .map(({ name, path }) => ({ name, bytes: readFileSync(path) }));
  if (files.length === 0) throw new Error(`no file has at most ${maxBytes} bytes`);
  if (flags.save) return writeFileSync(flags.save, corruption(files, seed).bytes);

  const timeLimit = flags.timeout * 1000;
  const results = await tryCorruptions(files, { cases, seed, options, jobs, timeLimit });
  const faults = results.filter(({ fault }) => fault);
  if (faults.length > 0) process.exitCode = 1;
  if (flags.json) return void process.stdout.write(toJson(results));

  for (const { seed, file, outcome, fault, message } of results) {
    if (!fault && !["timed-out", "internal-error"].includes(outcome)) continue;
    console.log(printable(`seed ${seed}, ${file}: ${fault ?? message}`));
  }
  const row = (label, own) => [
    label,
    ...[true, false].map((checked) => own.filter((one) => one.checkHashes === checked).length),
  ];
  const outcomes = [...Map.groupBy(results, ({ outcome }) => outcome)];
  printTable([
    ["outcome", "hashes checked", "unchecked"],
    ...outcomes.sort((a, b) => b[1].length - a[1].length).map((pair) => row(...pair)),
    row("faults", faults),
  ]);
  console.log(`${cases} damaged copies of ${files.length} files.`);
});

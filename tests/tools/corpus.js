// Translates every file under a folder, and counts the outcomes for each project.

import { printable } from "../../dist/cli/printable.js";
import { toJson } from "../../dist/cli/terminal.js";
import { formatDiagnostic } from "../../dist/diagnostic.js";
import { folderCommand, printTable, runCommand } from "./command.js";
import { survey } from "./survey.js";

const outcomes = ["translated", "refused", "crashed", "hung"];

function row(project, results) {
  const having = (wanted) => results.filter(({ outcome }) => outcome === wanted);
  const codes = [...Map.groupBy(having("refused"), ({ diagnostic }) => diagnostic.code)]
    .sort((a, b) => b[1].length - a[1].length)
    .map(([code, refusals]) => `${code} ${refusals.length}`);
  const counts = outcomes.map((outcome) => having(outcome).length);
  return [project, results.length, ...counts, codes.join(", ")];
}

const command = folderCommand("corpus")
  .description("Translates every file under a folder. Exits with 1 after a crash or a hang.")
  .option("--list", "print each refusal; crashes and hangs are always printed")
  .option("--timeout <seconds>", "when a function counts as hung (default: 60)", Number);

await runCommand(command, async (files, options, flags) => {
  const results = await survey(files, { options, timeoutSeconds: flags.timeout });
  const broken = ({ outcome }) => outcome === "crashed" || outcome === "hung";
  if (results.some(broken)) process.exitCode = 1;
  if (flags.json) {
    process.stdout.write(toJson(results));
    return;
  }
  for (const result of results.filter(flags.list ? ({ diagnostic }) => diagnostic : broken)) {
    console.log(printable(`${result.file}: ${formatDiagnostic(result.diagnostic)}`));
  }
  const projects = [...Map.groupBy(results, ({ project }) => project)];
  printTable(
    [
      ["project", "entries", ...outcomes, "refused by code"],
      ...projects.map(([project, own]) => row(project, own)),
      row("total", results),
    ],
    [0, 6],
  );
});

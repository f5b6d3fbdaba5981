/** Makes docs/coverage.md. */
import { diagnostics, families, functionKinds, notInWgsl } from "./notes.js";
import { probeArgument, probeResult } from "./probes.js";
import {
  attributeWords,
  intersectionArguments,
  intersectionResults,
  intrinsics,
} from "./tables.js";

export const pageUrl = new URL("../../../docs/coverage.md", import.meta.url);

const code = (words) => words.map((word) => `\`${word}\``).join(", ");
const row = (cells) => `| ${cells.join(" | ")} |`;
const table = (head, rows) =>
  [row(head), `|${"---|".repeat(head.length)}`, ...rows.map(row)].join("\n");

/** A row for the names that WGSL treats alike. */
function rowsByAnswer(label, items) {
  return ["yes", "with a warning", "no"].flatMap((answer) => {
    const names = items.filter(({ wgsl }) => wgsl === answer).map(({ name }) => name);
    return names.length > 0 ? [[label, code(names.sort()), "yes", answer]] : [];
  });
}

function builtinRows(kind, stages, files, probe) {
  return stages.flatMap((stage) =>
    rowsByAnswer(
      `${stage} ${kind}`,
      attributeWords(files).map((name) => ({ name, wgsl: probe(stage, name) })),
    ),
  );
}

function intrinsicRows() {
  const all = intrinsics().map(({ id, stem, family }) => ({
    name: stem,
    family,
    wgsl: notInWgsl.includes(id) || notInWgsl.includes(family) ? "no" : "yes",
  }));
  return Object.entries(families).flatMap(([family, label]) =>
    rowsByAnswer(
      label,
      all.filter((intrinsic) => intrinsic.family === family),
    ),
  );
}

function diagnosticTable(rows) {
  const cells = rows.map(([name, ...rest], at) => [
    name === rows[at - 1]?.[0] ? "" : code([name]),
    ...rest,
  ]);
  return table(["Code", "Cause", "Remedy"], cells);
}

export const coveragePage = () => `# Coverage

What each target takes, and every diagnostic code. [Support](support.md) describes the language as a
whole. \`npm run docs:coverage\` generates this page from the translator's tables and from
\`tests/tools/coverage/notes.js\`.

## Functions

${table(
  ["Kind", "SPIR-V", "WGSL"],
  functionKinds.map(([kind, page, inWgsl]) => [`[${kind}](${page})`, "yes", inWgsl ? "yes" : "no"]),
)}

## Built-in arguments and results

Each was found by translating a function that uses it. Object, mesh and tile functions take a kernel's
arguments, and a mesh function gives its results through [intrinsics](#intrinsics).

${table(
  ["Of", "Attributes", "SPIR-V", "WGSL"],
  [
    ...builtinRows(
      "arguments",
      ["kernel", "vertex", "post-tessellation", "fragment"],
      ["stage_inputs", "patches", "tiles"],
      probeArgument,
    ),
    ...builtinRows("results", ["vertex", "fragment"], ["stage_outputs"], probeResult),
  ],
)}

## Intersection functions

For SPIR-V only. Besides buffers and visible function tables, one may take ${code(intersectionArguments().sort())}.
It may give ${code(intersectionResults())}.

## Intrinsics

A name stands here without \`air.\` or \`llvm.\`, \`fast_\`, a texture's shape and the types.

${table(["Family", "Functions", "SPIR-V", "WGSL"], intrinsicRows())}

## Diagnostics

A code is stable, and its message is not.

${Object.entries(diagnostics)
  .map(([heading, rows]) => `### ${heading}\n\n${diagnosticTable(rows)}`)
  .join("\n\n")}
`;

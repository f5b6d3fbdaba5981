import type { Diagnostic } from "../diagnostic.js";
import type { FunctionInfo, Parameter, Signature } from "../library.js";
import type { AsyncTranslator } from "../worker/translator.js";
import type { CommonFlags } from "./arguments.js";
import { exitStatus, refusalOf } from "./failure.js";
import { findInputs } from "./input-files.js";
import { failedReport } from "./report.js";
import { isSelection, type Selection, withInputs } from "./selection.js";
import { printable } from "./printable.js";
import { reportDiagnostics, toJson, writeOut } from "./terminal.js";

/** An element of `inspect --json`. The signature is missing where it cannot be read. */
type Listing = FunctionInfo & Partial<Signature> & { diagnostics: Diagnostic[] };

function row(kind: string, { typeName, name, role, index }: Parameter): string {
  const attribute = index === undefined ? role : `${role}(${index})`;
  return `  ${kind.padEnd(8)} ${[typeName, name, `[[${attribute}]]`].filter(Boolean).join(" ")}`;
}

function format(listing: Listing): string {
  const { stage, name, airVersion, languageVersion, outputs = [], constants = [] } = listing;
  const lines = [
    `${stage} ${name} (AIR ${airVersion}, MSL ${languageVersion})`,
    ...(listing.arguments ?? []).map((argument) => row("argument", argument)),
    ...outputs.map((output) => row("output", output)),
    ...constants.map((constant) =>
      row("constant", { ...constant, typeName: constant.type, role: "function_constant" }),
    ),
  ];
  return lines.map((line) => `${printable(line)}\n`).join("");
}

async function list({ path, library, selected }: Selection): Promise<Listing[]> {
  const listings: Listing[] = [];
  for (const info of selected) {
    try {
      listings.push({ ...info, ...(await library.describe(info.name)), diagnostics: [] });
    } catch (error) {
      const diagnostics = refusalOf(error);
      await reportDiagnostics(path, diagnostics);
      listings.push({ ...info, diagnostics });
    }
  }
  return listings;
}

export async function inspect(
  paths: readonly string[],
  flags: CommonFlags,
  translator: AsyncTranslator,
): Promise<number> {
  const elements: { input: string | null; diagnostics: Diagnostic[] }[] = [];
  const sections: string[] = [];
  await withInputs(findInputs(paths), flags, translator, async (inputs) => {
    for (const input of inputs) {
      if (!isSelection(input)) {
        await reportDiagnostics(input.path, input.diagnostics);
        elements.push(failedReport(input.path, input.diagnostics));
        continue;
      }
      const listings = await list(input);
      for (const listing of listings) elements.push({ input: input.path, ...listing });
      if (listings.length === 0) continue;
      const heading = input.subfolder ? `${printable(input.path)}:\n` : "";
      sections.push(heading + listings.map(format).join("\n"));
    }
  });
  await writeOut(flags.json ? toJson(elements) : sections.join("\n"));
  const refused = elements.some(({ diagnostics }) => diagnostics.length > 0);
  return refused ? exitStatus.refused : exitStatus.passed;
}

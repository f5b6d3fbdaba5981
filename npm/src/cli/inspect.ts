import type { Diagnostic } from "../diagnostic.js";
import type { FunctionInfo, Parameter, Signature } from "../library.js";
import type { CommonFlags } from "./arguments.js";
import { exitStatus, refusalOf } from "./failure.js";
import { openInput } from "./input.js";
import { printable, reportDiagnostics, toJson, writeOut } from "./terminal.js";
import type { TranslatorThread } from "./thread.js";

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

export async function inspect(
  input: string,
  flags: CommonFlags,
  thread: TranslatorThread,
): Promise<number> {
  const listings: Listing[] = [];
  for (const info of (await openInput(input, flags, thread)).selected) {
    try {
      listings.push({ ...info, ...(await thread.describe(info.name)), diagnostics: [] });
    } catch (error) {
      const diagnostics = refusalOf(error);
      await reportDiagnostics(input, diagnostics);
      listings.push({ ...info, diagnostics });
    }
  }
  await writeOut(flags.json ? toJson(listings) : listings.map(format).join("\n"));
  const refused = listings.some(({ diagnostics }) => diagnostics.length > 0);
  return refused ? exitStatus.refused : exitStatus.passed;
}

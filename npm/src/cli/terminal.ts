import { type Diagnostic, formatDiagnostic } from "../diagnostic.js";
import { ioError } from "./failure.js";
import { printable, printableLines } from "./printable.js";

// Node makes these at their first use. Now, that overlaps the compilation of the core.
const { stdout, stderr } = process;

/** The escapes that `printable` adds are JSON's own, so the value stays the same. */
export function toJson(value: unknown): string {
  return `${printableLines(JSON.stringify(value, null, 2))}\n`;
}

/** Resolves when the data has left the process, so that exiting cannot cut it short. */
function write(stream: NodeJS.WriteStream, data: string | Uint8Array): Promise<void> {
  return new Promise((resolve, reject) => {
    stream.once("error", reject);
    stream.write(data, (error) => {
      if (error) return;
      stream.off("error", reject);
      resolve();
    });
  });
}

export async function writeOut(data: string | Uint8Array): Promise<void> {
  try {
    await write(stdout, data);
  } catch (cause) {
    throw ioError("write to standard output", cause, "write to a file instead");
  }
}

export async function writeError(text: string): Promise<void> {
  // There is nowhere to report that standard error is closed.
  await write(stderr, text).catch(() => undefined);
}

function report(label: string, text: string): Promise<void> {
  return writeError(`metal2vulkan: ${label}: ${printable(text)}\n`);
}

/** One FALLBACK line for a refusal, however many errors it has, and one line for each warning. */
export async function reportDiagnostics(
  input: string,
  diagnostics: readonly Diagnostic[],
): Promise<void> {
  const of = (kind: Diagnostic["severity"]): string[] =>
    diagnostics.filter(({ severity }) => severity === kind).map(formatDiagnostic);
  for (const warning of of("warning")) await report("warning", `${input}: ${warning}`);
  const errors = of("error");
  if (errors.length > 0) await report("FALLBACK", `${input}: ${errors.join("; ")}`);
}

/** One line for each diagnostic that concerns the call, and no input. */
export async function reportOnCall(diagnostics: readonly Diagnostic[]): Promise<void> {
  for (const diagnostic of diagnostics) {
    await report(diagnostic.severity, formatDiagnostic(diagnostic));
  }
}

export function count(number: number, noun: string): string {
  return `${number} ${noun}${number === 1 ? "" : "s"}`;
}

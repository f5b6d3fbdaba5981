import type { Diagnostic } from "../diagnostic.js";
import type { FunctionInfo, Stage } from "../library.js";
import type { Reflection } from "../reflection.js";

/** An element of `--json`. */
export interface Report {
  input: string | null;
  entry: string | null;
  stage: Stage | null;
  ok: boolean;
  output: string | null;
  reflection: Reflection | null;
  diagnostics: Diagnostic[];
}

export function failedReport(
  input: string | null,
  diagnostics: Diagnostic[],
  info?: FunctionInfo,
): Report {
  const [entry, stage] = [info?.name ?? null, info?.stage ?? null];
  return { input, entry, stage, ok: false, output: null, reflection: null, diagnostics };
}

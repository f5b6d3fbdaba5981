/** A place in the MSL source (from debug info) or in `.ll` text. */
export interface SourceLocation {
  file?: string;
  line?: number;
  column?: number;
}

export interface Diagnostic {
  severity: "error" | "warning";
  /** Stable across releases, such as `constant-required`. */
  code: string;
  message: string;
  /** The function concerned; absent when the whole input is. */
  entry?: string;
  location?: SourceLocation;
  /** What would make it work. */
  hint?: string;
  /** With the option `lineMap`, the line of `disassemble`'s text, where one is at fault. */
  airLine?: number;
}

/** One line: `entry: file:line:column: message; hint [code]`. */
export function formatDiagnostic({ entry, location, message, hint, code }: Diagnostic): string {
  const place = location && [location.file, location.line, location.column].filter(Boolean);
  const text = [entry, place?.join(":"), message].filter(Boolean).join(": ");
  return `${text}${hint ? `; ${hint}` : ""} [${code}]`;
}

/** The input, a function or the options were refused. */
export class TranslationError extends Error {
  override readonly name = "TranslationError";
  /** At least one error, and any warnings. */
  readonly diagnostics: Diagnostic[];

  constructor(diagnostics: Diagnostic[], options?: ErrorOptions) {
    const errors = diagnostics.filter(({ severity }) => severity === "error");
    super(errors.map(formatDiagnostic).join("\n"), options);
    this.diagnostics = diagnostics;
  }
}

import { getSystemErrorMap } from "node:util";
import { type Diagnostic, TranslationError } from "../diagnostic.js";

export const exitStatus = { passed: 0, wrongCall: 1, refused: 2 } as const;

const wrongCallCodes = new Set(["usage", "io-error", "invalid-option", "unknown-function"]);

/** Whether the fault lies with the call or the file system, and not with the shader. */
export function isWrongCall(diagnostics: readonly Diagnostic[]): boolean {
  return diagnostics.some(({ code }) => wrongCallCodes.has(code));
}

/** Whether the function is a part of others, as an intersection function or an export is. */
export function isOnlyCalled(diagnostics: readonly Diagnostic[]): boolean {
  return diagnostics.some(({ code }) => code === "not-an-entry-point");
}

export function failure(code: string, message: string, hint: string): TranslationError {
  return new TranslationError([{ severity: "error", code, message, hint }]);
}

export function usageError(message: string, hint: string): TranslationError {
  return failure("usage", message, hint);
}

export function ioError(action: string, cause: unknown, hint: string): TranslationError {
  const { errno, message } = cause as NodeJS.ErrnoException;
  const reason = getSystemErrorMap().get(errno ?? 0)?.[1] ?? message;
  return failure("io-error", `cannot ${action}: ${reason}`, hint);
}

/** The diagnostics of a refusal that concerns one function alone. Anything else is thrown on. */
export function refusalOf(error: unknown): Diagnostic[] {
  if (error instanceof TranslationError && !isWrongCall(error.diagnostics)) {
    return error.diagnostics;
  }
  throw error;
}

import {
  type Diagnostic,
  type FunctionResult,
  type Target,
  TranslationError,
} from "metal2vulkan/worker";
import { type PageOptions, toTranslateOptions } from "./options";
import type { Status, Unit } from "./workspace";

/** The target that makes a file, where the page shows assembly. */
export const fileTargetOf = ({ target }: PageOptions): Target =>
  target === "wgsl" ? "wgsl" : "spirv";

export function statusOf(diagnostics: readonly Diagnostic[]): Status {
  const error = diagnostics.find(({ severity }) => severity === "error");
  return !error ? "translated" : error.code.endsWith("-required") ? "needs-option" : "refused";
}

export function diagnosticsOf(error: unknown): Diagnostic[] {
  if (error instanceof TranslationError) return error.diagnostics;
  const message = error instanceof Error ? error.message : String(error);
  return [{ severity: "error", code: "", message }];
}

/** Translates functions on all the workers, each as the page would if it were selected. */
export async function translateEach(
  { library }: Unit,
  names: string[],
  options: PageOptions,
  signal: AbortSignal,
  onResult: (result: FunctionResult) => void,
): Promise<void> {
  const target = fileTargetOf(options);
  const needFormats: string[] = [];
  await library.translateAll(names, {
    ...toTranslateOptions(options),
    target,
    signal,
    onProgress({ result }) {
      if (result.diagnostics.some(({ code }) => code === "format-required"))
        needFormats.push(result.name);
      else onResult(result);
    },
  });
  for (const name of needFormats) {
    const own = toTranslateOptions(options, await library.describe(name, { signal }));
    (await library.translateAll([name], { ...own, target, signal })).forEach(onResult);
  }
}

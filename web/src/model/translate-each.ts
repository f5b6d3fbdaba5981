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
  if (!error) return "translated";
  if (error.code === "not-an-entry-point") return "called";
  return error.code.endsWith("-required") ? "needs-option" : "refused";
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
  const isOwn = (name: string) => Object.hasOwn(options.effects, name);
  const withOwnOptions = names.filter(isOwn);
  await library.translateAll(
    names.filter((name) => !isOwn(name)),
    {
      ...toTranslateOptions(options),
      target,
      signal,
      onProgress({ result }) {
        if (result.diagnostics.some(({ code }) => code === "format-required"))
          withOwnOptions.push(result.name);
        else onResult(result);
      },
    },
  );
  for (const name of withOwnOptions) {
    const signature = await library.describe(name, { signal });
    const own = toTranslateOptions(options, { name, signature });
    (await library.translateAll([name], { ...own, target, signal })).forEach(onResult);
  }
}

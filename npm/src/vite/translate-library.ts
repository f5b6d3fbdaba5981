import { isOnlyCalled, isWrongCall } from "../cli/failure.js";
import { type Diagnostic, TranslationError } from "../diagnostic.js";
import type { FunctionInfo, Translation } from "../library.js";
import type { TranslateOptions } from "../options.js";
import { mapInLanes } from "../worker/lanes.js";
import type { AsyncLibrary } from "../worker/library.js";

export interface TranslatedLibrary {
  shaders: Map<string, Translation>;
  warnings: Diagnostic[];
  refusals: Diagnostic[];
}

/** The options go to all functions, so a constant is unknown only if none of them declares it. */
function withoutKnownConstants(translations: readonly Translation[]): Diagnostic[] {
  const isAboutConstant = ({ code }: Diagnostic) => code === "unknown-constant";
  const isEverywhere = ({ message }: Diagnostic) =>
    translations.every(({ diagnostics }) => diagnostics.some((other) => other.message === message));
  return translations.flatMap(({ diagnostics }, index) =>
    diagnostics.filter((one) => !isAboutConstant(one) || (index === 0 && isEverywhere(one))),
  );
}

/** Throws for wrong options, which are no function's fault. */
export async function translateLibrary(
  library: AsyncLibrary,
  jobs: number,
  optionsOf: (info: FunctionInfo) => TranslateOptions | false,
): Promise<TranslatedLibrary> {
  const results = await mapInLanes(library.functions, 2 * jobs, async (info) => {
    const options = optionsOf(info);
    return options ? library.translateAll([info.name], options) : [];
  });
  const shaders = new Map<string, Translation>();
  const refusals: Diagnostic[] = [];
  const all = results.flat();
  const entryPoints = all.filter(({ diagnostics }) => !isOnlyCalled(diagnostics));
  for (const result of entryPoints.length > 0 ? entryPoints : all) {
    if (result.ok) shaders.set(result.name, result);
    else if (isWrongCall(result.diagnostics)) throw new TranslationError(result.diagnostics);
    else refusals.push(...result.diagnostics);
  }
  return { shaders, warnings: withoutKnownConstants([...shaders.values()]), refusals };
}

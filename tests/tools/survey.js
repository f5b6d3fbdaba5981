import { readFileSync } from "node:fs";
import { createTranslator, TranslationError } from "metal2vulkan/worker";
import { isWrongCall, refusalOf } from "../../dist/cli/failure.js";

const outcomes = { crashed: "crashed", "timed-out": "hung" };

function failed(diagnostics) {
  if (isWrongCall(diagnostics)) throw new TranslationError(diagnostics);
  const diagnostic = diagnostics.find(({ severity }) => severity === "error");
  return { outcome: outcomes[diagnostic.code] ?? "refused", diagnostic };
}

/**
 * Translates every function of the files, and gives `{project, file, entry, stage, outcome}` for
 * each, with the `diagnostic` of a failure. A file that does not open gives one result, without an
 * entry. `onTranslated` sees each translation.
 */
export async function survey(files, { options = {}, timeoutSeconds, onTranslated } = {}) {
  const translator = await createTranslator({ timeLimit: timeoutSeconds && timeoutSeconds * 1000 });
  const results = [];
  try {
    for (const { project, name: file, path } of files) {
      const library = await translator.open(readFileSync(path)).catch((error) => {
        results.push({ project, file, ...failed(refusalOf(error)) });
      });
      const translations = (await library?.translateAll(undefined, options)) ?? [];
      for (const [index, result] of translations.entries()) {
        const { name: entry, stage } = library.functions[index];
        if (result.ok) onTranslated?.(result, `${file}: ${entry}`);
        const outcome = result.ok ? { outcome: "translated" } : failed(result.diagnostics);
        results.push({ project, file, entry, stage, ...outcome });
      }
      library?.close();
    }
  } finally {
    translator.close();
  }
  return results;
}

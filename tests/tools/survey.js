import { readFileSync } from "node:fs";
import { refusalOf } from "../../dist/cli/failure.js";
import { TranslatorThread } from "../../dist/cli/thread.js";

const outcomes = { crashed: "crashed", "timed-out": "hung" };

function failed(error) {
  const diagnostic = refusalOf(error).find(({ severity }) => severity === "error");
  return { outcome: outcomes[diagnostic.code] ?? "refused", diagnostic };
}

/**
 * Translates every function of the files, and gives `{project, file, entry, stage, outcome}` for
 * each, with the `diagnostic` of a failure. A file that does not open gives one result, without an
 * entry. `onTranslated` sees each translation.
 */
export async function survey(files, { options = {}, timeoutSeconds, onTranslated } = {}) {
  const thread = new TranslatorThread();
  thread.timeoutSeconds = timeoutSeconds ?? thread.timeoutSeconds;
  const results = [];
  try {
    for (const { project, name: file, path } of files) {
      const functions = await thread.open(readFileSync(path)).catch((error) => {
        results.push({ project, file, ...failed(error) });
        return [];
      });
      for (const { name: entry, stage } of functions) {
        const result = await thread.translate(entry, options).then((translation) => {
          onTranslated?.(translation, `${file}: ${entry}`);
          return { outcome: "translated" };
        }, failed);
        results.push({ project, file, entry, stage, ...result });
      }
    }
  } finally {
    await thread.stop();
  }
  return results;
}

import { mkdirSync, realpathSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { ioError } from "./failure.js";

export interface OutputFile {
  path: string;
  data: string | Uint8Array;
}

/**
 * Writes every file beside its place, and moves them there only when all are complete. A full disk
 * or an unwritable folder therefore leaves no partial file and replaces no earlier one.
 */
export function writeFiles(files: readonly OutputFile[]): void {
  const staged: { temporary: string; place: string }[] = [];
  const prefix = `.metal2vulkan-${Math.random().toString(36).slice(2)}`;
  const folders = new Set<string>();
  let current = "";
  try {
    for (const { path, data } of files) {
      current = path;
      const existing = statSync(path, { throwIfNoEntry: false });
      if (existing && !existing.isFile()) {
        // A device or a pipe must not be replaced. For a folder this gives the error.
        writeFileSync(path, data);
        continue;
      }
      const place = existing ? realpathSync(path) : path;
      if (!folders.has(dirname(place))) mkdirSync(dirname(place), { recursive: true });
      folders.add(dirname(place));
      const temporary = join(dirname(place), `${prefix}-${staged.length}.tmp`);
      staged.push({ temporary, place });
      writeFileSync(temporary, data, { flag: "wx" });
    }
    for (const { temporary, place } of staged) renameSync(temporary, (current = place));
  } catch (cause) {
    for (const { temporary } of staged) rmSync(temporary, { force: true });
    throw ioError(`write ${current}`, cause, "choose an output that you can write to");
  }
}

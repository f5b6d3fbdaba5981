// Files for the user to keep.

import { strToU8, Zip, ZipDeflate } from "fflate";
import type { Diagnostic, Translation } from "metal2vulkan/worker";
import type { PageOptions } from "./options";
import { translateEach } from "./translate-each";
import type { Workspace } from "./workspace";

/** No function has this file, as a stem has no dash. */
const refusalsFile = "not-translated.json";

/** A name from a file as a file's name that is safe on any system, and never a path. */
export function fileStem(name: string): string {
  const stem = name.replace(/[^\p{L}\p{N}_]/gu, "_").replace(/(?<=^.{100}).+/u, "") || "_";
  return /^(con|prn|aux|nul|com\d|lpt\d)$/i.test(stem) ? `${stem}_` : stem;
}

export function save(name: string, ...parts: BlobPart[]): void {
  const href = URL.createObjectURL(new Blob(parts, { type: "application/octet-stream" }));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => {
    URL.revokeObjectURL(href);
  }, 60_000);
}

export const toJson = (value: unknown) => `${JSON.stringify(value, null, 2)}\n`;

const bytesOf = (code: Translation["code"]) =>
  typeof code === "string" ? strToU8(code) : new Uint8Array(code.buffer);

/** `NAME.spv` or `NAME.wgsl` and `NAME.json` for each function. Each is packed as it arrives. */
export async function zipAll(
  { entries, units }: Workspace,
  options: PageOptions,
  signal: AbortSignal,
  onProgress: (done: number, total: number) => void,
): Promise<BlobPart[]> {
  const parts: BlobPart[] = [];
  const zip = new Zip((error, chunk) => {
    if (error) throw error;
    parts.push(chunk);
  });
  const add = (name: string, code: Translation["code"]) => {
    const file = new ZipDeflate(name, { level: 1 });
    zip.add(file);
    file.push(bytesOf(code), true);
  };

  const stems = new Map<string, string>();
  const uses = new Map<string, number>();
  for (const { name } of entries) {
    const stem = fileStem(name);
    // Some file systems take names that differ only in case or in form for one.
    const folded = stem.normalize("NFKD").toUpperCase().toLowerCase();
    const number = (uses.get(folded) ?? 0) + 1;
    uses.set(folded, number);
    stems.set(name, number === 1 ? stem : `${stem}~${number}`);
  }

  const refusals: { name: string; diagnostics: Diagnostic[] }[] = [];
  let done = 0;
  for (const unit of units) {
    const names = entries.filter((entry) => entry.unit === unit).map(({ name }) => name);
    await translateEach(unit, names, options, signal, (result) => {
      const stem = stems.get(result.name) ?? "";
      if (result.ok) {
        add(`${stem}.${typeof result.code === "string" ? "wgsl" : "spv"}`, result.code);
        add(`${stem}.json`, toJson(result.reflection));
      } else {
        refusals.push({ name: result.name, diagnostics: result.diagnostics });
      }
      onProgress(++done, entries.length);
    });
  }
  if (refusals.length > 0) add(refusalsFile, toJson(refusals));
  zip.end();
  return parts;
}

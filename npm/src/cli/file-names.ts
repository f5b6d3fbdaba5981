/** Leaves room for an extension within the 255 bytes that file systems allow. */
const maxBytes = 240;
const plain = /^[\p{L}\p{N}_][\p{L}\p{N}_.-]*$/u;
const windowsDevice = /^(con|prn|aux|nul|com\d|lpt\d)(\.|$)/;

/** Equal for names that a case-insensitive or normalizing file system takes for one file. */
export function foldName(name: string): string {
  return name.normalize("NFKD").toLowerCase().toUpperCase().toLowerCase();
}

/**
 * A file name, less its extension, for each function name. It is the name itself where that is safe
 * on every system. Otherwise it ends in `~` and a hash, which no plain name can imitate. The suffix
 * follows either, and may not make a name too long or turn it into another function's.
 */
export async function fileStems(
  names: readonly string[],
  suffix = "",
): Promise<Map<string, string>> {
  const uses = new Map<string, number>();
  for (const name of new Set(names)) uses.set(foldName(name), (uses.get(foldName(name)) ?? 0) + 1);

  const stems = new Map<string, string>();
  for (const name of names) {
    const folded = foldName(name);
    const safe = plain.test(name) && !windowsDevice.test(folded);
    const unique = uses.get(folded) === 1 && !(suffix && uses.has(foldName(name + suffix)));
    const keep = safe && unique && Buffer.byteLength(name + suffix) <= maxBytes;
    stems.set(name, (keep ? name : await hashedStem(name)) + suffix);
  }
  return stems;
}

async function hashedStem(name: string): Promise<string> {
  // Loaded on demand, as it would slow every start.
  const { createHash } = await import("node:crypto");
  const hash = createHash("sha256").update(name).digest("hex").slice(0, 16);
  return `${name.replace(/\W/gu, "_").slice(0, 100)}~${hash}`;
}

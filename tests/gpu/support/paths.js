import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

export const root = fileURLToPath(new URL("../../..", import.meta.url));

/** Where a test leaves a picture or a failing program. */
export function outputPath(name) {
  const folder = join(root, "build", "gpu-tests");
  mkdirSync(folder, { recursive: true });
  return join(folder, name);
}

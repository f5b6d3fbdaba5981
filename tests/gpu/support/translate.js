import { createHash } from "node:crypto";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createTranslator } from "metal2vulkan";
import { outputPath } from "./paths.js";

export const translator = await createTranslator();

const seedFolder = process.env.METAL2VULKAN_FUZZ_SEEDS;
const hashOf = (text) => createHash("sha256").update(text).digest("hex").slice(0, 8);

/** In the form that tests/fuzz/mutator.h describes. */
function saveSeed(source, options, libraries) {
  const modules = [source, ...libraries];
  if (modules.some((module) => typeof module !== "string")) return;
  const text = `; ${JSON.stringify(options ?? {}, stringify)}\n${modules.join("\n; library\n")}`;
  mkdirSync(seedFolder, { recursive: true });
  writeFileSync(join(seedFolder, hashOf(text)), text);
}

/**
 * Translates one function of `.ll` text, which may call those of `libraries`. A refused text is saved,
 * and the error says where.
 */
export function translate(source, options, name = "test", libraries = []) {
  if (seedFolder) saveSeed(source, options, libraries);
  let library;
  try {
    library = translator.open(source, { libraries });
    return library.translate(name, options);
  } catch (error) {
    const path = outputPath(`${hashOf(source)}.ll`);
    writeFileSync(path, source);
    throw new Error(`${error.message}\n${path} with ${JSON.stringify(options ?? {}, stringify)}`, {
      cause: error,
    });
  } finally {
    library?.close();
  }
}

const stringify = (_, value) => (typeof value === "bigint" ? `${value}` : value);

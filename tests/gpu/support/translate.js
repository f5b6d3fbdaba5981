import { createHash } from "node:crypto";
import { writeFileSync } from "node:fs";
import { createTranslator } from "metal2vulkan";
import { outputPath } from "./paths.js";

export const translator = await createTranslator();

/**
 * Translates one function of `.ll` text, which may call those of `libraries`. A refused text is saved,
 * and the error says where.
 */
export function translate(source, options, name = "test", libraries = []) {
  let library;
  try {
    library = translator.open(source, { libraries });
    return library.translate(name, options);
  } catch (error) {
    const path = outputPath(`${createHash("sha256").update(source).digest("hex").slice(0, 8)}.ll`);
    writeFileSync(path, source);
    throw new Error(`${error.message}\n${path} with ${JSON.stringify(options ?? {}, stringify)}`, {
      cause: error,
    });
  } finally {
    library?.close();
  }
}

const stringify = (_, value) => (typeof value === "bigint" ? `${value}` : value);

// The entry point for Node.

import { loadTranslator, type Translator } from "./translator.js";
import { readAndCompile } from "./wasm-file.js";
import type { TranslatorOptions, WasmSource } from "./wasm-source.js";

export * from "./index.js";

export function createTranslator(wasm: TranslatorOptions | WasmSource = {}): Promise<Translator> {
  return loadTranslator(wasm, readAndCompile);
}

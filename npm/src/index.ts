import { loadTranslator, type Translator } from "./translator.js";
import { fetchAndCompile, type TranslatorOptions, type WasmSource } from "./wasm-source.js";

export { TranslationError } from "./diagnostic.js";
export type { Translator } from "./translator.js";
export type * from "./types.js";

/** Loads the WebAssembly module. One translator serves any number of libraries. */
export function createTranslator(wasm: TranslatorOptions | WasmSource = {}): Promise<Translator> {
  return loadTranslator(wasm, fetchAndCompile);
}

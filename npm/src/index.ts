import {
  fetchAndCompile,
  loadTranslator,
  type Translator,
  type TranslatorOptions,
  type WasmSource,
} from "./translator.js";

export { type Diagnostic, type SourceLocation, TranslationError } from "./diagnostic.js";
export type * from "./library.js";
export type * from "./options.js";
export type * from "./reflection.js";
export type * from "./webgpu-options.js";
export type * from "./webgpu-reflection.js";
export type {
  Input,
  OpenOptions,
  Translator,
  TranslatorOptions,
  WasmSource,
} from "./translator.js";

/** Loads the WebAssembly module. One translator serves any number of libraries. */
export function createTranslator(wasm: TranslatorOptions | WasmSource = {}): Promise<Translator> {
  return loadTranslator(wasm, fetchAndCompile);
}

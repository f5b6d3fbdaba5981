import { fetchAndCompile, type WasmSource } from "../wasm-source.js";
import { startBrowserWorker } from "./browser-port.js";
import { type AsyncTranslator, type AsyncTranslatorOptions, loadTranslator } from "./translator.js";

export { TranslationError } from "../diagnostic.js";
export type * from "../types.js";
export type * from "./library.js";
export type { CallOptions } from "./pool.js";
export type { AsyncOpenOptions, AsyncTranslator, AsyncTranslatorOptions } from "./translator.js";

/** Loads the WebAssembly module and starts one worker. More start when there is work for them. */
export function createTranslator(
  options: AsyncTranslatorOptions | WasmSource = {},
): Promise<AsyncTranslator> {
  return loadTranslator(options, {
    compileAt: fetchAndCompile,
    startWorker: startBrowserWorker,
    cores: navigator.hardwareConcurrency,
  });
}

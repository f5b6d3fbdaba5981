// The entry point for Node.

import { availableParallelism } from "node:os";
import { readAndCompile } from "../wasm-file.js";
import type { WasmSource } from "../wasm-source.js";
import { startNodeWorker } from "./node-port.js";
import { type AsyncTranslator, type AsyncTranslatorOptions, loadTranslator } from "./translator.js";

export { TranslationError } from "../diagnostic.js";

export function createTranslator(
  options: AsyncTranslatorOptions | WasmSource = {},
): Promise<AsyncTranslator> {
  return loadTranslator(options, {
    compileAt: readAndCompile,
    startWorker: startNodeWorker,
    cores: availableParallelism(),
  });
}

// The entry point for Node, whose fetch does not read files.

import { readFile } from "node:fs/promises";
import {
  fetchAndCompile,
  loadTranslator,
  type Translator,
  type TranslatorOptions,
  type WasmSource,
} from "./translator.js";

export * from "./index.js";

async function compileAt(location: string | URL): Promise<WebAssembly.Module> {
  const text = String(location);
  if (/^(https?|data):/.test(text)) return fetchAndCompile(location);
  return WebAssembly.compile(await readFile(text.startsWith("file:") ? new URL(text) : text));
}

export function createTranslator(wasm: TranslatorOptions | WasmSource = {}): Promise<Translator> {
  return loadTranslator(wasm, compileAt);
}

import { readFile } from "node:fs/promises";
import { fetchAndCompile } from "./wasm-source.js";

/** For Node, whose fetch does not read files. */
export async function readAndCompile(location: string | URL): Promise<WebAssembly.Module> {
  const text = String(location);
  if (/^(https?|data):/.test(text)) return fetchAndCompile(location);
  return WebAssembly.compile(await readFile(text.startsWith("file:") ? new URL(text) : text));
}

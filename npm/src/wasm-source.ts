import { isArrayBuffer } from "./source.js";

/** Where `core.wasm` is, its bytes, or the compiled module, which may still be compiling. */
export type WasmSource =
  string | URL | BufferSource | WebAssembly.Module | Promise<WebAssembly.Module>;

export interface TranslatorOptions {
  /** By default, the `core.wasm` beside the package's scripts. */
  wasm?: WasmSource;
}

/** The platform's way to compile the file at a location. */
export type CompileAt = (location: string | URL) => Promise<WebAssembly.Module>;

/** `createTranslator` takes the module alone, or among options. */
export function toOptions<T extends TranslatorOptions>(argument: T | WasmSource): Partial<T> {
  const isOptions = Object.prototype.toString.call(argument) === "[object Object]";
  return (isOptions ? argument : { wasm: argument }) as Partial<T>;
}

export async function compileCore(
  given: WasmSource | undefined,
  compileAt: CompileAt,
): Promise<WebAssembly.Module> {
  const wasm = given ?? new URL("./core.wasm", import.meta.url);
  if (typeof wasm === "string" || wasm instanceof URL) return compileAt(wasm);
  if (ArrayBuffer.isView(wasm) || isArrayBuffer(wasm)) {
    return WebAssembly.compile(wasm as BufferSource);
  }
  return wasm;
}

export async function fetchAndCompile(url: string | URL): Promise<WebAssembly.Module> {
  const response = await fetch(url);
  if (!response.ok) {
    throw new Error(
      `cannot load ${String(url)} (status ${response.status}); ` +
        "give createTranslator the URL at which metal2vulkan/core.wasm is served",
    );
  }
  // Streaming compilation would insist on the server's content type.
  return WebAssembly.compile(await response.arrayBuffer());
}

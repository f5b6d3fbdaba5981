import { Library } from "./library.js";
import { Sandbox } from "./sandbox.js";

/** Where `core.wasm` is, its bytes, or the compiled module. */
export type WasmSource = string | URL | BufferSource | WebAssembly.Module;

export interface TranslatorOptions {
  /** By default, the `core.wasm` beside the package's scripts. */
  wasm?: WasmSource;
}

export interface OpenOptions {
  /** Compares a metallib's modules with their SHA-256 before LLVM reads them. True by default. */
  checkHashes?: boolean;
}

/** The bytes of a metallib, of AIR bitcode or of `.ll` text; or that text as a string. */
export type Input = ArrayBufferView | ArrayBuffer | string;

/** Unlike `instanceof`, this knows a buffer from another realm, such as a frame or a test runner. */
function isArrayBuffer(value: unknown): value is ArrayBuffer {
  return Object.prototype.toString.call(value) === "[object ArrayBuffer]";
}

/** A copy, since a library is opened again after a crash and the caller may reuse its buffer. */
function copyBytes(input: Input): Uint8Array {
  if (typeof input === "string") return new TextEncoder().encode(input);
  if (ArrayBuffer.isView(input)) {
    return new Uint8Array(input.buffer, input.byteOffset, input.byteLength).slice();
  }
  if (isArrayBuffer(input)) return new Uint8Array(input).slice();
  throw new TypeError("open() takes a Uint8Array, an ArrayBuffer, or .ll text as a string");
}

export class Translator {
  readonly #sandbox: Sandbox;

  /** @internal */
  constructor(module: WebAssembly.Module) {
    this.#sandbox = new Sandbox(module);
  }

  /** Lists the input's functions. Its kind is read from its content. */
  open(input: Input, { checkHashes = true }: OpenOptions = {}): Library {
    return new Library(this.#sandbox, { bytes: copyBytes(input), checkHashes });
  }
}

function isOptions(value: TranslatorOptions | WasmSource): boolean {
  return Object.prototype.toString.call(value) === "[object Object]";
}

/** @internal `createTranslator`, given the platform's way to compile the file at a location. */
export async function loadTranslator(
  argument: TranslatorOptions | WasmSource,
  compileAt: (location: string | URL) => Promise<WebAssembly.Module>,
): Promise<Translator> {
  const given = isOptions(argument) ? (argument as TranslatorOptions).wasm : argument;
  const wasm = given ?? new URL("core.wasm", import.meta.url);
  if (typeof wasm === "string" || wasm instanceof URL) return new Translator(await compileAt(wasm));
  if (ArrayBuffer.isView(wasm) || isArrayBuffer(wasm)) {
    return new Translator(await WebAssembly.compile(wasm as BufferSource));
  }
  return new Translator(wasm);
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

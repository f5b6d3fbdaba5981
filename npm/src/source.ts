import { TranslationError } from "./diagnostic.js";

export interface OpenOptions {
  /** Compares a metallib's modules with their SHA-256 before LLVM reads them. True by default. */
  checkHashes?: boolean;
  /** Further inputs, whose visible functions and exports this one's functions may call. */
  libraries?: readonly Input[];
}

/** The bytes of a metallib, of AIR bitcode or of `.ll` text; or that text as a string. */
export type Input = ArrayBufferView | ArrayBuffer | string;

/** What it takes to open a library again in another instance. */
export interface Source {
  readonly bytes: Uint8Array;
  readonly checkHashes: boolean;
  readonly libraries: readonly Uint8Array[];
}

/** Unlike `instanceof`, this knows a buffer from another realm, such as a frame or a test runner. */
export function isArrayBuffer(value: unknown): value is ArrayBuffer {
  return Object.prototype.toString.call(value) === "[object ArrayBuffer]";
}

/** WebAssembly's memory must hold the input, and as much again for the translator. */
const maxInputBytes = 2 ** 30;

export function checkInputSize(bytes: number): void {
  if (bytes <= maxInputBytes) return;
  const message = "the input is larger than 1 GiB";
  const hint = "split the library into smaller ones";
  throw new TranslationError([{ severity: "error", code: "too-large", message, hint }]);
}

function bytesOf(input: Input): Uint8Array {
  if (typeof input === "string") return new TextEncoder().encode(input);
  if (isArrayBuffer(input)) return new Uint8Array(input);
  if (ArrayBuffer.isView(input)) {
    return new Uint8Array(input.buffer, input.byteOffset, input.byteLength);
  }
  throw new TypeError("open() takes a Uint8Array, an ArrayBuffer, or .ll text as a string");
}

/** The input's bytes, in the caller's buffer unless it is text. */
export function viewOf(input: Input): Uint8Array {
  const bytes = bytesOf(input);
  checkInputSize(bytes.length);
  return bytes;
}

/** The bytes of an input and of its libraries. */
export function sizeOf({ bytes, libraries }: Pick<Source, "bytes" | "libraries">): number {
  return libraries.reduce((sum, library) => sum + library.length, bytes.length);
}

/** They share the limit on size with the input's `bytes`. */
export function copyLibraries(
  bytes: Uint8Array,
  given: OpenOptions["libraries"] = [],
): Uint8Array[] {
  if (!Array.isArray(given)) throw new TypeError("libraries must be an array of inputs");
  const libraries = given.map(bytesOf);
  checkInputSize(sizeOf({ bytes, libraries }));
  return libraries.map((library) => library.slice());
}

import { Library } from "./library.js";
import { Sandbox } from "./sandbox.js";
import { copyLibraries, type Input, type OpenOptions, viewOf } from "./source.js";
import {
  type CompileAt,
  compileCore,
  toOptions,
  type TranslatorOptions,
  type WasmSource,
} from "./wasm-source.js";

export class Translator {
  readonly #sandbox: Sandbox;

  /** @internal */
  constructor(module: WebAssembly.Module) {
    this.#sandbox = new Sandbox(module);
  }

  /** Lists the input's functions. Its kind is read from its content. */
  open(input: Input, { checkHashes = true, libraries }: OpenOptions = {}): Library {
    const view = viewOf(input);
    // Copies, since a library is opened again after a crash and the caller may reuse its buffers.
    const copies = copyLibraries(view, libraries);
    return new Library(this.#sandbox, { bytes: view.slice(), checkHashes, libraries: copies });
  }
}

/** @internal `createTranslator`, on any platform. */
export async function loadTranslator(
  argument: TranslatorOptions | WasmSource,
  compileAt: CompileAt,
): Promise<Translator> {
  return new Translator(await compileCore(toOptions(argument).wasm, compileAt));
}

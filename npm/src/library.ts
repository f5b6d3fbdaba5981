/// <reference lib="esnext.disposable" preserve="true" />

import type { CoreLibrary, Reply } from "./core.js";
import type { Diagnostic } from "./diagnostic.js";
import { optionsToJson } from "./options-json.js";
import type { Target, TranslateOptions } from "./options.js";
import type { Reflection } from "./reflection.js";
import type { Outcome, Sandbox, Source } from "./sandbox.js";

export type Stage =
  | "vertex"
  | "fragment"
  | "kernel"
  | "export"
  | "visible"
  | "extern"
  | "intersection"
  | "mesh"
  | "object";

export interface FunctionInfo {
  readonly name: string;
  readonly stage: Stage;
  /** Such as `2.6`. */
  readonly airVersion: string;
  /** The MSL version, such as `3.1`. */
  readonly languageVersion: string;
}

/** An argument or an output, as the function declares it. */
export interface Parameter {
  name: string;
  /** The MSL type. */
  typeName: string;
  /** The MSL attribute's name, such as `buffer` or `thread_position_in_grid`. */
  role: string;
  /** The attribute's number, where it has one. */
  index?: number;
}

export interface Signature {
  arguments: Parameter[];
  outputs: Parameter[];
  /** The function constants. */
  constants: { name: string; type: string; index: number }[];
}

export type Words = Uint32Array<ArrayBuffer>;

export interface Translation<Code extends Words | string = Words | string> {
  /** The words of a SPIR-V module, or the text of any other target. */
  code: Code;
  reflection: Reflection;
  /** Warnings. */
  diagnostics: Diagnostic[];
}

/** An open metallib, AIR bitcode file or `.ll` text. A refusal throws a TranslationError. */
export class Library implements Disposable {
  readonly functions: readonly FunctionInfo[];
  readonly #sandbox: Sandbox;
  #source: Source | undefined;

  /** @internal */
  constructor(sandbox: Sandbox, source: Source) {
    this.#sandbox = sandbox;
    this.#source = source;
    const { value } = sandbox.call(source, (library) => library.functions());
    this.functions = JSON.parse(value) as FunctionInfo[];
  }

  /** The function's declared arguments, outputs and function constants. */
  describe(name: string): Signature {
    return JSON.parse(this.#call(name, (library) => library.describe(name)).value) as Signature;
  }

  translate(name: string, options?: TranslateOptions & { target?: "spirv" }): Translation<Words>;
  translate(
    name: string,
    options: TranslateOptions & { target: Exclude<Target, "spirv"> },
  ): Translation<string>;
  translate(name: string, options?: TranslateOptions): Translation;
  translate(name: string, options: TranslateOptions = {}): Translation {
    const json = optionsToJson(options);
    const { value, diagnostics } = this.#call(name, (library) => library.translate(name, json));
    const reflection = JSON.parse(value.reflection) as Reflection;
    return { code: value.code, reflection, diagnostics };
  }

  /**
   * Has LLVM read the function's module and do nothing else, which is the benchmarks' baseline.
   * Gives the number of instructions.
   * @internal
   */
  decode(name: string): number {
    return this.#call(name, (library) => library.decode(name)).value;
  }

  /** Frees the library's WebAssembly memory, which garbage collection does not. */
  close(): void {
    if (this.#source) this.#sandbox.close(this.#source);
    this.#source = undefined;
  }

  [Symbol.dispose](): void {
    this.close();
  }

  #call<T>(name: unknown, action: (library: CoreLibrary) => Reply<T>): Outcome<T> {
    if (!this.#source) throw new Error("the library is closed");
    if (typeof name !== "string") throw new TypeError("the function's name must be a string");
    return this.#sandbox.call(this.#source, action, name);
  }
}

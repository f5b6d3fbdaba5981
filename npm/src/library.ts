/// <reference lib="esnext.disposable" preserve="true" />

import type { CoreLibrary, CoreStage, Reply } from "./core.js";
import type { Diagnostic } from "./diagnostic.js";
import { checkStages } from "./linked-functions.js";
import { mergeConstants, optionsToJson } from "./options-json.js";
import type { Target, TranslateOptions } from "./options.js";
import type { PipelineLayout, Reflection } from "./reflection.js";
import type { Outcome, Sandbox } from "./sandbox.js";
import type { Source } from "./source.js";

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

/** A line of `disassemble`'s text, and a line of code that comes from it. Both count from 1. */
export interface LinePair {
  air: number;
  output: number;
}

export interface Translation<Code extends Words | string = Words | string> {
  /** The words of a SPIR-V module, or the text of any other target. */
  code: Code;
  reflection: Reflection;
  /** Warnings. */
  diagnostics: Diagnostic[];
  /** With the option `lineMap`. It is empty for targets other than `spvasm` and `wgsl`. */
  lineMap?: LinePair[];
}

/** The options that name slots, which each stage counts for itself. These replace the shared ones. */
type SlotOptions = Pick<
  TranslateOptions,
  "pixelCoordinateSamplers" | "textureFormats" | "unalignedBuffers" | "webgpu"
>;

/** A function's name, or that with what only its stage has. */
export type LinkedFunction<L = Library> =
  | string
  | (SlotOptions & {
      name: string;
      /** Another library of the same translator. */
      library?: L;
      /** These go over the `constants` of the options. */
      constants?: TranslateOptions["constants"];
    });

export interface LinkedFunctions<L = Library> {
  /** A vertex or mesh function. */
  vertex: LinkedFunction<L>;
  fragment: LinkedFunction<L>;
}

/** Two modules that fit each other, and no other module. */
export interface Pipeline<Code extends Words | string = Words | string> {
  vertex: Translation<Code>;
  fragment: Translation<Code>;
  layout: PipelineLayout;
}

function readStage({ value, diagnostics }: CoreStage): Translation {
  return {
    ...value,
    reflection: JSON.parse(value.reflection) as Reflection,
    diagnostics: JSON.parse(diagnostics) as Diagnostic[],
  };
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

  /** The function's module as `.ll` text, which `open` accepts again. */
  disassemble(name: string): string {
    return this.#call(name, (library) => library.disassemble(name)).value;
  }

  /** The function's MSL files as a `.tar.bz2`, if the metallib embeds them. */
  sourceArchive(name: string): Uint8Array<ArrayBuffer> | undefined {
    const { value } = this.#call(name, (library) => library.sourceArchive(name));
    return value.length > 0 ? value : undefined;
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
    return { ...value, reflection, diagnostics };
  }

  /** Translates the stages of one pipeline, without the varyings that the second never reads. */
  link(
    functions: LinkedFunctions,
    options?: TranslateOptions & { target?: "spirv" },
  ): Pipeline<Words>;
  link(
    functions: LinkedFunctions,
    options: TranslateOptions & { target: Exclude<Target, "spirv"> },
  ): Pipeline<string>;
  link(functions: LinkedFunctions, options?: TranslateOptions): Pipeline;
  link(functions: LinkedFunctions, options: TranslateOptions = {}): Pipeline {
    checkStages(functions);
    const vertex = this.#stage(functions.vertex, options);
    const fragment = this.#stage(functions.fragment, options);
    const { value } = this.#sandbox.callBoth([vertex.source, fragment.source], (first, second) =>
      first.link(vertex.name, vertex.json, second, fragment.name, fragment.json),
    );
    return {
      vertex: readStage(value.vertex),
      fragment: readStage(value.fragment),
      layout: JSON.parse(value.layout) as PipelineLayout,
    };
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

  #sourceFor(name: unknown): Source {
    if (!this.#source) throw new Error("the library is closed");
    if (typeof name !== "string") throw new TypeError("the function's name must be a string");
    return this.#source;
  }

  #stage(given: LinkedFunction, options: TranslateOptions) {
    const stage = typeof given === "object" ? given : { name: given };
    const { name, library = this, constants, ...slots } = stage;
    if (!(library instanceof Library) || library.#sandbox !== this.#sandbox) {
      throw new TypeError("libraries that are linked must come from one translator");
    }
    const own = { ...options, ...slots };
    const json = optionsToJson(
      constants ? { ...own, constants: mergeConstants(options.constants, constants) } : own,
    );
    return { name, source: library.#sourceFor(name), json };
  }

  #call<T>(name: string, action: (library: CoreLibrary) => Reply<T>): Outcome<T> {
    return this.#sandbox.call(this.#sourceFor(name), action, name);
  }
}

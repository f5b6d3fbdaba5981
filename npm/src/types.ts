// The types that the synchronous and the worker entry points share.

export type { Diagnostic, SourceLocation } from "./diagnostic.js";
export type * from "./library.js";
export type * from "./options.js";
export type * from "./reflection.js";
export type * from "./shader.js";
export type { Input, OpenOptions } from "./source.js";
export type * from "./stage-reflection.js";
export type { TranslatorOptions, WasmSource } from "./wasm-source.js";
export type * from "./webgpu-options.js";
export type * from "./webgpu-reflection.js";

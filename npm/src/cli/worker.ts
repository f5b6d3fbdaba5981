// The far side of TranslatorThread.

import { parentPort } from "node:worker_threads";
import { type Diagnostic, TranslationError } from "../diagnostic.js";
import type { Library } from "../library.js";
import type { TranslateOptions } from "../options.js";
import type { OpenOptions } from "../source.js";
import { Translator } from "../translator.js";

export interface LinkRequest {
  vertex: string;
  fragment: string;
  /** The fragment function's library, unless that is the open one. */
  other?: { bytes: Uint8Array; options: OpenOptions };
  options: TranslateOptions;
}

export type Request =
  | { method: "open"; module: WebAssembly.Module; bytes: Uint8Array; options: OpenOptions }
  | { method: "describe"; name: string }
  | ({ method: "link" } & LinkRequest)
  | { method: "translate"; name: string; options: TranslateOptions };

export type Response = { value: unknown } | { refusal: Diagnostic[] };

let translator: Translator | undefined;
let library: Library | undefined;

function link({ vertex, fragment, other, options }: LinkRequest): unknown {
  const second = other && translator?.open(other.bytes, other.options);
  try {
    return library?.link({ vertex, fragment: { name: fragment, library: second } }, options);
  } finally {
    second?.close();
  }
}

function perform(request: Request): unknown {
  switch (request.method) {
    case "open":
      library?.close();
      translator ??= new Translator(request.module);
      library = translator.open(request.bytes, request.options);
      return library.functions;
    case "describe":
      return library?.describe(request.name);
    case "link":
      return link(request);
    case "translate":
      return library?.translate(request.name, request.options);
  }
}

function respond(request: Request): Response {
  try {
    return { value: perform(request) };
  } catch (error) {
    if (error instanceof TranslationError) return { refusal: error.diagnostics };
    throw error;
  }
}

parentPort?.on("message", (request: Request) => {
  parentPort?.postMessage(respond(request));
});

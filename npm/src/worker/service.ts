// The worker's side: a synchronous translator that answers requests.

import { TranslationError } from "../diagnostic.js";
import { Library } from "../library.js";
import { Sandbox } from "../sandbox.js";
import type { Method, Request, Response } from "./protocol.js";

type LinkArguments = [stages: Record<string, { library: number | Library }>];

/** The buffers of the SPIR-V modules in a translation or a pipeline. */
function buffersIn(value: unknown): ArrayBuffer[] {
  if (typeof value !== "object" || value === null) return [];
  const { code, vertex, fragment } = value as Record<string, unknown>;
  if (code instanceof Uint32Array) return [code.buffer as ArrayBuffer];
  return [vertex, fragment].flatMap(buffersIn);
}

class Service {
  readonly #libraries = new Map<number, Library>();
  #sandbox: Sandbox | undefined;

  perform(request: Request): unknown {
    switch (request.kind) {
      case "start":
        this.#sandbox = new Sandbox(request.module);
        return undefined;
      case "open": {
        if (!this.#sandbox) throw new Error("the worker has not been started");
        const library = new Library(this.#sandbox, request.source);
        this.#libraries.set(request.library, library);
        return library.functions;
      }
      case "close":
        this.#libraries.get(request.library)?.close();
        this.#libraries.delete(request.library);
        return undefined;
      case "call":
        return this.#call(request.library, request.method, JSON.parse(request.args) as unknown[]);
    }
  }

  #call(id: number, method: Method, args: unknown[]): unknown {
    if (method === "link") {
      for (const stage of Object.values((args as LinkArguments)[0])) {
        stage.library = this.#library(stage.library as number);
      }
    }
    return (this.#library(id) as Record<Method, (...args: never) => unknown>)[method](
      ...(args as never),
    );
  }

  #library(id: number): Library {
    const library = this.#libraries.get(id);
    if (!library) throw new Error("the library is closed");
    return library;
  }
}

/** Gives the listener for a worker's requests. */
export function serve(
  send: (response: Response, transfer: ArrayBuffer[]) => void,
): (request: Request) => void {
  const service = new Service();
  return (request) => {
    try {
      const value = service.perform(request);
      if (request.kind !== "close") send({ value }, buffersIn(value));
    } catch (error) {
      send(error instanceof TranslationError ? { refusal: error.diagnostics } : { error }, []);
    }
  };
}

import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { Worker } from "node:worker_threads";
import { type Diagnostic, TranslationError } from "../diagnostic.js";
import type { FunctionInfo, Pipeline, Signature, Translation } from "../library.js";
import type { TranslateOptions } from "../options.js";
import type { OpenOptions } from "../source.js";
import type { LinkRequest, Request, Response } from "./worker.js";

export const defaultTimeoutSeconds = 60;

/** The longest delay that a timer takes; a longer one would fire at once. */
const maxDelay = 2 ** 31 - 1;

const startWorker = (): Worker => new Worker(new URL("worker.js", import.meta.url));

/**
 * One library at a time on a worker thread, one call at a time. A call that passes the time limit
 * ends the worker, and the next one opens the library again in another.
 */
export class TranslatorThread {
  /** For each call; 0 means no limit. */
  timeoutSeconds = defaultTimeoutSeconds;
  #worker: Worker | undefined = startWorker();
  readonly #module = readFile(new URL("../core.wasm", import.meta.url)).then(WebAssembly.compile);
  #openRequest: Request | undefined;

  async open(bytes: Uint8Array, options: OpenOptions = {}): Promise<FunctionInfo[]> {
    this.#openRequest = { method: "open", module: await this.#module, bytes, options };
    return (await this.#send(this.#openRequest)) as FunctionInfo[];
  }

  async describe(name: string): Promise<Signature> {
    return (await this.#ask({ method: "describe", name })) as Signature;
  }

  async translate(name: string, options: TranslateOptions): Promise<Translation> {
    return (await this.#ask({ method: "translate", name, options })) as Translation;
  }

  async link(request: LinkRequest): Promise<Pipeline> {
    return (await this.#ask({ method: "link", ...request })) as Pipeline;
  }

  async stop(): Promise<void> {
    const worker = this.#worker;
    this.#worker = undefined;
    await worker?.terminate();
  }

  async #ask(request: Request): Promise<unknown> {
    if (!this.#worker && this.#openRequest) await this.#send(this.#openRequest);
    return this.#send(request);
  }

  async #send(request: Request): Promise<unknown> {
    const worker = (this.#worker ??= startWorker());
    const limit = new AbortController();
    const delay = Math.min(this.timeoutSeconds * 1000 || maxDelay, maxDelay);
    const timer = setTimeout(limit.abort.bind(limit), delay);
    let response: Response;
    try {
      worker.postMessage(request);
      [response] = (await once(worker, "message", { signal: limit.signal })) as [Response];
    } catch (cause) {
      await this.stop();
      const entry = "name" in request ? { entry: request.name } : {};
      const reason = limit.signal.aborted ? this.#timedOut() : crashed(cause);
      throw new TranslationError([{ ...reason, ...entry }], { cause });
    } finally {
      clearTimeout(timer);
    }
    if ("refusal" in response) throw new TranslationError(response.refusal);
    return response.value;
  }

  #timedOut(): Diagnostic {
    return {
      severity: "error",
      code: "timed-out",
      message: `the translator did not finish within ${this.timeoutSeconds} s`,
      hint: "allow more with --timeout SECONDS",
    };
  }
}

function crashed(cause: unknown): Diagnostic {
  return {
    severity: "error",
    code: "crashed",
    message: `the translator's thread stopped: ${String(cause)}`,
  };
}

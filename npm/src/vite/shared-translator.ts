import { createTranslator } from "../worker/node.js";
import type { AsyncTranslator, AsyncTranslatorOptions } from "../worker/translator.js";

/** One pool for all of a project's builds, which starts only if a shader is imported. */
export class SharedTranslator {
  readonly #options: AsyncTranslatorOptions;
  #pool: Promise<AsyncTranslator> | undefined;
  #users = 0;

  constructor(options: AsyncTranslatorOptions) {
    this.#options = options;
  }

  async use<T>(action: (pool: AsyncTranslator) => Promise<T>): Promise<T> {
    this.#users++;
    try {
      return await action(await (this.#pool ??= createTranslator(this.#options)));
    } finally {
      this.#users--;
    }
  }

  /** Ends the workers, unless another build is using them. */
  async release(): Promise<void> {
    if (this.#users > 0) return;
    const pool = this.#pool;
    this.#pool = undefined;
    // A pool that did not start has been reported to its user.
    (await pool?.catch(() => undefined))?.close();
  }
}

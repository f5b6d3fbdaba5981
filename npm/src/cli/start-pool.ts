import type { Port } from "../worker/protocol.js";
import { type AsyncTranslator, loadTranslator } from "../worker/translator.js";
import type { Invocation } from "./arguments.js";
import { ioError } from "./failure.js";
import { sizeOfFile } from "./input-files.js";
import { ownThreadPort } from "./own-thread.js";

/** The bytes of input that are translated about as soon as workers would have started. */
const smallInput = 128 << 10;

function isSmall({ inputs, flags }: Invocation): boolean {
  const paths = [...inputs, ...(flags.library ?? [])].filter((path) => path !== undefined);
  return !flags.watch && paths.reduce((sum, path) => sum + sizeOfFile(path), 0) <= smallInput;
}

/** Loaded on demand, as Node's workers would slow the start for a small input. */
async function loadWorkers(): Promise<() => Port> {
  const { startNodeWorker } = await import("../worker/node-port.js");
  return () => startNodeWorker(new URL("./worker.cjs", import.meta.url));
}

/** Starts a pool of workers, or for a small input one that has only this thread. */
export async function startPool(
  invocation: Invocation,
  wasm: Promise<WebAssembly.Module>,
): Promise<AsyncTranslator> {
  const { jobs, timeout } = invocation.flags;
  const isAlone = isSmall(invocation);
  try {
    return await loadTranslator(
      { jobs: isAlone ? 1 : jobs, timeLimit: timeout * 1000 },
      {
        compileAt: () => wasm,
        startWorker: isAlone ? ownThreadPort : await loadWorkers(),
        cores: navigator.hardwareConcurrency,
      },
    );
  } catch (cause) {
    const hint = "Node reserves gigabytes of addresses for each worker, so check ulimit -v";
    const isMemory = /memory/i.test(String(cause));
    throw ioError("start the translator", cause, isMemory ? hint : "install metal2vulkan again");
  }
}

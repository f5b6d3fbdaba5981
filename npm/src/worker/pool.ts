import type { Port, Request } from "./protocol.js";
import { type NumberedSource, Thread } from "./thread.js";

export interface CallOptions {
  /** Rejects the call with the signal's reason, at once. */
  signal?: AbortSignal;
  /** In milliseconds, in place of the translator's. */
  timeLimit?: number;
}

export interface Job extends CallOptions {
  /** The libraries that it needs. */
  sources: readonly NumberedSource[];
  /** Without one, the job opens its library and gives the functions. */
  request?: Request;
  /** The function to name if the worker ends. */
  entry?: string;
}

interface Task extends Job {
  resolve: (value: unknown) => void;
  reject: (reason: unknown) => void;
  cancelled: boolean;
  /** Set while a worker does what may never finish. */
  running?: Thread;
}

export interface PoolSettings {
  startWorker: () => Port;
  module: Promise<WebAssembly.Module>;
  jobs: number;
  timeLimit: number;
}

/** How long calls queue before more workers start. A small library is done sooner than they would be. */
const growthDelay = 100;

/** The translations that are worth the start of a worker. */
const callsPerWorker = 32;

/** How long a cancelled call may go on. Most finish sooner than another worker would start. */
const cancelDelay = 100;

export function checkTimeLimit(timeLimit: unknown): void {
  if (typeof timeLimit !== "number" || !(timeLimit >= 0)) {
    throw new RangeError("timeLimit must be a number of milliseconds, or 0 for no limit");
  }
}

/** Runs jobs in their order on up to `jobs` workers, and replaces those that end. */
export class Pool {
  readonly started: Promise<void>;
  readonly #settings: PoolSettings;
  /** Each with its task, if it has one. */
  readonly #threads = new Map<Thread, Task | undefined>();
  readonly #queue = new Set<Task>();
  /** One listener serves all the calls of a signal. Node warns of more than ten. */
  readonly #signals = new WeakSet<AbortSignal>();
  #growth: ReturnType<typeof setTimeout> | undefined;
  /** Falls below `jobs` once a further worker fails to start, as under a cap on memory. */
  #maxThreads: number;
  #closed = false;

  constructor(settings: PoolSettings) {
    this.#settings = settings;
    this.#maxThreads = settings.jobs;
    this.started = this.#addThread().started;
  }

  get jobs(): number {
    return this.#settings.jobs;
  }

  run(job: Job): Promise<unknown> {
    return new Promise((resolve, reject) => {
      if (this.#closed) throw new Error("the translator is closed");
      if (job.timeLimit !== undefined) checkTimeLimit(job.timeLimit);
      if (job.signal) this.#watch(job.signal);
      this.#queue.add({ ...job, resolve, reject, cancelled: false });
      this.#dispatch();
    });
  }

  /** Starts now the workers that so many translations would keep busy. */
  expect(calls: number): void {
    const size = Math.min(Math.floor(calls / callsPerWorker), this.#maxThreads);
    while (!this.#closed && this.#threads.size < size) this.#addThread();
  }

  closeLibrary(source: NumberedSource): void {
    this.#cancel(({ sources }) => sources.includes(source), new Error("the library is closed"));
    for (const thread of this.#threads.keys()) thread.close(source);
  }

  close(): void {
    this.#closed = true;
    const reason = new Error("the translator is closed");
    this.#cancel(() => true, reason);
    for (const thread of this.#threads.keys()) thread.end(reason);
    this.#dispatch();
  }

  #watch(signal: AbortSignal): void {
    signal.throwIfAborted();
    if (this.#signals.has(signal)) return;
    this.#signals.add(signal);
    signal.addEventListener("abort", () => {
      this.#cancel((task) => task.signal === signal, signal.reason);
    });
  }

  #cancel(matches: (task: Task) => boolean, reason: unknown): void {
    for (const task of [...this.#queue, ...this.#threads.values()]) {
      if (!task || task.cancelled || !matches(task)) continue;
      task.cancelled = true;
      task.reject(reason);
      this.#queue.delete(task);
      if (task.running) setTimeout(() => task.running?.end(reason), cancelDelay);
    }
  }

  #addThread(): Thread {
    const thread = new Thread(this.#settings.startWorker(), this.#settings.module);
    this.#threads.set(thread, undefined);
    thread.started.catch(() => {
      this.#maxThreads = this.#livingThreads || this.#maxThreads;
    });
    return thread;
  }

  get #livingThreads(): number {
    return [...this.#threads.keys()].filter(({ ended }) => !ended).length;
  }

  /** Gives waiting tasks to idle workers, and to at most `more` new ones. */
  #dispatch(more = 0): void {
    for (const [thread, task] of this.#threads) {
      if (thread.ended && !task) this.#threads.delete(thread);
    }
    const size = Math.min(Math.max(this.#threads.size + more, 1), this.#maxThreads);
    for (const task of this.#queue) {
      const idle = [...this.#threads].find(([, current]) => !current)?.[0];
      if (!idle && this.#threads.size >= size) break;
      this.#queue.delete(task);
      this.#perform(task, idle).then(task.resolve, task.reject);
    }
    if (this.#queue.size === 0) {
      clearTimeout(this.#growth);
      this.#growth = undefined;
    } else if (this.#threads.size < this.#maxThreads) {
      this.#growth ??= setTimeout(() => {
        this.#growth = undefined;
        this.#dispatch(this.#queue.size);
      }, growthDelay);
    }
  }

  async #perform(task: Task, thread = this.#addThread()): Promise<unknown> {
    const { sources, request, entry, timeLimit = this.#settings.timeLimit } = task;
    this.#threads.set(thread, task);
    let hasStarted = false;
    try {
      await thread.started;
      hasStarted = true;
      thread.makeRoomFor(sources);
      let value: unknown;
      for (const source of sources) {
        if (task.cancelled) return undefined;
        // A library that has opened before is not what a call's own limit or signal is meant for.
        task.running = request ? undefined : thread;
        value = await thread.open(source, request ? this.#settings.timeLimit : timeLimit, entry);
      }
      if (!request || task.cancelled) return value;
      task.running = thread;
      return await thread.ask(request, timeLimit, entry);
    } catch (error) {
      if (hasStarted || task.cancelled || this.#livingThreads === 0) throw error;
    } finally {
      task.running = undefined;
      this.#threads.set(thread, undefined);
      this.#dispatch();
    }
    // This worker did not start, and another can do the task.
    return this.run(task);
  }
}

// The page's end of the preview. The worker has one request at a time, and only the newest waits.

import { type Frame, type Job, type LibraryFiles, problem, type Request } from "./protocol";

const timeLimit = 30_000;
/** How long a job that nobody wants any more may keep the next one waiting. */
const patience = 2_000;

export interface Order {
  job: Job;
  /** The job's libraries, by their ids. */
  libraries: ReadonlyMap<number, LibraryFiles>;
  images: ReadonlyMap<string, ImageBitmap>;
}

export class PreviewClient {
  readonly #module: WebAssembly.Module;
  readonly #onFrame: (frame: Frame, job: Job) => void;
  #worker: Worker | undefined;
  /** What the worker has been given last. */
  #sent: Order | undefined;
  #waiting: Order | undefined;
  #deadline: ReturnType<typeof setTimeout> | undefined;
  #impatience: ReturnType<typeof setTimeout> | undefined;

  constructor(module: WebAssembly.Module, onFrame: (frame: Frame, job: Job) => void) {
    this.#module = module;
    this.#onFrame = onFrame;
  }

  request(order: Order): void {
    this.#waiting = order;
    if (this.#deadline === undefined) {
      this.#sendNext();
    } else if (order.job.entry.name !== this.#sent?.job.entry.name) {
      this.#impatience ??= setTimeout(() => {
        this.close();
        this.#sendNext();
      }, patience);
    }
  }

  /** Ends the worker. Another request starts a new one. */
  close(): void {
    this.#stopClocks();
    this.#worker?.terminate();
    this.#worker = this.#sent = undefined;
  }

  #stopClocks(): void {
    clearTimeout(this.#deadline);
    clearTimeout(this.#impatience);
    this.#deadline = this.#impatience = undefined;
  }

  #sendNext(): void {
    const order = this.#waiting;
    if (!order) return;
    const { job, libraries, images } = order;
    const request: Request = {
      module: this.#module,
      job,
      libraries: new Map([...libraries].filter(([id]) => !this.#sent?.libraries.has(id))),
      images: images === this.#sent?.images ? undefined : images,
    };
    this.#sent = order;
    this.#waiting = undefined;
    const finish = (frame: Frame) => {
      this.#stopClocks();
      if (frame.spent) this.close();
      this.#onFrame(frame, job);
      this.#sendNext();
    };
    const fail = (title: string, message: string) => {
      finish({ problem: problem(title, message), spent: true });
    };
    this.#worker ??= new Worker(new URL("./worker.ts", import.meta.url), { type: "module" });
    this.#worker.onmessage = ({ data }: MessageEvent<Frame>) => {
      finish(data);
    };
    this.#worker.onerror = (event) => {
      fail("The preview failed", event.message || "its script did not load");
    };
    this.#deadline = setTimeout(() => {
      fail(
        "The preview was stopped",
        `it took over ${timeLimit / 1000} seconds; a loop may never end with these inputs`,
      );
    }, timeLimit);
    this.#worker.postMessage(request);
  }
}

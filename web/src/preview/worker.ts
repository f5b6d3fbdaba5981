// Runs the preview. The WebGPU host translates synchronously, so it lives here with a translator of
// its own, and the page gets finished pictures. Each request has one answer.

import { createTranslator, type Library, TranslationError, type Translator } from "metal2vulkan";
import { drawProgram } from "./draw";
import type { Images } from "./inputs";
import { kernelProgram } from "./kernel";
import plainFragment from "./plain-fragment.ll?raw";
import type { Program } from "./program";
import { type Frame, type FunctionRef, type Job, problem, type Request } from "./protocol";
import { Resources } from "./resources";
import { isBeyondWebGpu, stageOf } from "./stages";

const errorFilters = ["validation", "out-of-memory", "internal"] as const;

function explain(error: unknown): Frame["problem"] {
  if (!(error instanceof TranslationError))
    return problem("The preview failed", error instanceof Error ? error.message : String(error));
  const { diagnostics } = error;
  const lack = diagnostics.find(isBeyondWebGpu);
  if (lack) return problem("No picture, as the preview runs on WebGPU", lack.message);
  if (diagnostics.some(({ code }) => code === "not-an-entry-point"))
    return problem("No picture, as it runs only when called", "choose a function that calls it");
  return { title: "This cannot run on WebGPU", diagnostics };
}

class Previewer {
  readonly #translator: Translator;
  readonly #resources: Resources;
  readonly #libraries = new Map<number, Library>();
  #plain: Library | undefined;
  #images: Images = { version: 0, byControl: new Map() };
  #program: { key: string; program: Program } | undefined;
  #loss: string | undefined;

  constructor(translator: Translator, device: GPUDevice) {
    this.#translator = translator;
    this.#resources = new Resources(device);
    void device.lost.then(({ message }) => (this.#loss = message));
  }

  async answer(request: Request): Promise<Frame> {
    const { device } = this.#resources;
    const frame: Frame = {};
    for (const filter of errorFilters) device.pushErrorScope(filter);
    try {
      this.#receive(request);
      const { settings, firstRow } = request.job;
      const scene = { resources: this.#resources, settings, images: this.#images };
      frame.output = await this.#programFor(request.job).run(
        scene,
        firstRow,
        (plan) => (frame.plan = plan),
      );
    } catch (error) {
      frame.problem = explain(error);
    }
    const errors = await Promise.all(errorFilters.map(() => device.popErrorScope()));
    this.#resources.endFrame();
    const { plan } = frame;
    if (this.#loss !== undefined)
      return { plan, problem: problem("The GPU stopped", this.#loss), spent: true };
    const rejection = errors.find(Boolean);
    if (!rejection) return frame;
    // The host would use the invalid pipeline again, and WebGPU gives its reason only once.
    this.#program = undefined;
    return { plan, problem: problem("WebGPU rejected this", rejection.message) };
  }

  #receive({ job, libraries, images }: Request): void {
    for (const [id, library] of this.#libraries) {
      if (id === job.entry.library || id === job.partner?.library) continue;
      library.close();
      this.#libraries.delete(id);
      this.#program = undefined;
    }
    for (const [id, { bytes, ...options }] of libraries)
      this.#libraries.set(id, this.#translator.open(bytes, options));
    if (!images) return;
    for (const image of this.#images.byControl.values()) image.close();
    this.#images = { version: this.#images.version + 1, byControl: images };
  }

  #locate({ library: id, name }: FunctionRef) {
    const library = this.#libraries.get(id);
    if (!library) throw new Error(`the library of ${name} did not open`);
    return { library, name };
  }

  #programFor(job: Job): Program {
    const key = JSON.stringify([job.entry, job.partner, job.constants, job.effect]);
    if (this.#program?.key !== key) this.#program = { key, program: this.#createProgram(job) };
    return this.#program.program;
  }

  #createProgram(job: Job): Program {
    const { device } = this.#resources;
    const entry = this.#locate(job.entry);
    const partner = job.partner && this.#locate(job.partner);
    const stage = stageOf(entry, job);
    if (stage === "kernel") return kernelProgram(device, entry.library, job);
    if (stage === "fragment") return drawProgram(device, partner, entry, job);
    this.#plain ??= this.#translator.open(plainFragment);
    return drawProgram(device, entry, partner ?? { library: this.#plain, name: "plain" }, job);
  }
}

async function start(module: WebAssembly.Module): Promise<Previewer> {
  if (!isSecureContext) throw new Error("browsers offer it only on HTTPS and on localhost");
  if (!("gpu" in navigator)) throw new Error("this browser does not offer it, or not to workers");
  const adapter = await navigator.gpu.requestAdapter();
  if (!adapter) throw new Error("the browser found no graphics adapter that it trusts");
  const requiredLimits: Record<string, number> = {};
  // They are getters of the prototype.
  for (const name in adapter.limits) {
    const value: unknown = adapter.limits[name as keyof GPUSupportedLimits];
    if (typeof value === "number") requiredLimits[name] = value;
  }
  const requiredFeatures = [...adapter.features] as GPUFeatureName[];
  const device = await adapter.requestDevice({ requiredFeatures, requiredLimits });
  return new Previewer(await createTranslator(module), device);
}

let previewer: Promise<Previewer> | undefined;

addEventListener("message", ({ data }: MessageEvent<Request>) => {
  previewer ??= start(data.module);
  void previewer
    .then(
      (ready) => ready.answer(data),
      (error: unknown): Frame => ({
        problem: problem(
          "No picture, as WebGPU is not available",
          (error as Error).message,
          "Everything else on this page works without it.",
        ),
      }),
    )
    .then((frame) => {
      postMessage(frame, {
        transfer: frame.output?.kind === "picture" ? [frame.output.pixels.buffer] : [],
      });
    });
});

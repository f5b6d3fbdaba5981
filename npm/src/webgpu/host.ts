import { ComputeEncoder, ComputePipeline } from "./compute.js";
import { Context, type Translates } from "./context.js";
import { RenderEncoder } from "./render-encoder.js";
import { RenderPipeline, type RenderPipelineDescriptor } from "./render-pipeline.js";
import type { FunctionOptions } from "./stage-function.js";

/** Runs one library's functions on one device. A refusal throws a TranslationError. */
export interface Host {
  computePipeline(name: string, options?: FunctionOptions): ComputePipeline;
  renderPipeline(descriptor: RenderPipelineDescriptor): RenderPipeline;
  /** Records into the pass, which the caller ends. */
  computeEncoder(pass: GPUComputePassEncoder): ComputeEncoder;
  renderEncoder(pass: GPURenderPassEncoder): RenderEncoder;
}

/** The library must stay open, as a dispatch or a draw may need another translation. */
export function createHost(device: GPUDevice, library: Translates): Host {
  const context = new Context(device, library);
  return {
    computePipeline: (name, options = {}) => new ComputePipeline(context, name, options),
    renderPipeline: (descriptor) => new RenderPipeline(context, descriptor),
    computeEncoder: (pass) => new ComputeEncoder(pass),
    renderEncoder: (pass) => new RenderEncoder(pass),
  };
}

import { type Bytes, StageArguments, type TextureView } from "./arguments.js";
import { type CallValues, createBindGroup } from "./bind-group.js";
import type { Indirect } from "./buffers.js";
import type { RenderPipeline } from "./render-pipeline.js";
import type { SamplerDescriptor } from "./samplers.js";
import type { HandleSlot, Slot } from "./slots.js";

/** WebGPU has no vertex amplification, which in Metal is off by default. */
const oneView: CallValues = { amplification_id: [0], amplification_count: [1] };

interface Instances {
  instanceCount?: number;
  baseInstance?: number;
}

export interface DrawPrimitives extends Instances {
  vertexStart?: number;
  vertexCount: number;
}

export interface Indices {
  indexType: GPUIndexFormat;
  indexBuffer: GPUBuffer;
  indexBufferOffset?: number;
}

export interface DrawIndexed extends Instances {
  indexCount: number;
  baseVertex?: number;
}

/** Metal's render command encoder, on a WebGPU pass. The viewport and the like are the pass's own. */
export class RenderEncoder {
  readonly vertex = new StageArguments();
  readonly fragment = new StageArguments();
  readonly #pass: GPURenderPassEncoder;
  #pipeline: RenderPipeline | undefined;

  /** @internal */
  constructor(pass: GPURenderPassEncoder) {
    this.#pass = pass;
  }

  setPipeline(pipeline: RenderPipeline): void {
    this.#pipeline = pipeline;
    this.vertex.function = pipeline.vertex;
    this.fragment.function = pipeline.fragment;
  }

  setVertexBuffer(buffer: GPUBuffer | null, offset: number, slot: Slot): void {
    this.vertex.setBuffer(buffer, offset, slot);
  }

  setVertexBytes(data: Bytes, slot: Slot): void {
    this.vertex.setBytes(data, slot);
  }

  setVertexTexture(texture: GPUTexture | TextureView | null, slot: HandleSlot): void {
    this.vertex.setTexture(texture, slot);
  }

  setVertexSampler(sampler: GPUSampler | SamplerDescriptor | null, slot: HandleSlot): void {
    this.vertex.setSampler(sampler, slot);
  }

  setFragmentBuffer(buffer: GPUBuffer | null, offset: number, slot: Slot): void {
    this.fragment.setBuffer(buffer, offset, slot);
  }

  setFragmentBytes(data: Bytes, slot: Slot): void {
    this.fragment.setBytes(data, slot);
  }

  setFragmentTexture(texture: GPUTexture | TextureView | null, slot: HandleSlot): void {
    this.fragment.setTexture(texture, slot);
  }

  setFragmentSampler(sampler: GPUSampler | SamplerDescriptor | null, slot: HandleSlot): void {
    this.fragment.setSampler(sampler, slot);
  }

  drawPrimitives(draw: DrawPrimitives | Indirect): void {
    if ("indirectBuffer" in draw) {
      this.#prepare({});
      this.#pass.drawIndirect(draw.indirectBuffer, draw.indirectBufferOffset ?? 0);
      return;
    }
    const { vertexStart = 0, vertexCount, instanceCount = 1, baseInstance = 0 } = draw;
    this.#prepare({ base_vertex: [vertexStart], base_instance: [baseInstance] });
    this.#pass.draw(vertexCount, instanceCount, vertexStart, baseInstance);
  }

  drawIndexedPrimitives(draw: Indices & (DrawIndexed | Indirect)): void {
    this.#pass.setIndexBuffer(draw.indexBuffer, draw.indexType, draw.indexBufferOffset ?? 0);
    if ("indirectBuffer" in draw) {
      this.#prepare({}, draw.indexType);
      this.#pass.drawIndexedIndirect(draw.indirectBuffer, draw.indirectBufferOffset ?? 0);
      return;
    }
    const { indexCount, baseVertex = 0, instanceCount = 1, baseInstance = 0 } = draw;
    this.#prepare({ base_vertex: [baseVertex], base_instance: [baseInstance] }, draw.indexType);
    this.#pass.drawIndexed(indexCount, instanceCount, 0, baseVertex, baseInstance);
  }

  #prepare(call: CallValues, indexFormat?: GPUIndexFormat): void {
    const pipeline = this.#pipeline;
    if (!pipeline) throw new Error("set a pipeline before a draw");
    const { context } = pipeline.vertex;
    this.vertex.packFor(pipeline.vertex);
    if (pipeline.fragment) this.fragment.packFor(pipeline.fragment);
    const variants = pipeline.variantsFor(this.vertex, this.fragment);
    const { vertex, fragment } = variants;
    const values = { ...call, ...oneView };
    this.#pass.setPipeline(pipeline.gpuPipelineFor(variants, indexFormat));
    this.#pass.setBindGroup(0, createBindGroup(context, vertex, this.vertex, values));
    if (fragment)
      this.#pass.setBindGroup(1, createBindGroup(context, fragment, this.fragment, values));

    [...pipeline.vertexBuffers.keys()].forEach((index, slot) => {
      const bound = this.vertex.buffers.get(index);
      if (!bound) throw new Error(`the vertex descriptor reads buffer ${index}, which is not set`);
      if (this.vertex.unpacked.has(index))
        throw new TypeError(`buffer ${index} holds attributes, so its bytes must be a typed array`);
      const { buffer, offset } = "offset" in bound ? bound : context.uploads.add(bound);
      this.#pass.setVertexBuffer(slot, buffer, offset);
    });
  }
}

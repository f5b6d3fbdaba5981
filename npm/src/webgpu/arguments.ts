import type { Packable } from "./pack.js";
import {
  completeSampler,
  type FullSampler,
  isGpuSampler,
  type SamplerDescriptor,
} from "./samplers.js";
import { type HandleSlot, memberKey, type Slot, type SlotKey, type SlotKind } from "./slots.js";
import type { StageFunction } from "./stage-function.js";

/** Some of a texture. The dimension is the one that the function declares. */
export interface TextureView extends Omit<GPUTextureViewDescriptor, "dimension"> {
  texture: GPUTexture;
}

export interface BufferRange {
  buffer: GPUBuffer;
  offset: number;
  /** Without it, up to the end. */
  length?: number | undefined;
}

export type Bytes = ArrayBuffer | ArrayBufferView | Packable;

/** What is bound to one stage. As in Metal, it outlasts a change of pipeline. */
export class StageArguments {
  /** @internal */
  readonly buffers = new Map<number, BufferRange | Uint8Array>();
  /** @internal */
  readonly textures = new Map<SlotKey, TextureView>();
  /** @internal */
  readonly samplers = new Map<SlotKey, GPUSampler | FullSampler>();
  /** @internal */
  function: StageFunction | undefined;

  /** `length` is for a buffer that is longer than the device can bind. */
  setBuffer(buffer: GPUBuffer | null, offset: number, slot: Slot, length?: number): void {
    const index = this.indexOf("buffer", slot);
    if (!buffer) {
      this.buffers.delete(index);
      return;
    }
    if (offset % 4 !== 0 || offset < 0 || offset + (length ?? 0) > buffer.size) {
      throw new RangeError(
        `the offset ${offset} of buffer ${slot} must be a multiple of 4 within it`,
      );
    }
    this.buffers.set(index, { buffer, offset, length });
  }

  setBufferOffset(offset: number, slot: Slot): void {
    const bound = this.buffers.get(this.indexOf("buffer", slot));
    if (!bound || !("offset" in bound)) throw new Error(`buffer ${slot} is not set`);
    this.setBuffer(bound.buffer, offset, slot, bound.length);
  }

  /** Copies the bytes. Any other value is laid out as the function of the pipeline declares. */
  setBytes(data: Bytes, slot: Slot): void {
    this.buffers.set(
      this.indexOf("buffer", slot),
      bytesOf(data)?.slice() ?? this.#needFunction(slot).pack(slot, data as Packable),
    );
  }

  setTexture(texture: GPUTexture | TextureView | null, slot: HandleSlot): void {
    const index = this.#keyOf("texture", slot);
    if (!texture) this.textures.delete(index);
    else if ("texture" in texture) this.textures.set(index, { ...texture });
    else if ("createView" in texture) this.textures.set(index, { texture });
    else
      throw new TypeError(
        "a GPUTextureView hides its format: give the GPUTexture, or { texture, ... }",
      );
  }

  /** Only a descriptor can have pixel coordinates or a border, or filter what WebGPU cannot. */
  setSampler(sampler: GPUSampler | SamplerDescriptor | null, slot: HandleSlot): void {
    const index = this.#keyOf("sampler", slot);
    if (!sampler) this.samplers.delete(index);
    else this.samplers.set(index, isGpuSampler(sampler) ? sampler : completeSampler(sampler));
  }

  /** @internal */
  indexOf(kind: SlotKind, slot: Slot): number {
    if (typeof slot === "string") return this.#needFunction(slot).indexOf(kind, slot);
    if (!Number.isInteger(slot) || slot < 0)
      throw new RangeError(`${slot} is no index of a ${kind}`);
    return slot;
  }

  #keyOf(kind: SlotKind, slot: HandleSlot): SlotKey {
    if (typeof slot === "object") return memberKey(slot.bufferIndex, slot.offset);
    return (
      (typeof slot === "string" ? this.#needFunction(slot).memberNamed(slot) : undefined) ??
      this.indexOf(kind, slot)
    );
  }

  #needFunction(slot: Slot): StageFunction {
    if (!this.function)
      throw new Error(`set a pipeline first: only its function knows the argument ${slot}`);
    return this.function;
  }
}

function bytesOf(data: Bytes): Uint8Array | undefined {
  if (ArrayBuffer.isView(data))
    return new Uint8Array(data.buffer, data.byteOffset, data.byteLength);
  // Not `instanceof`, which fails for one from another realm.
  const isBuffer = Object.prototype.toString.call(data) === "[object ArrayBuffer]";
  return isBuffer ? new Uint8Array(data as ArrayBuffer) : undefined;
}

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
  /**
   * The values that wait for a function to read them, and so to give them a layout.
   * @internal
   */
  readonly unpacked = new Map<number, Packable>();

  /** `length` is for a buffer that is longer than the device can bind. */
  setBuffer(buffer: GPUBuffer | null, offset: number, slot: Slot, length?: number): void {
    const index = this.indexOf("buffer", slot);
    if (!buffer) {
      this.buffers.delete(index);
      this.unpacked.delete(index);
      return;
    }
    if (offset % 4 !== 0 || offset < 0 || offset + (length ?? 0) > buffer.size) {
      throw new RangeError(
        `the offset ${offset} of buffer ${slot} must be a multiple of 4 within it`,
      );
    }
    this.#bind(index, { buffer, offset, length });
  }

  setBufferOffset(offset: number, slot: Slot): void {
    const bound = this.buffers.get(this.indexOf("buffer", slot));
    if (!bound || !("offset" in bound)) throw new Error(`buffer ${slot} is not set`);
    this.setBuffer(bound.buffer, offset, slot, bound.length);
  }

  /** Copies the bytes. Any other value is laid out as the next function that reads it declares. */
  setBytes(data: Bytes, slot: Slot): void {
    const index = this.indexOf("buffer", slot);
    const bytes = bytesOf(data)?.slice() ?? this.function?.pack(index, data as Packable);
    this.#bind(index, bytes ?? new Uint8Array());
    if (!bytes) this.unpacked.set(index, structuredClone(data as Packable));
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

  /** @internal */
  packFor(reader: StageFunction): void {
    for (const [index, value] of this.unpacked) {
      const bytes = reader.pack(index, value);
      if (bytes) this.#bind(index, bytes);
    }
  }

  #bind(index: number, contents: BufferRange | Uint8Array): void {
    this.buffers.set(index, contents);
    this.unpacked.delete(index);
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

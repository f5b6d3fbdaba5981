import type { Binding, BufferBinding, HiddenValue } from "../reflection.js";
import type { HiddenBuffer, LayoutEntry } from "../webgpu-reflection.js";
import type { BufferRange, StageArguments } from "./arguments.js";
import { rangeAt, storageRange } from "./buffers.js";
import type { Context } from "./context.js";
import { defaultSampler, isGpuSampler } from "./samplers.js";
import { keysOf } from "./slots.js";
import type { Variant } from "./stage-function.js";

/** The hidden values that come from the dispatch or the draw. An indirect one knows none. */
export type CallValues = Partial<Record<HiddenValue["role"], readonly number[]>>;

class Binder {
  /** By slot, where its binding starts in the buffer. */
  readonly #starts = new Map<number | null, number>();

  constructor(
    readonly context: Context,
    readonly variant: Variant,
    readonly given: StageArguments,
  ) {}

  resourceFor(entry: LayoutEntry): GPUBindingResource {
    const sharers = this.variant.reflection.bindings.filter(
      ({ binding }) => binding === entry.binding,
    );
    const binding = sharers[0] as Binding;
    if (binding.kind === "buffer") return this.#buffer(binding, sharers);
    const slot = keysOf(binding)[0] ?? -1;
    if (binding.kind === "texture")
      return this.context.textures.view(
        entry,
        this.given.textures.get(slot),
        binding.levels?.first,
      );
    const sampler =
      (binding.kind === "sampler" ? binding.state : null) ??
      this.given.samplers.get(slot) ??
      defaultSampler;
    return isGpuSampler(sampler)
      ? sampler
      : this.context.samplers.get(sampler, entry.sampler?.type === "comparison");
  }

  /** After all other resources, as it holds the remainders of their offsets. */
  hiddenBuffer({ size, packed }: HiddenBuffer, call: CallValues): GPUBufferBinding {
    const bytes = new Uint8Array(size);
    const words = new Uint32Array(bytes.buffer);
    for (const value of this.variant.reflection.pushConstants) {
      const known = this.#wordsOf(value, call);
      if (!known)
        throw new Error(
          `${this.variant.reflection.name} reads its ${value.role}, which this call cannot give it`,
        );
      words.set(known, value.offset / 4);
    }
    for (const { metalIndex, offset, size } of packed)
      bytes.set(this.#bytesAt(metalIndex).subarray(0, size), offset);
    return this.context.uploads.add(bytes);
  }

  /** An unbound slot has none, and so reads as zeros. */
  #bytesAt(slot: number | null): Uint8Array {
    const bound = this.given.buffers.get(slot ?? -1);
    return bound && !("offset" in bound) ? bound : new Uint8Array();
  }

  #buffer(binding: BufferBinding, sharers: Binding[]): GPUBufferBinding {
    const range = rangeAt(this.given, binding.metalIndex);
    if (!range)
      return this.context.uploads.add(
        this.#bytesAt(binding.metalIndex),
        binding.minSize,
        binding.access !== "read",
      );
    if (binding.descriptorType === "uniform_buffer")
      return { buffer: range.buffer, offset: range.offset, size: binding.minSize };
    const ranges = sharers.map(({ metalIndex }) => rangeAt(this.given, metalIndex)) as [
      BufferRange,
    ];
    const bound = storageRange(binding.name, ranges, this.context.device.limits);
    for (const { metalIndex } of sharers) this.#starts.set(metalIndex, bound.offset);
    return bound;
  }

  #wordsOf(
    { role, metalIndex, size }: HiddenValue,
    call: CallValues,
  ): readonly number[] | undefined {
    if (metalIndex === null) return role === "zero" ? [0] : call[role];
    if (role !== "texture_unbound") return [this.#slotValue(role, metalIndex)];
    const words = Array<number>(size / 4).fill(0);
    for (let bit = 0; bit < 8 * size; bit++) {
      if (!this.given.textures.has(metalIndex + bit))
        words[bit >> 5] = (words[bit >> 5] ?? 0) | (1 << bit);
    }
    return words;
  }

  #slotValue(role: HiddenValue["role"], slot: number): number {
    const { buffers } = this.given;
    const range = rangeAt(this.given, slot);
    switch (role) {
      case "buffer_unbound":
        return buffers.has(slot) ? 0 : 1;
      case "buffer_identity":
        return (
          1 +
          [...buffers.keys()].findIndex((other) =>
            range ? rangeAt(this.given, other)?.buffer === range.buffer : other === slot,
          )
        );
      case "buffer_offset":
        return range?.offset ?? 0;
      case "buffer_remainder":
        return (range?.offset ?? 0) - (this.#starts.get(slot) ?? 0);
      default:
        throw new Error(`the host does not know the hidden value ${role}`);
    }
  }
}

export function createBindGroup(
  context: Context,
  variant: Variant,
  given: StageArguments,
  call: CallValues = {},
): GPUBindGroup {
  const binder = new Binder(context, variant, given);
  const { hiddenBuffer } = variant.webgpu;
  const entries = variant.webgpu.entries
    .filter(({ binding }) => binding !== hiddenBuffer?.binding)
    .map((entry) => ({ binding: entry.binding, resource: binder.resourceFor(entry) }));
  if (hiddenBuffer)
    entries.push({
      binding: hiddenBuffer.binding,
      resource: binder.hiddenBuffer(hiddenBuffer, call),
    });
  return context.device.createBindGroup({
    label: variant.reflection.name,
    layout: variant.layout,
    entries,
  });
}

import type { BufferBinding } from "../reflection.js";
import type { BufferRange, StageArguments } from "./arguments.js";
import { cached } from "./cached.js";
import { roundUp } from "./uploads.js";
import { bufferUsage } from "./usage.js";

/** Where the counts of a dispatch or a draw are, laid out as in Metal. */
export interface Indirect {
  indirectBuffer: GPUBuffer;
  indirectBufferOffset?: number;
}

export function rangeAt(given: StageArguments, index: number | null): BufferRange | undefined {
  const bound = index === null ? undefined : given.buffers.get(index);
  return bound && "offset" in bound ? bound : undefined;
}

function suitsUniform(
  { buffer, offset }: BufferRange,
  { minSize }: BufferBinding,
  limits: GPUSupportedLimits,
): boolean {
  return (
    (buffer.usage & bufferUsage.uniform) !== 0 &&
    offset % limits.minUniformBufferOffsetAlignment === 0 &&
    offset + minSize <= buffer.size
  );
}

/** How a translation must take the buffers as they are bound now. */
export function planBuffers(
  declared: readonly BufferBinding[],
  given: StageArguments,
  limits: GPUSupportedLimits,
) {
  const packed = new Set<number>();
  const unaligned = new Set<number>();
  const users = new Map<GPUBuffer, { slots: Set<number>; isWritten: boolean }>();
  // One is kept for the hidden values.
  let uniformsLeft = limits.maxUniformBuffersPerShaderStage - 1;

  for (const binding of declared) {
    const slot = binding.metalIndex;
    const range = rangeAt(given, slot);
    const isUniform = binding.descriptorType === "uniform_buffer";
    if (slot === null) continue;
    if (!range) {
      if (isUniform) packed.add(slot);
      continue;
    }
    const group = cached(users, range.buffer, () => ({
      slots: new Set<number>(),
      isWritten: false,
    }));
    group.slots.add(slot);
    group.isWritten ||= binding.access !== "read";
    // An unaligned slot is always a storage buffer.
    const fits = isUniform
      ? suitsUniform(range, binding, limits) && uniformsLeft-- > 0
      : range.offset % limits.minStorageBufferOffsetAlignment === 0;
    if (!fits) unaligned.add(slot);
  }
  const shared = [...users.values()].filter(({ slots, isWritten }) => isWritten && slots.size > 1);
  return {
    packed: [...packed],
    unaligned: [...unaligned],
    shared: shared.map(({ slots }) => [...slots]),
  };
}

/** The one range of a storage buffer that holds those of all these slots. */
export function storageRange(
  name: string,
  ranges: [BufferRange, ...BufferRange[]],
  limits: GPUSupportedLimits,
): Required<GPUBufferBinding> {
  const { buffer } = ranges[0];
  const first = Math.min(...ranges.map(({ offset }) => offset));
  const offset = first - (first % limits.minStorageBufferOffsetAlignment);
  const end = roundUp(
    Math.max(
      ...ranges.map((range) =>
        range.length === undefined ? buffer.size : range.offset + range.length,
      ),
    ),
    4,
  );
  if ((buffer.usage & bufferUsage.storage) === 0) {
    throw new Error(`the buffer of ${name} needs the usage STORAGE as it is bound here`);
  }
  if (end > buffer.size)
    throw new RangeError(`the size of the buffer of ${name} must be a multiple of 4`);
  if (end - offset > limits.maxStorageBufferBindingSize) {
    throw new RangeError(
      `${name} is longer than maxStorageBufferBindingSize: give setBuffer a length`,
    );
  }
  return { buffer, offset, size: end - offset };
}

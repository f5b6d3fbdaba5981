import type { Binding, BufferMember } from "../reflection.js";

/** Metal's index, or the argument's name in the function of the pipeline that is set. */
export type Slot = number | string;

/** Also the place of a texture or a sampler in an argument buffer, in bytes. */
export type HandleSlot = Slot | Pick<BufferMember, "bufferIndex" | "offset">;

export type SlotKind = "buffer" | "texture" | "sampler" | "threadgroup";

/** An index, or a text for a member of an argument buffer. */
export type SlotKey = number | string;

export const memberKey = (bufferIndex: number, offset: number): SlotKey =>
  `${bufferIndex}+${offset}`;

/** The slot of each element of a texture or a sampler. A `constexpr` sampler has none. */
export function keysOf(binding: Binding): SlotKey[] {
  const { metalIndex, member, count } = binding;
  if (member) {
    const offsets = member.arrays.reduce(
      (starts, { stride, length }) =>
        starts.flatMap((start) =>
          Array.from({ length: length ?? 1 }, (_, index) => start + index * stride),
        ),
      [member.offset],
    );
    return offsets.map((offset) => memberKey(member.bufferIndex, offset));
  }
  const levels = (binding.kind === "texture" ? binding.levels?.count : undefined) ?? 1;
  return metalIndex === null
    ? []
    : Array.from({ length: count / levels }, (_, index) => metalIndex + index);
}

import type { Diagnostic } from "../diagnostic.js";
import type { TranslateOptions } from "../options.js";
import type { Reflection } from "../reflection.js";

/**
 * A warning for each slot that the options name and no function uses. It may be a slip, but one set
 * of options may also describe a whole host, so it is not an error.
 */
export function unusedSlots(
  options: TranslateOptions,
  reflections: readonly Reflection[],
): Diagnostic[] {
  const has = (kind: string, slot: number) => (reflection: Reflection) =>
    kind === "threadgroup"
      ? reflection.threadgroup?.arguments.some(({ metalIndex }) => metalIndex === slot)
      : reflection.bindings.some(
          ({ kind: own, metalIndex: first, count }) =>
            own === kind && first !== null && slot >= first && slot < first + count,
        );
  const named = [
    ["threadgroup", "--threadgroup-memory", Object.keys(options.threadgroupMemory ?? {})],
    ["buffer", "--unaligned-buffers", options.unalignedBuffers ?? []],
    ["sampler", "--pixel-coordinate-samplers", options.pixelCoordinateSamplers ?? []],
  ] as const;
  return named.flatMap(([kind, flag, slots]) =>
    [...new Set(slots.map(Number))]
      .filter((slot) => !reflections.some(has(kind, slot)))
      .map((slot) => ({
        severity: "warning",
        code: "unused-slot",
        message: `${flag} names [[${kind}(${slot})]], which no selected function uses`,
        hint: '"metal2vulkan inspect" lists the slots',
      })),
  );
}

// Which lines of the other panes go with the selected ones. The AIR is the hub: the translator
// pairs it with the output, and its comments pair it with the MSL.

import type { LinePair } from "metal2vulkan/worker";

export interface MslLine {
  /** Without its folders. */
  file: string;
  line: number;
}

export type Selection = { from: number; to: number } & (
  { pane: "air" | "output" } | { pane: "msl"; file: string }
);

export interface Counterparts {
  air: number[];
  output: number[];
  msl: MslLine[];
}

/** The position that each line of AIR ends with, such as `; blur.metal:12`. */
export function mslPositions(air: string): Map<number, MslLine> {
  const positions = new Map<number, MslLine>();
  air.split("\n").forEach((text, index) => {
    const start = text.lastIndexOf(" ; ");
    const [, file, line] = (start < 0 ? null : /^(.+):(\d+)$/.exec(text.slice(start + 3))) ?? [];
    if (file) positions.set(index + 1, { file, line: Number(line) });
  });
  return positions;
}

const sorted = (lines: number[]) => [...new Set(lines)].sort((a, b) => a - b);

export function counterpartsOf(
  selection: Selection | undefined,
  lineMap: readonly LinePair[],
  positions: ReadonlyMap<number, MslLine>,
): Counterparts {
  if (!selection) return { air: [], output: [], msl: [] };
  const within = (line: number) => line >= selection.from && line <= selection.to;
  const air = new Set(
    selection.pane === "msl"
      ? [...positions]
          .filter(([, { file, line }]) => file === selection.file && within(line))
          .map(([line]) => line)
      : selection.pane === "air"
        ? [...positions.keys(), ...lineMap.map((pair) => pair.air)].filter(within)
        : lineMap.filter(({ output }) => within(output)).map((pair) => pair.air),
  );
  const output = lineMap.filter((pair) => air.has(pair.air)).map((pair) => pair.output);
  return {
    air: selection.pane === "air" ? [] : sorted([...air]),
    output: selection.pane === "output" ? [] : sorted(output),
    msl: selection.pane === "msl" ? [] : [...air].flatMap((line) => positions.get(line) ?? []),
  };
}

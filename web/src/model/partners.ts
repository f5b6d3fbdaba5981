// Finds the functions that a vertex or a fragment function can draw with.

import { type Pipeline, TranslationError, type TypeLayout } from "metal2vulkan/worker";
import { samplesInPixels } from "../preview/meshes";
import { statusOf } from "./translate-each";
import type { Entry } from "./workspace";

/** Of the other stage's functions, only so many near ones are tried. */
const maxCandidates = 48;

export interface Partners {
  /** Those that link, the likeliest first. */
  names: string[];
  /** The likeliest that runs on WebGPU, or "" where the stock function serves as well. */
  byDefault: string;
}

function hasMatrix({ type, members }: TypeLayout): boolean {
  return members ? members.some(hasMatrix) : type.endsWith("4x4");
}

/** A full-screen triangle serves a function that reads only texture coordinates from 0 to 1. */
function needsMesh({ vertex, fragment, layout }: Pipeline): boolean {
  const transforms = vertex.reflection.bindings.some(
    (it) => it.kind === "buffer" && hasMatrix(it.layout),
  );
  return (
    layout.varyings.length > 0 &&
    (transforms ||
      samplesInPixels(fragment.reflection) ||
      layout.varyings.some(({ type }) => !type.endsWith("2")))
  );
}

export async function findPartners(
  entry: Entry,
  entries: readonly Entry[],
  constants: Record<string, string>,
  signal: AbortSignal,
): Promise<Partners> {
  const wanted =
    entry.stage === "vertex" ? "fragment" : entry.stage === "fragment" ? "vertex" : undefined;
  const place = entries.findIndex(({ name }) => name === entry.name);
  // A vertex function is usually written just before its fragment function.
  const lean = entry.stage === "vertex" ? 0.5 : -0.5;
  const candidates = entries
    .flatMap((other, index) =>
      other.stage === wanted ? [{ other, distance: Math.abs(index - place - lean) }] : [],
    )
    .sort((a, b) => a.distance - b.distance)
    .slice(0, maxCandidates);

  const linked: { other: Entry; pipeline: Pipeline }[] = [];
  for (const { other } of candidates) {
    const [vertex, fragment] = wanted === "vertex" ? [other, entry] : [entry, other];
    try {
      const pipeline = await vertex.unit.library.link(
        { vertex: vertex.name, fragment: { name: fragment.name, library: fragment.unit.library } },
        { constants, unsetConstants: "undefined", validate: false, signal },
      );
      linked.push({ other, pipeline });
    } catch (error) {
      if (!(error instanceof TranslationError)) throw error;
    }
  }
  linked.sort((a, b) => b.pipeline.layout.varyings.length - a.pipeline.layout.varyings.length);
  const names = linked.map(({ other }) => other.name);
  for (const { other, pipeline } of linked) {
    if (entry.stage === "fragment" && !needsMesh(pipeline)) continue;
    const options = { target: "wgsl", constants, unsetConstants: "undefined", signal } as const;
    const [result] = await other.unit.library.translateAll([other.name], options);
    if (result && statusOf(result.diagnostics) !== "refused")
      return { names, byDefault: other.name };
  }
  return { names, byDefault: "" };
}

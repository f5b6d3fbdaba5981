// The functions that the host runs. It draws with two of one library, but here they may come from
// two, as an edit makes a library of its own.

import {
  type Diagnostic,
  type Library,
  type LinkedFunction,
  type LinkedFunctions,
  type Reflection,
  type TranslateOptions,
  TranslationError,
} from "metal2vulkan";
import type { createHost } from "metal2vulkan/webgpu";
import type { Job } from "./protocol";

export interface Located {
  library: Library;
  name: string;
}

type Translates = Parameters<typeof createHost>[1];

export const isBeyondWebGpu = ({ severity, code }: Diagnostic) =>
  severity === "error" && code === "not-in-webgpu";

/** SPIR-V needs nothing of the host's state, so it can tell what a function is. */
export function reflect(
  { library, name }: Located,
  { constants, effect }: Job,
  target: "spirv" | "wgsl" = "spirv",
): Reflection {
  const options = {
    target,
    constants,
    effect,
    unsetConstants: "undefined",
    validate: false,
  } as const;
  return library.translate(name, options).reflection;
}

/** An effect's is `fragment`. Throws for a stage that WebGPU lacks, whatever else that needs. */
export function stageOf(entry: Located, job: Job): Reflection["stage"] {
  try {
    const { stage } = reflect(entry, job);
    return stage === "object" || stage === "mesh" ? reflect(entry, job, "wgsl").stage : stage;
  } catch (error) {
    try {
      reflect(entry, job, "wgsl");
    } catch (other) {
      if (other instanceof TranslationError && other.diagnostics.some(isBeyondWebGpu)) throw other;
    }
    throw error;
  }
}

export function pairOf(vertex: Located | undefined, fragment: Located): Translates {
  const { library, name } = fragment;
  if (!vertex) return library;
  const locate = (stage: LinkedFunction, where: Located) =>
    typeof stage === "string" ? where : { ...stage, ...where };
  const link = (stages: LinkedFunctions, options?: TranslateOptions) =>
    library.link(
      { vertex: locate(stages.vertex, vertex), fragment: locate(stages.fragment, fragment) },
      options,
    );
  return {
    link: link as Translates["link"],
    translate: library.translate.bind(library),
    describe: (asked) => (asked === name ? library : vertex.library).describe(asked),
  };
}

// What the page and the preview's worker say to each other.

import type { Diagnostic, EffectOptions } from "metal2vulkan";
import type { MeshName, PreviewSettings, Triple } from "./settings";
import type { Shape } from "./layout";

/** An input, and those whose functions it may call. */
export interface LibraryFiles {
  bytes: Uint8Array;
  libraries: Uint8Array[];
}

export interface FunctionRef {
  library: number;
  name: string;
}

export interface Job {
  entry: FunctionRef;
  /** The other stage of a draw. Without one, a stock function stands in. */
  partner?: FunctionRef;
  constants: Record<string, string>;
  effect?: EffectOptions;
  settings: PreviewSettings;
  /** The first row of a table. */
  firstRow: number;
}

export interface Request {
  module: WebAssembly.Module;
  job: Job;
  /** The libraries of the job that the worker does not have yet. */
  libraries: Map<number, LibraryFiles>;
  /** All the user's pictures by their control's id, whenever one has changed. */
  images?: ReadonlyMap<string, ImageBitmap>;
}

interface Named {
  /** The key of its setting. */
  id: string;
  label: string;
  type: string;
}

/** Where the value comes from: one of `sources`. */
interface Sourced extends Named {
  source: string;
  sources: readonly string[];
}

export interface NumberControl extends Sourced {
  kind: "numbers";
  shape: Shape;
  values: number[];
}

export type Control = NumberControl | (Sourced & { kind: "choice" }) | (Named & { kind: "image" });

export interface Picture {
  kind: "picture";
  width: number;
  height: number;
  pixels: Uint8ClampedArray<ArrayBuffer>;
  /** The values that black and white stand for, where those are not the format's own. */
  range?: [number, number];
}

export const rowsPerPage = 64;

export interface Table {
  kind: "table";
  columns: { name: string; written: boolean }[];
  rows: string[][];
  firstRow: number;
  rowCount: number;
}

/** What is known before the function runs, and lets the user mend a run that fails. */
export interface Plan {
  controls: Control[];
  animated: boolean;
  /** For a draw with a vertex function. */
  mesh?: { name: MeshName; scale: number; pixelUvs: boolean; turns: boolean };
  /** For a kernel. */
  dispatch?: { threads: Triple; threadgroup: Triple; elements?: number; hasTextures: boolean };
  /** The ways to look at the result. */
  views: string[];
  view?: string;
}

export interface Frame {
  plan?: Plan;
  output?: Picture | Table;
  /** Why there is no output. */
  problem?: { title: string; diagnostics: Diagnostic[] };
  /** The worker's device is gone or never came, so the next job needs another worker. */
  spent?: boolean;
}

export function problem(title: string, message: string, hint?: string): Frame["problem"] {
  return { title, diagnostics: [{ severity: "error", code: "", message, hint }] };
}

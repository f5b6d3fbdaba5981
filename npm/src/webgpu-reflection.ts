/** What a WGSL module's reflection has besides the rest. */
export interface WebGpuInterface {
  /** The entries of the stage's bind group layout, as `createBindGroupLayout` takes them. */
  entries: LayoutEntry[];
  /** The uniform buffer that holds the `pushConstants` at their offsets. Null if there is none. */
  hiddenBuffer: HiddenBuffer | null;
  /** The name of each override, by the specialization id that the rest of the reflection gives. */
  overrides: Record<string, string>;
  /** By the key of each varying. */
  interpolation: Record<string, Interpolation>;
}

export type ViewDimension = "2d" | "2d-array" | "3d" | "cube" | "cube-array";

export interface LayoutEntry {
  binding: number;
  visibility: number;
  buffer?: { type: "uniform" | "storage" | "read-only-storage" };
  sampler?: { type: "filtering" | "non-filtering" | "comparison" };
  texture?: {
    viewDimension: ViewDimension;
    sampleType: "float" | "unfilterable-float" | "depth" | "sint" | "uint";
    multisampled: boolean;
  };
  storageTexture?: {
    viewDimension: ViewDimension;
    access: "write-only" | "read-only" | "read-write";
    format: string;
  };
}

export interface HiddenBuffer {
  set: number;
  binding: number;
  size: number;
  /** The `[[buffer(n)]]` whose bytes the host copies into it. */
  packed: { metalIndex: number; offset: number; size: number }[];
}

export type Interpolation =
  | "perspective"
  | "perspective, centroid"
  | "perspective, sample"
  | "linear"
  | "linear, centroid"
  | "linear, sample"
  | "flat";

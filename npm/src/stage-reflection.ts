import type { TypeLayout } from "./reflection.js";

/** The module has three entry points of one name: Vulkan's vertex, control and evaluation stages. */
export interface Tessellation {
  patch: "triangle" | "quad";
  /** Vulkan's `patchControlPoints`. Draw this many vertices for each patch. */
  controlPoints: number;
}

export interface Imageblock {
  kind: "explicit" | "implicit";
  /** Of one pixel. */
  layout: TypeLayout;
  /** For an explicit one, the `rgba32Uint` colour attachment that holds each 16 bytes of a pixel. */
  attachments: number[];
}

export interface Tile {
  /** In pixels; null when it is left to specialization. */
  size: [number, number] | null;
  /** The specialization ids of the width and the height, which are 32 by default. */
  sizeIds: [number, number] | null;
}

export interface Mesh {
  topology: "point" | "line" | "triangle";
  maxVertices: number;
  maxPrimitives: number;
}

export interface Payload {
  /** In bytes. The object and the mesh function of a pipeline must agree on it. */
  length: number;
  layout: TypeLayout;
}

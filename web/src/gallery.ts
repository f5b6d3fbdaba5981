import edges from "../gallery/edges.ll?raw";
import litMesh from "../gallery/lit-mesh.ll?raw";
import rings from "../gallery/rings.ll?raw";
import silk from "../gallery/silk.ll?raw";
import simdSum from "../gallery/simd-sum.ll?raw";
import tiles from "../gallery/tiles.ll?raw";
import type { Snapshot } from "./model/link";
import { defaultOptions } from "./model/options";
import { defaultSettings, type PreviewSettings } from "./preview/settings";

function example(
  name: string,
  air: string,
  entry: string,
  inputs: PreviewSettings["inputs"] = {},
): Snapshot {
  return {
    name,
    air,
    entry,
    view: "code",
    options: defaultOptions,
    preview: { ...defaultSettings, inputs },
  };
}

/** The page opens on this one. */
export const firstExample = example("silk.ll", silk, "silk", {
  "look.shade:float4": { source: "color", values: [0.1, 0.06, 0.32, 1] },
  "look.sheen:float4": { source: "color", values: [0.96, 0.42, 0.4, 1] },
  "look.zoom:float": { values: [4] },
});

export const gallery = new Map<string, Snapshot>([
  ["Animated fragment shader", firstExample],
  [
    "Lit mesh",
    example("lit-mesh.ll", litMesh, "mesh_fragment", {
      "material.color:float4": { values: [0.96, 0.45, 0.2, 1] },
      "material.shininess:float": { values: [48] },
    }),
  ],
  ["Image filter", example("edges.ll", edges, "edges", { "amount:float": { values: [0.5] } })],
  ["Texture array", example("tiles.ll", tiles, "tiles", { "tiles:uint": { values: [3] } })],
  [
    "SwiftUI effect",
    example("rings.ll", rings, "rings", {
      "arguments.amplitude:float": { values: [20] },
      "arguments.spacing:float": { values: [9] },
    }),
  ],
  ["SIMD-group reduction", example("simd-sum.ll", simdSum, "simd_total")],
]);

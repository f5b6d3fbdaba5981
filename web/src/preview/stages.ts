// The host draws with two functions of one library. Here they may come from two, as an edit makes a
// library of its own, and the vertex function may be generated.

import type { Library, LinkedFunction, LinkedFunctions, TranslateOptions } from "metal2vulkan";
import type { createHost } from "metal2vulkan/webgpu";

export interface Located {
  library: Library;
  name: string;
}

type Translates = Parameters<typeof createHost>[1];

/** The options of one stage. */
function stateOf(given: LinkedFunction) {
  if (typeof given === "string") return {};
  const { pixelCoordinateSamplers, textureFormats, unalignedBuffers, webgpu } = given;
  return { pixelCoordinateSamplers, textureFormats, unalignedBuffers, webgpu };
}

/** Without a vertex function, a triangle covers the target and gives each varying `(u, v, 0, 1)`. */
export function pairOf(vertex: Located | undefined, fragment: Located): Translates {
  const { library, name } = fragment;
  const link = (stages: LinkedFunctions, options: TranslateOptions = {}) => {
    const [vertexState, fragmentState] = [stateOf(stages.vertex), stateOf(stages.fragment)];
    if (vertex) {
      return library.link(
        { vertex: { ...vertex, ...vertexState }, fragment: { name, ...fragmentState } },
        options,
      );
    }
    return {
      vertex: library.translate(name, { ...options, ...fragmentState, passthrough: true }),
      fragment: library.translate(name, { ...options, ...fragmentState }),
    };
  };
  return {
    link: link as Translates["link"],
    translate: library.translate.bind(library),
    describe: (asked) => (asked === name || !vertex ? library : vertex.library).describe(asked),
  };
}

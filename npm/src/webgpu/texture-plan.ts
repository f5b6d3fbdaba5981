// How a translation must take the textures and samplers as they are bound now.
import type { Reflection } from "../reflection.js";
import type { KnownSampler } from "../webgpu-options.js";
import type { StageArguments } from "./arguments.js";
import { defaultSampler, isGpuSampler, knownStateOf } from "./samplers.js";
import { keysOf } from "./slots.js";
import { formatOf, isFilterable, metalFormatOf } from "./textures.js";

const unboundFormats = { float: "r32Float", sint: "r32Sint", uint: "r32Uint" };

export function planTextures(
  { bindings }: Reflection,
  bound: StageArguments["textures"],
  features: readonly string[],
) {
  const formats: Record<string, string> = {};
  const unfilterable: number[] = [];
  let needsStates = false;
  for (const binding of bindings) {
    if (binding.kind !== "texture") continue;
    const keys = keysOf(binding);
    if (binding.descriptorType === "storage_image") {
      const view = keys.map((key) => bound.get(key)).find(Boolean);
      formats[binding.metalIndex ?? binding.name] = view
        ? metalFormatOf(formatOf(view))
        : unboundFormats[binding.sampleType];
    } else if (binding.samplers.length > 0) {
      for (const key of keys) {
        const view = bound.get(key);
        if (view && typeof key === "number" && !isFilterable(formatOf(view), features))
          unfilterable.push(key);
      }
      needsStates ||= binding.shape.depth || binding.sampleType !== "float";
    }
  }
  return { formats, unfilterable, needsStates: needsStates || unfilterable.length > 0 };
}

export function planSamplers(
  { bindings }: Reflection,
  bound: StageArguments["samplers"],
  needsStates: boolean,
) {
  const samplers: Record<number, KnownSampler> = {};
  const inPixels: number[] = [];
  for (const key of bindings.filter(({ kind }) => kind === "sampler").flatMap(keysOf)) {
    const sampler = bound.get(key) ?? defaultSampler;
    if (isGpuSampler(sampler)) continue;
    const hasBorder = sampler.addressMode.includes("clamp_to_border");
    if (typeof key === "number") {
      if (sampler.coordinates === "pixel") inPixels.push(key);
      if (needsStates || hasBorder) samplers[key] = knownStateOf(sampler);
    } else if (hasBorder || sampler.coordinates === "pixel") {
      throw new Error("a sampler in an argument buffer cannot have a border or pixel coordinates");
    }
  }
  return { samplers, inPixels };
}

import type { Library } from "../library.js";
import type { WebGpuOptions } from "../webgpu-options.js";
import type { LayoutEntry } from "../webgpu-reflection.js";
import { cached } from "./cached.js";
import { Samplers } from "./samplers.js";
import { Textures } from "./textures.js";
import { Uploads } from "./uploads.js";

export type Translates = Pick<Library, "translate" | "link" | "describe">;

/** A module with its bind group layout. Equal contents have the same `id`. */
export interface Shader {
  id: number;
  module: GPUShaderModule;
  layout: GPUBindGroupLayout;
}

function limitsOf({ limits }: GPUDevice): Record<string, number> {
  const numbers: Record<string, number> = {};
  // They are getters of the prototype.
  for (const name in limits) {
    const value: unknown = limits[name as keyof GPUSupportedLimits];
    if (typeof value === "number") numbers[name] = value;
  }
  return numbers;
}

/** What the pipelines of one host share. */
export class Context {
  readonly profile: Required<Pick<WebGpuOptions, "features" | "limits">>;
  readonly uploads: Uploads;
  readonly textures: Textures;
  readonly samplers: Samplers;
  readonly computePipelines = new Map<number, GPUComputePipeline>();
  readonly renderPipelines = new Map<string, GPURenderPipeline>();
  readonly #shaders = new Map<string, Shader>();

  constructor(
    readonly device: GPUDevice,
    readonly library: Translates,
  ) {
    this.profile = { features: [...device.features], limits: limitsOf(device) };
    this.uploads = new Uploads(device);
    this.textures = new Textures(device);
    this.samplers = new Samplers(device);
  }

  shader(label: string, code: string, entries: LayoutEntry[]): Shader {
    return cached(this.#shaders, JSON.stringify(entries) + code, () => ({
      id: this.#shaders.size,
      module: this.device.createShaderModule({ label, code }),
      layout: this.device.createBindGroupLayout({
        label,
        entries: entries as GPUBindGroupLayoutEntry[],
      }),
    }));
  }
}

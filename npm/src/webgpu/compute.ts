import type { TranslateOptions } from "../options.js";
import type { Reflection, Threadgroup } from "../reflection.js";
import { StageArguments } from "./arguments.js";
import { type CallValues, createBindGroup } from "./bind-group.js";
import type { Indirect } from "./buffers.js";
import { cached } from "./cached.js";
import type { Context } from "./context.js";
import type { Packable } from "./pack.js";
import type { Slot } from "./slots.js";
import {
  type FunctionOptions,
  optionsOf,
  probing,
  StageFunction,
  type Variant,
} from "./stage-function.js";

/** An axis that is left out is 1. */
export type Size = number | readonly [x: number, y?: number, z?: number];

type Triple = [number, number, number];

function tripleOf(size: Size): Triple {
  const [x, y = 1, z = 1] = typeof size === "number" ? [size] : size;
  if (![x, y, z].every((extent) => Number.isInteger(extent) && extent >= 0 && extent < 2 ** 32)) {
    throw new RangeError(`${JSON.stringify(size)} is no size`);
  }
  return [x, y, z];
}

const byAxis = (compute: (axis: 0 | 1 | 2) => number): Triple => [
  compute(0),
  compute(1),
  compute(2),
];

/** As in Metal, the lengths that a dispatch gives `[[threadgroup(n)]]` are not counted. */
export function mostThreads(threadgroup: Threadgroup | null, limits: GPUSupportedLimits): number {
  const { maxThreads, memory = 0, memoryPerThread = 0 } = threadgroup ?? {};
  const room = limits.maxComputeWorkgroupStorageSize - memory;
  if (room < 0) return 0;
  const simdGroups = memoryPerThread ? Math.floor(room / (32 * memoryPerThread)) : Infinity;
  return Math.min(maxThreads ?? 1024, limits.maxComputeInvocationsPerWorkgroup, 32 * simdGroups);
}

export class ComputePipeline {
  readonly threadExecutionWidth = 32;
  readonly maxTotalThreadsPerThreadgroup: number;
  /** The arguments that the kernel uses, and their layouts. */
  readonly reflection: Reflection;
  /** @internal */
  readonly kernel: StageFunction;
  readonly #options: TranslateOptions;
  readonly #variants = new Map<string, Variant>();

  /** @internal */
  constructor(context: Context, name: string, options: FunctionOptions) {
    const { library } = context;
    this.#options = optionsOf(options);
    this.reflection = library.translate(name, { ...this.#options, ...probing }).reflection;
    if (this.reflection.stage !== "kernel") throw new TypeError(`${name} is no kernel`);
    this.kernel = new StageFunction(context, this.reflection);
    // So that a refusal does not come in the middle of a pass.
    const easiest = { ...this.#options, ...this.kernel.easiestState(), target: "wgsl" } as const;
    const { threadgroup } = library.translate(name, easiest).reflection;
    this.maxTotalThreadsPerThreadgroup = mostThreads(threadgroup, context.device.limits);
    if (this.maxTotalThreadsPerThreadgroup === 0) {
      // No dispatch could fit. The core refuses the smallest, and says how much it needs.
      const { maxComputeWorkgroupStorageSize } = context.device.limits;
      const webgpu = { ...easiest.webgpu, limits: { maxComputeWorkgroupStorageSize } };
      library.translate(name, { ...easiest, threadgroupSize: [1], webgpu });
    }
  }

  /** The bytes of a value for one of the kernel's buffers. */
  pack(slot: Slot, value: Packable): Uint8Array<ArrayBuffer> {
    return this.kernel.pack(slot, value) ?? new Uint8Array();
  }

  /** @internal */
  variantFor(given: StageArguments, call: TranslateOptions): Variant {
    const { kernel } = this;
    const state = { ...kernel.stateFor(given), ...call };
    return cached(this.#variants, JSON.stringify(state), () =>
      kernel.variantOf(
        kernel.context.library.translate(kernel.name, {
          ...this.#options,
          ...kernel.onDevice(state),
          target: "wgsl",
        }),
      ),
    );
  }
}

/** Metal's compute command encoder, on a WebGPU pass. */
export class ComputeEncoder extends StageArguments {
  readonly #pass: GPUComputePassEncoder;
  readonly #lengths = new Map<number, number>();
  #region: CallValues = { stage_in_origin: [0, 0, 0] };
  #pipeline: ComputePipeline | undefined;

  /** @internal */
  constructor(pass: GPUComputePassEncoder) {
    super();
    this.#pass = pass;
  }

  setPipeline(pipeline: ComputePipeline): void {
    this.#pipeline = pipeline;
    this.function = pipeline.kernel;
  }

  setThreadgroupMemoryLength(length: number, slot: Slot): void {
    this.#lengths.set(this.indexOf("threadgroup", slot), length);
  }

  setStageInRegion(origin: readonly [x: number, y?: number, z?: number], size: Size): void {
    const [x, y = 0, z = 0] = origin;
    this.#region = { stage_in_origin: [x, y, z], stage_in_size: tripleOf(size) };
  }

  /** The threadgroups at the edges of the grid are smaller. */
  dispatchThreads(threads: Size, threadsPerThreadgroup: Size): void {
    const [grid, size] = [tripleOf(threads), tripleOf(threadsPerThreadgroup)];
    const isExact = grid.some((extent, axis) => extent % (size[axis] ?? 1) !== 0);
    this.#dispatch(
      byAxis((axis) => Math.ceil(grid[axis] / size[axis])),
      size,
      isExact ? grid : undefined,
    );
  }

  dispatchThreadgroups(threadgroups: Size | Indirect, threadsPerThreadgroup: Size): void {
    const size = tripleOf(threadsPerThreadgroup);
    if (typeof threadgroups === "number" || !("indirectBuffer" in threadgroups)) {
      this.#dispatch(tripleOf(threadgroups), size);
      return;
    }
    this.#bind(this.#choose({ threadgroupSize: size }), {});
    this.#pass.dispatchWorkgroupsIndirect(
      threadgroups.indirectBuffer,
      threadgroups.indirectBufferOffset ?? 0,
    );
  }

  get #current(): ComputePipeline {
    if (!this.#pipeline) throw new Error("set a pipeline before a dispatch");
    return this.#pipeline;
  }

  #dispatch(counts: Triple, size: Triple, exactGrid?: Triple): void {
    const most = this.#current.kernel.context.device.limits.maxComputeWorkgroupsPerDimension;
    const variant = this.#choose({
      threadgroupSize: size,
      exactGrid: exactGrid !== undefined,
      dispatchBase: counts.some((count) => count > most),
    });
    for (let z = 0; z < counts[2]; z += most) {
      for (let y = 0; y < counts[1]; y += most) {
        for (let x = 0; x < counts[0]; x += most) {
          const base: Triple = [x, y, z];
          this.#bind(variant, {
            grid_size: exactGrid,
            dispatch_base: base,
            threadgroup_count: counts,
          });
          this.#pass.dispatchWorkgroups(
            ...byAxis((axis) => Math.min(counts[axis] - base[axis], most)),
          );
        }
      }
    }
  }

  #choose(call: TranslateOptions): Variant {
    const { kernel } = this.#current;
    this.packFor(kernel);
    const threadgroupMemory: Record<number, number> = {};
    for (const { metalIndex } of kernel.reflection.threadgroup?.arguments ?? []) {
      // Metal gives a slot without a length no memory, which a kernel may rightly never touch.
      threadgroupMemory[metalIndex] = this.#lengths.get(metalIndex) ?? 0;
    }
    const variant = this.#current.variantFor(this, { ...call, threadgroupMemory });
    const { device, computePipelines } = kernel.context;
    this.#pass.setPipeline(
      cached(computePipelines, variant.id, () =>
        device.createComputePipeline({
          label: kernel.name,
          layout: device.createPipelineLayout({ bindGroupLayouts: [variant.layout] }),
          compute: { module: variant.module },
        }),
      ),
    );
    return variant;
  }

  #bind(variant: Variant, call: CallValues): void {
    this.#pass.setBindGroup(
      0,
      createBindGroup(this.#current.kernel.context, variant, this, { ...this.#region, ...call }),
    );
  }
}

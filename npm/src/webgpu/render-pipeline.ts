import { TranslationError } from "../diagnostic.js";
import type { Translation } from "../library.js";
import type { TranslateOptions } from "../options.js";
import type { Reflection } from "../reflection.js";
import type { StageArguments } from "./arguments.js";
import { cached } from "./cached.js";
import type { Context } from "./context.js";
import {
  type FunctionOptions,
  optionsOf,
  probing,
  StageFunction,
  type Variant,
} from "./stage-function.js";
import { type VertexDescriptor, vertexBuffersOf } from "./vertex-descriptor.js";

export interface RenderPipelineDescriptor {
  /** Left out to cover the viewport, with three vertices of the passthrough shader. */
  vertex?: string;
  /** Left out to draw depth alone. */
  fragment?: string;
  /** For both functions. */
  constants?: FunctionOptions["constants"];
  /** For a fragment function that wraps a SwiftUI effect or a Core Image kernel. */
  effect?: TranslateOptions["effect"];
  vertexDescriptor?: VertexDescriptor;
  /** By `[[color(n)]]`. */
  targets?: readonly (GPUColorTargetState | null)[];
  depthStencil?: GPUDepthStencilState;
  /** As in Metal, the front face is clockwise by default. */
  primitive?: GPUPrimitiveState;
  multisample?: GPUMultisampleState;
}

interface Variants {
  vertex: Variant;
  fragment: Variant | undefined;
}

export class RenderPipeline {
  /** The arguments that each function uses, and their layouts. */
  readonly reflection: { vertex: Reflection; fragment: Reflection | undefined };
  /** @internal */
  readonly vertex: StageFunction;
  /** @internal */
  readonly fragment: StageFunction | undefined;
  /** @internal */
  readonly vertexBuffers: Map<number, GPUVertexBufferLayout>;
  readonly #context: Context;
  readonly #names;
  readonly #options: TranslateOptions;
  readonly #variants = new Map<string, Variants>();
  readonly #state;
  readonly #stateKey: string;

  /** @internal */
  constructor(context: Context, descriptor: RenderPipelineDescriptor) {
    const {
      vertex,
      fragment,
      constants,
      effect,
      targets = [],
      depthStencil,
      primitive,
      multisample,
    } = descriptor;
    this.#context = context;
    this.#names = { vertex, fragment };
    this.#options = {
      ...optionsOf({ constants }),
      effect: structuredClone(effect),
      sampleCount: (multisample?.count ?? 1) as 1 | 4,
    };
    const probed = this.#translate({}, {}, probing);
    this.reflection = { vertex: probed.vertex.reflection, fragment: probed.fragment?.reflection };
    if (this.reflection.vertex.stage !== "vertex")
      throw new TypeError(`${vertex} is no vertex function`);
    this.vertex = new StageFunction(context, this.reflection.vertex);
    this.fragment =
      this.reflection.fragment && new StageFunction(context, this.reflection.fragment);

    const easiest = this.#translate(this.vertex.easiestState(), this.fragment?.easiestState(), {
      target: "wgsl",
    });
    const sizesPoints = easiest.vertex.diagnostics.find(({ code }) => code === "not-in-webgpu");
    if (sizesPoints && primitive?.topology === "point-list")
      throw new TranslationError([{ ...sizesPoints, severity: "error" }]);
    this.vertexBuffers = vertexBuffersOf(this.vertex.reflection, descriptor.vertexDescriptor);

    // Metal leaves alone an attachment that the function does not write, where WebGPU must be told.
    const isWritten = (index: number) =>
      this.reflection.fragment?.outputs.some(({ location }) => location === index);
    this.#state = structuredClone({
      targets: targets.map((target, index) =>
        target && !isWritten(index) ? { ...target, writeMask: 0 } : target,
      ),
      buffers: [...this.vertexBuffers.values()],
      primitive: { ...primitive, frontFace: primitive?.frontFace ?? "cw" },
      depthStencil,
      multisample,
    });
    this.#stateKey = JSON.stringify(this.#state);
  }

  /** @internal */
  gpuPipelineFor(
    { vertex, fragment }: Variants,
    indexFormat: GPUIndexFormat | undefined,
  ): GPURenderPipeline {
    const { device, renderPipelines } = this.#context;
    const { targets, buffers, primitive, depthStencil, multisample } = this.#state;
    const strip =
      primitive.topology?.endsWith("strip") && indexFormat ? { stripIndexFormat: indexFormat } : {};
    return cached(
      renderPipelines,
      JSON.stringify([vertex.id, fragment?.id, strip]) + this.#stateKey,
      () =>
        device.createRenderPipeline({
          label: this.vertex.name,
          layout: device.createPipelineLayout({
            bindGroupLayouts: fragment ? [vertex.layout, fragment.layout] : [vertex.layout],
          }),
          vertex: { module: vertex.module, buffers },
          fragment: fragment && { module: fragment.module, targets },
          primitive: { ...primitive, ...strip },
          depthStencil,
          multisample,
        }),
    );
  }

  /** @internal */
  variantsFor(vertexArguments: StageArguments, fragmentArguments: StageArguments): Variants {
    const { vertex, fragment } = this;
    const states = [
      vertex.stateFor(vertexArguments),
      fragment?.stateFor(fragmentArguments) ?? {},
    ] as const;
    return cached(this.#variants, JSON.stringify(states), () => {
      const linked = this.#translate(vertex.onDevice(states[0]), fragment?.onDevice(states[1]), {
        target: "wgsl",
      });
      return {
        vertex: vertex.variantOf(linked.vertex as Translation<string>),
        fragment: fragment?.variantOf(linked.fragment as Translation<string>),
      };
    });
  }

  #translate(
    vertexState: TranslateOptions,
    fragmentState: TranslateOptions | undefined,
    both: TranslateOptions,
  ): { vertex: Translation; fragment?: Translation } {
    const { library } = this.#context;
    const { vertex, fragment } = this.#names;
    const options = { ...this.#options, ...both };
    if (vertex === undefined) {
      if (fragment === undefined) throw new TypeError("a pipeline needs a function");
      const own = { ...options, ...fragmentState };
      return {
        vertex: library.translate(fragment, { ...own, passthrough: true }),
        fragment: library.translate(fragment, own),
      };
    }
    if (fragment === undefined)
      return { vertex: library.translate(vertex, { ...options, ...vertexState }) };
    return library.link(
      {
        vertex: { name: vertex, ...vertexState },
        fragment: { name: fragment, ...fragmentState },
      },
      options,
    );
  }
}

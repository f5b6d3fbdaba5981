import type { Signature, Translation } from "../library.js";
import type { TranslateOptions } from "../options.js";
import type { BufferBinding, Reflection } from "../reflection.js";
import type { WebGpuInterface } from "../webgpu-reflection.js";
import type { StageArguments } from "./arguments.js";
import { planBuffers } from "./buffers.js";
import type { Context, Shader } from "./context.js";
import { pack, type Packable } from "./pack.js";
import { keysOf, type Slot, type SlotKey, type SlotKind } from "./slots.js";
import { planSamplers, planTextures } from "./texture-plan.js";

/** A constant that is left out is undefined, as in Metal. */
export type FunctionOptions = Pick<TranslateOptions, "constants" | "subgroupSize" | "stageInput">;

export function optionsOf({
  constants,
  subgroupSize,
  stageInput,
}: FunctionOptions): TranslateOptions {
  return structuredClone({ constants, subgroupSize, stageInput, unsetConstants: "undefined" });
}

/** SPIR-V needs no formats or samplers, so its reflection can tell which slots to look at. */
export const probing = { target: "spirv", uniformBuffers: true, validate: false } as const;

/** One translation of a function, for one state of the host. */
export interface Variant extends Shader {
  reflection: Reflection;
  webgpu: WebGpuInterface;
}

/** A Metal function with its constants, and what it uses whatever is bound. */
export class StageFunction {
  readonly name: string;
  readonly #signature: Signature;
  readonly #buffers: BufferBinding[];

  constructor(
    readonly context: Context,
    readonly reflection: Reflection,
  ) {
    this.name = reflection.name;
    this.#signature = context.library.describe(this.name);
    this.#buffers = reflection.bindings.filter((binding) => binding.kind === "buffer");
  }

  indexOf(kind: SlotKind, name: string): number {
    const ofKind = this.#signature.arguments.filter(
      ({ role }) => role.replace("indirect_", "") === kind,
    );
    // Only the reflection has a slot that a function constant gives.
    const used = this.reflection.bindings.find(
      (binding) => binding.kind === kind && binding.name === name,
    );
    const index = used?.metalIndex ?? ofKind.find((argument) => argument.name === name)?.index;
    if (index === undefined) {
      const names = ofKind.map((argument) => argument.name).join(", ");
      throw new RangeError(`${this.name} has no ${kind} named ${name}${names && `, but ${names}`}`);
    }
    return index;
  }

  memberNamed(path: string): SlotKey | undefined {
    const binding = this.reflection.bindings.find(({ member, name }) => member && name === path);
    return binding && keysOf(binding)[0];
  }

  /** Gives nothing for a buffer that the function never reads. */
  pack(slot: Slot, value: Packable): Uint8Array<ArrayBuffer> | undefined {
    const index = typeof slot === "string" ? this.indexOf("buffer", slot) : slot;
    const binding = this.#buffers.find(({ metalIndex }) => metalIndex === index);
    return binding && pack(binding.layout, value);
  }

  /** The options that suit what is bound. */
  stateFor(given: StageArguments): TranslateOptions {
    const { device, profile } = this.context;
    const { packed, unaligned, shared } = planBuffers(this.#buffers, given, device.limits);
    const { formats, unfilterable, needsStates } = planTextures(
      this.reflection,
      given.textures,
      profile.features,
    );
    const { samplers, inPixels } = planSamplers(this.reflection, given.samplers, needsStates);
    return {
      unalignedBuffers: unaligned,
      textureFormats: formats,
      pixelCoordinateSamplers: inPixels,
      webgpu: {
        packedBuffers: packed,
        sharedBuffers: shared,
        unfilterableTextures: unfilterable,
        samplers,
      },
    };
  }

  /** With nothing bound, and no limits: no binding could mend what is refused in this state. */
  easiestState(): TranslateOptions {
    const { features } = this.context.profile;
    const { formats, needsStates } = planTextures(this.reflection, new Map(), features);
    const { samplers } = planSamplers(this.reflection, new Map(), needsStates);
    return { textureFormats: formats, webgpu: { features, samplers } };
  }

  onDevice(state: TranslateOptions): TranslateOptions {
    return { ...state, webgpu: { ...state.webgpu, ...this.context.profile } };
  }

  variantOf({ code, reflection }: Translation<string>): Variant {
    const { webgpu } = reflection;
    if (!webgpu) throw new TypeError("the library does not translate to WGSL");
    return { ...this.context.shader(this.name, code, webgpu.entries), reflection, webgpu };
  }
}

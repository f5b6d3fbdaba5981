// Makes up something to bind for each resource in a function's reflection, and a control for it.

import type {
  Binding,
  BufferBinding,
  Reflection,
  SamplerBinding,
  TextureBinding,
} from "metal2vulkan";
import type { HandleSlot, SamplerDescriptor, StageArguments } from "metal2vulkan/webgpu";
import { own } from "../own";
import { type FieldContext, fieldControl, namesView } from "./fields";
import { fill, isReal, laneCount, type Leaf, leavesOf } from "./layout";
import { type Mesh, meaningOf } from "./meshes";
import type { Control } from "./protocol";
import type { Resources } from "./resources";
import { maxElements, type PreviewSettings, type Triple } from "./settings";
import { createTexture, typeNameOf } from "./textures";

const maxBufferBytes = 1 << 24;
/** How often a struct is repeated where the function may index an array of them. */
const repeats = 64;

/** The user's pictures. `version` changes with them. */
export interface Images {
  version: number;
  byControl: ReadonlyMap<string, ImageBitmap>;
}

export interface Scene {
  resources: Resources;
  settings: PreviewSettings;
  images: Images;
}

export interface DataBuffer {
  name: string;
  buffer: GPUBuffer;
  leaves: Leaf[];
  stride: number;
  count: number;
  written: boolean;
}

function noise(index: number): number {
  const mixed = Math.imul(index + 1, 0x9e3779b1);
  return (Math.imul(mixed ^ (mixed >>> 15), 0x85ebca6b) >>> 8) / 2 ** 24;
}

/** By the number of the lane. Integers get a hundred times a fraction. */
const patterns: Record<string, (index: number, unit: number) => number> = {
  zeros: () => 0,
  ones: () => 1,
  "0, 1, 2…": (index) => index,
  wave: (index, unit) => unit * (0.5 + 0.5 * Math.sin(index / 8)),
  noise: (index, unit) => unit * noise(index),
};

const samplerOf = (
  filter: "linear" | "nearest",
  mode: "repeat" | "clamp_to_edge",
): SamplerDescriptor => ({
  magFilter: filter,
  minFilter: filter,
  addressMode: [mode, mode, mode],
  compare: "less_or_equal",
});

const samplers: Record<string, SamplerDescriptor> = {
  "linear, clamp": samplerOf("linear", "clamp_to_edge"),
  "linear, repeat": samplerOf("linear", "repeat"),
  "nearest, clamp": samplerOf("nearest", "clamp_to_edge"),
  "nearest, repeat": samplerOf("nearest", "repeat"),
};

/** The slot of each element. */
function slotsOf(binding: TextureBinding | SamplerBinding): HandleSlot[] {
  const { member, metalIndex, count } = binding;
  if (member) {
    const offsets = member.arrays.reduce(
      (starts, { stride, length }) =>
        starts.flatMap((start) =>
          Array.from({ length: length ?? 1 }, (_, at) => start + at * stride),
        ),
      [member.offset],
    );
    return offsets.map((offset) => ({ bufferIndex: member.bufferIndex, offset }));
  }
  const levels = (binding.kind === "texture" ? binding.levels?.count : undefined) ?? 1;
  return metalIndex === null
    ? []
    : Array.from({ length: count / levels }, (_, at) => metalIndex + at);
}

const isBuffer = (binding: Binding) => binding.kind === "buffer";

/** Whether a vertex function indexes this buffer by vertex, to go by its members. */
function holdsVertices({ descriptorType }: BufferBinding, leaves: Leaf[]): boolean {
  return (
    descriptorType === "storage_buffer" &&
    leaves.every(({ shape }) => shape.columns === 1) &&
    leaves.some(({ name, shape }) => meaningOf(name, shape, true) !== "nothing")
  );
}

/** The leaves of all of a function's buffers. */
export function allLeavesOf({ bindings }: Reflection): Leaf[] {
  return bindings.filter(isBuffer).flatMap(({ layout, name }) => leavesOf(layout, name));
}

/** The inputs of one frame, for every stage of it. */
export class Inputs {
  readonly buffers: DataBuffer[] = [];
  readonly writtenTextures: { name: string; texture: GPUTexture }[] = [];
  readonly #controls = new Map<string, Control>();
  readonly #scene: Scene;
  readonly #extent: Triple;
  readonly #elements: number;
  #pictureCount = 0;

  /** `elements` is the length of a buffer of data. */
  constructor(scene: Scene, extent: Triple, elements: number) {
    this.#scene = scene;
    this.#extent = extent;
    this.#elements = elements;
  }

  get controls(): Control[] {
    return [...this.#controls.values()];
  }

  get animated(): boolean {
    return this.controls.some(
      (control) => control.kind === "numbers" && /^(time|model)/.test(control.source),
    );
  }

  bind(reflection: Reflection, to: StageArguments, mesh?: Mesh): void {
    const context = this.#contextOf(reflection);
    let hasPositions = reflection.inputs.some(({ location }) => location !== null);
    for (const binding of reflection.bindings) {
      if (binding.kind === "texture") this.#bindTextures(binding, to);
      if (binding.kind === "sampler") this.#bindSamplers(binding, to);
      if (binding.kind !== "buffer" || binding.metalIndex === null) continue;

      const { layout, name, metalIndex, descriptorType, access, addressSpace } = binding;
      const leaves = leavesOf(layout, name);
      const isSettings =
        layout.members &&
        (addressSpace === "constant" || (reflection.stage !== "kernel" && access === "read"));
      if (mesh && holdsVertices(binding, leaves)) {
        to.setBuffer(this.#vertices(binding, leaves, mesh, hasPositions), 0, metalIndex);
        hasPositions = true;
      } else if (descriptorType === "uniform_buffer" || isSettings || (mesh && access === "read")) {
        to.setBytes(this.#fields(binding, leaves, context), metalIndex);
      } else {
        to.setBuffer(this.#data(binding, leaves), 0, metalIndex);
      }
    }
  }

  /** A whole number that is no part of a buffer. */
  number(label: string, byDefault: number, reflection: Reflection): number {
    const shape = { scalar: "uint", columns: 1, rows: 1 } as const;
    const leaf = { path: label, name: label, offset: 0, layout: { type: "uint", size: 4 }, shape };
    const control = fieldControl(leaf, this.#contextOf(reflection), {
      source: "value",
      values: [byDefault],
    });
    this.#controls.set(control.id, { ...control, sources: ["value"] });
    return Math.trunc(control.values[0] ?? 0);
  }

  #contextOf(reflection: Reflection): FieldContext {
    const hasView = allLeavesOf(reflection).some(namesView);
    return {
      settings: this.#scene.settings,
      stage: reflection.stage,
      isEffect: reflection.effect !== undefined,
      extent: this.#extent,
      hasView,
    };
  }

  #choose(label: string, type: string, sources: string[], byDefault: string): string {
    const id = `${label}:${type}`;
    const chosen = own(this.#scene.settings.inputs, id)?.source;
    const source = sources.find((name) => name === chosen) ?? byDefault;
    this.#controls.set(id, { kind: "choice", id, label, type, source, sources });
    return source;
  }

  #fields({ layout, descriptorType }: BufferBinding, leaves: Leaf[], context: FieldContext) {
    const stride = Math.min(layout.size, maxBufferBytes);
    const element = fill(
      leaves.filter((leaf) => leaf.offset + leaf.layout.size <= stride),
      stride,
      1,
      (leaf) => {
        const guessed = fieldControl(leaf, context);
        // Both stages may take one struct.
        const known = this.#controls.get(guessed.id);
        if (known?.kind === "numbers") return known.values;
        this.#controls.set(guessed.id, guessed);
        return guessed.values;
      },
    );
    if (descriptorType === "uniform_buffer" || stride * repeats > maxBufferBytes) return element;
    const bytes = new Uint8Array(stride * repeats);
    for (let at = 0; at < repeats; at++) bytes.set(element.subarray(0, stride), at * stride);
    return bytes;
  }

  #vertices({ layout, name }: BufferBinding, leaves: Leaf[], mesh: Mesh, hasPositions: boolean) {
    const { resources } = this.#scene;
    return resources.keep(["vertices", mesh.key, name, layout, hasPositions], () => {
      const meaning = (leaf: Leaf) =>
        meaningOf(leaf.name, leaf.shape, !hasPositions && leaf === leaves[0]);
      return resources.upload(
        fill(leaves, layout.size, mesh.vertexCount, (leaf, at) => mesh.lanes(meaning(leaf), at)),
      );
    });
  }

  #data({ layout, name, access }: BufferBinding, leaves: Leaf[]): GPUBuffer {
    const { resources } = this.#scene;
    const startsEmpty = access === "write" || layout.type.includes("atomic");
    const source = this.#choose(
      name,
      `${layout.type}[]`,
      Object.keys(patterns),
      startsEmpty ? "zeros" : "0, 1, 2…",
    );
    const stride = layout.size;
    const most = Math.min(maxElements / leaves.length, maxBufferBytes / stride);
    const count = Math.max(Math.min(this.#elements, Math.floor(most)), 1);
    const bytes = resources.keep(["data", layout, source, count], () =>
      fill(source === "zeros" ? [] : leaves, stride, count, ({ shape }, element) =>
        Array.from(
          { length: laneCount(shape) },
          (_, lane) =>
            own(patterns, source)?.(element * laneCount(shape) + lane, isReal(shape) ? 1 : 100) ??
            0,
        ),
      ),
    );
    const buffer = resources.forOneFrame(resources.upload(bytes));
    this.buffers.push({ name, buffer, leaves, stride, count, written: access !== "read" });
    return buffer;
  }

  #bindTextures(binding: TextureBinding, to: StageArguments): void {
    // An unbound texture reads as zeros.
    if (binding.shape.multisampled) return;
    const { resources, settings, images } = this.#scene;
    const slots = slotsOf(binding);
    slots.forEach((slot, index) => {
      const label =
        slots.length > 1 ? `${binding.name.replace(/\[]$/, "")}[${index}]` : binding.name;
      const type = typeNameOf(binding);
      const id = `${label}:${type}`;
      const isRead = binding.access !== "write";
      if (isRead) this.#controls.set(id, { kind: "image", id, label, type });
      const variant = isRead ? this.#pictureCount++ : 0;
      const create = () =>
        createTexture(resources, binding, settings.size, images.byControl.get(id), variant);
      const { sampleType, descriptorType } = binding;
      const texture =
        binding.access === "read"
          ? resources.keep(
              [id, sampleType, descriptorType, variant, settings.size, images.version],
              create,
            )
          : resources.forOneFrame(create());
      if (binding.access !== "read") this.writtenTextures.push({ name: label, texture });
      to.setTexture(texture, slot);
    });
  }

  #bindSamplers(binding: SamplerBinding, to: StageArguments): void {
    for (const slot of slotsOf(binding)) {
      const source = this.#choose(binding.name, "sampler", Object.keys(samplers), "linear, clamp");
      to.setSampler(own(samplers, source) ?? null, slot);
    }
  }
}

import { TranslationError } from "../diagnostic.js";
import type { Reflection } from "../reflection.js";
import { cached } from "./cached.js";

/** `MTLVertexDescriptor`. Lists serve as well as objects. */
export interface VertexDescriptor {
  /** By `[[attribute(n)]]`. A format has Metal's name, such as `uchar4Normalized`, or WebGPU's. */
  attributes: Readonly<Record<number, { format: string; offset?: number; bufferIndex?: number }>>;
  /** By buffer index. */
  layouts: Readonly<
    Record<
      number,
      { stride: number; stepFunction?: "perVertex" | "perInstance" | "constant"; stepRate?: number }
    >
  >;
}

/** For plain and for normalized lanes. */
const laneFormats: Record<string, string[] | undefined> = {
  uchar: ["uint8", "unorm8"],
  char: ["sint8", "snorm8"],
  ushort: ["uint16", "unorm16"],
  short: ["sint16", "snorm16"],
  half: ["float16"],
  float: ["float32"],
  uint: ["uint32"],
  int: ["sint32"],
};

const packedFormats: Record<string, GPUVertexFormat | undefined> = {
  uint1010102Normalized: "unorm10-10-10-2",
  uchar4Normalized_bgra: "unorm8x4-bgra",
};

function lacking(what: string, entry: string): TranslationError {
  return new TranslationError([
    { severity: "error", code: "not-in-webgpu", message: `WebGPU has no ${what}`, entry },
  ]);
}

function formatOf(name: string, entry: string): GPUVertexFormat {
  if (/^(?:[su]int|[su]norm|float)(?:8|10-|16|32)/.test(name)) return name as GPUVertexFormat;
  const [, type = "", lanes, normalized] = /^([a-z]+)([234])?(Normalized)?$/.exec(name) ?? [];
  const lane = laneFormats[type]?.[normalized ? 1 : 0];
  if (lane && (lanes !== "3" || lane.endsWith("32")))
    return (lanes ? `${lane}x${lanes}` : lane) as GPUVertexFormat;
  const packed = packedFormats[name];
  if (!packed) throw lacking(`vertex format ${name}`, entry);
  return packed;
}

/** The buffers that the function's attributes come from, by Metal's index, in WebGPU's order. */
export function vertexBuffersOf(
  { name: entry, inputs }: Reflection,
  descriptor: VertexDescriptor | undefined,
) {
  const buffers = new Map<number, GPUVertexBufferLayout>();
  for (const { name, location } of inputs) {
    if (location === null) continue;
    const attribute = descriptor?.attributes[location];
    if (!attribute)
      throw new TypeError(
        `the vertex descriptor lacks attribute ${location}, which ${entry} reads as ${name}`,
      );
    const { format, offset = 0, bufferIndex = 0 } = attribute;
    const buffer = cached(buffers, bufferIndex, () => {
      const layout = descriptor.layouts[bufferIndex];
      if (!layout)
        throw new TypeError(`the vertex descriptor lacks the layout of buffer ${bufferIndex}`);
      const { stride, stepFunction = "perVertex", stepRate = 1 } = layout;
      if (!["perVertex", "perInstance", "constant"].includes(stepFunction))
        throw lacking(`step function ${stepFunction}`, entry);
      if (stepFunction !== "constant" && stepRate !== 1)
        throw lacking(`step rate of ${stepRate}`, entry);
      return {
        arrayStride: stepFunction === "constant" ? 0 : stride,
        stepMode: stepFunction === "perInstance" ? "instance" : "vertex",
        attributes: [],
      } satisfies GPUVertexBufferLayout;
    });
    buffer.attributes.push({ shaderLocation: location, offset, format: formatOf(format, entry) });
  }
  return buffers;
}

/** Has Dawn create a pipeline from one function, with overrides and the reflection's own layout. */
import { mostThreads } from "../../../dist/webgpu/compute.js";
import { checked } from "./dawn.js";
import { feeding, formats, laneOf, varyingsOf } from "./stand-ins.js";

/** What WebGPU lacks. Any other refusal of a function that translates to SPIR-V is a fault. */
export const refusalCodes = ["not-in-webgpu", "limit-exceeded", "feature-missing"];

const wordFormats = { float: "r32Float", uint: "r32Uint", sint: "r32Sint" };

const codeOf = (error) => error.diagnostics?.find(({ severity }) => severity === "error").code;

/** With what only a host knows: r32 formats, nearest samplers, and constants where they decide the interface. */
export function translateAlone(library, name, profile) {
  const { constants } = library.describe(name);
  const samplers = Object.fromEntries(Array.from({ length: 16 }, (_, slot) => [slot, {}]));
  function translate(given) {
    const { bindings } = library.translate(name, { ...given, validate: false }).reflection;
    const formats = bindings
      .filter(({ descriptorType }) => descriptorType === "storage_image")
      .map((it) => [it.name, wordFormats[it.sampleType]]);
    return library.translate(name, {
      ...given,
      target: "wgsl",
      textureFormats: Object.fromEntries(formats),
      webgpu: { ...profile, samplers },
    });
  }
  try {
    return translate({});
  } catch (error) {
    if (constants.length === 0 || !["constant-required", ...refusalCodes].includes(codeOf(error)))
      throw error;
    return translate({
      constants: Object.fromEntries(constants.map(({ index, type }) => [index, zeroOf(type)])),
    });
  }
}

const zeroOf = (type) => Array(Number(/\d$/.exec(type)?.[0] ?? 1)).fill(0);

/** The largest threadgroup that the host offers, which needs the most of every limit. */
function computeState({ threadgroup, webgpu }, { limits }) {
  return { constants: { [webgpu.overrides[0]]: mostThreads(threadgroup, limits) } };
}

function vertexBuffers({ inputs }) {
  const format = (type) =>
    ({ float: "float32x4", uint: "uint32x4", int: "sint32x4" })[laneOf(type)];
  const byLocation = new Map(
    inputs.filter(({ location }) => location !== null).map((input) => [input.location, input]),
  );
  const attributes = [...byLocation.values()].map(({ location, type }) => ({
    shaderLocation: location,
    offset: 0,
    format: format(type),
  }));
  return [{ arrayStride: 16, attributes }];
}

function targetsOf({ outputs }) {
  const targets = [];
  for (const { location, type, index } of outputs) {
    if (location === null) continue;
    const blend = { color: { srcFactor: "src1" }, alpha: {} };
    if (index === 1) targets[location] = { format: "rgba16float", blend };
    else targets[location] ??= { format: formats[laneOf(type)] };
  }
  return Array.from(targets, (target) => target ?? null);
}

export function createPipeline(device, { code, reflection }) {
  const { stage, entryPoint, webgpu } = reflection;
  const layoutOf = (...groups) =>
    device.createPipelineLayout({
      bindGroupLayouts: groups.map((entries) => device.createBindGroupLayout({ entries })),
    });
  const depthStencil = { format: "depth32float", depthWriteEnabled: true, depthCompare: "always" };
  return checked(device, () => {
    const own = { module: device.createShaderModule({ code }), entryPoint };
    if (stage === "kernel") {
      return device.createComputePipeline({
        layout: layoutOf(webgpu.entries),
        compute: { ...own, ...computeState(reflection, device) },
      });
    }
    if (stage === "vertex") {
      return device.createRenderPipeline({
        layout: layoutOf(webgpu.entries),
        vertex: { ...own, buffers: vertexBuffers(reflection) },
        depthStencil,
      });
    }
    const varyings = [
      ...new Map(varyingsOf(reflection.inputs).map((input) => [input.location, input])).values(),
    ];
    return device.createRenderPipeline({
      layout: layoutOf(
        [{ binding: 0, visibility: 1, buffer: { type: "read-only-storage" } }],
        webgpu.entries,
      ),
      vertex: {
        module: device.createShaderModule({ code: feeding(varyings, webgpu.interpolation) }),
      },
      fragment: { ...own, targets: targetsOf(reflection) },
      depthStencil,
    });
  });
}

/** `{ verdict, message }`, where the verdict is `created`, `rejected` or the code of a refusal. */
export async function tryPipeline({ device, profile }, library, name) {
  try {
    const translation = translateAlone(library, name, profile);
    await createPipeline(device, translation);
    const { threadgroup } = translation.reflection;
    const threads = threadgroup && mostThreads(threadgroup, device.limits);
    const isReduced = threadgroup && threads < (threadgroup.maxThreads ?? 1024);
    return { verdict: "created", message: isReduced ? `at most ${threads} threads` : undefined };
  } catch (error) {
    return { verdict: codeOf(error) ?? "rejected", message: error.message };
  }
}

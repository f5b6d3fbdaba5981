// Runs one function of each stage through the host. Results go into the job's blobs, where each
// input and output has 16 bytes for a vertex or a pixel.
import { createHost } from "metal2vulkan/webgpu";
import {
  bytesOf,
  createBuffer,
  createTexture,
  readBuffer,
  readTexture,
  submit,
} from "../support/dawn.js";
import { capturing, feeding, formats, translationOf, varyingsOf } from "../support/stand-ins.js";

export class Declined extends Error {}

const element = 16;
/** A depth that stays only where nothing is drawn. */
const untouchedDepth = Math.fround(1 / Math.PI);
/** Metal's own slots end at 30. */
const attributeSlot = 31;
const standIn = "stand-in";

let current = {};

/** The jobs of one function share a host, and so its pipelines. */
function hostFor(device, library, job) {
  const key = `${job.library} ${job.name}`;
  if (current.key !== key) {
    const own = { key };
    own.host = createHost(device, {
      describe: (name) => library.describe(name === standIn ? job.name : name),
      translate: library.translate,
      link: (stages, options) =>
        own.link((stage) => {
          const { name, ...state } = stages[stage];
          return library.translate(name, { ...options, ...state });
        }),
    });
    current = own;
  }
  return current.host;
}

function interleave(count, columns) {
  const bytes = new Uint8Array(count * columns.length * element);
  for (const [index, column] of columns.entries()) {
    for (let row = 0; column && row < count; row++) {
      bytes.set(
        column.subarray(row * element, (row + 1) * element),
        (row * columns.length + index) * element,
      );
    }
  }
  return bytes;
}

function copyLanes(from, to, lanes, stride = element) {
  for (let index = 0; index < to.length / element; index++) {
    to.set(from.subarray(index * stride, index * stride + 4 * lanes), index * element);
  }
}

function render(device, host, attachments, record) {
  submit(device, (commands) => {
    const pass = commands.beginRenderPass(attachments);
    record(host.renderEncoder(pass));
    pass.end();
  });
}

const loading = (texture) =>
  texture && { view: texture.createView(), loadOp: "load", storeOp: "store" };

function kernel({ device, library, job, bind }) {
  const host = hostFor(device, library, job);
  const pipeline = host.computePipeline(job.name, { constants: job.constants });
  submit(device, (commands) => {
    const pass = commands.beginComputePass();
    const encoder = host.computeEncoder(pass);
    encoder.setPipeline(pipeline);
    bind(encoder, pipeline.reflection);
    for (const [slot, length] of job.threadgroupMemory)
      encoder.setThreadgroupMemoryLength(length, slot);
    encoder.dispatchThreads(job.grid, job.threadgroupSize);
    pass.end();
  });
}

async function vertex({ device, library, job, bind }) {
  const { name, constants, blobs, grid } = job;
  const [vertexCount, instanceCount] = grid;
  if (job.outputs.some(({ attribute }) => attribute === "clip_distance"))
    throw new Declined("the runner reads no clip distances");
  const host = hostFor(device, library, job);
  let captured;
  current.link = (translate) => {
    const translation = translate("vertex");
    if (!translation.reflection.webgpu)
      return { vertex: translation, fragment: translationOf("", "fragment") };
    captured = capturing(translation.code, grid);
    return {
      vertex: { ...translation, code: captured.vertex, diagnostics: [] },
      fragment: translationOf(captured.fragment, "fragment"),
    };
  };

  const attributes = job.inputs.filter(({ attribute }) => attribute === "vertex_input");
  const pipeline = host.renderPipeline({
    ...{ vertex: name, fragment: standIn, constants },
    vertexDescriptor: {
      attributes: Object.fromEntries(
        attributes.map(({ slot, lane }, index) => [
          slot,
          { format: `${lane}4`, offset: index * element, bufferIndex: attributeSlot },
        ]),
      ),
      layouts: { [attributeSlot]: { stride: attributes.length * element } },
    },
    targets: [{ format: "rgba8unorm" }],
    primitive: { topology: "point-list" },
  });
  const length = vertexCount * instanceCount * element;
  const results = createBuffer(device, new Uint8Array(job.outputs.length * length));
  const target = createTexture(device, {
    format: "rgba8unorm",
    size: [vertexCount, instanceCount],
  });
  render(device, host, { colorAttachments: [loading(target)] }, (encoder) => {
    encoder.setPipeline(pipeline);
    bind(encoder.vertex, pipeline.reflection.vertex);
    encoder.setVertexBytes(
      interleave(
        vertexCount,
        attributes.map(({ buffer }) => blobs[buffer]),
      ),
      attributeSlot,
    );
    encoder.setFragmentBuffer(results, 0, 0);
    encoder.drawPrimitives({ vertexCount, instanceCount });
  });

  const bytes = await readBuffer(device, results);
  for (const { attribute, key, buffer, lanes } of job.outputs) {
    if (attribute === "point_size") continue;
    const varying = varyingsOf(pipeline.reflection.vertex.outputs).find(
      (output) => output.key === key,
    );
    const index = captured.places.indexOf(
      attribute === "position" ? "@builtin(position)" : `@location(${varying?.location})`,
    );
    if (index < 0) throw new Error(`the module lacks the output ${attribute} ${key}`);
    copyLanes(bytes.subarray(index * length), blobs[buffer], lanes);
  }
}

async function fragment({ device, library, job, bind }) {
  const { name, constants, blobs, corners } = job;
  const size = job.grid.slice(0, 2);
  const { inputs } = library.translate(name, { constants, unsetConstants: "undefined" }).reflection;
  const varyings = varyingsOf(inputs);
  const host = hostFor(device, library, job);
  current.link = (translate) => {
    const translation = translate("fragment");
    const { interpolation = {} } = translation.reflection.webgpu ?? {};
    return {
      vertex: translationOf(feeding(varyings, interpolation), "vertex"),
      fragment: translation,
    };
  };

  const colors = [];
  for (const { attribute, slot, lane, buffer } of job.outputs) {
    if (attribute === "render_target")
      colors[slot] ??= createTexture(
        device,
        { format: formats[lane], size },
        blobs[buffer],
        element,
      );
  }
  const depth = createTexture(device, { format: "depth32float", size });
  const pipeline = host.renderPipeline({
    ...{ vertex: standIn, fragment: name, constants },
    targets: Array.from(colors, (texture) => (texture ? { format: texture.format } : null)),
    depthStencil: { format: depth.format, depthWriteEnabled: true, depthCompare: "always" },
  });
  const columns = varyings.map(
    ({ key }) => blobs[job.inputs.find((input) => input.key === key)?.buffer],
  );
  const attachments = {
    colorAttachments: Array.from(colors, (texture) => loading(texture) ?? null),
    depthStencilAttachment: {
      view: depth.createView(),
      depthClearValue: untouchedDepth,
      depthLoadOp: "clear",
      depthStoreOp: "store",
    },
  };
  render(device, host, attachments, (encoder) => {
    encoder.setPipeline(pipeline);
    bind(encoder.fragment, pipeline.reflection.fragment);
    encoder.setVertexBytes(
      interleave(corners.length, [bytesOf(Float32Array.from(corners.flat())), ...columns]),
      0,
    );
    encoder.drawPrimitives({ vertexCount: corners.length });
  });

  for (const { attribute, slot, buffer, lanes } of job.outputs) {
    if (attribute === "render_target")
      copyLanes(await readTexture(device, colors[slot], element), blobs[buffer], lanes);
    if (attribute !== "depth") continue;
    const depths = new Float32Array((await readTexture(device, depth, 4)).buffer);
    const elements = new Float32Array(blobs[buffer].buffer);
    for (const [pixel, value] of depths.entries())
      if (value !== untouchedDepth) elements[4 * pixel] = value;
  }
}

export const stages = { kernel, vertex, fragment };

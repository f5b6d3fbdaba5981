/** A device for the tests of one file, and hosts on it. */
import { afterAll } from "@jest/globals";
import { createHost } from "metal2vulkan/webgpu";
import { translator } from "../../gpu/support/translate.js";
import { checked, createBuffer, openDevice, readBuffer, submit } from "./dawn.js";

// The coarsest alignment that a device may have, and the limits that every device has.
export const dawn = await openDevice({
  limits: {
    minStorageBufferOffsetAlignment: 256,
    minUniformBufferOffsetAlignment: 256,
    maxStorageBuffersPerShaderStage: 8,
    maxStorageBuffersInVertexStage: 8,
    maxStorageBuffersInFragmentStage: 8,
  },
});
export const gpu = dawn.device;
afterAll(() => gpu.destroy());

export const hostOf = (source) => createHost(gpu, translator.open(source));
export const bufferOf = (contents) => createBuffer(gpu, contents);
export const read = async (buffer, Type = Uint32Array) => [
  ...(await readBuffer(gpu, buffer, Type)),
];

const recording = (begin, encoderFor, record) =>
  checked(gpu, () =>
    submit(gpu, (commands) => {
      const pass = begin(commands);
      record(encoderFor(pass));
      pass.end();
    }),
  );

export const compute = (host, record) =>
  recording((commands) => commands.beginComputePass(), host.computeEncoder, record);

export function render(host, textures, record) {
  const colorAttachments = textures.map((texture) => ({
    view: texture.createView(),
    loadOp: "load",
    storeOp: "store",
  }));
  return recording(
    (commands) => commands.beginRenderPass({ colorAttachments }),
    host.renderEncoder,
    record,
  );
}

/** Runs `record` with the pipeline of the source's kernel `test` set. */
export function runKernel(source, record, options) {
  const host = hostOf(source);
  const pipeline = host.computePipeline("test", options);
  return compute(host, (encoder) => {
    encoder.setPipeline(pipeline);
    record(encoder);
  });
}

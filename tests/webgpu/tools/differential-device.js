// The differential runner's device for WGSL: it runs the jobs on standard input through the WebGPU
// host. A message is a line of JSON followed by the bytes of its blobs.
import { readSync, writeSync } from "node:fs";
import { TranslationError } from "metal2vulkan";
import {
  checked,
  createBuffer,
  createTexture,
  openDevice,
  readBuffer,
  readTexture,
} from "../support/dawn.js";
import { Declined, stages } from "./differential-stages.js";

let unread = Buffer.alloc(0);

function fill() {
  const chunk = Buffer.allocUnsafe(1 << 16);
  const length = readSync(0, chunk);
  if (length === 0) process.exit(0);
  return chunk.subarray(0, length);
}

function take(length) {
  const chunks = [unread];
  for (let total = unread.length; total < length; total += chunks.at(-1).length)
    chunks.push(fill());
  const all = chunks.length > 1 ? Buffer.concat(chunks) : unread;
  unread = all.subarray(length);
  return new Uint8Array(all.subarray(0, length));
}

function receive() {
  while (!unread.includes("\n")) unread = Buffer.concat([unread, fill()]);
  const json = JSON.parse(Buffer.from(take(unread.indexOf("\n") + 1)));
  return { ...json, blobs: json.blobs.map(take) };
}

function send(json, blobs = []) {
  const line = `${JSON.stringify({ ...json, blobs: blobs.map(({ length }) => length) })}\n`;
  const bytes = Buffer.concat([Buffer.from(line), ...blobs]);
  for (let sent = 0; sent < bytes.length;) sent += writeSync(1, bytes, sent);
}

function ask(question) {
  send(question);
  const { value, diagnostics } = receive();
  if (!value) throw new TranslationError(diagnostics);
  return value;
}

/** The runner's own, native translator. */
const library = {
  describe: (name) => ask({ function: name }),
  translate: (name, options) => ask({ function: name, options }),
};

const { device } = await openDevice({ without: process.argv[2] === "f16" ? [] : ["shader-f16"] });

function textureOf({ format, dimension, size, layers, levels, samples }, texels) {
  if (samples > 1 && layers > 1) throw new Declined("WebGPU has no multisampled arrays");
  const depth = dimension === "3d" ? size[2] : layers * (dimension === "cube" ? 6 : 1);
  const descriptor = {
    // The runner keeps its samples to values that the widest multisampled formats hold.
    format: (samples > 1 ? format.replace("rgba32", "rgba16") : format).toLowerCase(),
    sampleCount: samples,
    dimension: dimension === "3d" ? "3d" : "2d",
    size: [size[0], size[1], depth],
    mipLevelCount: levels,
  };
  return createTexture(device, descriptor, texels, format.startsWith("depth") ? 4 : 16);
}

/** Gives the job's blobs as they are afterwards. */
async function perform(job) {
  const { blobs, slots } = job;
  const firstTexture = blobs.length - job.textures.length;
  const [buffers, textures] = [new Map(), new Map()];

  function bind(given, reflection) {
    const isUniform = ({ descriptorType }) => descriptorType === "uniform_buffer";
    const uniforms = reflection.bindings.filter(isUniform);
    for (const { slot, buffer, offset } of slots.buffers) {
      const uniform = uniforms.find(({ metalIndex }) => metalIndex === slot);
      const isAlone = slots.buffers.filter((other) => other.buffer === buffer).length === 1;
      // Hosts set many small arguments as bytes, and keep a few in buffers.
      if (uniform && isAlone && uniforms.length > 3) {
        given.setBytes(blobs[buffer].subarray(offset), slot);
        continue;
      }
      if (!buffers.has(buffer))
        buffers.set(buffer, createBuffer(device, blobs[buffer], offset + (uniform?.minSize ?? 16)));
      given.setBuffer(buffers.get(buffer), offset, slot);
    }
    for (const [slot, index] of slots.textures) {
      textures.set(index, textureOf(job.textures[index], blobs[firstTexture + index]));
      given.setTexture(textures.get(index), slot);
    }
    for (const { slot, ...sampler } of slots.samplers) given.setSampler(sampler, slot);
  }

  await stages[job.stage]({ device, library, job, bind });
  for (const [index, buffer] of buffers) {
    blobs[index] = (await readBuffer(device, buffer)).subarray(0, blobs[index].length);
    buffer.destroy();
  }
  for (const [index, texture] of textures) {
    // No function can write one, and WebGPU cannot copy from it.
    if (texture.sampleCount > 1) continue;
    const levels = [];
    for (let level = 0; level < texture.mipLevelCount; level++) {
      levels.push(
        await readTexture(device, texture, texture.format.startsWith("depth") ? 4 : 16, level),
      );
    }
    blobs[firstTexture + index] = Buffer.concat(levels);
    texture.destroy();
  }
  return blobs;
}

/** Only a refusal by design leaves a function merely uncompared. */
function verdictOf(error) {
  if (error instanceof Declined) return { declined: `beyond the device: ${error.message}` };
  const refusal = error.diagnostics?.find(({ severity }) => severity === "error");
  if (!refusal || /^(internal|invalid)/.test(refusal.code)) return { error: error.message };
  return { declined: `refused as ${refusal.code}: ${refusal.message}` };
}

for (;;) {
  const job = receive();
  await checked(device, () => perform(job)).then(
    (blobs) => send({}, blobs),
    (error) => send(verdictOf(error)),
  );
}

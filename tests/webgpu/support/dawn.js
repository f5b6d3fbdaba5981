/** A WebGPU device from Dawn, and ways to move data to and from it. */
import { create, globals } from "webgpu";

export const { GPUBufferUsage, GPUTextureUsage, GPUMapMode } = globals;

// Dawn's objects live only as long as this does.
const gpu = create([]);

const numbersOf = (limits) => {
  const numbers = {};
  for (const name in limits) if (typeof limits[name] === "number") numbers[name] = limits[name];
  return numbers;
};

/** With all that the adapter has, but for the features in `without` and the `limits` that are given. */
export async function openDevice({ without = [], limits = {} } = {}) {
  const adapter = await gpu.requestAdapter();
  if (!adapter) throw new Error("Dawn finds no adapter; run this through scripts/run");
  const device = await adapter.requestDevice({
    requiredFeatures: [...adapter.features].filter((name) => !without.includes(name)),
    requiredLimits: { ...numbersOf(adapter.limits), ...limits },
  });
  return {
    device,
    gpu,
    profile: { features: [...device.features], limits: numbersOf(device.limits) },
  };
}

/** Runs `body`, and throws what the device rejected meanwhile. */
export async function checked(device, body) {
  for (const filter of ["validation", "internal"]) device.pushErrorScope(filter);
  const [outcome] = await Promise.allSettled([(async () => body())()]);
  const errors = [await device.popErrorScope(), await device.popErrorScope()].filter(Boolean);
  if (outcome.status === "rejected") throw outcome.reason;
  if (errors.length > 0) throw new Error(`Dawn: ${errors[0].message}`);
  return outcome.value;
}

export const bytesOf = (view) => new Uint8Array(view.buffer, view.byteOffset, view.byteLength);

const { STORAGE, UNIFORM, VERTEX, INDEX, INDIRECT, COPY_SRC, COPY_DST, MAP_READ } = GPUBufferUsage;

/** A buffer that may be used in any way, as Metal's may. */
export function createBuffer(device, contents, leastSize = 4) {
  const size = 4 * Math.ceil(Math.max(contents.byteLength, leastSize) / 4);
  const usage = STORAGE | UNIFORM | VERTEX | INDEX | INDIRECT | COPY_SRC | COPY_DST;
  const buffer = device.createBuffer({ size, usage, mappedAtCreation: true });
  new Uint8Array(buffer.getMappedRange()).set(bytesOf(contents));
  buffer.unmap();
  return buffer;
}

/** Submits what `record` puts into a command encoder. */
export function submit(device, record) {
  const commands = device.createCommandEncoder();
  record(commands);
  device.queue.submit([commands.finish()]);
}

async function download(device, size, copy) {
  const staging = device.createBuffer({ size, usage: COPY_DST | MAP_READ });
  submit(device, (commands) => copy(commands, staging));
  await staging.mapAsync(GPUMapMode.READ);
  const bytes = new Uint8Array(staging.getMappedRange()).slice();
  staging.destroy();
  return bytes;
}

export async function readBuffer(device, buffer, Type = Uint8Array) {
  const copy = (commands, staging) =>
    commands.copyBufferToBuffer(buffer, 0, staging, 0, buffer.size);
  return new Type((await download(device, buffer.size, copy)).buffer);
}

export function sizeAt(texture, level) {
  const shrink = (extent) => Math.max(extent >> level, 1);
  const depth = texture.depthOrArrayLayers;
  return [
    shrink(texture.width),
    shrink(texture.height),
    texture.dimension === "3d" ? shrink(depth) : depth,
  ];
}

/** The tightly packed texels of one level. */
export async function readTexture(device, texture, texelBytes, mipLevel = 0) {
  const [width, height, depth] = sizeAt(texture, mipLevel);
  const bytesPerRow = 256 * Math.ceil((width * texelBytes) / 256);
  const padded = await download(device, bytesPerRow * height * depth, (commands, buffer) =>
    commands.copyTextureToBuffer(
      { texture, mipLevel },
      { buffer, bytesPerRow, rowsPerImage: height },
      [width, height, depth],
    ),
  );
  const texels = new Uint8Array(width * height * depth * texelBytes);
  for (let row = 0; row < height * depth; row++) {
    texels.set(
      padded.subarray(row * bytesPerRow, row * bytesPerRow + width * texelBytes),
      row * width * texelBytes,
    );
  }
  return texels;
}

/**
 * WebGPU cannot copy into a depth texture or a multisampled one, so this draws into it. `texels` has
 * 32 bits for each channel, and a whole picture for each sample.
 */
function drawTexels(device, texture, mipLevel, texels) {
  const { format, sampleCount } = texture;
  const [width, height, layers] = sizeAt(texture, mipLevel);
  const isDepth = format.startsWith("depth");
  const type = isDepth ? "f32" : ({ uint: "vec4u", sint: "vec4i" }[format.slice(-4)] ?? "vec4f");
  const module = device.createShaderModule({
    code: `@group(0) @binding(0) var<storage> texels: array<${type}>;
      struct Corner { @builtin(position) at: vec4f, @location(0) @interpolate(flat) layer: u32 }
      @vertex fn cover(@builtin(vertex_index) i: u32, @builtin(instance_index) layer: u32) -> Corner {
        return Corner(vec4f(f32(i & 1) * 4 - 1, f32(i & 2) * 2 - 1, 0, 1), layer);
      }
      @fragment fn fill(it: Corner, @builtin(sample_index) sample: u32)
          -> ${isDepth ? "@builtin(frag_depth)" : "@location(0)"} ${type} {
        return texels[((it.layer + sample) * ${height} + u32(it.at.y)) * ${width} + u32(it.at.x)];
      }`,
  });
  const pipeline = device.createRenderPipeline({
    layout: "auto",
    vertex: { module },
    fragment: { module, targets: isDepth ? [] : [{ format }] },
    multisample: { count: sampleCount },
    ...(isDepth && { depthStencil: { format, depthWriteEnabled: true, depthCompare: "always" } }),
  });
  const entries = [{ binding: 0, resource: { buffer: createBuffer(device, texels) } }];
  submit(device, (commands) => {
    for (let layer = 0; layer < layers; layer++) {
      const view = texture.createView({
        dimension: "2d",
        baseMipLevel: mipLevel,
        mipLevelCount: 1,
        baseArrayLayer: layer,
      });
      const depth = { view, depthClearValue: 0, depthLoadOp: "clear", depthStoreOp: "store" };
      const pass = commands.beginRenderPass(
        isDepth
          ? { colorAttachments: [], depthStencilAttachment: depth }
          : { colorAttachments: [{ view, loadOp: "clear", storeOp: "store" }] },
      );
      pass.setPipeline(pipeline);
      pass.setBindGroup(
        0,
        device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries }),
      );
      pass.draw(3, 1, 0, layer);
      pass.end();
    }
  });
}

/** `texels` holds the levels one after the other, tightly packed. */
export function createTexture(device, descriptor, texels, texelBytes = 4) {
  const { TEXTURE_BINDING, STORAGE_BINDING, RENDER_ATTACHMENT, COPY_SRC, COPY_DST } =
    GPUTextureUsage;
  const { format, sampleCount = 1 } = descriptor;
  const isDrawn = format.startsWith("depth") || sampleCount > 1;
  const usage =
    TEXTURE_BINDING | RENDER_ATTACHMENT | COPY_SRC | (isDrawn ? 0 : COPY_DST | STORAGE_BINDING);
  const texture = device.createTexture({ usage, ...descriptor });
  for (let mipLevel = 0, start = 0; texels && mipLevel < texture.mipLevelCount; mipLevel++) {
    const [width, height, depth] = sizeAt(texture, mipLevel);
    const length = width * height * depth * sampleCount * texelBytes;
    const level = bytesOf(texels).slice(start, (start += length));
    const layout = { bytesPerRow: width * texelBytes, rowsPerImage: height };
    if (isDrawn) drawTexels(device, texture, mipLevel, level);
    else device.queue.writeTexture({ texture, mipLevel }, level, layout, [width, height, depth]);
  }
  return texture;
}

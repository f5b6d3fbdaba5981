import { describe, expect, test } from "@jest/globals";
import { Connection } from "./support/connection.js";
import { bufferBinding, glsl, requiring, samplerBinding, textureBinding } from "./support/glsl.js";
import { deviceInfo, dispatch, draw } from "./support/harness.js";
import { picture, texelAt, texture2d } from "./support/texture.js";

const buffer = (index, type, name) =>
  `layout(binding = ${index}) buffer B${index} { ${type} ${name}[]; };`;

describe("the validation layer", () => {
  const source = `#extension GL_ARB_gpu_shader_int64 : require
    ${buffer(0, "uint64_t", "data")} void main() { data[0] *= 3; }`;
  const bindings = [bufferBinding(0)];

  test("fails every job whose reflection leaves out a feature, and no other", async () => {
    const honest = glsl("kernel", source, {
      bindings,
      ...requiring({ features: ["shaderInt64"] }),
    });
    const silent = glsl("kernel", source, { bindings });
    const data = BigUint64Array.of(1n << 40n);
    await dispatch(honest, { buffers: [data] });
    // Left to itself, the layer repeats a message only ten times.
    for (let round = 0; round < 12; round++)
      await expect(dispatch(silent, { buffers: [data] })).rejects.toThrow(/^validation:.*Int64/s);
    await dispatch(honest, { buffers: [data] });
    expect(data[0]).toBe(9n << 40n);
  });

  test("fails a pipeline whose reflection leaves out a binding", async () => {
    const kernel = glsl("kernel", source, requiring({ features: ["shaderInt64"] }));
    await expect(dispatch(kernel, { compileOnly: true })).rejects.toThrow(/^validation:/);
  });

  test("fails a dispatch whose texture has the wrong sample type", async () => {
    const kernel = glsl(
      "kernel",
      `#extension GL_EXT_samplerless_texture_functions : require
      ${buffer(0, "vec4", "data")} layout(binding = 32) uniform texture2D image;
      void main() { data[0] = texelFetch(image, ivec2(0), 0); }`,
      { bindings: [bufferBinding(0), textureBinding(0)] },
    );
    const state = { buffers: [new Float32Array(4)], textures: [texture2d("rgba32Uint", 1, 1)] };
    await dispatch(kernel, { ...state, compileOnly: true });
    await expect(dispatch(kernel, state)).rejects.toThrow(/^validation:/);
  });
});

describe("the device", () => {
  async function infoWith(name) {
    const connection = new Connection({ ...process.env, METAL2VULKAN_DEVICE: name });
    try {
      return (await connection.request({ info: true })).info;
    } finally {
      await connection.close();
    }
  }

  test("is chosen by part of its name", async () => {
    const { name } = await deviceInfo();
    expect((await infoWith(name.slice(1, -1))).name).toBe(name);
    await expect(infoWith("an abacus")).rejects.toThrow(`is named 'an abacus'; found: `);
  });

  test.each([
    [{ limits: { maxComputeSharedMemorySize: 2 ** 31 } }, /^unsupported:.*SharedMemorySize/],
    [{ extensions: ["VK_EXT_abacus"] }, /^unsupported:.*VK_EXT_abacus/],
    [{ subgroupSize: 1024 }, /^unsupported:.*subgroups of 1024/],
    [{ features: ["shaderAbacus"] }, /^job: unknown feature/],
    [{ features: ["shaderDemoteToHelperInvocation"] }, /^job:.*without VK_EXT_shader_demote/],
  ])("is refused for %j", async (requirements, message) => {
    const kernel = glsl("kernel", "void main() {}", requiring(requirements));
    await expect(dispatch(kernel, {})).rejects.toThrow(message);
  });
});

describe("a dispatch", () => {
  test("specializes the threadgroup, its memory and the constants", async () => {
    const constant = (name, type, ids, definedId) => ({ name, type, ids, definedId });
    const kernel = glsl(
      "kernel",
      `layout(local_size_x_id = 0, local_size_y_id = 1, local_size_z_id = 2) in;
      layout(constant_id = 17) const int length = 0;
      layout(constant_id = 64) const int narrow = 0;
      layout(constant_id = 65) const bool hasNarrow = false;
      layout(constant_id = 66) const float x = 0;
      layout(constant_id = 200) const float y = 0;
      layout(constant_id = 69) const bool hasOther = false;
      ${buffer(0, "float", "data")}
      void main() {
        float values[] = { gl_WorkGroupSize.x, gl_WorkGroupSize.y, gl_NumWorkGroups.x,
          gl_NumWorkGroups.y, length, narrow, float(hasNarrow), x, y, float(hasOther) };
        if (gl_GlobalInvocationID == uvec3(0))
          for (int i = 0; i < 10; i++) data[i] = values[i];
      }`,
      {
        bindings: [bufferBinding(0)],
        constants: [
          constant("narrow", "char", [64], 65),
          constant("pair", "half2", [66, 200], 67),
          constant("other", "bool", [68], 69),
        ],
        threadgroup: {
          sizeIds: [0, 1, 2],
          memory: 0,
          arguments: [{ name: "shared", metalIndex: 1, lengthId: 17 }],
        },
      },
    );
    const data = new Float32Array(10);
    await dispatch(kernel, {
      buffers: [data],
      constants: { narrow: 255, pair: [1.5, -2] },
      threadgroupSize: [4, 2],
      threads: [12, 10],
      threadgroupMemory: { 1: 48 },
    });
    expect([...data]).toEqual([4, 2, 3, 5, 48, -1, 1, 1.5, -2, 0]);
  });

  test("binds one buffer at several slots, and stands in for unbound ones", async () => {
    const hidden = [
      ...[0, 1, 2].map((index) => ["buffer_identity", index]),
      ...[0, 3].map((index) => ["buffer_unbound", index]),
      ["texture_unbound", 0],
      ["buffer_offset", 1],
      ["buffer_remainder", 1],
    ];
    const kernel = glsl(
      "kernel",
      `${["a", "b", "c", "d"].map((name, index) => buffer(index, "uint", name)).join("\n")}
      layout(push_constant) uniform P { uint hidden[8]; };
      void main() {
        for (int i = 0; i < 8; i++) c[i] = hidden[i];
        c[8] = d[0]; a[0] = 5; b[hidden[7] / 4] = 6;
      }`,
      {
        bindings: [0, 1, 2, 3].map((index) => bufferBinding(index)),
        pushConstants: hidden.map(([role, metalIndex], index) => ({
          role,
          metalIndex,
          offset: 4 * index,
          size: 4,
        })),
      },
    );
    const [data, seen] = [new Uint32Array(70), new Uint32Array(9).fill(9)];
    await dispatch(kernel, { buffers: [data, data.subarray(67), seen] });
    expect([data[0], data[67]]).toEqual([5, 6]);
    expect([seen[0] === seen[1], seen[0] === seen[2]]).toEqual([true, false]);
    // Every texture slot is unbound, and each has a bit.
    expect([...seen.subarray(3)]).toEqual([0, 1, 0xffffffff, 268, 12, 0]);
  });

  test("splits a grid for a module that takes a base, and tells it the grid's size", async () => {
    const roles = ["dispatch_base", "threadgroup_count", "grid_size"];
    const kernel = glsl(
      "kernel",
      `layout(local_size_x = 2) in; ${buffer(0, "uint", "data")}
      layout(push_constant) uniform P { uvec3 base; uvec3 count; uvec3 threads; };
      void main() {
        uvec3 group = base + gl_WorkGroupID;
        atomicAdd(data[group.y * count.x + group.x], threads.x);
      }`,
      {
        bindings: [bufferBinding(0)],
        pushConstants: roles.map((role, index) => ({ role, offset: 16 * index, size: 12 })),
        threadgroup: { size: [2, 1, 1], memory: 0, arguments: [] },
      },
    );
    const data = new Uint32Array(16);
    const grid = { threadgroupSize: 2, threads: [9, 3], maxThreadgroupsAtOnce: 2 };
    await dispatch(kernel, { buffers: [data], ...grid });
    expect([...data]).toEqual([...Array(15).fill(18), 0]);
  });

  test("puts device addresses into buffers for the run only", async () => {
    const kernel = glsl(
      "kernel",
      `#extension GL_EXT_buffer_reference : require
      layout(buffer_reference, buffer_reference_align = 4) buffer Cell { uint value; };
      ${buffer(0, "Cell", "cells")} void main() { cells[1].value = 7; }`,
      { bindings: [bufferBinding(0)], ...requiring({ features: ["bufferDeviceAddress"] }) },
    );
    const [table, target] = [BigUint64Array.of(1n, 2n), new Uint32Array(3)];
    const pointers = [{ at: table.subarray(1), to: target.subarray(2) }];
    await dispatch(kernel, { buffers: [table], pointers });
    expect([...target, ...table]).toEqual([0, 0, 7, 1n, 2n]);
  });

  // Each texel holds its place in the data, so the value read shows the order of the upload.
  test.each([
    ["1d", "1DArray", { size: [4], layers: 2, levels: 2 }, 12, "vec2(0.75, 1), 1", 11],
    ["2d", "2DArray", { size: [4, 2], layers: 2, levels: 2 }, 20, "vec3(0.25, 0.5, 1), 1", 18],
    ["3d", "3D", { size: [2, 2, 2] }, 8, "vec3(0.75, 0.25, 0.75), 0", 5],
    ["cube", "Cube", { size: [1, 1] }, 6, "vec3(0, -1, 0), 0", 3],
    ["cube", "CubeArray", { size: [1, 1], layers: 2 }, 12, "vec4(0, 0, 1, 1), 0", 10],
  ])("uploads a %s texture for a sampler%s", async (dimension, type, shape, count, at, texel) => {
    const kernel = glsl(
      "kernel",
      `${buffer(0, "float", "data")}
      layout(binding = 32) uniform texture${type} image;
      layout(binding = 176) uniform sampler state;
      void main() { data[0] = textureLod(sampler${type}(image, state), ${at}).x; }`,
      {
        bindings: [
          bufferBinding(0),
          textureBinding(0, { dimension, arrayed: type.endsWith("Array") }),
          samplerBinding(null, { mipFilter: "nearest" }),
        ],
        ...requiring({ features: ["imageCubeArray"] }),
      },
    );
    const result = new Float32Array(1);
    const data = Float32Array.from({ length: count }, (_, index) => index);
    const textures = [{ format: "r32Float", dimension, ...shape, data }];
    await dispatch(kernel, { buffers: [result], textures });
    expect(result[0]).toBe(texel);
    await dispatch(kernel, { buffers: [result] });
    expect(result[0]).toBe(0);
  });

  test("reads back written textures and texture buffers", async () => {
    const kernel = glsl(
      "kernel",
      `layout(binding = 32, r32f) uniform image2D image;
      layout(binding = 33, r32f) uniform imageBuffer texels;
      void main() { imageStore(image, ivec2(0, 1), vec4(5)); imageStore(texels, 1, vec4(6)); }`,
      {
        bindings: [
          textureBinding(0, {}, { descriptorType: "storage_image" }),
          textureBinding(1, { dimension: "buffer" }, { descriptorType: "storage_texel_buffer" }),
        ],
      },
    );
    const image = texture2d("r32Float", 2, 2, () => [1]);
    const texels = { format: "r32Float", dimension: "buffer", size: 2, data: new Float32Array(2) };
    await dispatch(kernel, { textures: [image, texels] });
    expect([...image.data, ...texels.data]).toEqual([1, 1, 5, 1, 0, 6]);
  });

  test.each([
    ["a short buffer", { buffers: [new Uint32Array(1)] }, /^job:.*needs 8 bytes/],
    ["another threadgroup size", { threadgroupSize: 2 }, /^job:.*another threadgroup size/],
    [
      "a grid that must be split",
      { threadgroups: 2, maxThreadgroupsAtOnce: 1, buffers: [] },
      /^job:.*no dispatch base/,
    ],
    ["an unknown format", { textures: [{ format: "rgb1", size: 1 }] }, /^job:.*'rgb1'/],
  ])("refuses %s", async (_, state, message) => {
    const bindings = [bufferBinding(0, { minSize: 8 })];
    const kernel = glsl("kernel", "void main() {}", { bindings });
    await expect(dispatch(kernel, state)).rejects.toThrow(message);
  });
});

describe("a draw", () => {
  // In Vulkan's own clip space these corners are top left, top right and bottom left: clockwise.
  const corners = Float32Array.of(-1, -1, 1.1, -1, -1, 1.1);

  async function render(state) {
    const vertex = glsl(
      "vertex",
      "layout(location = 2) in vec2 at; void main() { gl_Position = vec4(at, 0.5, 1); }",
      { inputs: [{ name: "at", location: 2 }] },
    );
    const fragment = glsl(
      "fragment",
      `layout(set = 1, binding = 0) readonly buffer B { vec4 tint; };
      layout(location = 1) out vec4 color; void main() { color = tint; }`,
      { bindings: [bufferBinding(0, { set: 1 })] },
    );
    const texture = texture2d("rgba8Unorm", 3, 3);
    await draw({
      vertex: { ...vertex, buffers: { 5: corners } },
      fragment: { ...fragment, buffers: [Float32Array.of(1, 0, 0, 1)] },
      attributes: { 2: { format: "float2", bufferIndex: 5 } },
      layouts: { 5: { stride: 8 } },
      colors: { 1: { texture, clear: [0, 0, 1, 1] } },
      count: 3,
      ...state,
    });
    return picture(texture, ([red, , blue]) => (red ? "#" : blue ? "." : "?"));
  }
  const triangle = ["###", "##.", "#.."];
  const nothing = ["...", "...", "..."];

  test("has an ordinary viewport and culls by the winding in the picture", async () => {
    expect(await render({ cull: "back" })).toEqual(triangle);
    expect(await render({ cull: "back", frontFacing: "counterClockwise" })).toEqual(nothing);
    expect(await render({ cull: "back", indices: Uint16Array.of(0, 2, 1) })).toEqual(nothing);
  });

  test("tests and writes depth", async () => {
    const texture = texture2d("depth32Float", 3, 3, (x) => [x === 0 ? 0.25 : 1]);
    expect(await render({ depth: { texture }, depthCompare: "less" })).toEqual([
      ".##",
      ".#.",
      "...",
    ]);
    expect([0, 1, 2].flatMap((x) => texelAt(texture, x, 1))).toEqual([0.25, 0.5, 1]);
  });

  test("refuses a vertex descriptor that lacks an attribute", async () => {
    await expect(render({ attributes: {} })).rejects.toThrow(/^job:.*lacks the attribute at/);
  });
});

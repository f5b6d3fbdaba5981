// The host's state for draws.
import { expect, test } from "@jest/globals";
import {
  airModule,
  attribute,
  builtin,
  color,
  sampler,
  texture,
  varyingIn,
  varyingOut,
} from "../gpu/support/air.js";
import { createTexture, readTexture } from "./support/dawn.js";
import { bufferOf, gpu, hostOf, render } from "./support/host.js";

const moduleWith = (more = []) =>
  airModule({
    functions: [
      {
        stage: "vertex",
        name: "vs",
        args: [
          attribute("corner", "float4", 0),
          attribute("paint", "float", 3),
          builtin("base", "uint", "base_instance"),
        ],
        outputs: [builtin("position", "float4", "position"), varyingOut("shade", "float"), ...more],
        body: `%position = freeze <4 x float> %corner
          %first = uitofp i32 %base to float
          %shade = fadd float %paint, %first
          return`,
      },
      {
        stage: "fragment",
        name: "fs",
        args: [varyingIn("shade", "float", ["air.flat"])],
        outputs: [color("shade", "float", 0)],
        body: "return",
      },
      {
        stage: "fragment",
        name: "integers",
        args: [texture("image", "uint", "sample"), sampler("how")],
        outputs: [color("texel", "uint4", 0)],
        body: `%pair = call { <4 x i32>, i8 } @air.sample_texture_2d.u.v4i32(ptr addrspace(1) %image, ptr addrspace(2) %how, <2 x float> zeroinitializer, i1 false, <2 x i32> zeroinitializer, i1 true, float 0.0, float 0.0, i32 0)
          %texel = extractvalue { <4 x i32>, i8 } %pair, 0
          return`,
      },
    ],
  });

const descriptor = {
  vertex: "vs",
  fragment: "fs",
  vertexDescriptor: {
    attributes: {
      0: { format: "float2", bufferIndex: 30 },
      3: { format: "uchar4Normalized", offset: 4, bufferIndex: 2 },
    },
    layouts: { 30: { stride: 8 }, 2: { stride: 8, stepFunction: "perInstance" } },
  },
  targets: [{ format: "rg32float" }, { format: "r32float" }],
  primitive: { cullMode: "back" },
};

/** It covers the viewport, clockwise. */
const triangle = Float32Array.of(-1, -1, -1, 3, 3, -1);
const indexBuffer = bufferOf(Uint16Array.of(9, 9, 0, 1, 2, 1, 0, 0));

async function drawn(draw, changes) {
  const host = hostOf(moduleWith());
  const pipeline = host.renderPipeline({ ...descriptor, ...changes });
  const targets = [
    createTexture(gpu, { format: "rg32float", size: [1, 1] }),
    createTexture(gpu, { format: "r32float", size: [1, 1] }, Float32Array.of(5)),
  ];
  await render(host, targets, (encoder) => {
    encoder.setPipeline(pipeline);
    encoder.setVertexBytes(triangle, 30);
    encoder.setVertexBuffer(bufferOf(Uint32Array.of(0, 0, 0, 0, 0, 0, 255)), 4, 2);
    draw(encoder);
  });
  const [first, second] = [
    await readTexture(gpu, targets[0], 8),
    await readTexture(gpu, targets[1], 4),
  ];
  return [first, second].map(({ buffer }) => new Float32Array(buffer)[0]);
}

test("attributes step as described, and an attachment that is not written stays", async () => {
  expect(
    await drawn((encoder) => encoder.drawPrimitives({ vertexCount: 3, baseInstance: 2 })),
  ).toEqual([3, 5]);
});

test.each([
  ["clockwise is the front", 4, 1],
  ["the other way is culled", 8, 0],
])("%s", async (_, indexBufferOffset, expected) => {
  const indices = { indexType: "uint16", indexBuffer, indexBufferOffset };
  expect(
    await drawn((encoder) =>
      encoder.drawIndexedPrimitives({ ...indices, indexCount: 3, baseInstance: 1 }),
    ),
  ).toEqual([expected, 5]);
});

test("an undefined front face is clockwise too", async () => {
  expect(
    await drawn((encoder) => encoder.drawPrimitives({ vertexCount: 3, baseInstance: 2 }), {
      primitive: { cullMode: "back", frontFace: undefined },
    }),
  ).toEqual([3, 5]);
});

test("attributes cannot come from a list, which has no layout", async () => {
  const drawing = drawn((encoder) => {
    encoder.setVertexBytes([...triangle], 30);
    encoder.drawPrimitives({ vertexCount: 3 });
  });
  await expect(drawing).rejects.toThrow(/buffer 30.*typed array/);
});

test("an indirect draw is refused for a function that reads its base", async () => {
  const indirectBuffer = bufferOf(Uint32Array.of(3, 1, 0, 0));
  await expect(drawn((encoder) => encoder.drawPrimitives({ indirectBuffer }))).rejects.toThrow(
    /base_instance/,
  );
});

test("points that have a size are refused, and triangles of the same function are not", () => {
  const host = hostOf(moduleWith([builtin("paint", "float", "point_size")]));
  for (const fragment of ["fs", "integers"]) {
    expect(() =>
      host.renderPipeline({ ...descriptor, fragment, primitive: { topology: "point-list" } }),
    ).toThrow(/point_size.*not-in-webgpu/);
  }
  expect(host.renderPipeline(descriptor).reflection.vertex.name).toBe("vs");
});

test.each([
  [/lacks attribute 3, which vs reads as paint/, { 0: { format: "float2", bufferIndex: 30 } }],
  [
    /no vertex format half3/,
    { ...descriptor.vertexDescriptor.attributes, 0: { format: "half3", bufferIndex: 30 } },
  ],
])("a vertex descriptor is refused with %s", (message, attributes) => {
  const vertexDescriptor = { ...descriptor.vertexDescriptor, attributes };
  expect(() => hostOf(moduleWith()).renderPipeline({ ...descriptor, vertexDescriptor })).toThrow(
    message,
  );
});

test("a step function that WebGPU lacks is refused", () => {
  const layouts = { 30: { stride: 8 }, 2: { stride: 8, stepFunction: "perPatch" } };
  const vertexDescriptor = { ...descriptor.vertexDescriptor, layouts };
  expect(() => hostOf(moduleWith()).renderPipeline({ ...descriptor, vertexDescriptor })).toThrow(
    /no step function perPatch/,
  );
});

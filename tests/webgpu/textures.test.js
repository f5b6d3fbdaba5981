// What the shader does in place of WebGPU's samplers and descriptor arrays.
import { describe, expect, test } from "@jest/globals";
import {
  device,
  kernel,
  load,
  named,
  operands,
  sampler,
  store,
  texture,
  threadId,
} from "../gpu/support/air.js";
import { seeded, times } from "../gpu/support/random.js";
import { createTexture } from "./support/dawn.js";
import { bufferOf, gpu, read, runKernel } from "./support/host.js";

describe("a cube of integers is sampled where the device samples one of floats", () => {
  const [size, levels, cubes] = [8, 3, 2];
  const texelCount = 6 * cubes * (64 + 16 + 4);
  const random = seeded(2);
  const nearFace = (index) =>
    times(3, (axis) => (axis === index % 3 ? (index % 6 < 3 ? 1 : -1) : 0.03 + 0.02 * axis));
  const directions = {
    level: times(200, () => [...random.floats(3)]),
    gradients: times(24, nearFace),
  };

  /** Each texel holds its own number. A thread's level, or its gradient, follows from its index. */
  async function sample(element, how) {
    const [lane, suffix, format, Type] =
      element === "uint"
        ? ["i32", "u.v4i32", "r32uint", Uint32Array]
        : ["float", "v4f32", "r32float", Float32Array];
    const rest =
      how === "level"
        ? "i1 true, float %level, float 0.0"
        : "<3 x float> %step, <3 x float> zeroinitializer, float 0.0";
    const source = kernel({
      args: [
        device("out", element),
        device("points", "float3"),
        device("steps", "float3"),
        texture("image", element, "sample", "texturecube_array"),
        sampler("how"),
        threadId,
      ],
      body: `${load("%at", "<3 x float>", "%points", "%id")}
        ${load("%step", "<3 x float>", "%steps", "%id")}
        %whole = urem i32 %id, ${levels}
        %level = uitofp i32 %whole to float
        %cube = and i32 %id, 1
        %pair = call { <4 x ${lane}>, i8 } @air.sample_texture_cube_array${how === "level" ? "" : "_grad"}.${suffix}(ptr addrspace(1) %image, ptr addrspace(2) %how, <3 x float> %at, i32 %cube, ${rest}, i32 0)
        %texel = extractvalue { <4 x ${lane}>, i8 } %pair, 0
        %red = extractelement <4 x ${lane}> %texel, i32 0
        ${store("%red", lane, "%out", "%id")}
        ret void`,
    });
    const points = directions[how];
    const steps = points.map((_, index) =>
      times(3, (axis) => (axis === (index + 1) % 3 ? 2 ** Math.floor(index / 6) * (2 / size) : 0)),
    );
    const image = createTexture(
      gpu,
      { format, size: [size, size, 6 * cubes], mipLevelCount: levels },
      Type.from(times(texelCount, (index) => index)),
    );
    const out = bufferOf(new Type(points.length));
    await runKernel(source, (encoder) => {
      encoder.setBuffer(out, 0, "out");
      encoder.setBytes(points, "points");
      encoder.setBytes(steps, "steps");
      encoder.setTexture(image, "image");
      encoder.setSampler({ mipFilter: "nearest" }, "how");
      encoder.dispatchThreads(points.length, 8);
    });
    return read(out, Type);
  }

  test.each(["level", "gradients"])("with %s", async (how) => {
    const expected = await sample("float", how);
    expect(new Set(expected).size).toBeGreaterThan(directions[how].length / 2);
    expect(await sample("uint", how)).toEqual(expected);
  });
});

describe("each thread reads its own texture of an array", () => {
  const type = "texture2d<float, read>";
  const member = `${operands(8, 8, 4, type, "images", "air.indirect_argument")}, !{${operands(0, "air.texture", "air.location_index", 0, 1)}, ${named(type, "images")}}`;
  const inSlots = {
    llvm: "ptr",
    metadata: () =>
      `${operands("air.texture", "air.location_index", 2, 4, "air.read")}, ${named(`array<${type}, 4>`, "table")}`,
  };
  const inBuffer = {
    llvm: "ptr addrspace(2)",
    metadata: () =>
      [
        operands(
          "air.indirect_buffer",
          "air.buffer_size",
          40,
          "air.location_index",
          5,
          1,
          "air.read",
          "air.address_space",
          2,
        ),
        `!"air.struct_type_info", !{${member}}`,
        operands("air.arg_type_size", 40, "air.arg_type_align_size", 8),
        named("Table", "table"),
      ].join(", "),
  };

  test.each([
    ["in slots", inSlots, "{}", (index) => 2 + index],
    [
      "in an argument buffer",
      inBuffer,
      "float",
      (index) => ({ bufferIndex: 5, offset: 8 + 8 * index }),
    ],
  ])("%s", async (_, table, before, slotOf) => {
    const source = kernel({
      args: [device("out", "float"), { name: "table", ...table }, threadId],
      body: `%at = getelementptr inbounds { ${before}, [4 x { ptr addrspace(1) }] }, ${table.llvm} %table, i32 0, i32 1, i32 %id, i32 0
        %image = load ptr addrspace(1), ${table.llvm} %at
        %pair = call { <4 x float>, i8 } @air.read_texture_2d.v4f32(ptr addrspace(1) %image, <2 x i32> zeroinitializer, i32 0, i32 1)
        %texel = extractvalue { <4 x float>, i8 } %pair, 0
        %red = extractelement <4 x float> %texel, i32 0
        ${store("%red", "float", "%out", "%id")}
        ret void`,
    });
    const out = bufferOf(new Float32Array(4).fill(-1));
    await runKernel(source, (encoder) => {
      encoder.setBuffer(out, 0, 0);
      for (const index of [0, 1, 3]) {
        encoder.setTexture(
          createTexture(gpu, { format: "r32float", size: [1, 1] }, Float32Array.of(10 + index)),
          slotOf(index),
        );
      }
      encoder.dispatchThreads(4, 4);
    });
    expect(await read(out, Float32Array)).toEqual([10, 11, 0, 13]);
  });
});

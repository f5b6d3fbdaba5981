// The host's state for kernels.
import { describe, expect, jest, test } from "@jest/globals";
import { maskedProgram } from "../gpu/property/masks.js";
import {
  airModule,
  barrier,
  builtin,
  constant,
  device,
  kernel,
  load,
  sampler,
  store,
  texture,
  threadId,
} from "../gpu/support/air.js";
import { expectClose } from "../gpu/support/compare.js";
import { seeded, times } from "../gpu/support/random.js";
import { createTexture, GPUBufferUsage, readTexture } from "./support/dawn.js";
import { bufferOf, compute, gpu, hostOf, read, runKernel } from "./support/host.js";

const zeros = (count) => bufferOf(new Uint32Array(count));

/** A `constant uint&`, whose size Metal knows. */
function reference(name) {
  const argument = constant(name);
  return {
    ...argument,
    metadata: (index) =>
      argument.metadata(index).replace('!"air.buffer", ', '$&!"air.buffer_size", i32 4, '),
  };
}

const adding = kernel({
  args: [device("out"), device("in"), reference("step"), threadId],
  body: `${load("%x", "i32", "%in", "%id")}
    %more = load i32, ptr addrspace(2) %step
    %sum = add i32 %x, %more
    ${store("%sum", "i32", "%out", "%id")}
    ret void`,
});

describe("buffers", () => {
  test("a struct that ends in an array of one element is read to the buffer's end", async () => {
    const members = `!"air.struct_type_info", !{i32 0, i32 4, i32 1, !"uint", !"items"}, `;
    const list = reference("list");
    const metadata = (index) =>
      list.metadata(index).replace('!"air.arg_type_size"', `${members}$&`);
    const source = kernel({
      args: [device("out"), { ...list, metadata }, threadId],
      body: `${load("%item", "i32", "%list", "%id", 2)}
        ${store("%item", "i32", "%out", "%id")}
        ret void`,
    });
    const items = times(20, (index) => 100 + index);
    const out = zeros(20);
    await runKernel(source, (encoder) => {
      encoder.setBuffer(out, 0, "out");
      encoder.setBuffer(bufferOf(Uint32Array.from(items)), 0, "list");
      encoder.dispatchThreads(20, 4);
    });
    expect(await read(out)).toEqual(items);
  });

  test("one buffer at two slots and at odd offsets", async () => {
    const both = bufferOf(Uint32Array.from(times(200, (index) => index)));
    await runKernel(adding, (encoder) => {
      encoder.setBuffer(both, 4 * 131, "out");
      encoder.setBuffer(both, 4 * 3, "in");
      encoder.setBuffer(both, 4 * 77, "step");
      encoder.dispatchThreads(5, 4);
    });
    expect(await read(both)).toEqual(
      times(200, (index) => (index >= 131 && index < 136 ? index - 128 + 77 : index)),
    );
  });

  test("setBytes copies at each call, and an unbound buffer reads as zeros", async () => {
    const count = 600;
    const out = zeros(count);
    await runKernel(adding, (encoder) => {
      const step = new Uint32Array(1);
      for (let index = 0; index < count; index++) {
        step[0] = 7 * index;
        encoder.setBytes(index % 2 ? step : step[0], 2);
        step[0] = 1;
        encoder.setBuffer(out, 4 * index, 0);
        encoder.dispatchThreadgroups(1, 1);
      }
    });
    expect(await read(out)).toEqual(times(count, (index) => 7 * index));
  });

  test("a value stays bound until a function reads it", async () => {
    const args = [device("out"), reference("step")];
    const copying = "%x = load i32, ptr addrspace(2) %step\nstore i32 %x, ptr addrspace(1) %out";
    const functions = [
      { stage: "kernel", name: "ignores", args, body: "ret void" },
      { stage: "kernel", name: "reads", args, body: `${copying}\nret void` },
    ];
    const host = hostOf(airModule({ functions }));
    const out = zeros(3);
    await compute(host, (encoder) => {
      for (const [index, later] of [undefined, Uint32Array.of(8), null].entries()) {
        const step = [7];
        encoder.setPipeline(host.computePipeline("ignores"));
        encoder.setBytes(step, "step");
        step[0] = 1;
        encoder.dispatchThreads(1, 1);
        if (later) encoder.setBytes(later, "step");
        if (later === null) encoder.setBuffer(null, 0, "step");
        encoder.setPipeline(host.computePipeline("reads"));
        encoder.setBuffer(out, 4 * index, "out");
        encoder.dispatchThreads(1, 1);
      }
    });
    expect(await read(out)).toEqual([7, 8, 0]);
  });

  test.each(["setBytes", "setBuffer"])("18 constant arguments fit by %s", async (verb) => {
    const names = times(18, (index) => `c${index}`);
    const body = names.map(
      (name, index) =>
        `%v${index} = load i32, ptr addrspace(2) %${name}\n${store(`%v${index}`, "i32", "%out", index)}`,
    );
    const out = zeros(names.length);
    await runKernel(
      kernel({
        args: [device("out"), ...names.map(reference)],
        body: `${body.join("\n")}\nret void`,
      }),
      (encoder) => {
        encoder.setBuffer(out, 0, 0);
        for (const [index, name] of names.entries()) {
          if (verb === "setBytes") encoder.setBytes(100 + index, name);
          else encoder.setBuffer(bufferOf(Uint32Array.of(100 + index, 0, 0, 0)), 0, name);
        }
        encoder.dispatchThreads(1, 1);
      },
    );
    expect(await read(out)).toEqual(times(names.length, (index) => 100 + index));
  });

  test("a kernel sees which slots are null and which are equal", async () => {
    const source = kernel({
      args: [device("out"), device("a"), device("b")],
      body: `%same = icmp eq ptr addrspace(1) %a, %b
        %missing = icmp eq ptr addrspace(1) %b, null
        %ones = zext i1 %same to i32
        %twos = select i1 %missing, i32 2, i32 0
        %flags = or i32 %ones, %twos
        store i32 %flags, ptr addrspace(1) %out
        ret void`,
    });
    const [out, one, other] = [zeros(4), zeros(4), zeros(4)];
    await runKernel(source, (encoder) => {
      encoder.setBuffer(one, 4, "a");
      for (const [index, [buffer, offset]] of [
        [one, 4],
        [one, 8],
        [other, 4],
        [null, 0],
      ].entries()) {
        encoder.setBuffer(buffer, offset, "b");
        encoder.setBuffer(out, 4 * index, "out");
        encoder.dispatchThreads(1, 1);
      }
    });
    expect(await read(out)).toEqual([1, 0, 0, 2]);
  });

  test.each([
    [/multiple of 4 within/, (encoder) => encoder.setBuffer(zeros(4), 2, 0)],
    [
      /no buffer named input, but out, in, step/,
      (encoder) => encoder.setBuffer(zeros(4), 0, "input"),
    ],
    [
      /usage STORAGE/,
      (encoder) =>
        encoder.setBuffer(gpu.createBuffer({ size: 16, usage: GPUBufferUsage.UNIFORM }), 0, 0),
    ],
    [
      /size of the buffer of out/,
      (encoder) =>
        encoder.setBuffer(gpu.createBuffer({ size: 6, usage: GPUBufferUsage.STORAGE }), 0, 0),
    ],
  ])("a wrong call throws %s", async (message, bind) => {
    const run = runKernel(adding, (encoder) => {
      bind(encoder);
      encoder.dispatchThreads(1, 1);
    });
    await expect(run).rejects.toThrow(message);
  });
});

describe("dispatches", () => {
  const numbering = kernel({
    args: [device("out"), threadId, builtin("all", "uint", "threads_per_grid")],
    body: `%left = sub i32 %all, %id\n${store("%left", "i32", "%out", "%id")}\nret void`,
  });

  test("more threadgroups than one dispatch may have", async () => {
    const count = 2 * 70_000 + 1;
    const out = zeros(count + 1);
    await runKernel(numbering, (encoder) => {
      encoder.setBuffer(out, 0, 0);
      encoder.dispatchThreads(count, 2);
    });
    expectClose(
      await read(out),
      times(count + 1, (id) => count - id),
      {},
    );
  });

  test("counts from a buffer", async () => {
    const out = zeros(8);
    await runKernel(numbering, (encoder) => {
      encoder.setBuffer(out, 0, 0);
      encoder.dispatchThreadgroups(
        { indirectBuffer: bufferOf(Uint32Array.of(9, 3, 1, 1)), indirectBufferOffset: 4 },
        2,
      );
    });
    expect(await read(out)).toEqual([6, 5, 4, 3, 2, 1, 0, 0]);
  });

  test("the most threads that a pipeline offers leave room for its SIMD-groups' scratch", async () => {
    // Two variables that WebGPU rounds up, which leaves room for four SIMD-groups and not five.
    const words = (gpu.limits.maxComputeWorkgroupStorageSize - 5 * 128) / 4 - 1;
    const source = kernel({
      args: [device("out"), threadId],
      globals: `@large = internal addrspace(3) global [${words} x i32] undef, align 4
        @small = internal addrspace(3) global [1 x i32] undef, align 4`,
      body: `${store("%id", "i32", "@large", "%id", 3)}
        ${store("1", "i32", "@small", "0", 3)}
        ${barrier()}
        ${load("%own", "i32", "@large", "%id", 3)}
        ${load("%one", "i32", "@small", "0", 3)}
        %count = call i32 @air.simd_sum.u.i32(i32 %one)
        %result = add i32 %own, %count
        ${store("%result", "i32", "%out", "%id")}
        ret void`,
    });
    const threads = hostOf(source).computePipeline("test").maxTotalThreadsPerThreadgroup;
    expect(threads).toBe(128);
    const out = zeros(threads);
    await runKernel(source, (encoder) => {
      encoder.setBuffer(out, 0, 0);
      encoder.dispatchThreads(threads, threads);
    });
    expect(await read(out)).toEqual(times(threads, (id) => id + 32));
  });

  test.each([
    ["its variables", 4, ""],
    ["one SIMD-group's scratch", -64, "%sum = call i32 @air.simd_sum.u.i32(i32 %own)"],
  ])("a kernel with no room for %s has no pipeline", (_, excess, sum) => {
    const words = (gpu.limits.maxComputeWorkgroupStorageSize + excess) / 4;
    const source = kernel({
      args: [device("out"), threadId],
      globals: `@large = internal addrspace(3) global [${words} x i32] undef, align 4`,
      body: `${store("%id", "i32", "@large", "%id", 3)}
        ${barrier()}
        ${load("%own", "i32", "@large", "0", 3)}
        ${sum}
        ${store(sum ? "%sum" : "%own", "i32", "%out", "%id")}
        ret void`,
    });
    expect(() => hostOf(source).computePipeline("test")).toThrow(
      /maxComputeWorkgroupStorageSize.*limit-exceeded/,
    );
  });

  test.each(times(10, (index) => index + 1))("barriers under masks, seed %i", async (seed) => {
    const { source, state, expected } = maskedProgram(seeded(seed));
    const buffers = state.buffers.map(bufferOf);
    await runKernel(source, (encoder) => {
      buffers.forEach((buffer, slot) => encoder.setBuffer(buffer, 0, slot));
      encoder.setThreadgroupMemoryLength(state.threadgroupMemory[0], 0);
      encoder.dispatchThreadgroups(state.threadgroups, state.threadgroupSize);
    });
    expect(await read(buffers[0], Int32Array)).toEqual([...expected]);
  });

  test("equal code shares one module and one pipeline", async () => {
    const host = hostOf(numbering);
    const spies = ["createShaderModule", "createComputePipeline"].map((name) =>
      jest.spyOn(gpu, name),
    );
    await compute(host, (encoder) => {
      for (const size of [2, 2, 4, 2]) {
        encoder.setPipeline(host.computePipeline("test"));
        encoder.setBuffer(zeros(8), 0, 0);
        encoder.dispatchThreads(8, size);
      }
    });
    expect(spies.map((spy) => spy.mock.calls.length)).toEqual([2, 2]);
    jest.restoreAllMocks();
  });
});

describe("textures", () => {
  const sampling = kernel({
    args: [
      device("out", "float"),
      device("points", "float2"),
      texture("image", "float", "sample"),
      sampler("how"),
      threadId,
    ],
    body: `${load("%at", "<2 x float>", "%points", "%id")}
      %pair = call { <4 x float>, i8 } @air.sample_texture_2d.v4f32(ptr addrspace(1) %image, ptr addrspace(2) %how, <2 x float> %at, i1 false, <2 x i32> zeroinitializer, i1 true, float 0.0, float 0.0, i32 0)
      %texel = extractvalue { <4 x float>, i8 } %pair, 0
      %red = extractelement <4 x float> %texel, i32 0
      ${store("%red", "float", "%out", "%id")}
      ret void`,
  });
  const linear = { magFilter: "linear", minFilter: "linear" };
  const all = (mode) => [mode, mode, mode];

  // The texture is one row of 0.25 and 0.75.
  test.each([
    ["nearest by default", "r32float", undefined, [0.4, 0.6], [0.25, 0.75]],
    ["nearest if undefined", "r32float", { magFilter: undefined }, [0.4, 0.6], [0.25, 0.75]],
    ["a GPUSampler", "r32float", gpu.createSampler(linear), [0.5], [0.5]],
    [
      "pixel coordinates",
      "r32float",
      { ...linear, coordinates: "pixel" },
      [0.5, 1, 1.5],
      [0.25, 0.5, 0.75],
    ],
    [
      "a white border",
      "r32float",
      { ...linear, addressMode: all("clamp_to_border"), borderColor: "opaque_white" },
      [-1, 0, 0.5, 1],
      [1, 0.625, 0.5, 0.875],
    ],
    [
      "filtered depth",
      "depth32float",
      { ...linear, addressMode: all("repeat") },
      [0.125, 0.5, -0.25],
      [0.375, 0.5, 0.75],
    ],
    [
      "mirrored depth",
      "depth32float",
      { ...linear, addressMode: all("mirrored_repeat") },
      [-0.25, 1.5, 1.25],
      [0.25, 0.5, 0.75],
    ],
    ["depth without filtering", "depth32float", {}, [0.4, 0.6], [0.25, 0.75]],
    ["no texture", undefined, linear, [0.5], [0]],
  ])("%s", async (_, format, how, points, expected) => {
    const out = bufferOf(new Float32Array(points.length).fill(-1));
    const image =
      format && createTexture(gpu, { format, size: [2, 1] }, Float32Array.of(0.25, 0.75));
    await runKernel(sampling, (encoder) => {
      encoder.setBuffer(out, 0, "out");
      encoder.setBytes(
        points.map((x) => [x, 0.5]),
        "points",
      );
      encoder.setTexture(image, "image");
      encoder.setSampler(how, "how");
      encoder.dispatchThreads(points.length, 1);
    });
    expectClose(await read(out, Float32Array), expected, { absolute: 1 / 256 });
  });

  test.each([
    [{ addressMode: "repeat" }, /addressMode is a list of three/],
    [{ addressMode: all("mirror-repeat") }, /addressMode is not mirror-repeat.*mirrored_repeat/],
    [{ mipFilter: "notMipmapped" }, /mipFilter is not notMipmapped.*none/],
    [{ coordinates: "pixels" }, /coordinates is not pixels/],
    [{ addressModeU: "repeat" }, /no addressModeU/],
  ])("the sampler %j is refused", async (how, message) => {
    await expect(runKernel(sampling, (encoder) => encoder.setSampler(how, 0))).rejects.toThrow(
      message,
    );
  });

  test("a written texture takes its format from what is bound, and drops writes outside it", async () => {
    const source = kernel({
      args: [texture("image", "float", "write"), threadId],
      body: `%at = insertelement <2 x i32> zeroinitializer, i32 %id, i32 0
        %first = icmp eq i32 %id, 0
        %texel = select i1 %first, <4 x float> <float 1.0, float 0.0, float 0.0, float 1.0>, <4 x float> zeroinitializer
        call void @air.write_texture_2d.v4f32(ptr addrspace(1) %image, <2 x i32> %at, <4 x float> %texel, i32 0, i32 2)
        ret void`,
    });
    const images = ["rgba8unorm", "bgra8unorm", "r32float"].map((format) =>
      createTexture(gpu, { format, size: [1, 1] }),
    );
    await runKernel(source, (encoder) => {
      for (const image of [...images, null]) {
        encoder.setTexture(image, 0);
        encoder.dispatchThreads(4, 4);
      }
    });
    const texels = await Promise.all(
      images.map(async (image) => [...(await readTexture(gpu, image, 4))]),
    );
    expect(texels).toEqual([
      [255, 0, 0, 255],
      [0, 0, 255, 255],
      [0, 0, 0x80, 0x3f],
    ]);
  });
});

// The text of the target, and what it refuses.
import { describe, expect, test } from "@jest/globals";
import { createHost } from "metal2vulkan/webgpu";
import {
  airModule,
  builtin,
  color,
  constant,
  device,
  kernel,
  load,
  store,
  texture,
  threadgroup,
  threadId,
  localId,
  barrier,
  varyingIn,
  varyingOut,
} from "../gpu/support/air.js";
import { times } from "../gpu/support/random.js";
import { translator } from "../gpu/support/translate.js";
import { schemaErrors } from "../package/support/schema.js";
import { checked, submit } from "./support/dawn.js";
import { bufferOf, compute, gpu, read, runKernel } from "./support/host.js";
import { createPipeline } from "./support/pipelines.js";

const toWgsl = (source, options, name = "test") =>
  translator.open(source).translate(name, { target: "wgsl", ...options });

function refusalOf(source, options) {
  try {
    toWgsl(source, options);
  } catch (error) {
    return `${error.diagnostics[0].code}: ${error.diagnostics[0].message}`;
  }
}

async function wordsOf(body, count, { args = [], globals } = {}) {
  const out = bufferOf(new Uint32Array(count));
  await runKernel(
    kernel({ args: [device("out"), threadId, ...args], globals, body }),
    (encoder) => {
      encoder.setBuffer(out, 0, 0);
      encoder.dispatchThreads(count, count);
    },
  );
  return read(out);
}

test("a small kernel reads as one would write it", () => {
  const source = kernel({
    args: [device("values", "float"), threadId],
    body: `${load("%x", "float", "%values", "%id")}
      %twice = fmul fast float %x, 2.5
      ${store("%twice", "float", "%values", "%id")}
      ret void`,
  });
  const { code, reflection } = toWgsl(source, { threadgroupSize: [64] });
  expect(code).toBe(`@group(0) @binding(0) var<storage, read_write> values: array<f32>;

@compute @workgroup_size(64u, 1u, 1u)
fn test(
  @builtin(global_invocation_id) global_invocation_id: vec3u,
) {
  values[global_invocation_id.x] = values[global_invocation_id.x] * 2.5f;
}
`);
  expect(schemaErrors(reflection)).toEqual([]);
});

test("names that WGSL reserves or forbids stay names", async () => {
  const names = ["filter", "select", "__x", "_", "vec3u", "hidden", "t1", "out"];
  const body = names.map((name, index) => store(index, "i32", `%${name}`, "%id")).join("\n");
  const source = kernel({
    args: [...names.map((name) => device(name)), threadId],
    body: `${body}\nret void`,
  }).replace('!"out"', '!"a; } fn b() {"');
  const translation = toWgsl(source, { exactGrid: true });
  const declared = [...translation.code.matchAll(/read_write> (.*): array/g)].map(
    ([, name]) => name,
  );
  expect(declared).toEqual([
    "filter_",
    "select_",
    "x__x",
    "x_",
    "vec3u_",
    "hidden",
    "t1",
    "a____fn_b____",
  ]);
  await createPipeline(gpu, translation);
});

test("constants that WGSL has no literal for keep their bits", async () => {
  const bits = [0x7f800000, 0xff800000, 0x7fc00000, 0x7f7fffff, 0x80000000, 0x3dcccccd];
  const texts = [
    "0x7FF0000000000000",
    "0xFFF0000000000000",
    "0x7FF8000000000000",
    "0x47EFFFFFE0000000",
    "-0.0",
    "0x3FB99999A0000000",
  ];
  const table = `@table = internal addrspace(2) constant [6 x float] [${texts.map((text) => `float ${text}`).join(", ")}]`;
  expect(
    await wordsOf(
      `${texts.map((text, index) => store(text, "float", "%out", index)).join("\n")}\nret void`,
      6,
    ),
  ).toEqual(bits);
  const lookUp = `${load("%x", "float", "@table", "%id", 2)}\n${store("%x", "float", "%out", "%id")}\nret void`;
  expect(await wordsOf(lookUp, 6, { globals: table })).toEqual(bits);
});

test("what would be an error in a constant expression is left to run time", async () => {
  const source = kernel({
    args: [device("out"), threadId],
    constants: [["n", "uint"]],
    body: `%n = load i32, ptr addrspace(2) @n.value
      %quotient = udiv i32 %id, %n
      %amount = add i32 %n, 40
      %shifted = shl i32 %quotient, %amount
      %real = uitofp i32 %n to float
      %inverse = fdiv fast float 1.0, %real
      %root = call fast float @air.fast_sqrt.f32(float -1.0)
      ${store("%shifted", "i32", "%out", 0)}
      ${store("%inverse", "float", "%out", 1)}
      ${store("%root", "float", "%out", -1)}
      ret void`,
  });
  await expect(createPipeline(gpu, toWgsl(source))).resolves.toBeDefined();
});

test("a switch may leave the loop around it", async () => {
  const body = `entry:
      br label %head
    head:
      %i = phi i32 [0, %entry], [%two, %even], [%three, %odd]
      %sum = add i32 %i, %id
      %kind = urem i32 %sum, 5
      switch i32 %kind, label %odd [i32 0, label %even  i32 2, label %even  i32 4, label %done]
    even:
      %two = add i32 %i, 2
      br label %head
    odd:
      %three = add i32 %i, 3
      br label %head
    done:
      ${store("%i", "i32", "%out", "%id")}
      ret void`;
  const steps = (id, i = 0) =>
    (i + id) % 5 === 4 ? i : steps(id, i + (((i + id) % 5) % 2 === 0 ? 2 : 3));
  expect(await wordsOf(body, 5)).toEqual(times(5, (id) => steps(id)));
});

test("a loop without an exit is accepted", async () => {
  const body = `br label %again\nagain:\n${store("%id", "i32", "%out", 0)}\nbr label %again`;
  await expect(
    createPipeline(gpu, toWgsl(kernel({ args: [device("out"), threadId], body }))),
  ).resolves.toBeDefined();
});

test("a barrier may depend on a uniform 64-bit quotient", async () => {
  const body = `%count = load i64, ptr addrspace(2) %limit
      %share = udiv i64 100000000000, %count
      %large = icmp ugt i64 %share, 7
      br i1 %large, label %wait, label %end
    wait:
      ${barrier()}
      ${store("%id", "i32", "%out", "%id")}
      br label %end
    end:
      ret void`;
  const source = kernel({ args: [device("out"), constant("limit", "ulong"), threadId], body });
  await expect(createPipeline(gpu, toWgsl(source))).resolves.toBeDefined();
});

test("constants, the threadgroup's size and its memory are overrides", async () => {
  const source = kernel({
    args: [device("out"), threadgroup("staging"), localId],
    constants: [["bias", "int"]],
    body: `%bias = load i32, ptr addrspace(2) @bias.value
      %own = add i32 %local, %bias
      ${store("%own", "i32", "%staging", "%local", 3)}
      ${barrier()}
      %mirror = sub i32 3, %local
      ${load("%other", "i32", "%staging", "%mirror", 3)}
      ${store("%other", "i32", "%out", "%local")}
      ret void`,
  });
  const { code, reflection } = toWgsl(source);
  const { overrides } = reflection.webgpu;
  const { sizeIds, arguments: lengths } = reflection.threadgroup;
  expect(overrides[reflection.constants[0].ids[0]]).toBe("bias");
  const constants = { bias: -2, [overrides[sizeIds[0]]]: 4, [overrides[lengths[0].lengthId]]: 16 };
  const out = bufferOf(new Int32Array(4));
  await checked(gpu, () => {
    const pipeline = gpu.createComputePipeline({
      layout: "auto",
      compute: { module: gpu.createShaderModule({ code }), constants },
    });
    submit(gpu, (commands) => {
      const pass = commands.beginComputePass();
      pass.setPipeline(pipeline);
      pass.setBindGroup(
        0,
        gpu.createBindGroup({
          layout: pipeline.getBindGroupLayout(0),
          entries: [{ binding: 0, resource: { buffer: out } }],
        }),
      );
      pass.dispatchWorkgroups(1);
      pass.end();
    });
  });
  expect(await read(out, Int32Array)).toEqual([1, 0, -1, -2]);
});

test("without f16, widening a signalling NaN quiets it and keeps its payload", async () => {
  const source = kernel({
    args: [device("out", "float"), device("in", "half")],
    body: `${load("%x", "half", "%in", 0)}\n%y = fpext half %x to float\n${store("%y", "float", "%out", 0)}\nret void`,
  });
  const library = translator.open(source);
  const withoutF16 = (name, options) =>
    library.translate(name, { ...options, webgpu: { ...options.webgpu, features: [] } });
  const host = createHost(gpu, {
    describe: (name) => library.describe(name),
    translate: withoutF16,
  });
  const out = bufferOf(new Uint32Array(1));
  await compute(host, (encoder) => {
    encoder.setPipeline(host.computePipeline("test"));
    encoder.setBuffer(out, 0, "out");
    encoder.setBytes(Uint16Array.of(0x7d21), "in");
    encoder.dispatchThreads(1, 1);
  });
  expect(await read(out)).toEqual([0x7fe42000]);
});

test("f16 is used only on request", () => {
  const body = `${load("%x", "half", "%values", "%id")}\n%y = fadd half %x, %x\n${store("%y", "half", "%values", "%id")}\nret void`;
  const source = kernel({ args: [device("values", "half"), threadId], body });
  expect(toWgsl(source).code).not.toContain("f16");
  const { code, reflection } = toWgsl(source, { webgpu: { features: ["shader-f16"] } });
  expect([code.includes("array<f16>"), reflection.requires.features]).toEqual([
    true,
    ["shader-f16"],
  ]);
});

test("link and passthrough make the vertex function interpolate as the fragment function does", () => {
  const outputs = [builtin("position", "float4", "position"), varyingOut("tint", "float4")];
  const library = translator.open(
    airModule({
      functions: [
        {
          stage: "vertex",
          name: "vs",
          outputs,
          body: "%position = freeze <4 x float> zeroinitializer\n%tint = freeze <4 x float> zeroinitializer\nreturn",
        },
        {
          stage: "fragment",
          name: "fs",
          args: [varyingIn("tint", "float4", ["air.centroid", "air.no_perspective"])],
          outputs: [color("tint", "float4", 0)],
          body: "return",
        },
      ],
    }),
  );
  const { vertex, fragment } = library.link({ vertex: "vs", fragment: "fs" }, { target: "wgsl" });
  const { interpolation } = fragment.reflection.webgpu;
  const alone = library.translate("vs", { target: "wgsl", webgpu: { interpolation } });
  const passthrough = library.translate("fs", { target: "wgsl", passthrough: true });
  for (const { code } of [vertex, fragment, alone, passthrough])
    expect(code).toContain("@interpolate(linear, centroid) tint");
  expect([vertex.reflection.flipY, passthrough.reflection.flipY]).toEqual([false, false]);
});

describe("refusals", () => {
  const writing = kernel({
    args: [texture("image", "float", "write")],
    body: `call void @air.write_texture_2d.v4f32(ptr addrspace(1) %image, <2 x i32> zeroinitializer, <4 x float> zeroinitializer, i32 0, i32 2)\nret void`,
  });
  const following = kernel({
    args: [device("table", "ulong")],
    body: "%to = load ptr addrspace(1), ptr addrspace(1) %table\nstore i32 1, ptr addrspace(1) %to\nret void",
  });
  const nine = kernel({
    args: times(9, (n) => device(`b${n}`)),
    body: `${times(9, (n) => store(n, "i32", `%b${n}`, 0)).join("\n")}\nret void`,
  });
  const long = kernel({
    args: [device("out", "ulong")],
    constants: [["n", "ulong"]],
    body: "%n = load i64, ptr addrspace(2) @n.value\nstore i64 %n, ptr addrspace(1) %out\nret void",
  });

  test.each([
    [/^format-required: .*'image'/, writing, {}],
    [/^not-in-webgpu: .*rgba8Unorm_srgb/, writing, { textureFormats: { 0: "rgba8Unorm_srgb" } }],
    [/^invalid-option: .*r32Uint/, writing, { textureFormats: { image: "r32Uint" } }],
    [
      /^feature-missing: .*bgra8unorm-storage/,
      writing,
      { textureFormats: { 0: "bgra8Unorm" }, webgpu: { features: [] } },
    ],
    [/^not-in-webgpu: .*device addresses/, following, {}],
    [
      /^limit-exceeded: .*maxStorageBuffersPerShaderStage of 9/,
      nine,
      { webgpu: { limits: { maxStorageBuffersPerShaderStage: 8 } } },
    ],
    [/^constant-required: .*64-bit/, long, {}],
    [
      /^invalid-option: .*sharedBuffers/,
      nine,
      {
        webgpu: {
          sharedBuffers: [
            [0, 1],
            [1, 2],
          ],
        },
      },
    ],
  ])("%s", (expected, source, options) => {
    expect(refusalOf(source, options)).toMatch(expected);
  });

  test("without limits, the reflection says which are needed", () => {
    expect(toWgsl(nine).reflection.requires.limits).toEqual({ maxStorageBuffersPerShaderStage: 9 });
  });
});

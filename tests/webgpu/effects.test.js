// Effects and linked functions in WGSL, through the host.
import { expect, test } from "@jest/globals";
import { createHost } from "metal2vulkan/webgpu";
import { effectTolerance, source, swiftUiEffects } from "../gpu/corpus/effect-answers.js";
import { airModule, device, kernel, store, threadId } from "../gpu/support/air.js";
import { expectClose } from "../gpu/support/compare.js";
import { samplerCases } from "../gpu/support/core-image.js";
import { describeCorpus, readCorpus } from "../gpu/support/corpus.js";
import { colorAt, effect, input, painted, size } from "../gpu/support/effects.js";
import { handle, tableWords, visible } from "../gpu/support/linking.js";
import { translator } from "../gpu/support/translate.js";
import { packStruct } from "../gpu/support/types.js";
import { createTexture, readTexture } from "./support/dawn.js";
import { bufferOf, compute, gpu, read, render } from "./support/host.js";

async function drawn(input, fragment, values) {
  const host = createHost(gpu, translator.open(input));
  const pipeline = host.renderPipeline({ fragment, targets: [{ format: "rgba32float" }] });
  const target = createTexture(gpu, { format: "rgba32float", size });
  const image = createTexture(gpu, { format: "rgba8unorm", size }, source.data);
  await render(host, [target], (encoder) => {
    encoder.setPipeline(pipeline);
    const reflection = pipeline.reflection.fragment;
    if (values) encoder.setFragmentBytes(packStruct({ reflection }, 0, values), 0);
    encoder.setFragmentTexture(image, 0);
    encoder.drawPrimitives({ vertexCount: 3 });
  });
  return new Float32Array((await readTexture(gpu, target, 16)).buffer);
}

test("a distortion is transparent beyond its source", async () => {
  const shift = effect({
    args: [input("position", "float2"), input("by", "float2")],
    result: "float2",
    body: "%result = fadd <2 x float> %position, %by",
  });
  const expected = painted(([x, y]) => colorAt(source, [x + 1.25, y - 2], "transparent"));
  expectClose(await drawn(shift, "test", { by: [1.25, -2] }), expected, effectTolerance);
});

test.each(samplerCases)("Core Image's %s", async (_, text, formula) => {
  const expected = painted((at) => formula(source, at));
  expectClose(await drawn(text, "test"), expected, effectTolerance);
});

for (const [file, name, values, formula] of swiftUiEffects)
  describeCorpus(file, () =>
    test(`${name} draws its formula`, async () => {
      const expected = painted((at) => formula(at, values));
      expectClose(await drawn(readCorpus(file), name, values), expected, effectTolerance);
    }),
  );

test("a function table is a buffer of ids", async () => {
  const caller = kernel({
    args: [device("out"), handle("table", "visible_function_table"), threadId],
    body: `%function = call ptr @air.get_function_pointer_visible_function_table(ptr addrspace(1) %table, i32 %id)
      %result = call i32 %function(i32 10)
      ${store("%result", "i32", "%out", "%id")}
      ret void`,
  });
  const functions = [visible("twice", "%y = shl i32 %x, 1"), visible("next", "%y = add i32 %x, 1")];
  const host = createHost(gpu, translator.open(caller, { libraries: [airModule({ functions })] }));
  const pipeline = host.computePipeline("test");
  const out = bufferOf(new Uint32Array(3));
  await compute(host, (encoder) => {
    encoder.setPipeline(pipeline);
    encoder.setBuffer(out, 0, 0);
    encoder.setBytes(tableWords(pipeline, ["next", "twice", "next"]), 1);
    encoder.dispatchThreads([3], [3]);
  });
  expect(await read(out)).toEqual([11, 20, 11]);
});

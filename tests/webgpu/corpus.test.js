// Other projects' shaders, driven as their own hosts drive Metal.
import { expect, test } from "@jest/globals";
import { expectClose } from "../gpu/support/compare.js";
import { seeded, times } from "../gpu/support/random.js";
import { translator } from "../gpu/support/translate.js";
import { describeCorpusFile } from "./support/corpus.js";
import { createTexture, readTexture } from "./support/dawn.js";
import { bufferOf, compute, dawn, gpu, hostOf, read, render } from "./support/host.js";
import { refusalCodes, tryPipeline } from "./support/pipelines.js";

describeCorpusFile("gsm/DepthFirstShaders.metallib", (bytes) => {
  test("the scan of three levels in one scratch buffer compacts the visible gaussians", async () => {
    const [count, capacity, block] = [70_000, 100_000, 256];
    const blocksOf = (length) => Math.ceil(length / block);
    const random = seeded(3);
    const touched = Uint32Array.from(times(count, () => random.pick([0, 0, 1, 5])));
    const keys = Uint32Array.from(times(count, random.word));

    // Each level follows the one before and a spare word, so none is aligned.
    const level2 = 4 * (blocksOf(capacity) + 1);
    const level3 = level2 + 4 * (blocksOf(blocksOf(capacity)) + 1);
    const scratch = bufferOf(new Uint8Array(level3 + 8));
    const [tiles, offsets, keysIn, keysOut, indices] = [
      touched,
      new Uint32Array(count),
      keys,
      new Uint32Array(count),
      new Uint32Array(count),
    ].map(bufferOf);
    const visibleCount = bufferOf(new Uint32Array(1));

    const host = hostOf(bytes());
    await compute(host, (encoder) => {
      function run(name, buffers, counts, threads = counts[0], constants = {}) {
        encoder.setPipeline(host.computePipeline(name, { constants }));
        buffers.forEach((it, index) =>
          typeof it === "number"
            ? encoder.setBuffer(scratch, it, index)
            : encoder.setBuffer(it, 0, index),
        );
        counts.forEach((value, index) =>
          encoder.setBytes(Uint32Array.of(value), buffers.length + index),
        );
        encoder.dispatchThreads(threads, block);
      }
      const [blocks1, blocks2] = [blocksOf(count), blocksOf(blocksOf(count))];
      run("visibilityBlockReduceKernel", [tiles, 0], [count]);
      run("scanBlockReduceKernel", [0, level2], [blocks1]);
      run("scanBlockReduceKernel", [level2, level3], [blocks2]);
      run("singleBlockScanKernel", [level3], [blocksOf(blocks2)], block);
      run("scanBlockScanKernel", [level2, level2, level3], [blocks2]);
      run("scanBlockScanKernel", [0, 0, level2], [blocks1]);
      run("visibilityBlockScanKernel", [tiles, offsets, 0], [count]);
      run(
        "visibilityScatterCompactKernel",
        [tiles, offsets, keysIn, keysOut, indices, visibleCount],
        [count, count],
        count,
        { 2: false },
      );
    });

    const visible = times(count, (index) => index).filter((index) => touched[index] > 0);
    expect(await read(visibleCount)).toEqual([visible.length]);
    expectClose((await read(indices)).slice(0, visible.length), visible, {});
    expectClose(
      (await read(keysOut)).slice(0, visible.length),
      visible.map((index) => keys[index]),
      {},
    );
  });
});

describeCorpusFile("vrm/VRMMetalKitShaders.metallib", (bytes) => {
  const identity = times(4, (column) => times(4, (row) => Number(row === column)));
  const [lightColor, ambient, facing] = [[2, 1.5, 1], 0.1, 0.6];
  const shade = [0.2, 0.1, 0.3];
  const texels = [
    [255, 128, 0, 255],
    [64, 192, 255, 255],
  ];

  /** MToon with one light: the shade turns into the lit colour as the surface faces it. */
  function expected(base) {
    const lit = (facing + 1) / 2;
    return [
      ...times(3, (channel) => {
        const direct =
          ((shade[channel] + lit * (base[channel] - shade[channel])) * lightColor[channel]) /
          Math.PI;
        return Math.max(direct + ambient * shade[channel], 0.08 * base[channel]);
      }),
      1,
    ];
  }

  test.each([
    ["flags from the material", { fc_useMaterialFlags: true }],
    ["flags from constants", { fc_useMaterialFlags: false, fc_hasBaseColorTexture: true }],
  ])("MToon with %s", async (_, flags) => {
    const library = translator.open(bytes());
    const off = library.describe("mtoon_fragment_v2").constants.map(({ name }) => [name, 0]);
    const host = hostOf(bytes());
    const pipeline = host.renderPipeline({
      vertex: "mtoon_vertex",
      fragment: "mtoon_fragment_v2",
      constants: { ...Object.fromEntries(off), fc_lightCount: 1, ...flags },
      vertexDescriptor: {
        attributes: [
          { format: "float3" },
          { format: "float3", bufferIndex: 9 },
          { format: "float2", offset: 16, bufferIndex: 9 },
          { format: "float4", offset: 32, bufferIndex: 9 },
        ],
        layouts: { 0: { stride: 16 }, 9: { stride: 48 } },
      },
      targets: [{ format: "rgba32float" }],
      primitive: { frontFace: "ccw", cullMode: "back" },
    });

    // A quad that is a third of the picture wide, which each draw moves to its own place.
    const corners = [
      [0, 0],
      [1, 0],
      [1, 1],
      [0, 1],
    ];
    const positions = bufferOf(
      Float32Array.from(corners.flatMap(([u, v]) => [(2 * u) / 3 - 1, 2 * v - 1, 0.5, 0])),
    );
    const attributes = bufferOf(
      Float32Array.from(corners.flatMap((uv) => [0, 0, 1, 0, ...uv, 0, 0, 1, 1, 1, 1])),
    );
    const indices = {
      indexType: "uint16",
      indexBuffer: bufferOf(Uint16Array.of(0, 1, 2, 2, 3, 0)),
      indexCount: 6,
    };
    const image = createTexture(
      gpu,
      { format: "rgba8unorm", size: [2, 1] },
      Uint8Array.from(texels.flat()),
    );
    const target = createTexture(gpu, { format: "rgba32float", size: [6, 1] });
    const draws = [
      { factor: [1, 1, 1, 1], image },
      { factor: [0.5, 0.25, 1, 1], image },
      { factor: [0.9, 0.8, 0.7, 1], image: null },
    ];

    await render(host, [target], (encoder) => {
      encoder.setPipeline(pipeline);
      encoder.setVertexBuffer(positions, 0, 0);
      encoder.setVertexBuffer(attributes, 0, 9);
      encoder.setVertexBytes(0, "hasMorphed");
      encoder.setFragmentSampler({}, 0);
      for (const [index, { factor, image }] of draws.entries()) {
        const uniforms = {
          ...{ viewMatrix: identity, projectionMatrix: identity, normalMatrix: identity },
          modelMatrix: identity.with(3, [(2 * index) / 3, 0, 0, 1]),
          ...{
            lightDirection: [0.8, 0, -facing, 0],
            lightColor: [...lightColor, 1],
            ambientColor: [ambient, ambient, ambient, 0],
          },
          ...{ lightNormalizationFactor: 1, vrmVersion: 1 },
        };
        const material = {
          ...{ baseColorFactor: factor, hasBaseColorTexture: image ? 1 : 0 },
          ...{ shadeColorR: shade[0], shadeColorG: shade[1], shadeColorB: shade[2] },
          ...{ uvScale: 1, textureTransformScaleX: 1, textureTransformScaleY: 1 },
        };
        for (const stage of [encoder.vertex, encoder.fragment]) {
          stage.setBytes(uniforms, 1);
          stage.setBytes(material, 8);
        }
        encoder.setFragmentTexture(image, "baseColorTexture");
        encoder.drawIndexedPrimitives(indices);
      }
    });

    // With the flag as a constant, the last draw samples the unbound texture.
    const withoutImage = flags.fc_useMaterialFlags ? 1 : 0;
    const pixels = draws.flatMap(({ factor, image }) =>
      texels.map((texel) =>
        expected(
          factor.map((value, channel) => value * (image ? texel[channel] / 255 : withoutImage)),
        ),
      ),
    );
    // It shades in half precision.
    expectClose(new Float32Array((await readTexture(gpu, target, 16)).buffer), pixels.flat(), {
      absolute: 2e-3,
    });
  });
});

for (const [file, every] of [
  ["ggml/ggml-llama.metallib", 25],
  ["gsm/GlobalShaders.metallib", 3],
  ["vrm/VRMMetalKitShaders.metallib", 2],
]) {
  describeCorpusFile(file, (bytes) => {
    test("Dawn creates pipelines from a sample of its functions", async () => {
      const library = translator.open(bytes());
      const verdicts = [];
      for (const { name } of library.functions.filter((_, index) => index % every === 0))
        verdicts.push({ name, ...(await tryPipeline(dawn, library, name)) });
      expect(
        verdicts.filter(({ verdict }) => !["created", ...refusalCodes].includes(verdict)),
      ).toEqual([]);
      expect(verdicts.filter(({ verdict }) => verdict === "created").length).toBeGreaterThan(
        0.8 * verdicts.length,
      );
    });
  });
}

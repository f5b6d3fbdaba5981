// The programs of docs/webgpu.md, in Chromium, through the packed package.
import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { afterAll, expect, test } from "@jest/globals";
import {
  background,
  cubeIndices,
  cubeVertices,
  expectTexturedCube,
  height,
  paint,
  projection,
  view,
  width,
} from "../gpu/corpus/indium-scene.js";
import { seeded, times } from "../gpu/support/random.js";
import { workspace } from "../package/support/run.js";
import { inCheckout } from "../package/support/shaders.js";
import { openPage } from "../tools/browser.js";
import { corpusFolder } from "../tools/shader-files.js";
import { describeCorpusFile } from "./support/corpus.js";

const project = workspace({});
let browser;
afterAll(() => browser?.close());

/** Each program becomes a file that is named after its function, with its imports resolved. */
function writePrograms() {
  const { exports } = project.json("package/package.json");
  const resolve = (_, path) => `"/project/package/${exports[`.${path}`].default}"`;
  for (const [, code] of readFileSync(inCheckout("docs/webgpu.md"), "utf8").matchAll(
    /^```js\n(.*?)^```/gms,
  )) {
    const name = /^export async function (\w+)/m.exec(code)?.[1];
    if (name)
      writeFileSync(project.path(`${name}.js`), code.replace(/"metal2vulkan(.*)"/g, resolve));
  }
}

async function page() {
  if (!browser) {
    const run = (command, ...args) =>
      execFileSync(command, args, { cwd: project.folder, encoding: "utf8", stdio: "pipe" });
    run(
      "tar",
      "-xf",
      run("npm", "pack", "--ignore-scripts", inCheckout("")).trim().split("\n").at(-1),
    );
    writePrograms();
    browser = await openPage({ project: project.folder, corpus: corpusFolder }, { webgpu: true });
    await browser.page.evaluate(async () => {
      const device = await (await navigator.gpu.requestAdapter()).requestDevice();
      const { GPUBufferUsage: usage, GPUMapMode } = globalThis;
      device.pushErrorScope("validation");
      Object.assign(globalThis, {
        device,
        fetchBytes: async (file) => (await fetch(`/corpus/${file}`)).arrayBuffer(),
        upload(data) {
          const buffer = device.createBuffer({
            size: data.byteLength,
            usage: usage.STORAGE | usage.INDEX | usage.COPY_DST | usage.COPY_SRC,
          });
          device.queue.writeBuffer(buffer, 0, data);
          return buffer;
        },
        async download(size, Type, copy) {
          const buffer = device.createBuffer({ size, usage: usage.COPY_DST | usage.MAP_READ });
          const commands = device.createCommandEncoder();
          copy(commands, buffer);
          device.queue.submit([commands.finish()]);
          const error = await device.popErrorScope();
          device.pushErrorScope("validation");
          if (error) throw new Error(error.message);
          await buffer.mapAsync(GPUMapMode.READ);
          return [...new Type(buffer.getMappedRange())];
        },
      });
    });
  }
  return browser.page;
}

describeCorpusFile("ggml/ggml-llama.metallib", () => {
  test("the matrix product is exact for small integers", async () => {
    const [m, n, k] = [70, 35, 64];
    const random = seeded(1);
    const [a, b] = [m, n].map((rows) =>
      times(rows * k, () => random.pick([-3, -2, -1, 0, 1, 2, 3])),
    );
    const product = await (
      await page()
    ).evaluate(
      async ({ a, b, m, n, k }) => {
        const { device, fetchBytes, upload, download } = globalThis;
        const { multiply } = await import("/project/multiply.js");
        const buffers = [Float32Array.from(a), Float32Array.from(b), new Float32Array(m * n)].map(
          upload,
        );
        await multiply(device, await fetchBytes("ggml/ggml-llama.metallib"), ...buffers, m, n, k);
        return download(4 * m * n, Float32Array, (commands, to) =>
          commands.copyBufferToBuffer(buffers[2], 0, to, 0, to.size),
        );
      },
      { a, b, m, n, k },
    );
    const dot = (row, column) =>
      times(k, (index) => a[row * k + index] * b[column * k + index]).reduce(
        (sum, term) => sum + term,
        0,
      );
    expect(product).toEqual(times(m * n, (index) => dot(index % m, Math.floor(index / m))));
  });
});

describeCorpusFile("indium/texturing.metallib", () => {
  test("the textured cube is lit, and its letters are upright", async () => {
    const scene = {
      ...{ width, height, background, indices: [...cubeIndices] },
      vertices: cubeVertices.flatMap(({ position, normal, uv }) => [...position, ...normal, ...uv]),
      texels: times(64, (index) => paint(index % 8, index >> 3)).flat(),
      uniforms: {
        modelViewProjectionMatrix: projection,
        modelViewMatrix: view,
        normalMatrix: view.slice(0, 3).map((column) => column.slice(0, 3)),
      },
    };
    const data = await (
      await page()
    ).evaluate(async ({ width, height, background, vertices, indices, texels, uniforms }) => {
      const { device, fetchBytes, upload, download, GPUTextureUsage: usage } = globalThis;
      const { drawCube } = await import("/project/drawCube.js");
      const create = (size, usage) => device.createTexture({ size, format: "rgba8unorm", usage });
      const texture = create([8, 8], usage.TEXTURE_BINDING | usage.COPY_DST);
      device.queue.writeTexture({ texture }, Uint8Array.from(texels), { bytesPerRow: 32 }, [8, 8]);
      const target = create([width, height], usage.RENDER_ATTACHMENT | usage.COPY_SRC);
      const cube = {
        vertices: upload(Float32Array.from(vertices)),
        indices: upload(Uint16Array.from(indices)),
        texture,
        uniforms,
      };
      await drawCube(
        device,
        await fetchBytes("indium/texturing.metallib"),
        cube,
        target,
        background,
      );
      return download(4 * width * height, Uint8Array, (commands, buffer) =>
        commands.copyTextureToBuffer({ texture: target }, { buffer, bytesPerRow: 4 * width }, [
          width,
          height,
        ]),
      );
    }, scene);
    // SwiftShader rounds a vertex to a sixteenth of a pixel on each axis.
    expectTexturedCube({ data }, Math.SQRT2 / 32);
  });
});

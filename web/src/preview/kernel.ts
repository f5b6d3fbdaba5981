// Dispatches a kernel.

import type { Library } from "metal2vulkan";
import { createHost } from "metal2vulkan/webgpu";
import { Inputs } from "./inputs";
import { shapeOf } from "./layout";
import { pictureOfBuffer, pictureOfTexture, tableOf } from "./outputs";
import { chooseView, type Program } from "./program";
import type { Job, Picture, Table } from "./protocol";
import type { Triple } from "./settings";

const threadgroupBytes = 4096;

export function kernelProgram(
  device: GPUDevice,
  library: Library,
  { entry, constants }: Job,
): Program {
  const host = createHost(device, library);
  const pipeline = host.computePipeline(entry.name, { constants });
  const { reflection } = pipeline;
  const position = library
    .describe(entry.name)
    .arguments.find(({ role }) => role === "thread_position_in_grid");
  const axes = shapeOf(position?.typeName ?? "")?.rows ?? 1;
  const hasTextures = reflection.bindings.some(({ kind }) => kind === "texture");

  function defaultGrid(size: number): [threads: Triple, threadgroup: Triple] {
    const most = pipeline.maxTotalThreadsPerThreadgroup;
    if (axes > 1 && most >= 64) return [hasTextures ? [size, size, 1] : [16, 16, 1], [8, 8, 1]];
    return [
      [256, 1, 1],
      [Math.min(64, most), 1, 1],
    ];
  }

  return {
    async run(scene, firstRow, onPlan) {
      const { resources, settings } = scene;
      const defaults = defaultGrid(settings.size);
      const { threads = defaults[0], threadgroup = defaults[1] } = settings;
      const { elements = Math.min(threads[0] * threads[1] * threads[2], 1 << 16) } = settings;

      const commands = device.createCommandEncoder();
      const pass = commands.beginComputePass();
      const encoder = host.computeEncoder(pass);
      encoder.setPipeline(pipeline);
      const inputs = new Inputs(scene, threads, elements);
      inputs.bind(reflection, encoder);
      for (const { name, metalIndex } of reflection.threadgroup?.arguments ?? [])
        encoder.setThreadgroupMemoryLength(
          inputs.number(`${name} bytes`, threadgroupBytes, reflection),
          metalIndex,
        );

      const readers = new Map<string, () => Promise<Picture | Table>>();
      for (const { name, texture } of inputs.writtenTextures)
        readers.set(name, () => pictureOfTexture(resources, texture));
      const written = inputs.buffers.filter((data) => data.written);
      if (written.length > 0)
        readers.set("table of buffers", () => tableOf(resources, inputs.buffers, firstRow));
      for (const data of written)
        readers.set(`${data.name} as an image`, () => pictureOfBuffer(resources, data, threads));
      const views = [...readers.keys()];
      const view = chooseView(views, settings.view);
      const { controls, animated } = inputs;
      const dispatch = {
        threads,
        threadgroup,
        hasTextures,
        ...(inputs.buffers.length > 0 && { elements }),
      };
      onPlan({ controls, animated, dispatch, views, view });

      encoder.dispatchThreads(threads, threadgroup);
      pass.end();
      device.queue.submit([commands.finish()]);
      return view === undefined ? undefined : readers.get(view)?.();
    },
  };
}

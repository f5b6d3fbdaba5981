// Draws with a fragment function, on a full-screen triangle or after a vertex function on a mesh.

import type { StageVariable } from "metal2vulkan";
import { createHost, type RenderPipeline, type VertexDescriptor } from "metal2vulkan/webgpu";
import { allLeavesOf, Inputs } from "./inputs";
import { isReal, shapeOf } from "./layout";
import { meaningOf, Mesh, samplesInPixels } from "./meshes";
import { pictureOfTexture } from "./outputs";
import { chooseView, type Program } from "./program";
import type { Job } from "./protocol";
import { textureUsage } from "./resources";
import type { PreviewSettings } from "./settings";
import { type Located, pairOf, reflect } from "./stages";
import { byteFormats, wordFormats } from "./textures";

const backdrop = [0.07, 0.08, 0.11, 1];
const depthFormat = "depth24plus";
/** Beyond Metal's own slots, so that no function uses it. */
const attributeSlot = 31;
const attributeBytes = 16;
const dataElements = 1 << 14;

const located = (variables: StageVariable[]) =>
  variables.flatMap(({ location, ...rest }) => (location === null ? [] : [{ ...rest, location }]));

function laneTypeOf(type: string): "float" | "uint" | "sint" {
  const shape = shapeOf(type);
  if (!shape || isReal(shape)) return "float";
  return shape.scalar.startsWith("u") || shape.scalar === "bool" ? "uint" : "sint";
}

/** WebGPU insists on a value for each channel, so a result with fewer than four shows its first. */
function targetFormatOf(type: string): GPUTextureFormat {
  return ((shapeOf(type)?.rows ?? 4) < 4 ? wordFormats : byteFormats)[laneTypeOf(type)];
}

/** Each attribute has four lanes of 32 bits, of which the function reads those that it declares. */
function describeVertices(attributes: ReturnType<typeof located>): VertexDescriptor {
  return {
    attributes: Object.fromEntries(
      attributes.map(({ location, type }, index) => [
        location,
        {
          format: `${laneTypeOf(type)}32x4`,
          offset: index * attributeBytes,
          bufferIndex: attributeSlot,
        },
      ]),
    ),
    layouts: { [attributeSlot]: { stride: attributes.length * attributeBytes } },
  };
}

function attributesOf(attributes: ReturnType<typeof located>, mesh: Mesh): Uint8Array<ArrayBuffer> {
  const floats = new Float32Array(4 * attributes.length * mesh.vertexCount);
  attributes.forEach(({ name, type, location }, index) => {
    const meaning = meaningOf(name, shapeOf(type), location === 0);
    for (let vertex = 0; vertex < mesh.vertexCount; vertex++)
      floats.set(mesh.lanes(meaning, vertex), 4 * (vertex * attributes.length + index));
  });
  return new Uint8Array(floats.buffer);
}

/** A function with a matrix shows a solid. One without takes clip space, or pixels if it is told the viewport. */
function guessMesh({ vertex, fragment }: RenderPipeline["reflection"], settings: PreviewSettings) {
  const leaves = allLeavesOf(vertex);
  const turns = leaves.some(({ shape }) => shape.columns === 4);
  const takesPixels = !turns && leaves.some(({ name }) => /viewport|resolution/i.test(name));
  const solid = fragment?.bindings.some(({ kind }) => kind === "texture") ? "cube" : "torus";
  const name = settings.mesh ?? (turns ? solid : takesPixels ? "triangle" : "quad");
  const scale = settings.meshScale ?? (takesPixels ? settings.size / 2 : 1);
  const pixelUvs = settings.pixelUvs ?? (fragment !== undefined && samplesInPixels(fragment));
  return { name, scale, pixelUvs, turns };
}

export function drawProgram(
  device: GPUDevice,
  vertex: Located | undefined,
  fragment: Located,
  job: Job,
): Program {
  const attributes = vertex ? located(reflect(vertex, job).inputs) : [];
  const colors = located(reflect(fragment, job).outputs).filter(({ index }) => !index);
  const formats = Array.from(
    { length: Math.max(0, ...colors.map(({ location }) => location + 1)) },
    (_, at) => {
      const color = colors.find(({ location }) => location === at);
      return color && targetFormatOf(color.type);
    },
  );
  const views = colors.map(({ location }) => `color ${location}`);

  const host = createHost(device, pairOf(vertex, fragment));
  const pipeline = host.renderPipeline({
    vertex: vertex?.name,
    fragment: fragment.name,
    constants: job.constants,
    effect: job.effect,
    vertexDescriptor: describeVertices(attributes),
    targets: formats.map((format) => (format ? { format } : null)),
    depthStencil: { format: depthFormat, depthWriteEnabled: true, depthCompare: "less-equal" },
    primitive: { frontFace: vertex ? "ccw" : "cw" },
  });

  return {
    async run(scene, _firstRow, onPlan) {
      const { resources, settings } = scene;
      const { size } = settings;
      const attachment = (format: GPUTextureFormat, index: number) =>
        resources.keep(["attachment", format, index, size], () =>
          device.createTexture({
            size: [size, size],
            format,
            usage: textureUsage.attachment | (index < 0 ? 0 : textureUsage.copyFrom),
          }),
        );
      const targets = formats.map((format, at) => format && attachment(format, at));
      const commands = device.createCommandEncoder();
      const pass = commands.beginRenderPass({
        colorAttachments: targets.map((target) =>
          target
            ? {
                view: target.createView(),
                clearValue: target.format === "rgba8unorm" ? backdrop : [0, 0, 0, 0],
                loadOp: "clear",
                storeOp: "store",
              }
            : null,
        ),
        depthStencilAttachment: {
          view: attachment(depthFormat, -1).createView(),
          depthClearValue: 1,
          depthLoadOp: "clear",
          depthStoreOp: "discard",
        },
      });
      const encoder = host.renderEncoder(pass);
      encoder.setPipeline(pipeline);

      const choice = vertex && guessMesh(pipeline.reflection, settings);
      const mesh =
        choice &&
        resources.keep(
          ["mesh", choice, size],
          () => new Mesh(choice.name, choice.scale, choice.pixelUvs ? size : 1),
        );
      if (mesh && attributes.length > 0) {
        const vertices = resources.keep(["attributes", mesh.key, attributes], () =>
          resources.upload(attributesOf(attributes, mesh)),
        );
        encoder.setVertexBuffer(vertices, 0, attributeSlot);
      }
      const inputs = new Inputs(scene, [size, size, 1], dataElements);
      inputs.bind(pipeline.reflection.vertex, encoder.vertex, mesh);
      if (pipeline.reflection.fragment) inputs.bind(pipeline.reflection.fragment, encoder.fragment);
      const view = chooseView(views, settings.view);
      onPlan({ controls: inputs.controls, animated: inputs.animated, mesh: choice, views, view });

      encoder.drawPrimitives({ vertexCount: mesh?.vertexCount ?? 3 });
      pass.end();
      device.queue.submit([commands.finish()]);
      const shown = targets.find((_, at) => view === `color ${at}`);
      return shown && pictureOfTexture(resources, shown);
    },
  };
}

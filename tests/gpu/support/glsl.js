import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

const glslangStages = { kernel: "comp", vertex: "vert", fragment: "frag" };

export const requiring = (requirements) => ({
  requires: {
    features: [],
    extensions: [],
    properties: [],
    limits: {},
    subgroupSize: null,
    ...requirements,
  },
});

export const bufferBinding = (metalIndex, rest) => ({
  name: `buffer${metalIndex}`,
  kind: "buffer",
  descriptorType: "storage_buffer",
  metalIndex,
  set: 0,
  binding: metalIndex,
  count: 1,
  minSize: 4,
  alignment: 4,
  ...rest,
});

export const textureBinding = (metalIndex, shape, rest) => ({
  name: `texture${metalIndex}`,
  kind: "texture",
  descriptorType: "sampled_image",
  metalIndex,
  set: 0,
  binding: 32 + metalIndex,
  count: 1,
  shape: { dimension: "2d", arrayed: false, multisampled: false, depth: false, ...shape },
  sampleType: "float",
  ...rest,
});

export const samplerBinding = (metalIndex, state = null) => ({
  name: "sampler",
  kind: "sampler",
  descriptorType: "sampler",
  metalIndex,
  set: 0,
  binding: state ? 176 : 160 + metalIndex,
  count: 1,
  state,
});

/** A module from glslang with a reflection to match, so that the harness is tested by itself. */
export function glsl(stage, source, reflection) {
  const folder = mkdtempSync(join(tmpdir(), "metal2vulkan-glsl-"));
  try {
    const output = join(folder, "module.spv");
    const flags = ["--stdin", "-S", glslangStages[stage], "--target-env", "vulkan1.2"];
    execFileSync("glslang", [...flags, "-o", output], {
      input: `#version 460\n${source}`,
      stdio: "pipe",
    });
    return {
      code: new Uint32Array(Uint8Array.from(readFileSync(output)).buffer),
      reflection: {
        schemaVersion: 1,
        stage,
        entryPoint: "main",
        bindings: [],
        inputs: [],
        outputs: [],
        constants: [],
        pushConstants: [],
        threadgroup: { size: [1, 1, 1], memory: 0, arguments: [] },
        ...requiring({}),
        ...reflection,
      },
    };
  } finally {
    rmSync(folder, { recursive: true });
  }
}

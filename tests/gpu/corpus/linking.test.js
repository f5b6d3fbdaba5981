import { writeFileSync } from "node:fs";
import { basename } from "node:path";
import { expect, test } from "@jest/globals";
import { describeCorpus, openCorpus } from "../support/corpus.js";
import { draw } from "../support/harness.js";
import { outputPath } from "../support/paths.js";
import { seeded } from "../support/random.js";
import { anyArguments, attachmentsFor, vertexDescriptorFor } from "./any-state.js";
import { riveWords } from "./rive-words.js";

const [size, vertices, seeds] = [16, 12, 24];

/** Each pair that matches by name, translated apart and linked. */
function* pairsOf(library) {
  const ofStage = (wanted) =>
    library.functions
      .filter(({ stage }) => stage === wanted)
      .map(({ name }) => library.translate(name));
  const fragments = ofStage("fragment");
  for (const vertex of ofStage("vertex")) {
    const written = vertex.reflection.outputs.map(({ key, type }) => `${type} ${key}`);
    const isWritten = ({ key, type }) => !key || written.includes(`${type} ${key}`);
    for (const fragment of fragments.filter(({ reflection }) =>
      reflection.inputs.every(isWritten),
    )) {
      const names = { vertex: vertex.reflection.name, fragment: fragment.reflection.name };
      yield { names, apart: { vertex, fragment }, linked: library.link(names) };
    }
  }
}

/** The attachments' values, with arguments that are made for the modules `apart`. */
async function picture(modules, apart, seed, words) {
  const stage = (name) => ({
    ...modules[name],
    ...anyArguments(apart[name].reflection, vertices, seeded(seed), words),
  });
  const { colors, depth } = attachmentsFor(apart.fragment.reflection, size);
  await draw({
    vertex: stage("vertex"),
    fragment: stage("fragment"),
    ...vertexDescriptorFor(apart.vertex.reflection),
    colors,
    depth,
    primitive: seed % 2 ? "point" : "triangle",
    count: vertices,
  });
  const targets = Object.values(colors);
  const isChanged = ({ texture, clear }) =>
    texture.data.some((value) => value !== [clear].flat()[0]);
  return {
    values: [...targets, depth].map(({ texture }) => [...texture.data]),
    isDrawn: targets.length > 0 ? targets.some(isChanged) : isChanged(depth),
  };
}

function addSizes(totals, { vertex, fragment }) {
  const count = (name, amount) => (totals[name] = (totals[name] ?? 0) + amount);
  count("vertexBytes", vertex.code.byteLength);
  count("fragmentBytes", fragment.code.byteLength);
  count("varyings", vertex.reflection.outputs.filter(({ key }) => key).length);
  count("attributes", vertex.reflection.inputs.filter(({ builtin }) => !builtin).length);
  count("bindings", vertex.reflection.bindings.length + fragment.reflection.bindings.length);
}

for (const file of [
  "gfx/gfx-shaders-ios.metallib",
  "gfx/gfx-shaders-macos.metallib",
  "rive/draw.air",
  "rive/rive_pls_ios.metallib",
  "rive/rive_pls_macosx.metallib",
  "rive/yup_RenderShader_data.metallib",
  "vrm/GLTFMetalKitShaders.metallib",
  "vrm/VRMMetalKitShaders.metallib",
])
  describeCorpus(file, () => {
    test("each pair that matches by name draws the same linked and unlinked", async () => {
      const totals = { pairs: 0, apart: {}, linked: {} };
      const words = file.startsWith("rive/") ? riveWords : {};
      const blank = [];
      const lastSeeds = {};
      for (const { names, apart, linked } of pairsOf(openCorpus(file))) {
        let [seed, expected] = [lastSeeds[names.vertex] ?? 0];
        for (const end = seed + seeds; seed < end; seed++) {
          expected = await picture(apart, apart, seed, words);
          if (expected.isDrawn) break;
        }
        if (expected.isDrawn) {
          lastSeeds[names.vertex] = seed;
          expect({ names, ...(await picture(linked, apart, seed, words)) }).toEqual({
            names,
            ...expected,
          });
        } else {
          blank.push(names);
        }
        totals.pairs++;
        addSizes(totals.apart, apart);
        addSizes(totals.linked, linked);
      }
      writeFileSync(outputPath(`linking-${basename(file)}.json`), JSON.stringify(totals));
      expect(blank).toEqual([]);
      expect(totals.pairs).toBeGreaterThan(0);
    }, 600_000);
  });

import { existsSync } from "node:fs";
import { expect, test } from "@jest/globals";
import { corpusFolder, shaderFiles } from "../../tools/shader-files.js";
import { describeCorpus, openCorpus } from "../support/corpus.js";
import { dispatch, draw } from "../support/harness.js";
import { attachmentsFor, vertexDescriptorFor } from "./any-state.js";

function isGraphics(library, { name, stage }) {
  if (stage !== "kernel") return stage === "vertex" || stage === "fragment";
  return library
    .describe(name)
    .arguments.some(({ role }) => /^(texture|indirect_buffer)$/.test(role));
}

async function createPipeline(library, { name, stage }) {
  const module = library.translate(name);
  if (stage === "kernel") return dispatch(module, { compileOnly: true });
  const [vertex, fragment] =
    stage === "vertex" ? [module] : [library.translate(name, { passthrough: true }), module];
  return draw({
    vertex,
    fragment,
    ...vertexDescriptorFor(vertex.reflection),
    ...attachmentsFor(fragment?.reflection ?? {}, 1),
    compileOnly: true,
  });
}

describeCorpus(".", () => {
  const files = existsSync(corpusFolder) ? shaderFiles(corpusFolder) : [{ project: "none" }];

  test.each([...Map.groupBy(files, ({ project }) => project)])(
    "each function of %s that draws or takes a texture has a pipeline",
    async (_, own) => {
      const failures = [];
      for (const { name: file } of own) {
        const library = openCorpus(file);
        for (const info of library.functions.filter((it) => isGraphics(library, it))) {
          await createPipeline(library, info).catch(({ message }) =>
            failures.push(`${file} ${info.name}: ${message}`),
          );
        }
      }
      expect(failures).toEqual([]);
    },
  );
});

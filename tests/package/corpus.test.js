import { existsSync } from "node:fs";
import { beforeAll, describe, expect, test } from "@jest/globals";
import { corpusFolder, shaderFiles } from "../tools/shader-files.js";
import { survey } from "../tools/survey.js";
import { refusedKernels } from "./refused-kernels.js";
import { schemaErrors } from "./support/schema.js";

const present = existsSync(corpusFolder);
if (!present) console.warn(`Skipping the corpus: ${corpusFolder} (METAL2VULKAN_CORPUS) is absent.`);

(present ? describe : describe.skip)("the corpus of real shaders", () => {
  const nonconforming = [];
  let results;
  beforeAll(async () => {
    const onTranslated = ({ reflection }, where) => {
      const errors = schemaErrors(reflection);
      if (errors.length > 0) nonconforming.push({ where, errors });
    };
    results = await survey(shaderFiles(corpusFolder), { onTranslated });
  }, 900_000);

  test("every stage and effect translates, but for the kernels that are listed with a reason", () => {
    const isCallee = ({ stage, entry }) =>
      ["export", "intersection"].includes(stage) || (stage === "extern" && entry.startsWith("_Z"));
    const refused = results
      .filter((result) => !isCallee(result) && result.outcome !== "translated")
      .map(({ file, entry, diagnostic }) => [file, entry, diagnostic.code].join(" "));
    expect(refused.sort()).toEqual(refusedKernels.map((row) => row.slice(0, 3).join(" ")).sort());
  });

  test("nothing crashes or hangs", () => {
    expect(results.filter(({ outcome }) => ["crashed", "hung"].includes(outcome))).toEqual([]);
  });

  test("every refusal names a feature, and none is a fault of the reader or the translator", () => {
    const isFault = ({ code }) => /^(invalid|internal)-/.test(code);
    expect(results.filter(({ diagnostic }) => diagnostic && isFault(diagnostic))).toEqual([]);
  });

  test("every reflection follows the schema", () => {
    expect(nonconforming.slice(0, 3)).toEqual([]);
  });
});

import { existsSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { describe } from "@jest/globals";
import { translator } from "./translate.js";

const folder = process.env.METAL2VULKAN_CORPUS ?? join(homedir(), ".cache/metal2vulkan/corpus");

const libraries = new Map();

export const readCorpus = (file) => readFileSync(join(folder, file));

export function openCorpus(file) {
  if (!libraries.has(file)) libraries.set(file, translator.open(readCorpus(file)));
  return libraries.get(file);
}

/** Tests of one corpus file or folder, skipped with a message without it. `body` gets a file's `translate`. */
export function describeCorpus(file, body) {
  const path = join(folder, file);
  const translate = (name, options) => openCorpus(file).translate(name, options);
  if (existsSync(path)) return describe(file, () => body(translate));
  process.stderr.write(`Skipping the tests of ${file}: it is not in ${folder}\n`);
  return describe.skip(file, () => body(translate));
}

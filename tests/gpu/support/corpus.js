import { existsSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { describe } from "@jest/globals";
import { translator } from "./translate.js";

const folder = process.env.METAL2VULKAN_CORPUS ?? join(homedir(), ".cache/metal2vulkan/corpus");

/** Tests of one corpus file, skipped with a message without it. `body` gets its `translate`. */
export function describeCorpus(file, body) {
  const path = join(folder, file);
  let library;
  const translate = (name, options) =>
    (library ??= translator.open(readFileSync(path))).translate(name, options);
  if (existsSync(path)) return describe(file, () => body(translate));
  process.stderr.write(`Skipping the tests of ${file}: it is not in ${folder}\n`);
  return describe.skip(file, () => body(translate));
}

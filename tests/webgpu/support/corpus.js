import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe } from "@jest/globals";
import { corpusFolder } from "../../tools/shader-files.js";

/** Tests of one corpus file, skipped with a message without it. `body` gets a way to read it. */
export function describeCorpusFile(file, body) {
  const path = join(corpusFolder, file);
  if (!existsSync(path))
    process.stderr.write(`Skipping the tests of ${file}: it is not in ${corpusFolder}\n`);
  (existsSync(path) ? describe : describe.skip)(file, () => body(() => readFileSync(path)));
}

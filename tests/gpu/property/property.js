import { rmSync, writeFileSync } from "node:fs";
import { test } from "@jest/globals";
import { outputPath } from "../support/paths.js";
import { seeded, times } from "../support/random.js";

const firstSeed = Number(process.env.METAL2VULKAN_SEED ?? 1);
const cases = Number(process.env.METAL2VULKAN_CASES ?? 30);

/**
 * One test a seed. `generate` makes a program with a `source`, and `check` runs it. The source is
 * on disk while it runs, so it stays there after a failure, a crash or a hang.
 */
export function property(name, generate, check) {
  test.each(times(cases, (index) => firstSeed + index))(`${name}, seed %i`, async (seed) => {
    const program = generate(seeded(seed));
    const path = outputPath(`${name}-${seed}.ll`);
    writeFileSync(path, program.source);
    try {
      await check(program);
    } catch (error) {
      const again = `METAL2VULKAN_SEED=${seed} METAL2VULKAN_CASES=1`;
      throw new Error(`${again} fails with ${path}\n${error.message}`, { cause: error });
    }
    rmSync(path);
  });
}

import { spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import { isDeepStrictEqual } from "node:util";
import { createTranslator, TranslationError } from "metal2vulkan/worker";
import { mapInLanes } from "../../dist/worker/lanes.js";
import { seeded } from "../gpu/support/random.js";

const witnessText = readFileSync(new URL("../../examples/saxpy.ll", import.meta.url), "utf8");

/** Each takes a copy of the file, a place in it and a length. */
const damages = {
  flip: (bytes, at, _, random) => void (bytes[at] ^= 1 << random.int(0, 7)),
  scatter(bytes, _, length, random) {
    for (let n = 0; n <= length % 8; n++)
      bytes[random.int(0, bytes.length - 1)] = random.int(0, 255);
  },
  fill: (bytes, at, length, random) =>
    void bytes.subarray(at, at + length).fill(random.pick([0, 0xff])),
  repeat: (bytes, at, length, random) =>
    void bytes.copyWithin(random.int(0, bytes.length - 1), at, at + length),
  remove: (bytes, at, length) =>
    Buffer.concat([bytes.subarray(0, at), bytes.subarray(at + length)]),
  truncate: (bytes, at) => bytes.subarray(0, at),
};

/** A flipped bit most often gets past the readers, into the translator. */
const kinds = [...Object.keys(damages), ...Array(4).fill("flip")];

/** The damaged file that a seed stands for. */
export function corruption(files, seed) {
  const random = seeded(seed);
  const { name, bytes: original } = random.pick(files);
  const bytes = Buffer.from(original);
  const [at, length] = [random.int(0, bytes.length - 1), random.int(1, 32)];
  const changed = damages[random.pick(kinds)](bytes, at, length, random) ?? bytes;
  return { file: name, bytes: changed };
}

/** Translates every function. Gives the modules, and the diagnostics of what was refused. */
async function translateWhole(translator, bytes, checkHashes, options) {
  let library;
  try {
    library = await translator.open(bytes, { checkHashes });
    const results = await library.translateAll(undefined, options);
    const errors = results.flatMap(({ ok, diagnostics }) => (ok ? [] : diagnostics.slice(0, 1)));
    return { modules: results.flatMap(({ code }) => (code ? [code] : [])), errors };
  } catch (error) {
    if (!(error instanceof TranslationError)) throw error;
    return { modules: [], errors: error.diagnostics };
  } finally {
    library?.close();
  }
}

/** The most telling of a file's refusals. */
function worstOf(errors) {
  const grave = ["timed-out", "internal-error", "crashed"];
  return (
    grave.map((code) => errors.find((error) => error.code === code)).find(Boolean) ?? errors[0]
  );
}

/**
 * Runs each seed's file with hashes checked and unchecked, and gives `{seed, file, checkHashes,
 * outcome, message, fault}` for each run. A fault is an exception that is no diagnostic, a module
 * that the native spirv-val rejects, or a change in what a good library gives afterwards.
 */
export async function tryCorruptions(files, { cases, seed: first = 1, options = {}, ...settings }) {
  const seeds = Array.from({ length: cases }, (_, index) => first + index);
  const accepted = new Set();
  const rejectionOf = (code) => {
    if (typeof code === "string") return undefined;
    const input = Buffer.from(code.buffer);
    const key = createHash("sha256").update(input).digest("hex");
    if (accepted.has(key)) return undefined;
    const run = spawnSync("spirv-val", ["--target-env", "vulkan1.2", "-"], { input });
    if (run.error) throw run.error;
    if (run.status !== 0) return `spirv-val: ${run.stderr}`;
    accepted.add(key);
  };

  // One worker to a lane, so that the good library is translated where the damaged one was.
  const lanes = [];
  const idle = [];
  const addLane = async () => {
    const translator = await createTranslator({ jobs: 1, timeLimit: settings.timeLimit });
    lanes.push(translator);
    const witness = await translator.open(witnessText);
    return { translator, witness, expected: await witness.translate("saxpy") };
  };
  const tryOne = async ({ translator, witness, expected }, bytes, checkHashes) => {
    try {
      const { modules, errors } = await translateWhole(translator, bytes, checkHashes, options);
      const { code: outcome = "translated", message } = worstOf(errors) ?? {};
      const isSame = isDeepStrictEqual(await witness.translate("saxpy"), expected);
      const fault = isSame ? modules.map(rejectionOf).find(Boolean) : "the next result is wrong";
      return { outcome, message, fault };
    } catch (error) {
      return { outcome: "exception", fault: String(error) };
    }
  };
  try {
    const results = await mapInLanes(
      seeds,
      settings.jobs ?? availableParallelism(),
      async (seed) => {
        const lane = idle.pop() ?? (await addLane());
        const { file, bytes } = corruption(files, seed);
        const own = [];
        for (const checkHashes of [true, false]) {
          own.push({ seed, file, checkHashes, ...(await tryOne(lane, bytes, checkHashes)) });
        }
        idle.push(lane);
        return own;
      },
    );
    return results.flat();
  } finally {
    for (const translator of lanes) translator.close();
  }
}

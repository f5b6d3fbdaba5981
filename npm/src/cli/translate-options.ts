import type { TranslateOptions } from "../options.js";
import type { TranslateFlags } from "./arguments.js";
import { failure, refusalOf } from "./failure.js";
import { isObject, readJsonObject } from "./input.js";
import type { Selection } from "./selection.js";

function effectOf(flags: TranslateFlags): object | undefined {
  const given = Object.entries({
    scale: flags.effectScale,
    fill: flags.effectFill,
    images: flags.effectImage,
    destination: flags.effectDestination ? undefined : false,
  }).filter(([, value]) => value !== undefined);
  return given.length > 0 ? Object.fromEntries(given) : undefined;
}

/** The files that every input's translation depends on. */
export function settingsFiles({ options, profile, library = [] }: TranslateFlags): string[] {
  return [options, profile, ...library].filter((path) => path !== undefined);
}

/** The flags over the `--options` file. The core checks the result. */
export async function readOptions(
  flags: TranslateFlags,
  outputTarget: string | undefined,
): Promise<TranslateOptions> {
  const options = flags.options === undefined ? {} : await readJsonObject(flags.options);
  const fromFlags = {
    target: flags.target ?? options.target ?? outputTarget,
    constants: flags.constant,
    unsetConstants: flags.unsetConstants,
    threadgroupSize: flags.threadgroupSize,
    threadgroupMemory: flags.threadgroupMemory,
    exactGrid: flags.exactGrid,
    dispatchBase: flags.dispatchBase,
    unalignedBuffers: flags.unalignedBuffers,
    uniformBuffers: flags.uniformBuffers,
    pixelCoordinateSamplers: flags.pixelCoordinateSamplers,
    textureFormats: flags.textureFormat,
    sampleCount: flags.sampleCount,
    tessellation: flags.tessellation,
    tileSize: flags.tileSize,
    imageblockAttachments: flags.imageblockAttachments,
    payloadLength: flags.payloadLength,
    perPrimitive: flags.perPrimitive,
    explicitLoopSamples: flags.explicitLoopSamples,
    passthrough: flags.stage === "passthrough" || undefined,
    wordAccess: flags.wordAccess,
    linkedFunctions: flags.linkedFunction,
    effect: effectOf(flags),
    subgroupSize: flags.subgroupSize,
    roundsToNearest: flags.roundsToNearest,
    profile: flags.profile === undefined ? undefined : await readJsonObject(flags.profile),
    flipY: flags.flipY ? undefined : false,
    validate: flags.validate ? undefined : false,
  };
  for (const [key, value] of Object.entries(fromFlags)) {
    if (value === undefined) continue;
    const earlier = options[key];
    const merge = key !== "profile" && isObject(earlier) && isObject(value);
    options[key] = merge ? { ...earlier, ...value } : value;
  }
  // A worker would take these for itself, and the core could not refuse them.
  for (const key of ["signal", "timeLimit"].filter((name) => name in options)) {
    throw failure("invalid-option", `${key} is not an option here`, "give --timeout SECONDS");
  }
  return options;
}

/** A constant that no selected function declares is a slip, and would otherwise change nothing. */
export async function checkConstantNames(
  options: TranslateOptions,
  inputs: readonly Selection[],
): Promise<void> {
  const unknown = new Set(isObject(options.constants) ? Object.keys(options.constants) : []);
  const declared = new Set<string>();
  let allRead = true;
  const functions = inputs.flatMap(({ library, selected }) =>
    selected.map((info) => ({ library, info })),
  );
  for (const { library, info } of functions) {
    if (unknown.size === 0) return;
    try {
      for (const { name, index } of (await library.describe(info.name)).constants) {
        declared.add(name);
        unknown.delete(name);
        unknown.delete(String(index));
      }
    } catch (error) {
      // This function may be the one. Translating it reports why it cannot be read.
      refusalOf(error);
      allRead = false;
    }
  }
  if (unknown.size === 0 || !allRead) return;

  const shown = [...declared].slice(0, 12);
  const more = declared.size > shown.length ? ' and more, which "metal2vulkan inspect" lists' : "";
  throw failure(
    "invalid-option",
    `no selected function declares the constant ${[...unknown].join(", ")}`,
    declared.size > 0 ? `the constants are ${shown.join(", ")}${more}` : "they declare none",
  );
}

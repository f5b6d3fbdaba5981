import { type BigIntStats, fstatSync, statSync } from "node:fs";
import { extname, join, parse, resolve, sep } from "node:path";
import type { FunctionInfo } from "../library.js";
import type { TranslateFlags } from "./arguments.js";
import { usageError } from "./failure.js";
import { fileStems, foldName } from "./file-names.js";
import { type InputFile, seemsCompiledMetal } from "./input-files.js";
import type { Selection } from "./selection.js";

/** Where one function goes. `-` is standard output. */
export interface Destination {
  input: Selection;
  info: FunctionInfo;
  code: string;
  reflection: string | undefined;
}

export interface Output {
  path: string;
  isFolder: boolean;
  /** Ends the name of each input's own folder. */
  suffix?: string;
}

const extensions = new Map([
  ["spirv", ".spv"],
  ["spvasm", ".spvasm"],
  ["wgsl", ".wgsl"],
  ["ir", ".ir"],
]);

/** MSL source counts too, so that it is never written over. */
const seemsMetal = (path: string): boolean =>
  extname(path).toLowerCase() === ".metal" || seemsCompiledMetal(path);

/** Undefined for a path that cannot be looked at; writing to it then gives the reason. */
function look(path: string): BigIntStats | undefined {
  const options = { bigint: true, throwIfNoEntry: false } as const;
  try {
    return path === "-" ? fstatSync(0, options) : statSync(path, options);
  } catch {
    return undefined;
  }
}

/**
 * Of two arguments the second is the output, unless it is a Metal file. Beside `-o` it is an input,
 * unless it is named like an output.
 */
export function splitArguments(
  paths: string[],
  flags: TranslateFlags,
): { inputs: string[]; outputFile?: string } {
  const last = paths.at(-1) ?? "";
  const namedLikeOutput = [...extensions.values()].includes(extname(last).toLowerCase());
  const isOutput =
    paths.length === 2 && (flags.output === undefined ? !seemsMetal(last) : namedLikeOutput);
  return isOutput ? { inputs: paths.slice(0, 1), outputFile: last } : { inputs: paths };
}

export function chooseOutput(
  [first]: readonly InputFile[],
  outputFile: string | undefined,
  flags: TranslateFlags,
): Output {
  if (outputFile !== undefined && flags.output !== undefined) {
    throw usageError(
      `both ${outputFile} and ${flags.output} are given as the output`,
      "give one input and one output",
    );
  }
  const { path: input = "-", subfolder } = first ?? {};
  const given = outputFile ?? flags.output;
  if (subfolder && given === undefined) return { path: "./", isFolder: true, suffix: ".out" };
  const path = given ?? (input === "-" ? "-" : `${parse(input).name}.out/`);
  if (path === "-") return { path, isFolder: false };
  if (path.endsWith("/") || path.endsWith(sep)) return { path, isFolder: true };
  if (extname(path).toLowerCase() === ".json") {
    throw usageError(
      `the output ${path} is named like a reflection`,
      "name the code's file there, and the reflection's with --emit-meta",
    );
  }
  const looksLikeFolder = (outputFile === undefined || Boolean(subfolder)) && extname(path) === "";
  return { path, isFolder: look(path)?.isDirectory() ?? looksLikeFolder };
}

export function targetOf({ path, isFolder }: Output): string | undefined {
  const extension = isFolder ? "" : extname(path).toLowerCase();
  return [...extensions].find((pair) => pair[1] === extension)?.[0];
}

export function filesIn(folder: string, stem: string, target: string) {
  return {
    code: join(folder, stem + (extensions.get(target) ?? "")),
    reflection: join(folder, `${stem}.json`),
  };
}

export async function planDestinations(
  output: Output,
  inputs: readonly Selection[],
  target: string,
  flags: TranslateFlags,
): Promise<Destination[]> {
  const count = inputs.reduce((sum, { selected }) => sum + selected.length, 0);
  if (count > 1 && (!output.isFolder || flags.emitMeta !== undefined)) {
    const single = output.isFolder ? "--emit-meta" : output.path.replace(/^-$/, "standard output");
    throw usageError(
      `${count} functions are selected, but ${single} takes one`,
      "choose it with --entry NAME, or write all of them with -o FOLDER/ alone",
    );
  }
  // The fragment function's own files may be in the same folder.
  const suffix = flags.stage === "passthrough" ? ".passthrough" : "";
  const plan: Destination[] = [];
  for (const input of inputs) {
    const folder = join(output.path, input.subfolder + (output.suffix ?? ""));
    // From the whole library, so that a function's file does not depend on the selection.
    const names = output.isFolder ? input.library.functions.map(({ name }) => name) : [];
    const stems = await fileStems(names, suffix);
    for (const info of input.selected) {
      const stem = stems.get(info.name);
      const { code, reflection } =
        stem === undefined
          ? { code: output.path, reflection: undefined }
          : filesIn(folder, stem, target);
      plan.push({ input, info, code, reflection: flags.emitMeta ?? reflection });
    }
  }
  return plan;
}

/** Refuses paths that would destroy an input or one another. */
export function checkPaths(paths: readonly string[], inputs: readonly string[]): void {
  const identity = (file?: BigIntStats) => [file?.dev, file?.ino].join();
  const sources = new Set(inputs.map(look).map(identity));
  const seen = new Set<string>();
  for (const path of paths.filter((candidate) => candidate !== "-")) {
    const file = look(path);
    if (file?.isFile() && sources.has(identity(file))) {
      throw usageError(`writing ${path} would overwrite an input`, "choose another output");
    }
    if (seemsMetal(path)) {
      throw usageError(
        `the output ${path} is a Metal file, or is named like one`,
        "write to a folder or a .spv file",
      );
    }
    const key = foldName(resolve(path));
    if (seen.has(key) && (file?.isFile() ?? true)) {
      throw usageError(`${path} would be written twice`, "give each output a place of its own");
    }
    seen.add(key);
  }
}

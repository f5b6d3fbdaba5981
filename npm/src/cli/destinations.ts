import { type BigIntStats, fstatSync, statSync } from "node:fs";
import { extname, join, parse, resolve, sep } from "node:path";
import type { FunctionInfo } from "../library.js";
import type { TranslateFlags } from "./arguments.js";
import { usageError } from "./failure.js";
import { fileStems, foldName } from "./file-names.js";
import type { Selection } from "./input.js";

/** Where one function goes. `-` is standard output. */
export interface Destination {
  info: FunctionInfo;
  code: string;
  reflection: string | undefined;
}

export interface Output {
  path: string;
  isFolder: boolean;
}

const extensions = new Map([
  ["spirv", ".spv"],
  ["spvasm", ".spvasm"],
  ["wgsl", ".wgsl"],
  ["ir", ".ir"],
]);

const metalExtensions = [".metallib", ".mtlb", ".air", ".bc", ".ll", ".metal"];

/** Undefined for a path that cannot be looked at; writing to it then gives the reason. */
function look(path: string): BigIntStats | undefined {
  try {
    return path === "-" ? fstatSync(0, { bigint: true }) : statSync(path, { bigint: true });
  } catch {
    return undefined;
  }
}

export function chooseOutput(
  input: string,
  outputFile: string | undefined,
  flags: TranslateFlags,
): Output {
  if (outputFile !== undefined && flags.output !== undefined) {
    throw usageError(
      `both ${outputFile} and ${flags.output} are given as the output`,
      "give one input and one output",
    );
  }
  const path = outputFile ?? flags.output ?? (input === "-" ? "-" : `${parse(input).name}.out/`);
  if (path === "-") return { path, isFolder: false };
  if (path.endsWith("/") || path.endsWith(sep)) return { path, isFolder: true };
  if (extname(path).toLowerCase() === ".json") {
    throw usageError(
      `the output ${path} is named like a reflection`,
      "name the code's file there, and the reflection's with --emit-meta",
    );
  }
  const looksLikeFolder = outputFile === undefined && extname(path) === "";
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
  { all, selected }: Selection,
  target: string,
  flags: TranslateFlags,
): Promise<Destination[]> {
  if (selected.length > 1 && (!output.isFolder || flags.emitMeta !== undefined)) {
    const single = output.isFolder ? "--emit-meta" : output.path.replace(/^-$/, "standard output");
    throw usageError(
      `${selected.length} functions are selected, but ${single} takes one`,
      "choose it with --entry NAME, or write all of them with -o FOLDER/ alone",
    );
  }
  // From the whole library, so that a function's file does not depend on the selection.
  const stems = await fileStems(output.isFolder ? all.map(({ name }) => name) : []);
  return selected.map((info) => {
    const stem = stems.get(info.name);
    if (stem === undefined) return { info, code: output.path, reflection: flags.emitMeta };
    // The fragment function's own files may be in the same folder.
    const suffix = flags.stage === "passthrough" ? ".passthrough" : "";
    const { code, reflection } = filesIn(output.path, stem + suffix, target);
    return { info, code, reflection: flags.emitMeta ?? reflection };
  });
}

/** Refuses paths that would destroy an input or one another. */
export function checkPaths(paths: readonly string[], inputs: readonly string[]): void {
  const sources = inputs.map(look);
  const seen = new Set<string>();
  for (const path of paths.filter((candidate) => candidate !== "-")) {
    const file = look(path);
    if (
      file?.isFile() &&
      sources.some((other) => other?.ino === file.ino && other.dev === file.dev)
    ) {
      throw usageError(`writing ${path} would overwrite an input`, "choose another output");
    }
    // `metal2vulkan *.metallib` makes the second library the output.
    if (metalExtensions.includes(extname(path).toLowerCase())) {
      throw usageError(
        `the output ${path} is named like a Metal file`,
        "translate one input at a time, to a folder or a .spv file",
      );
    }
    const key = foldName(resolve(path));
    if (seen.has(key) && (file?.isFile() ?? true)) {
      throw usageError(`${path} would be written twice`, "give --emit-meta a file of its own");
    }
    seen.add(key);
  }
}

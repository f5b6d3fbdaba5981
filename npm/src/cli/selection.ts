import type { Diagnostic } from "../diagnostic.js";
import type { FunctionInfo } from "../library.js";
import { mapInLanes } from "../worker/lanes.js";
import type { AsyncLibrary } from "../worker/library.js";
import type { AsyncTranslator } from "../worker/translator.js";
import type { CommonFlags } from "./arguments.js";
import { failure, refusalOf, usageError } from "./failure.js";
import type { InputFile } from "./input-files.js";
import { openLibrary } from "./input.js";

/** An input that has opened, with the functions that the flags ask for. */
export interface Selection extends InputFile {
  library: AsyncLibrary;
  selected: FunctionInfo[];
}

export interface RefusedInput extends InputFile {
  diagnostics: Diagnostic[];
}

export type OpenedInput = Selection | RefusedInput;

export const isSelection = (input: OpenedInput): input is Selection => "library" in input;

const stageAliases = new Map([
  ["compute", "kernel"],
  ["passthrough", "fragment"],
]);

export const namesOf = (flags: CommonFlags) =>
  new Set([...(flags.entry ?? []), ...(flags.function ?? [])]);
const stageOf = (flags: CommonFlags) => stageAliases.get(flags.stage) ?? flags.stage;

/** An effect is listed as a visible or an extern function, and becomes a fragment function. */
function hasStage(info: FunctionInfo, stage: string): boolean {
  const mayBeEffect =
    info.stage === "visible" || (info.stage === "extern" && !info.name.startsWith("_Z"));
  return stage === "auto" || stage === (mayBeEffect ? "fragment" : info.stage);
}

function select({ functions }: AsyncLibrary, flags: CommonFlags): FunctionInfo[] {
  const [names, stage] = [namesOf(flags), stageOf(flags)];
  return functions
    .filter((info) => names.size === 0 || names.has(info.name))
    .filter((info) => hasStage(info, stage));
}

/** A name or a stage that selects nothing in any input is a slip. */
async function checkSelection(inputs: readonly Selection[], flags: CommonFlags): Promise<void> {
  const only = inputs.length === 1 ? inputs[0] : undefined;
  const all = inputs.flatMap(({ library }) => library.functions);
  const selected = new Set(inputs.flatMap((input) => input.selected.map(({ name }) => name)));
  const stage = stageOf(flags);
  const hint = '"metal2vulkan inspect" lists them all';
  for (const name of namesOf(flags)) {
    if (selected.has(name)) continue;
    const other = all.find((info) => info.name === name);
    if (other) {
      throw usageError(`the stage of ${name} is ${other.stage}, not ${stage}`, "leave out --stage");
    }
    // The core refuses the name, and says which ones there are.
    await only?.library.describe(name);
    throw failure("unknown-function", `no input has a function '${name}'`, hint);
  }
  if (selected.size === 0 && stage !== "auto") {
    throw usageError(`${only ? `${only.path} has no` : "no input has a"} ${stage} function`, hint);
  }
}

/** Opens the inputs for as long as `action` runs. One that is refused does not stop the others. */
export async function withInputs<T>(
  files: readonly InputFile[],
  flags: CommonFlags,
  translator: AsyncTranslator,
  action: (inputs: OpenedInput[]) => Promise<T>,
): Promise<T> {
  const libraries: AsyncLibrary[] = [];
  const openOne = async (file: InputFile): Promise<OpenedInput> => {
    try {
      const library = await openLibrary(file.path, flags, translator);
      libraries.push(library);
      return { ...file, library, selected: select(library, flags) };
    } catch (error) {
      return { ...file, diagnostics: refusalOf(error) };
    }
  };
  try {
    const inputs = await mapInLanes(files, 2 * translator.jobs, openOne);
    // What is missing may be in an input that did not open.
    if (inputs.every(isSelection)) await checkSelection(inputs, flags);
    return await action(inputs);
  } finally {
    for (const library of libraries) library.close();
  }
}

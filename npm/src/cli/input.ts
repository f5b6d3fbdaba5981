import { readFile } from "node:fs/promises";
import type { FunctionInfo } from "../library.js";
import type { CommonFlags } from "./arguments.js";
import { failure, ioError, usageError } from "./failure.js";
import type { TranslatorThread } from "./thread.js";

export async function readBytes(path: string): Promise<Uint8Array> {
  try {
    if (path !== "-") return await readFile(path);
    const { buffer } = await import("node:stream/consumers");
    return await buffer(process.stdin);
  } catch (cause) {
    throw ioError(`read ${path}`, cause, "give the path of a readable file");
  }
}

export async function readJsonObject(path: string): Promise<Record<string, unknown>> {
  const text = new TextDecoder().decode(await readBytes(path));
  const hint = "it must hold one JSON object, in UTF-8";
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch (cause) {
    throw failure("invalid-option", `${path} is not JSON: ${(cause as Error).message}`, hint);
  }
  if (!isObject(value)) throw failure("invalid-option", `${path} is not an object`, hint);
  return value;
}

export function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

export interface Selection {
  all: FunctionInfo[];
  selected: FunctionInfo[];
}

const stageAliases = new Map([
  ["compute", "kernel"],
  ["passthrough", "fragment"],
]);

/** Opens the input on the thread, and picks the functions that the flags ask for. */
export async function openInput(
  input: string,
  flags: CommonFlags,
  thread: TranslatorThread,
): Promise<Selection> {
  thread.timeoutSeconds = flags.timeout;
  const all = await thread.open(await readBytes(input), { checkHashes: flags.checkHashes });

  const names = new Set([...(flags.entry ?? []), ...(flags.function ?? [])]);
  for (const name of names) {
    // The core refuses the name, and says which ones there are.
    if (!all.some((info) => info.name === name)) await thread.describe(name);
  }
  const named = names.size > 0 ? all.filter(({ name }) => names.has(name)) : all;
  if (flags.stage === "auto") return { all, selected: named };

  const stage = stageAliases.get(flags.stage) ?? flags.stage;
  const other = named.find((info) => info.stage !== stage);
  if (other && names.size > 0) {
    throw usageError(
      `the stage of ${other.name} is ${other.stage}, not ${stage}`,
      "leave out --stage",
    );
  }
  const selected = named.filter((info) => info.stage === stage);
  if (selected.length === 0) {
    throw usageError(`${input} has no ${stage} function`, '"metal2vulkan inspect" lists them all');
  }
  return { all, selected };
}

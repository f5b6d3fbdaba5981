import type { TranslateOptions } from "./options.js";

/** Rewrites what JSON.stringify would refuse or silently change. */
function preserve(_key: string, value: unknown): unknown {
  if (value instanceof Map) return Object.fromEntries(value);
  if (value instanceof Set || ArrayBuffer.isView(value)) return [...(value as Iterable<unknown>)];
  if (typeof value === "bigint") return String(value);
  return value;
}

function preserveConstant(key: string, value: unknown): unknown {
  if (typeof value !== "number") return preserve(key, value);
  if (Object.is(value, -0)) return "-0";
  // Such a number may have been rounded already. With an exponent only a float constant takes it.
  if (Math.abs(value) > Number.MAX_SAFE_INTEGER) return value.toExponential();
  return Number.isNaN(value) ? "NaN" : value;
}

type Constants = TranslateOptions["constants"];

export function mergeConstants(shared: Constants, own: Constants): Constants {
  return { ...(preserve("", shared) as Constants), ...(preserve("", own) as Constants) };
}

/** The text for the core's `parseOptions`, which alone checks the options; or of a call's arguments. */
export function optionsToJson(options: TranslateOptions | readonly unknown[]): string {
  return JSON.stringify(options, (key, value: unknown): unknown =>
    key === "constants" && value !== undefined
      ? JSON.parse(JSON.stringify(value, preserveConstant))
      : preserve(key, value),
  );
}

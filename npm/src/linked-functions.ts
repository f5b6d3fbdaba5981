import type { LinkedFunctions } from "./library.js";

export function checkStages(functions: Partial<LinkedFunctions<unknown>> | undefined): void {
  if (!functions?.vertex || !functions.fragment) {
    throw new TypeError("link takes its functions as { vertex, fragment }");
  }
}

// Several modules in one text, as `metal-objdump` prints a library. The translator opens that too.

import type { Result } from "./session";

export const isListing = (text: string) => /^0x.* -- /m.test(text);

export function toListing(modules: string[]): string {
  return modules.map((text) => `0x0 -- module:\n${text.trimEnd()}\n`).join("");
}

/** Makes lines that count from the start of a module count from that of the listing which holds it. */
export function shiftLines({ air, translation, diagnostics }: Result, module: string): void {
  const linesBefore = air.slice(0, air.indexOf(module)).split("\n").length - 1;
  for (const pair of translation?.lineMap ?? []) pair.air += linesBefore;
  for (const diagnostic of diagnostics) diagnostic.airLine &&= diagnostic.airLine + linesBefore;
}

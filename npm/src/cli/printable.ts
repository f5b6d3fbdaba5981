/** Control characters, and the separators and marks that break or reorder a line. */
const unsafe = /[\p{Cc}\p{Zl}\p{Zp}\p{Bidi_Control}]/gv;
const unsafeInLines = new RegExp(`[${unsafe.source}--\\n]`, "gv");

const escaped = (mark: string) => `\\u${mark.charCodeAt(0).toString(16).padStart(4, "0")}`;

/** One line in which every character shows itself. Names come from files that anyone may write. */
export function printable(text: string): string {
  return text.replace(unsafe, escaped);
}

export function printableLines(text: string): string {
  return text.replace(unsafeInLines, escaped);
}

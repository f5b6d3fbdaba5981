import { printable } from "./printable.js";

/** Milliseconds between two drawings, and before the first, which a short run never reaches. */
const interval = 100;
const barCells = 20;
const clearLine = "\r\x1b[K";

/** A line on standard error that counts functions, if that is a terminal. */
export class ProgressLine {
  readonly #total: number;
  readonly #timer: NodeJS.Timeout | undefined;
  #done = 0;
  #latest = "";
  #drawn = false;

  constructor(total: number) {
    this.#total = total;
    if (process.stderr.isTTY && process.env.TERM !== "dumb") {
      this.#timer = setInterval(this.#draw.bind(this), interval);
    }
  }

  advance(name: string): void {
    this.#done++;
    this.#latest = name;
  }

  clear(): void {
    clearInterval(this.#timer);
    if (this.#drawn) process.stderr.write(clearLine);
  }

  #draw(): void {
    const bar = "#".repeat((barCells * this.#done) / this.#total).padEnd(barCells, ".");
    // A line that wraps cannot be drawn over, and characters beyond ASCII have various widths.
    const name = printable(this.#latest).replace(/[^ -~]/gu, "?");
    const line = `[${bar}] ${this.#done}/${this.#total} ${name}`;
    process.stderr.write(clearLine + line.slice(0, (process.stderr.columns || 80) - 1));
    this.#drawn = true;
  }
}

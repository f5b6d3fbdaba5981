import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { root } from "./paths.js";

const executable =
  process.env.METAL2VULKAN_HARNESS ?? join(root, "build/native/tests/harness/gpu-harness");

/** One `gpu-harness` process. A message is a line of JSON followed by the bytes of its blobs. */
export class Connection {
  #child;
  #chunks;
  #unread = Buffer.alloc(0);
  #log = "";
  #ended;
  busy = false;

  constructor(env = process.env) {
    this.#child = spawn(executable, { env });
    this.#chunks = this.#child.stdout[Symbol.asyncIterator]();
    this.#child.stderr.on("data", (text) => (this.#log += text));
    // A broken pipe means that the process ended, which the reader reports with its reason.
    this.#child.stdin.on("error", () => {});
    this.#ended = once(this.#child, "close").then(
      ([status, signal]) => `the harness ended with ${signal ?? status}\n${this.#log}`,
      (error) => `the harness did not start: ${error.message}`,
    );
  }

  async request(json, blobs = []) {
    if (this.busy) throw new Error("the harness takes one job at a time");
    this.busy = true;
    const lengths = blobs.map((blob) => blob.byteLength);
    this.#child.stdin.write(`${JSON.stringify({ ...json, blobs: lengths })}\n`);
    for (const blob of blobs) this.#child.stdin.write(blob);

    while (!this.#unread.includes("\n")) await this.#fill(this.#unread.length + 1);
    const reply = JSON.parse(await this.#take(this.#unread.indexOf("\n") + 1));
    const results = [];
    for (const length of reply.blobs) results.push(await this.#take(length));
    this.busy = false;
    if (reply.error) throw new Error(`${reply.error.kind}: ${reply.error.message}`);
    return { ...reply, blobs: results };
  }

  async close() {
    if (this.busy) this.#child.kill("SIGKILL");
    this.#child.stdin.end();
    await this.#ended;
  }

  async #fill(length) {
    const chunks = [this.#unread];
    for (let total = this.#unread.length; total < length; total += chunks.at(-1).length) {
      const { value, done } = await this.#chunks.next();
      if (done) throw new Error(await this.#ended);
      chunks.push(value);
    }
    this.#unread = Buffer.concat(chunks);
  }

  async #take(length) {
    if (this.#unread.length < length) await this.#fill(length);
    const bytes = this.#unread.subarray(0, length);
    this.#unread = this.#unread.subarray(length);
    return bytes;
  }
}

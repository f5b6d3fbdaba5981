import { spawn } from "node:child_process";
import { once } from "node:events";
import { inCheckout } from "../../package/support/shaders.js";

/** Runs `metal2vulkan playground`. Gives the address that it prints. */
export async function startServer(args = [], input = "") {
  const child = spawn(process.execPath, [inCheckout("dist/cli/bin.cjs"), "playground", ...args], {
    stdio: ["pipe", "pipe", "inherit"],
  });
  child.stdin.end(input);
  const [printed] = await Promise.race([once(child.stdout, "data"), once(child, "exit")]);
  const url = /http:\S+/.exec(String(printed))?.[0];
  if (!url) throw new Error(`the playground did not start: ${printed}`);
  return { url, stop: () => child.kill() };
}

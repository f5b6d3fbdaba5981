import { afterEach, beforeEach, expect, test } from "@jest/globals";
import { spawn } from "node:child_process";
import { existsSync, mkdtempSync, readFileSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { fileURLToPath } from "node:url";

const root = fileURLToPath(new URL("../..", import.meta.url));
let cache;

beforeEach(() => {
  cache = mkdtempSync(join(tmpdir(), "metal2vulkan-cache-"));
});
afterEach(() => rmSync(cache, { recursive: true }));

/** Starts bash in a process group of its own, with an empty cache. */
function start(script) {
  const child = spawn("bash", ["-euo", "pipefail", "-c", script], {
    cwd: root,
    detached: true,
    env: { ...process.env, METAL2VULKAN_CACHE: cache },
  });
  let stderr = "";
  child.stderr.on("data", (text) => (stderr += text));
  const done = new Promise((resolve) => child.on("close", (status) => resolve({ status, stderr })));
  return { child, done, printed: () => stderr };
}

const step = (body) =>
  start(`source scripts/lib/common.sh
    fill() { mkdir "$cache/part"; cd "$cache/part"; ${body}; }
    once "$cache/part" "filling" fill`);

async function until(condition) {
  while (!condition()) await setTimeout(10);
}

test("a step that fails is not taken for done, and the next run starts it clean", async () => {
  expect((await step("touch half; false; touch rest").done).status).toBe(1);
  expect(readdirSync(join(cache, "part"))).toEqual(["half"]);
  expect((await step("touch whole").done).status).toBe(0);
  expect(readdirSync(join(cache, "part")).sort()).toEqual([".complete", "whole"]);
});

test("a killed run leaves no lock behind", async () => {
  const killed = step("touch started; sleep 600");
  await until(() => existsSync(join(cache, "part/started")));
  process.kill(-killed.child.pid, "SIGKILL");
  await killed.done;
  expect((await step("touch whole").done).status).toBe(0);
  expect(existsSync(join(cache, "part/whole"))).toBe(true);
});

test("a second run waits for the first and does not repeat its work", async () => {
  const first = step("echo first >>../log; until [[ -e ../go ]]; do sleep 0.05; done");
  await until(() => existsSync(join(cache, "log")));
  const second = step("echo second >>../log");
  await until(() => second.printed() !== "");
  await start('touch "$METAL2VULKAN_CACHE/go"').done;
  expect((await first.done).status).toBe(0);
  expect(await second.done).toEqual({ status: 0, stderr: expect.stringContaining("waiting") });
  expect(readFileSync(join(cache, "log"), "utf8")).toBe("first\n");
});

test("bootstrap names the parts when given an unknown one", async () => {
  expect(await start("scripts/bootstrap wsam").done).toEqual({
    status: 1,
    stderr: expect.stringContaining("wasm, native, vulkan and browser"),
  });
});

import { execFileSync, spawnSync } from "node:child_process";
import {
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { afterAll } from "@jest/globals";
import { inCheckout } from "./shaders.js";

export const bin = inCheckout("dist/cli/bin.cjs");

const root = mkdtempSync(join(tmpdir(), "metal2vulkan-"));
afterAll(() => rmSync(root, { recursive: true, force: true }));

/** A temporary folder that holds `files`, in which commands run. */
export function workspace(files = {}) {
  const folder = mkdtempSync(join(root, "case-"));
  const path = (name) => join(folder, name);
  const write = (name, data) => {
    mkdirSync(dirname(path(name)), { recursive: true });
    writeFileSync(path(name), data);
  };
  for (const [name, data] of Object.entries(files)) write(name, data);
  const spawn = (command, args, options) => {
    const { status, stdout, stderr } = spawnSync(command, args, { cwd: folder, ...options });
    return { status, bytes: stdout, stdout: String(stdout), stderr: String(stderr) };
  };
  return {
    folder,
    path,
    spawn,
    write,
    /** Runs metal2vulkan. The arguments are an array, or text that is split at spaces. */
    run: (args, options) =>
      spawn(process.execPath, [bin, ...(Array.isArray(args) ? args : args.split(" "))], options),
    read: (name) => readFileSync(path(name)),
    json: (name) => JSON.parse(readFileSync(path(name), "utf8")),
    list: () =>
      readdirSync(folder, { recursive: true })
        .filter((name) => !statSync(path(name)).isDirectory())
        .sort(),
  };
}

/** Throws, with the validator's words, unless the native spirv-val accepts the module. */
export function validate(module) {
  execFileSync("spirv-val", ["--target-env", "vulkan1.2", "-"], { input: module });
}

/** The error that `action` throws. */
export function thrownBy(action) {
  try {
    action();
  } catch (error) {
    return error;
  }
  throw new Error("nothing was thrown");
}

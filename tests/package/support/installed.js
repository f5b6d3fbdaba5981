import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { inCheckout } from "./shaders.js";

/** Packs the checkout and installs it in the workspace, as a user would. Gives the tarball's path. */
export function install(project) {
  const npm = (...args) => execFileSync("npm", args, { cwd: project.folder, stdio: "pipe" });
  // The dependencies are packed from the checkout too, so that the test needs no network.
  const { packages } = JSON.parse(readFileSync(inCheckout("package-lock.json"), "utf8"));
  const folders = Object.keys(packages).filter((folder) => !packages[folder].dev);
  npm("pack", "--ignore-scripts", ...folders.map(inCheckout));
  const tarballs = readdirSync(project.folder).filter((name) => name.endsWith(".tgz"));
  npm("install", "--offline", "--no-audit", ...tarballs.map(project.path));
  return project.path(tarballs.find((name) => name.startsWith("metal2vulkan")));
}

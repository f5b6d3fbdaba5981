import { readdirSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { basename, join, resolve, sep } from "node:path";

export const corpusFolder =
  process.env.METAL2VULKAN_CORPUS ?? join(homedir(), ".cache", "metal2vulkan", "corpus");

/** The folder's files as `{project, name, path}`. A project is a subfolder of the top level. */
export function shaderFiles(folder, projects = []) {
  const files = readdirSync(folder, { recursive: true })
    .sort()
    .map((name) => ({ name, parts: name.split(sep), path: join(folder, name) }))
    .filter(({ parts }) => !parts.some((part) => part.startsWith(".")))
    .filter(({ path }) => statSync(path, { throwIfNoEntry: false })?.isFile())
    .map(({ name, parts, path }) => {
      return { project: parts.length > 1 ? parts[0] : basename(resolve(folder)), name, path };
    });
  const missing = projects.find((name) => !files.some(({ project }) => project === name));
  if (missing) throw new Error(`${folder} has no project named ${missing}`);
  if (files.length === 0) throw new Error(`${folder} has no files`);
  return files.filter(({ project }) => projects.length === 0 || projects.includes(project));
}

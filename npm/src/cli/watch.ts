import { basename, resolve } from "node:path";
import { setTimeout } from "node:timers/promises";
import { watch as watchPaths } from "chokidar";
import { exitStatus, ioError, usageError } from "./failure.js";
import { isSkippedInFolders, seemsCompiledMetal } from "./input-files.js";
import { writeError } from "./terminal.js";

/** Whether an input must be translated again. */
export type IsStale = (path: string) => boolean;

/** Milliseconds for which a file must rest, as a compiler may write it in pieces. */
const restTime = 100;

/**
 * Runs the command, and again whenever an input or a file of settings changes, until the process
 * is interrupted. `run` reports its own failures and gives the exit status.
 */
export async function watch(
  inputs: readonly string[],
  settings: readonly string[],
  run: (isStale: IsStale) => Promise<number>,
): Promise<never> {
  if ([...inputs, ...settings].includes("-")) {
    throw usageError("standard input cannot be watched", "give --watch a file or a folder");
  }
  const named = new Set([...inputs, ...settings].map((path) => resolve(path)));
  const watcher = watchPaths([...named], {
    ignoreInitial: true,
    ignored: (path) => !named.has(resolve(path)) && isSkippedInFolders(basename(path)),
    awaitWriteFinish: { stabilityThreshold: restTime, pollInterval: restTime / 4 },
  });
  const changed = new Set<string>();
  const errors: unknown[] = [];
  let wake = (): void => undefined;
  const until = async (condition: () => boolean): Promise<void> => {
    while (errors.length === 0 && !condition()) await new Promise<void>((go) => (wake = go));
    if (errors.length > 0) throw ioError("watch the inputs", errors[0], "leave out --watch");
  };
  const note = (path: string): void => {
    // The output may lie in a folder that is watched.
    if (named.has(resolve(path)) || seemsCompiledMetal(path)) changed.add(resolve(path));
    wake();
  };
  watcher.on("add", note).on("change", note);
  watcher.on("error", (error) => {
    errors.push(error);
    wake();
  });
  await new Promise<void>((ready) => watcher.once("ready", ready));

  for (let all = true; ;) {
    const stale = new Set(changed);
    changed.clear();
    all ||= settings.some((path) => stale.has(resolve(path)));
    const status = await run((path) => all || stale.has(resolve(path)));
    // After a wrong call nothing has been written.
    all = status === exitStatus.wrongCall;
    await writeError("Watching for changes; Ctrl-C stops.\n");
    await until(() => changed.size > 0);
    // Files that change together are translated together.
    await setTimeout(restTime / 2);
  }
}

export interface SourceFile {
  path: string;
  text: string;
}

export type Unpacked = { files: SourceFile[] } | { error: string };

export const baseName = (path: string) => path.slice(path.lastIndexOf("/") + 1);

/** The MSL files in a library's `.tar.bz2`, the compiled one first. A worker of its own unpacks it. */
export function unpackSources(
  archive: Uint8Array<ArrayBuffer>,
  signal: AbortSignal,
): Promise<Unpacked> {
  const worker = new Worker(new URL("./sources-worker.ts", import.meta.url), { type: "module" });
  return new Promise<Unpacked>((resolve, reject) => {
    signal.addEventListener("abort", () => {
      reject(signal.reason as Error);
    });
    worker.onmessage = ({ data }: MessageEvent<Unpacked>) => {
      resolve(data);
    };
    worker.onerror = ({ message }) => {
      resolve({ error: message || "the script that unpacks it did not load" });
    };
    worker.postMessage(archive);
  }).finally(() => {
    worker.terminate();
  });
}

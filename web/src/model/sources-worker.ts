import { decode } from "@openpgp/seek-bzip";
import { parseTar } from "nanotar";
import type { Unpacked } from "./sources";

const maxBytes = 1 << 26;
/** Apple's compiler puts its command line beside the sources. */
const notes = /^(metal-options|metal-working-dir|original-input-filename)\.txt$/;

function unpack(archive: Uint8Array): Unpacked {
  const tar = new Uint8Array(maxBytes);
  let length = 0;
  decode(archive, {
    writeByte(byte) {
      if (length === maxBytes)
        throw new RangeError(`it unpacks to more than ${maxBytes >> 20} MiB`);
      tar[length++] = byte;
    },
  });
  const files = parseTar(tar.slice(0, length))
    .filter(({ type, name }) => type === "file" && !notes.test(name))
    .map(({ name, text }) => ({ path: name, text }));
  const isHeader = ({ path }: { path: string }) => Number(!path.endsWith(".metal"));
  return { files: files.sort((a, b) => isHeader(a) - isHeader(b)) };
}

addEventListener("message", ({ data }: MessageEvent<Uint8Array>) => {
  try {
    postMessage(unpack(data));
  } catch (error) {
    postMessage({ error: (error as Error).message } satisfies Unpacked);
  }
});

// `metal2vulkan playground`: serves the page, the core and at most one file of the user's.

import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { basename, dirname } from "node:path";
import sirv from "sirv";
import type { PlaygroundCall } from "./arguments.js";
import { exitStatus, ioError } from "./failure.js";
import { readBytes } from "./input.js";
import { writeOut } from "./terminal.js";

const address = "127.0.0.1";
/** Any other name may be a site's own, which it has made resolve to this machine. */
const loopbackHost = /^(localhost|127\.0\.0\.1|\[::1\])(:\d+)?$/i;
/** What is served of dist/. */
const sitePath = /^\/(playground\/([\w-]+(\.\w+)+)?|core\.wasm)$/;

const headers = new Map([
  // The page has a policy of its own, but its workers go by this one.
  [
    "content-security-policy",
    "default-src 'self' data:; script-src 'self' 'wasm-unsafe-eval'; style-src 'self' 'unsafe-inline'; frame-ancestors 'none'",
  ],
  ["cross-origin-resource-policy", "same-origin"],
  ["x-content-type-options", "nosniff"],
  ["cache-control", "no-cache"],
]);

/** A file is read at each request, so that reloading the page shows a new build of it. */
async function inputOf(file: string): Promise<() => Promise<Uint8Array>> {
  const first = await readBytes(file);
  return file === "-" ? () => Promise.resolve(first) : () => readFile(file);
}

/** Serves until the process is ended. */
export async function playground({ file, port }: PlaygroundCall): Promise<number> {
  const readInput = file === undefined ? undefined : await inputOf(file);
  const query = file === undefined ? "" : `?file=${encodeURIComponent(basename(file))}`;
  const site = sirv(dirname(import.meta.dirname), { dev: true, etag: true });

  function answer(request: IncomingMessage, response: ServerResponse): void {
    const end = (status: number) => response.writeHead(status).end();
    const [path = ""] = (request.url ?? "").split("?");
    response.setHeaders(headers);
    if (!loopbackHost.test(request.headers.host ?? "")) {
      end(403);
    } else if (request.method !== "GET" && request.method !== "HEAD") {
      end(405);
    } else if (path === "/") {
      response.writeHead(302, { location: `/playground/${query}` }).end();
    } else if (path === "/input" && readInput) {
      readInput().then(
        (bytes) =>
          response.writeHead(200, { "content-type": "application/octet-stream" }).end(bytes),
        () => end(404),
      );
    } else if (sitePath.test(path)) {
      // The page asks for no ranges, and sirv throws on one that runs backwards.
      delete request.headers.range;
      site(request, response);
    } else {
      end(404);
    }
  }

  const server = createServer(answer).listen(port, address);
  try {
    await once(server, "listening");
  } catch (cause) {
    throw ioError(`listen on port ${port}`, cause, "give another --port, or none");
  }
  await writeOut(
    `The playground is at http://${address}:${(server.address() as AddressInfo).port}/ until you press Ctrl+C\n`,
  );
  await once(server, "close");
  return exitStatus.passed;
}

import { once } from "node:events";
import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { delimiter, extname, join } from "node:path";
import { chromium } from "playwright-core";

const contentTypes = {
  ".html": "text/html; charset=utf-8",
  ".js": "text/javascript",
  ".wasm": "application/wasm",
};

/** The package must work where eval is forbidden. */
const policy = {
  "content-security-policy": "default-src 'self'; script-src 'self' 'wasm-unsafe-eval'",
};

/** An isolated page has a finer clock. */
const isolation = {
  "cross-origin-opener-policy": "same-origin",
  "cross-origin-embedder-policy": "require-corp",
};

const softwareWebGpu = [
  "--enable-unsafe-webgpu",
  "--use-angle=swiftshader",
  "--enable-features=Vulkan",
  "--use-vulkan=swiftshader",
];

function findChromium() {
  const folders = process.env.PATH.split(delimiter);
  const names = ["chromium", "chromium-browser", "google-chrome"];
  const candidates = names.flatMap((name) => folders.map((folder) => join(folder, name)));
  const found = process.env.METAL2VULKAN_CHROMIUM || candidates.find(existsSync);
  if (!found) throw new Error("Chromium is not on PATH; give its path in METAL2VULKAN_CHROMIUM");
  return found;
}

/** Serves `/NAME/...` from `folders[NAME]`, and an empty page at `/`. */
function serve(folders, headers) {
  return createServer(async (request, response) => {
    const [, top, ...rest] = decodeURIComponent(request.url).split("/");
    try {
      if (rest.includes("..")) throw new Error("outside the folder");
      const body = top
        ? await readFile(join(folders[top], ...rest))
        : '<!doctype html><link rel="icon" href="/">';
      const type = top ? (contentTypes[extname(request.url)] ?? "text/plain") : "text/html";
      response.writeHead(200, { ...headers, "content-type": type }).end(body);
    } catch {
      response.writeHead(404).end();
    }
  }).listen(0, "127.0.0.1");
}

export function launch({ webgpu = false } = {}) {
  return chromium.launch({
    executablePath: findChromium(),
    args: [...(webgpu ? softwareWebGpu : ["--disable-gpu"]), "--disable-quic"],
  });
}

/** An empty page in headless Chromium, on a loopback server of the folders. */
export async function openPage(folders, { webgpu = false, isolated = true } = {}) {
  const browser = await launch({ webgpu });
  const server = serve(folders, { ...policy, ...(isolated && isolation) });
  await once(server, "listening");
  const page = await browser.newPage();
  await page.goto(`http://127.0.0.1:${server.address().port}/`);
  const close = async () => {
    await browser.close();
    server.close();
  };
  return { page, version: browser.version(), close };
}

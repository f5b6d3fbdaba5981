import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { request } from "node:http";
import { buffer } from "node:stream/consumers";
import { afterAll, beforeAll, expect, test } from "@jest/globals";
import { workspace } from "../package/support/run.js";
import { example, inCheckout } from "../package/support/shaders.js";
import { startServer } from "./support/server.js";

const project = workspace({ "a b.ll": example("saxpy"), "beside.txt": "private" });
let server;
beforeAll(async () => {
  server = await startServer([project.path("a b.ll")]);
});
afterAll(() => server?.stop());

/** Unlike fetch, this sends the path and the host as they are given. */
async function ask(path, options, { url } = server) {
  const [response] = await once(request(url, { path, agent: false, ...options }).end(), "response");
  return { status: response.statusCode, headers: response.headers, body: await buffer(response) };
}

test("it serves the page, the core and the named file, on loopback", async () => {
  expect(new URL(server.url).hostname).toBe("127.0.0.1");
  const { location } = (await ask("/")).headers;
  expect(location).toBe("/playground/?file=a%20b.ll");
  expect(String((await ask(location)).body)).toContain("<title>metal2vulkan playground");
  expect(String((await ask("/input")).body)).toBe(example("saxpy"));
  const core = await ask("/core.wasm");
  expect(core.headers["content-type"]).toBe("application/wasm");
  expect(core.body.equals(readFileSync(inCheckout("build/wasm/core.wasm")))).toBe(true);
});

test("the package has one copy of the core", () => {
  const files = readdirSync(inCheckout("dist"), { recursive: true });
  expect(files.filter((name) => name.endsWith(".wasm"))).toEqual(["core.wasm"]);
});

test.each([
  "/beside.txt",
  "/input/../beside.txt",
  "/index.js",
  "/cli/bin.cjs",
  "/playground/../index.js",
  "/playground/%2e%2e/index.js",
  "/playground/..%2findex.js",
  "/playground/missing.js",
])("it does not serve %s", async (path) => {
  expect((await ask(path)).status).toBe(404);
});

test.each([
  ["localhost:1", 200],
  ["[::1]:1", 200],
  ["example.test", 403],
  ["localhost.example.test", 403],
  ["127.0.0.1.example.test:80", 403],
])("the host %s gets %d", async (host, status) => {
  expect((await ask("/input", { headers: { host } })).status).toBe(status);
});

test("it only reads, and outlives a range that runs backwards", async () => {
  expect((await ask("/input", { method: "PUT" })).status).toBe(405);
  expect((await ask("/playground/", { headers: { range: "bytes=9-1" } })).status).toBe(200);
});

test("it takes standard input, or no file", async () => {
  const [piped, bare] = await Promise.all([startServer(["-"], "some text"), startServer()]);
  try {
    expect(String((await ask("/input", {}, piped)).body)).toBe("some text");
    expect((await ask("/input", {}, bare)).status).toBe(404);
    expect((await ask("/", {}, bare)).headers.location).toBe("/playground/");
  } finally {
    piped.stop();
    bare.stop();
  }
});

test("a port that is taken is a wrong call", () => {
  const { status, stderr } = project.run(["playground", "--port", new URL(server.url).port]);
  expect(status).toBe(1);
  expect(stderr).toMatch(/cannot listen on port \d+: address already in use/);
});

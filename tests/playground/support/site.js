// The one server, browser and page that the tests of the site share.

import { afterAll, afterEach, beforeAll, expect } from "@jest/globals";
import { launch } from "../../tools/browser.js";
import { eventually, Playground, png } from "./page.js";
import { startServer } from "./server.js";

export let server;
export let browser;
export let site;

beforeAll(async () => {
  server = await startServer();
  browser = await launch({ webgpu: true });
  site = await Playground.create(browser);
  await site.page.goto(server.url);
});

afterEach(() => {
  expect(site.complaints.splice(0)).toEqual([]);
  expect(site.requests.splice(0).filter((url) => !url.startsWith(server.url))).toEqual([]);
});

afterAll(async () => {
  await browser?.close();
  server?.stop();
});

/** Runs `use` with another page of the same browser. */
export async function withPage(options, use) {
  const other = await Playground.create(browser, options);
  try {
    await use(other);
    expect(other.complaints).toEqual([]);
  } finally {
    await other.page.close();
  }
}

/** The smallest picture, which `shrink` chooses. */
export const size = 64;
export const shrink = () => site.field("Picture size").selectOption(String(size));
export const dropPicture = (target, paint) =>
  site.drop(target, "picture.png", png(size, paint), "image/png");
export const column = async (index) =>
  (await site.table("Buffers")).map((row) => Number(row[index]));

/** Waits until each pixel is within `tolerance` of `color(x, y)`, where that gives one. */
export function expectPicture(size, color, tolerance, of = site) {
  return eventually(async () => {
    const picture = await of.picture();
    expect([picture.width, picture.height]).toEqual([size, size]);
    const wrong = [];
    let compared = 0;
    for (let y = 0; y < size; y++) {
      for (let x = 0; x < size; x++) {
        const [expected, actual] = [
          color(x, y)?.map((lane) => Math.min(Math.max(lane, 0), 255)),
          picture.at(x, y),
        ];
        if (expected) compared++;
        if (expected?.some((lane, at) => !(Math.abs(lane - actual[at]) <= tolerance)))
          wrong.push({ x, y, expected, actual });
      }
    }
    expect(wrong.slice(0, 3)).toEqual([]);
    expect(compared).toBeGreaterThan((size * size) / 4);
  });
}

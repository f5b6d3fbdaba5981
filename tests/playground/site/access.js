import { describe, expect, test } from "@jest/globals";
import { example } from "../../package/support/shaders.js";
import { eventually } from "../support/page.js";
import { server, site, withPage } from "../support/site.js";

const focused = () => site.page.evaluate(() => globalThis.document.activeElement.ariaLabel);

describe("access", () => {
  test("the theme follows the system, and a choice outlasts a reload", () =>
    withPage({ colorScheme: "dark" }, async (other) => {
      const brightness = () =>
        other.page
          .locator("body")
          .evaluate((body) => parseInt(globalThis.getComputedStyle(body).backgroundColor.slice(4)));
      await other.page.goto(server.url);
      await other.field("Theme").waitFor();
      expect(await brightness()).toBeLessThan(50);
      await other.field("Theme").selectOption("light");
      await other.page.reload();
      await other.field("Theme").waitFor();
      expect(await brightness()).toBeGreaterThan(200);
    }));

  test("the keyboard opens a file, picks a function, changes the target and leaves the editor", async () => {
    const { keyboard } = site.page;
    await site.example("Image filter", "edges.ll");
    await site.choose(() => keyboard.press("ControlOrMeta+o"), "sprite.ll", example("sprite"));
    await site.showsFile("sprite.ll");
    await keyboard.press("ControlOrMeta+k");
    await site.page.locator("[type=search]:focus").waitFor();
    await keyboard.type("frag");
    await keyboard.press("Enter");
    await site.line("Translation", "fn sprite_fragment").waitFor();
    const stops = [];
    while (stops.length < 40 && stops.at(-1) !== "Translation") {
      await keyboard.press("Tab");
      stops.push(await focused());
    }
    expect(stops).toEqual(expect.arrayContaining(["Functions", "Device", "AIR", "Translation"]));
    await site.tab("WGSL").press("ArrowRight");
    await site.line("Translation", "OpEntryPoint Fragment").waitFor();
  });

  test.each([
    ["Width of the list", ".functions", 1],
    ["Width of the source", ".source", 1],
    ["Width of the preview", ".preview", -1],
  ])("%s follows a drag", async (label, pane, sign) => {
    const { mouse } = site.page;
    const width = async () => (await site.page.locator(pane).boundingBox()).width;
    const [before, { x, y }] = [await width(), await site.field(label).boundingBox()];
    await mouse.move(x, y + 100);
    await mouse.down();
    await mouse.move(x + 40 * sign, y + 100);
    await eventually(async () => expect(Math.abs((await width()) - before - 40)).toBeLessThan(2));
    await mouse.move(x, y + 100);
    await mouse.up();
  });

  test("a narrow screen shows one panel at a time, and nothing sticks out", () =>
    withPage({ viewport: { width: 360, height: 700 } }, async (site) => {
      await site.page.goto(server.url);
      const panels = {
        Functions: site.field("Search functions"),
        Source: site.editor("AIR"),
        Output: site.editor("Translation"),
        Preview: site.page.locator("canvas"),
      };
      for (const [name, panel] of Object.entries(panels)) {
        await site.tab(name).click();
        await panel.waitFor();
        const visible = await Promise.all(Object.values(panels).map((it) => it.isVisible()));
        expect(visible.filter(Boolean)).toHaveLength(1);
        expect(await site.page.locator("html").evaluate((root) => root.scrollWidth)).toBe(360);
      }
    }));
});

import { describe, expect, test } from "@jest/globals";
import { kernels, partlyRefused } from "../../package/support/shaders.js";
import { manyKernels } from "../support/libraries.js";
import { eventually } from "../support/page.js";
import { server, site, withPage } from "../support/site.js";

const numbered = (count, line) => Array.from({ length: count }, (_, at) => line(at)).join("\n");

/** Its function begins on a line far down, and is many screens long. */
const longModule = `${numbered(300, (at) => `; preamble ${at}`)}\n${kernels([
  ["long", numbered(400, (at) => `store volatile i32 ${at}, ptr addrspace(1) %out`)],
])}`.replaceAll(/@"[^"]+"/g, "@long");

/** The text of the line at each of these heights, from 0 at the editor's top to 1 at its bottom. */
const linesAt = (editor, heights) =>
  editor.evaluate((content, heights) => {
    const { left, top, height } = content.closest(".cm-scroller").getBoundingClientRect();
    return heights.map(
      (share) =>
        globalThis.document.elementFromPoint(left + 100, top + share * height).closest(".cm-line")
          ?.textContent,
    );
  }, heights);

/** Has the page run `action` on the long module's editor as soon as that exists. */
const whenEditorAppears = (action) =>
  site.page.evaluate(`void new MutationObserver((_, observer) => {
    const content = document.querySelector('[aria-label="AIR"]');
    if (!content?.textContent.includes("@long")) return;
    observer.disconnect();
    globalThis.wasBusy = content.ariaBusy;
    (${action})(content);
  }).observe(document, { subtree: true, childList: true })`);

describe("drawing in turns", () => {
  test("a long module opens at its function, fills the view and scrolls to its start", async () => {
    // A jump to a diagnostic does not carry over to the next file.
    await site.open("mixed.ll", partlyRefused);
    await site.field("Diagnostics").getByRole("button").first().click();
    await site.open("long.ll", longModule);
    const air = site.editor("AIR");
    expect(await linesAt(air, [0.04, 0.5, 0.95])).toEqual([
      expect.stringContaining("define void @long"),
      expect.stringContaining("store volatile"),
      expect.stringContaining("store volatile"),
    ]);
    await air.evaluate((content) => content.closest(".cm-scroller").scrollTo(0, 0));
    await eventually(async () => expect(await linesAt(air, [0.015])).toEqual(["; preamble 0"]));
  });

  test("a key that is pressed before the text is all drawn reaches all of it", async () => {
    await site.example("Image filter", "edges.ll");
    await whenEditorAppears((content) =>
      content.dispatchEvent(
        new globalThis.KeyboardEvent("keydown", { key: "Home", ctrlKey: true }),
      ),
    );
    await site.open("long.ll", longModule);
    expect(await site.page.evaluate(() => globalThis.wasBusy)).toBe("true");
    expect(await linesAt(site.editor("AIR"), [0.015, 0.95])).toEqual([
      "; preamble 0",
      expect.stringContaining("; preamble"),
    ]);
  });

  test("a first edit above the function leaves the view where it is", async () => {
    await site.example("Image filter", "edges.ll");
    await site.open("long.ll", longModule);
    const air = site.editor("AIR");
    await air.press("ControlOrMeta+Home");
    // The editor scrolls in the next frame, and an edit before that would stop it at the cursor.
    await eventually(async () => expect(await linesAt(air, [0.015])).toEqual(["; preamble 0"]));
    await site.page.keyboard.insertText("; mine\n");
    await site.button("Revert").waitFor();
    await site.translated();
    expect(await linesAt(air, [0.015])).toEqual(["; mine"]);
  });

  test("a file opens and translates whole in a page that gets no frames", () =>
    withPage({}, async (other) => {
      await other.page.goto(server.url);
      await other.showsFile("silk.ll");
      await other.page.evaluate(() => void (globalThis.requestAnimationFrame = () => 0));
      await other.drop(other.region("Output"), "many.metallib", manyKernels(40));
      await other.button("40 translated").waitFor();
    }));
});

import { writeFileSync } from "node:fs";
import { describe, expect, test } from "@jest/globals";
import { workspace } from "../../package/support/run.js";
import {
  bitcode,
  crashingText,
  example,
  mslSource,
  partlyRefused,
} from "../../package/support/shaders.js";
import { kernelLibrary, manyKernels } from "../support/libraries.js";
import { eventually } from "../support/page.js";
import { startServer } from "../support/server.js";
import { server, site, withPage } from "../support/site.js";

const selected = () =>
  site.page.getByRole("listbox").getByRole("option", { selected: true }).getAttribute("title");

describe("opening", () => {
  test("lists each function with its stage and status, and filters by status", async () => {
    await site.open("sprite.air", bitcode(example("sprite")));
    await eventually(async () =>
      expect(await site.listed()).toEqual([
        ["sprite_vertex", "vertex", "translated"],
        ["sprite_fragment", "fragment", "translated"],
      ]),
    );
    await site.drop(site.region("Output"), "mixed.ll", partlyRefused);
    await eventually(async () =>
      expect(await site.listed()).toEqual([
        ["bad", "kernel", "refused"],
        ["good", "kernel", "translated"],
      ]),
    );
    await site.button("1 refused").click();
    expect(await site.listed()).toEqual([["bad", "kernel", "refused"]]);
  });

  test.each([
    ["photo.jpg", Buffer.from([0xff, 0xd8, 0, 0]), /not a compiled Metal shader/],
    ["empty.metallib", "", /is empty/],
    ["cut.metallib", kernelLibrary([["a"]]).subarray(0, 200), /truncated/],
    ["shader.metal", mslSource, /xcrun metal/],
    ["deep.ll", crashingText, /crashed/],
  ])(
    "%s is refused with a reason, and the page stays as it was",
    async (name, contents, reason) => {
      await site.open("saxpy.ll", example("saxpy"));
      await site.drop(site.editor("AIR"), name, contents);
      await eventually(async () => expect(await site.notice()).toContain(`Cannot open ${name}`));
      expect(await site.notice()).toMatch(reason);
      await site.button("Dismiss").click();
      await site.field("Threadgroup size").fill("7");
      await site.line("Translation", "@workgroup_size(7u").waitFor();
      await site.field("Threadgroup size").fill("");
    },
  );

  test("text that does not parse opens, so that it can be mended", async () => {
    await site.open("typo.ll", example("saxpy").replace("ret void", "retvoid"));
    await site.region("Output").getByText("Mend the AIR").waitFor();
    await site.replaceLine("retvoid", "ret void");
    await site.line("Translation", "fn saxpy").waitFor();
  });

  test("edits are not discarded without asking", async () => {
    await site.open("kept.ll", example("saxpy"));
    await site.replaceLine("ret void", "ret void ; mine");
    Object.assign(site, { discards: false, asked: 0 });
    await site.drop(site.editor("AIR"), "other.ll", example("reduce"));
    await eventually(() => expect(site.asked).toBe(1));
    site.discards = true;
    await site.showsFile("kept.ll");
    expect(await site.line("AIR", "; mine").count()).toBe(1);
  });

  /** The page's next read of a file waits for the function that this gives. */
  async function holdNextRead() {
    await site.page.evaluate(() => {
      const { arrayBuffer } = Blob.prototype;
      const { promise, resolve } = Promise.withResolvers();
      globalThis.release = resolve;
      Blob.prototype.arrayBuffer = function () {
        Blob.prototype.arrayBuffer = arrayBuffer;
        return promise.then(() => this.arrayBuffer());
      };
    });
    return () => site.page.evaluate(() => globalThis.release());
  }

  test("nor are those that are made while a file opens", async () => {
    await site.open("kept.ll", example("saxpy"));
    const release = await holdNextRead();
    await site.drop(site.editor("AIR"), "other.ll", example("reduce"));
    await site.replaceLine("ret void", "ret void ; late");
    Object.assign(site, { discards: false, asked: 0 });
    await release();
    await eventually(() => expect(site.asked).toBe(1));
    site.discards = true;
    await site.showsFile("kept.ll");
    await site.line("AIR", "; late").waitFor();
  });

  test("a file that is refused while another is being drawn cancels that one", async () => {
    await site.open("first.ll", example("saxpy"));
    // The output empties first, when the second file has been read and is not yet on show.
    await site.page.evaluate(() => {
      const { document, DataTransfer, DragEvent, MutationObserver } = globalThis;
      const observer = new MutationObserver(() => {
        if (document.querySelector('[aria-label="Translation"]')) return;
        observer.disconnect();
        const dataTransfer = new DataTransfer();
        dataTransfer.items.add(new File([Uint8Array.of(0, 1, 2, 3)], "third"));
        document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
      });
      observer.observe(document.body, { subtree: true, childList: true });
    });
    await site.drop(site.editor("AIR"), "second.ll", example("reduce"));
    await eventually(async () => expect(await site.notice()).toMatch(/Cannot open third/));
    await site.showsFile("first.ll");
    await site.line("Translation", "fn saxpy").waitFor();
    expect(await site.notice()).toMatch(/Cannot open third/);
  });

  test.each([
    [/core\.wasm/, /The translator did not load/],
    [/app-.*\.js/, /The playground did not load/],
  ])("the page says when %s is missing", (file, message) =>
    withPage({}, async (other) => {
      await other.page.route(file, (route) => route.fulfill({ status: 404 }));
      await other.page.goto(server.url);
      await other.page.getByText(message).waitFor();
      expect(await other.page.getByText("Loading…").count()).toBe(0);
      expect(other.complaints.splice(0)).toEqual([expect.stringContaining("404")]);
    }),
  );

  test("names from a file stay text", async () => {
    const name = '<img src=x onerror="throw 1">';
    await site.open(`${name}.metallib`, kernelLibrary([[name], ["__proto__"], ["constructor"]]));
    await eventually(async () =>
      expect(await site.listed()).toEqual(
        [name, "__proto__", "constructor"].map((it) => [it, "kernel", "translated"]),
      ),
    );
    await site.open(
      "<i>.ll",
      example("reduce").replace('!"SCALE"', '!"constructor"').replace('!"sums"', '!"<img src=x>"'),
    );
    expect(await site.field("constructor").inputValue()).toBe("");
    await site.tab("Reflection").click();
    expect((await site.table("Bindings"))[1][0]).toContain("<img src=x>");
    await site.page.getByRole("columnheader", { name: "<img src=x>" }).waitFor();
    expect(await site.page.locator("main img").count()).toBe(0);
    await site.tab("Code").click();
  });

  test("10,000 functions take a screenful of rows, and can be searched and walked", async () => {
    await site.open("many.metallib", manyKernels(10_000));
    const list = site.page.getByRole("listbox");
    expect(await site.rows().count()).toBeLessThan(60);
    await list.evaluate((element) => element.scrollTo(0, element.scrollHeight / 2));
    await site.page.getByTitle("fill_05000").click();
    await site.line("Translation", "fn fill_05000").waitFor();
    await list.press("End");
    await site.line("Translation", "fn fill_09999").waitFor();
    expect(await selected()).toBe("fill_09999");
    expect(await site.rows().count()).toBeLessThan(60);

    await site.field("Search functions").fill("KERNEL _0123");
    expect((await site.listed()).map(([name]) => name)).toEqual(
      [...Array(10).keys()].map((last) => `fill_0123${last}`),
    );
    await site.field("Search functions").press("ArrowDown");
    await site.line("Translation", "fn fill_01230").waitFor();
    // This ends the translation of the rest.
    await site.open("saxpy.ll", example("saxpy"));
  });

  test("the command's file is on show, and again after a rebuild", async () => {
    const project = workspace({ "my #1.ll": example("saxpy") });
    const own = await startServer([project.path("my #1.ll")]);
    try {
      await withPage({}, async (other) => {
        await other.page.goto(own.url);
        await other.showsFile("my #1.ll");
        await other.line("Translation", "fn saxpy").waitFor();
        writeFileSync(project.path("my #1.ll"), example("sprite"));
        await other.page.reload();
        await other.line("Translation", "fn sprite_vertex").waitFor();
      });
    } finally {
      own.stop();
    }
  });
});

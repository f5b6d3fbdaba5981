import { readFileSync } from "node:fs";
import { describe, expect, test } from "@jest/globals";
import { deflateSync, inflateSync, strToU8, unzipSync } from "fflate";
import { createTranslator } from "metal2vulkan";
import { validate } from "../../package/support/run.js";
import { example, inCheckout } from "../../package/support/shaders.js";
import { kernelLibrary, listing } from "../support/libraries.js";
import { eventually } from "../support/page.js";
import { silk } from "../support/silk.js";
import { expectPicture, server, site, withPage } from "../support/site.js";

const translator = await createTranslator();
const address = (hash) => `${server.url}playground/${hash}`;
const hashOf = (json) =>
  `#v1.${Buffer.from(deflateSync(strToU8(JSON.stringify(json)))).toString("base64url")}`;

describe("downloads", () => {
  test("one result is what the library gives", async () => {
    await site.example("Animated fragment shader", "silk.ll");
    const text = readFileSync(inCheckout("web/gallery/silk.ll"), "utf8");
    const library = translator.open(text);
    const { code, reflection } = library.translate("silk", { target: "wgsl" });
    expect(await site.download(/^WGSL/)).toEqual({ name: "silk.wgsl", bytes: Buffer.from(code) });
    expect(JSON.parse((await site.download(/^Reflection/)).bytes)).toEqual(reflection);
    expect(String((await site.download(/^AIR/)).bytes)).toBe(text);
    await site.tab("SPIR-V").click();
    await site.translated();
    const bytes = Buffer.from(library.translate("silk").code.buffer);
    expect(await site.download("SPIR-V module")).toEqual({ name: "silk.spv", bytes });
  });

  test("the zip has every function under a safe name, with the edits and the refusals", async () => {
    const refused = ["bad", "call void @air.no_such_intrinsic()"];
    const entries = [["../up"], ["Same"], ["same"], ["nul"], refused];
    await site.open(
      "names.metallib",
      kernelLibrary(entries, "declare void @air.no_such_intrinsic()"),
    );
    await site.tab("SPIR-V").click();
    await site.replaceLine("store i32 1", "store i32 305419896, ptr addrspace(1) %0");
    await site.line("Translation", "305419896").waitFor();
    const { name, bytes } = await site.download("Every function");
    const files = unzipSync(bytes);
    const stems = ["___up", "Same", "same~2", "nul_"];
    expect(name).toBe("names.zip");
    expect(Object.keys(files).sort()).toEqual(
      [...stems.flatMap((stem) => [`${stem}.spv`, `${stem}.json`]), "not-translated.json"].sort(),
    );
    const json = (file) => JSON.parse(Buffer.from(files[file]));
    for (const stem of stems) validate(files[`${stem}.spv`]);
    expect(stems.map((stem) => json(`${stem}.json`).name)).toEqual([
      "../up",
      "Same",
      "same",
      "nul",
    ]);
    expect(Buffer.from(files["___up.spv"]).includes(Buffer.from("78563412", "hex"))).toBe(true);
    expect(json("not-translated.json")).toMatchObject([
      { name: "bad", diagnostics: [{ code: "unsupported-intrinsic" }] },
    ]);
  });
});

describe("links", () => {
  test("a link brings back the edit, the options and the preview in a fresh page", async () => {
    await site.example("Animated fragment shader", "silk.ll");
    await site.field("Picture size").selectOption("64");
    await site.field("Time in seconds").fill("2");
    await site.field("look.zoom").fill("3");
    await site.field("FOLDS").fill("3");
    await site.replaceLine(
      "%centred = fsub",
      "%centred = fsub fast <2 x float> splat (float 0.5), %uv ; ünï",
    );
    await site.tab("SPIR-V").click();
    const link = await site.link();
    await withPage({}, async (other) => {
      await other.page.goto(link);
      await other.line("AIR", "; ünï").waitFor();
      await other.line("Translation", "OpEntryPoint").waitFor();
      await expectPicture(64, silk({ size: 64, time: 2, zoom: -3, folds: 3 }), 2, other);
    });
  });

  test("a link holds the guessed inputs, which a later release may guess otherwise", async () => {
    await site.open("saxpy.ll", example("saxpy"));
    await site.field("x").selectOption("wave");
    await site.page.locator('.preview[aria-busy="false"]').waitFor();
    const payload = Buffer.from((await site.link()).split("#v1.")[1], "base64url");
    expect(JSON.parse(Buffer.from(inflateSync(payload))).preview.inputs).toEqual({
      "a:float": { source: "value", values: [1] },
      "count:uint": { source: "thread count" },
      "x:float[]": { source: "wave" },
      "y:float[]": { source: "0, 1, 2…" },
    });
  });

  test("a pair from two modules goes into one link", async () => {
    const text = readFileSync(inCheckout("web/gallery/lit-mesh.ll"), "utf8");
    const only = (other) => text.replace(new RegExp(`^!air\\.${other} = .*$`, "m"), "");
    await site.open("pair.ll", listing([only("fragment"), only("vertex")]));
    await site.field("Picture size").selectOption("64");
    await site.field("Mesh").selectOption("cube");
    await site.page.locator('.preview[aria-busy="false"]').waitFor();
    const { at } = await site.picture();
    expect(at(32, 32)).not.toEqual(at(0, 0));
    const link = await site.link();
    await site.open("saxpy.ll", example("saxpy"));
    await site.page.getByRole("table", { name: "Buffers" }).waitFor();
    await site.page.goto(link);
    await site.showsFile("pair.ll");
    await expectPicture(64, at, 0);
  });

  test("a link of format 1, as it was first made, still opens", async () => {
    await site.page.goto(
      address(readFileSync(inCheckout("tests/playground/link-v1.txt"), "utf8").trim()),
    );
    await site.showsFile("frozen.ll");
    expect(await site.tab("Reflection").getAttribute("aria-selected")).toBe("true");
    expect(await site.tab("SPIR-V").getAttribute("aria-selected")).toBe("true");
    expect(await site.field("FOLDS").inputValue()).toBe("3");
    expect(await site.field("Subgroup size").inputValue()).toBe("32");
    await expectPicture(
      64,
      silk({ size: 64, time: 2, zoom: 3, folds: 3, shade: [0, 0, 1], sheen: [1, 0.2, 0] }),
      2,
    );
  });

  test.each([
    ["newer", "#v2.AAAA", /has format 2/],
    ["cut short", hashOf({ air: example("saxpy") }).slice(0, 200), /damaged or cut short/],
    ["empty", hashOf(null), /is empty/],
  ])("a link that is %s is refused with a reason", async (_, hash, reason) => {
    await site.page.goto(address(hash));
    await eventually(async () => expect(await site.notice()).toMatch(reason));
    await site.button("Dismiss").click();
  });

  test("settings of the wrong kind fall back to the defaults", async () => {
    const preview = {
      size: 1e9,
      threads: [1e9, 1e9, 1],
      orbit: "x",
      inputs: { "x:float[]": 7 },
      elements: -1,
    };
    await site.page.goto(
      address(
        hashOf({
          name: "odd.ll",
          air: example("saxpy"),
          options: { target: {}, constants: [1] },
          preview,
        }),
      ),
    );
    await site.showsFile("odd.ll");
    await site.line("Translation", "fn saxpy").waitFor();
    expect(await site.field("Threads x").inputValue()).toBe("256");
  });
});

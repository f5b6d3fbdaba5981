import { expect, test } from "@jest/globals";
import { describeCorpusFile } from "../../webgpu/support/corpus.js";
import { eventually, png } from "../support/page.js";
import { expectPicture, site } from "../support/site.js";

describeCorpusFile("gpuimage/GPUImage3.metallib", (read) => {
  test("a filter runs on a dropped picture", async () => {
    await site.open("GPUImage3.metallib", read());
    await site.select("colorInversionFragment");
    await site.field("Picture size").selectOption("64");
    const paint = (x, y) => [4 * x, 4 * y, 30];
    await site.drop(
      site.button("Choose a picture for inputTexture"),
      "in.png",
      png(64, paint),
      "image/png",
    );
    await expectPicture(64, (x, y) => paint(x, y).map((lane) => 255 - lane), 1);
  });
});

describeCorpusFile("indium/basic-compute.metallib", (read) => {
  test("the kernel adds its inputs", async () => {
    await site.open("basic-compute.metallib", read());
    await eventually(async () =>
      expect((await site.table("Buffers"))[21]).toEqual(["21", "42", "21", "21"]),
    );
  });
});

describeCorpusFile("gsm/LocalShaders.metallib", (read) => {
  test("Apple's own archive unpacks, and its lines have counterparts", async () => {
    await site.open("LocalShaders.metallib", read());
    await site.tab("WGSL").click();
    await site.tab("MSL").click();
    await site.line("Translation", "if global_invocation_id.x == 0u").click();
    await eventually(async () =>
      expect(await site.counterparts("MSL")).toEqual([expect.stringMatching(/if \(gid == 0/)]),
    );
    await site.tab("AIR").click();
  });
});

import { expect, test } from "@jest/globals";
import { times } from "../../gpu/support/random.js";
import { describeCorpusFile } from "../../webgpu/support/corpus.js";
import { eventually } from "../support/page.js";
import { dropPicture, expectPicture, shrink, site, size } from "../support/site.js";

const paint = (x, y) => [4 * x, 4 * y, 30];

describeCorpusFile("gpuimage/GPUImage3.metallib", (read) => {
  test("a filter runs on a dropped picture", async () => {
    await site.open("GPUImage3.metallib", read());
    await site.select("colorInversionFragment");
    await shrink();
    await dropPicture(site.button("Choose a picture for inputTexture"), paint);
    await expectPicture(size, (x, y) => paint(x, y).map((lane) => 255 - lane), 1);
  });
});

describeCorpusFile("swiftui/Pixellate-device.metallib", (read) => {
  test("a layer effect runs on a dropped picture", async () => {
    await site.open("Pixellate.metallib", read());
    await shrink();
    await site.field("arguments.pixelSize").fill("8");
    await dropPicture(site.button("Choose a picture for source"), paint);
    // A block's corner lies between two texels, but for the picture's own edge.
    await expectPicture(
      size,
      (...at) => paint(...at.map((lane) => Math.max((lane & ~7) - 0.5, 0))),
      1,
    );
  });
});

describeCorpusFile("core-image/SimplexNoise.ci.metallib", (read) => {
  test("it opens on a kernel and not on a helper, and draws between its two colours", async () => {
    await site.open("SimplexNoise.ci.metallib", read());
    await site.page.getByRole("banner").getByText("SimplexNoise3D").waitFor();
    await shrink();
    await site.field("arguments.argument0 colour").fill("#ff0000");
    await site.field("arguments.argument1 colour").fill("#0000ff");
    await site.page.locator('.preview[aria-busy="false"]').waitFor();
    const { at } = await site.picture();
    await expectPicture(size, (x, y) => [at(x, y)[0], 0, 255 - at(x, y)[0]], 1);
    expect(
      new Set(times(size * size, (index) => at(index % size, Math.floor(index / size))[0])).size,
    ).toBeGreaterThan(size);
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

import { describe, expect, test } from "@jest/globals";
import { example, kernels, partlyRefused } from "../../package/support/shaders.js";
import { kernelLibrary, listing, longComment, sources, withSources } from "../support/libraries.js";
import { eventually } from "../support/page.js";
import { site } from "../support/site.js";

const click = (editor, text) => site.line(editor, text).click({ position: { x: 40, y: 8 } });
const expectCounterparts = (editor, ...parts) =>
  eventually(async () =>
    expect(await site.counterparts(editor)).toEqual(
      parts.map((part) => expect.stringContaining(part)),
    ),
  );
const underlined = () =>
  site
    .editor("AIR")
    .locator(".cm-line", { has: site.page.locator(".cm-lintRange-error") })
    .allTextContents();
const storing = (value) => `store i32 ${value}, ptr addrspace(1) %out`;

describe("the code", () => {
  test("a line shows its counterpart, in both directions and both targets", async () => {
    await site.example("Animated fragment shader", "silk.ll");
    await click("AIR", "%wave = call");
    await expectCounterparts("Translation", "sin(v");
    await click("Translation", "if i32(");
    await expectCounterparts("AIR", "%i = phi", "%more = icmp", "br i1 %more");
    await site.tab("SPIR-V").click();
    await site.line("Translation", "OpCapability").waitFor();
    await click("AIR", "%push = fmul");
    await expectCounterparts("Translation", "OpFMul");
    await site.editor("Translation").locator(".counterpart").click();
    await expectCounterparts("AIR", "%push = fmul");
  });

  test("an edit to one function of a metallib translates, outlasts a visit to another, and reverts", async () => {
    await site.tab("WGSL").click();
    await site.open(
      "two.metallib",
      kernelLibrary([
        ["first", storing(11)],
        ["second", storing(22)],
      ]),
    );
    await site.replaceLine("store i32 11", "store i32 33, ptr addrspace(1) %0");
    await site.line("Translation", "= 33u").waitFor();
    await site.select("second");
    await site.line("Translation", "= 22u").waitFor();
    await site.select("first");
    await site.line("Translation", "= 33u").waitFor();
    await site.line("AIR", "store i32 33").waitFor();
    await site.button("Revert").click();
    await site.line("Translation", "= 11u").waitFor();
    await site.line("AIR", "store i32 11").waitFor();
  });

  test("the list follows an edit that renames the function", async () => {
    await site.open("renamed.ll", example("saxpy"));
    await site.editor("AIR").press("ControlOrMeta+a");
    await site.page.keyboard.insertText(kernels([["other"]]));
    await site.line("Translation", "fn other").waitFor();
    expect(await site.rows().allTextContents()).toEqual(["otherkernel"]);
  });

  test("a refusal and a syntax error sit at their lines", async () => {
    await site.open("mixed.ll", partlyRefused);
    await eventually(async () =>
      expect(await underlined()).toEqual([
        expect.stringContaining("call void @air.no_such_intrinsic"),
      ]),
    );
    expect(await site.region("Output").innerText()).toMatch(
      /bad does not translate to WGSL.*air\.no_such_intrinsic/s,
    );
    await site.replaceLine("call void @air.no_such", "store i32 5 ptr addrspace(1) %out");
    await site.field("Diagnostics").getByText("expected ','").waitFor();
    expect(await underlined()).toEqual(["store i32 5 ptr addrspace(1) %out"]);
    // The diagnostic puts the cursor at its column.
    await site.field("Diagnostics").getByRole("button").click();
    await site.page.keyboard.insertText(",");
    await site.line("Translation", "= 5u").waitFor();
    expect(await underlined()).toEqual([]);
  });

  test("lines count rightly in a text of several modules", async () => {
    const [first, second] = [kernels([["first", storing(11)]]), kernels([["second", storing(22)]])];
    await site.open("listing.ll", first);
    await site.editor("AIR").press("ControlOrMeta+a");
    await site.page.keyboard.insertText(listing([first, second]));
    await site.select("second");
    await click("Translation", "= 22u");
    await expectCounterparts("AIR", "store i32 22");
  });

  test("embedded MSL is shown, and its lines have counterparts", async () => {
    await site.open("sources.metallib", withSources(sources));
    await site.tab("MSL").click();
    expect(await site.field("MSL file").locator("option").allTextContents()).toEqual([
      "marked.metal",
      "seven.h",
    ]);
    await click("MSL", "out[1] = 9");
    await expectCounterparts("Translation", "= 9u");
    await site.field("MSL file").selectOption({ label: "seven.h" });
    await site.line("MSL", "SEVEN 7 // <b>bold</b>").waitFor();
    await click("Translation", "= 7u");
    await expectCounterparts("MSL", "out[0] = SEVEN");

    await site.open("damaged.metallib", withSources(sources.subarray(0, 100)));
    await site.region("Source").getByText("The embedded sources are damaged").waitFor();
    await site.line("Translation", "fn marked").waitFor();
    await site.tab("AIR").click();
  });

  test("what is in view is coloured, also in a comment that began far above", async () => {
    const tokens = (editor, text) =>
      site
        .line(editor, text)
        .locator("[class^=token-]")
        .evaluateAll((spans) => spans.map((span) => `${span.className} ${span.textContent}`));
    await site.open("comment.metallib", withSources(longComment));
    expect((await tokens("AIR", "store i32 7")).slice(0, 3)).toEqual([
      "token-keyword store",
      "token-type i32",
      "token-number 7",
    ]);
    await site.tab("MSL").click();
    await site.editor("MSL").click();
    await site.page.keyboard.press("Control+End");
    await eventually(async () =>
      expect(await tokens("MSL", "float after")).toEqual([
        "token-comment float last */",
        "token-type float",
      ]),
    );
    await site.tab("AIR").click();
  });

  test("the reflection is tables of bindings and struct layouts", async () => {
    await site.open("sprite.ll", example("sprite"));
    await site.tab("Reflection").click();
    expect(await site.table("struct Placement, 16 bytes")).toEqual([
      ["scale", "float2", "0", "8"],
      ["offset", "float2", "8", "8"],
    ]);
    await site.select("sprite_fragment");
    await eventually(async () =>
      expect(await site.table("Bindings")).toEqual([
        ["tint\nbuffer(0)", "1", "0", "float4\nuniform_buffer, read"],
        ["image\ntexture(0)", "1", "32", "texture2d<float>\nsampled_image, read"],
        [expect.stringMatching(/\nconstexpr$/), "1", "176", "linear, repeat\nsampler, read"],
      ]),
    );
    await site.tab("Code").click();
  });

  test("constants, formats and devices are controls", async () => {
    await site.example("Animated fragment shader", "silk.ll");
    await site.line("Translation", "override FOLDS").waitFor();
    await site.field("FOLDS").fill("13");
    await site.line("Translation", /\b13i\b/).waitFor();
    expect(await site.line("Translation", "override FOLDS").count()).toBe(0);

    await site.example("Image filter", "edges.ll");
    await site.field("Format of target").selectOption("rgba16Float");
    await site.line("Translation", "texture_storage_2d<rgba16float").waitFor();

    await site.example("SIMD-group reduction", "simd-sum.ll");
    await site.field("Subgroup size").selectOption("32");
    await site.line("Translation", "enable subgroups").waitFor();
    await site.field("Device").selectOption("core");
    await site.region("Output").getByText("feature-missing").waitFor();
    await site.tab("SPIR-V").click();
    await site.line("Translation", "OpCapability GroupNonUniform").waitFor();
    await site.field("Device").selectOption("minimal");
    await site.region("Output").getByText("feature-missing").waitFor();
    await site.field("Subgroup size").selectOption("");
    await site.line("Translation", "OpCapability Shader").waitFor();
    await site.choose(() => site.field("Device").selectOption("load"), "profile.json", "{}");
    await site.region("Output").getByText("'capabilities' and 'profiles'").waitFor();
    await site.field("Device").selectOption("any");

    await site.page.getByText("Further options", { exact: true }).click();
    await site.field("Further options, as JSON").fill('{"bindings": {"kernel": {"set": 5}}');
    await site.region("Output").getByText("is not JSON").waitFor();
    await site.field("Further options, as JSON").fill('{"bindings": {"kernel": {"set": 5}}}');
    await site.line("Translation", "DescriptorSet 5").waitFor();
  });
});

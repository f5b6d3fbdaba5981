import { test } from "@jest/globals";
import { imageOf, shapes, texelOf } from "../features/shapes.js";
import { describeCorpus, openCorpus } from "../support/corpus.js";
import { seeded } from "../support/random.js";
import { packStruct } from "../support/types.js";
import { expectPicture } from "./pictures.js";

/** Each with its texture's shape, the `LayerOrDepth` to ask for, and the z and slice that is. */
const blits = [
  ["BlitFrom2D", "texture2d", 0, 0, 0],
  ["BlitFrom2DArray", "texture2d_array", 1, 0, 1],
  ["BlitFrom3D", "texture3d", 0.7, 2, 0],
  ...[0, 1, 2, 3, 4, 5].map((face) => ["BlitFromCube", "texturecube", face, 0, face]),
  ["BlitFromCubeArray", "texturecube_array", 9, 0, 9],
];

for (const platform of ["macos", "ios"]) {
  describeCorpus(`sdl/FullscreenVert.${platform}.metallib`, () => {
    test.each(blits)(
      "%s copies the right half of a %s at %d",
      async (name, kind, LayerOrDepth, z, slice) => {
        const shape = shapes.find((it) => it.kind === kind);
        const library = openCorpus(`sdl/${name}.${platform}.metallib`);
        const { vertex, fragment } = openCorpus(`sdl/FullscreenVert.${platform}.metallib`).link({
          vertex: "FullscreenVert",
          fragment: { library, name },
        });
        // SDL's directions for the faces +Y and -Y run against the rows of a cube.
        const isFlipped = shape.cube && [2, 3].includes(slice % 6);
        for (const level of [0, 1]) {
          const [width, height] = [shape.size[0] >> (level + 1), shape.size[1] >> level];
          const region = {
            UVLeftTop: [0.5, 0],
            UVDimensions: [0.5, 1],
            MipLevel: level,
            LayerOrDepth,
          };
          const bound = {
            buffers: [packStruct(fragment, 0, region)],
            textures: [imageOf(shape, "float")],
            samplers: [{ mipFilter: "nearest" }],
          };
          await expectPicture(
            [width, height],
            { vertex, fragment: { ...fragment, ...bound }, count: 3 },
            (x, y) =>
              texelOf(
                shape,
                "float",
                [width + x, isFlipped ? height - 1 - y : y, z >> level],
                level,
                slice,
              ),
            0,
          );
        }
      },
    );
  });

  describeCorpus(`sdl/SDL_shaders_metal_${platform}.metallib`, (translate) => {
    const [width, height] = [8, 4];
    const random = seeded(1);
    const [luma, blue, red] = [32, 8, 8].map(random.bytes);
    const plane = (data, format, shrink) => ({
      format,
      size: [width / shrink, height / shrink],
      data,
    });
    const pairs = (first, second) =>
      plane(Uint8Array.from([...first].flatMap((it, index) => [it, second[index]])), "rg8Unorm", 2);

    // ITU-R BT.601, with video's limited range.
    const [kr, kb] = [0.299, 0.114];
    function toRgb(y, cb, cr) {
      const [light, pb, pr] = [(y - 16) / 219, (cb - 128) / 224, (cr - 128) / 224];
      const [r, b] = [light + 2 * (1 - kr) * pr, light + 2 * (1 - kb) * pb];
      return [r, (light - kr * r - kb * b) / (1 - kr - kb), b];
    }
    const columns = [toRgb(271, 128, 128), toRgb(16, 383, 128), toRgb(16, 128, 383)];
    const decode = Float32Array.from([
      ...[-16 / 255, -128 / 255, -128 / 255, 0],
      ...[0, 1, 2].flatMap((channel) => [...columns.map((column) => column[channel]), 0]),
    ]);

    const tint = [1, 0.5, 0.25, 0.75];
    const corners = [0, 1, 2, 3].map((index) => [index & 1, index >> 1]);
    const identity = Float32Array.from({ length: 16 }, (_, index) => Number(index % 5 === 0));

    test.each([
      [
        "SDL_YUV_fragment",
        "three planes",
        8,
        [plane(blue, "r8Unorm", 2), plane(red, "r8Unorm", 2)],
      ],
      ["SDL_NV12_fragment", "NV12", 6, [pairs(blue, red)]],
      ["SDL_NV12_fragment", "NV21", 7, [pairs(red, blue)]],
    ])("%s converts %s by BT.601", async (name, _, texture_type, chroma) => {
      const fragment = translate(name);
      const state = {
        vertex: {
          ...translate("SDL_Copy_vertex"),
          buffers: {
            0: Float32Array.from(
              corners.flatMap(([u, v]) => [2 * u - 1, 1 - 2 * v, ...tint, u, v]),
            ),
            2: identity,
            3: identity,
          },
        },
        fragment: {
          ...fragment,
          buffers: [
            packStruct(fragment, 0, { texture_type, input_type: 1, color_scale: 1 }),
            decode,
          ],
          textures: [plane(luma, "r8Unorm", 1), ...chroma],
          samplers: [{}],
        },
        attributes: [
          { format: "float2" },
          { format: "float4", offset: 8 },
          { format: "float2", offset: 24 },
        ],
        layouts: [{ stride: 32 }],
        primitive: "triangleStrip",
        count: 4,
      };
      const formula = (x, y) => {
        const half = (x >> 1) + (width / 2) * (y >> 1);
        const color = [...toRgb(luma[x + width * y], blue[half], red[half]), 1];
        return color.map((value, channel) => value * tint[channel]);
      };
      await expectPicture([width, height], state, formula, 1e-5);
    });
  });
}

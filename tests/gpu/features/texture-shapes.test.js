import { describe, expect, test } from "@jest/globals";
import { device, kernel, load, sampler, store, threadId } from "../support/air.js";
import { dispatch } from "../support/harness.js";
import { samplerOperand } from "../support/sampler.js";
import { texelAt } from "../support/texture.js";
import { translate } from "../support/translate.js";
import { mslType } from "../support/types.js";
import { float4, pixelPosition, render } from "./render.js";
import {
  callEach,
  imageArgument,
  imageOf,
  literal,
  pointOperands,
  shapes,
  sliceOf,
  suffixOf,
  texelOf,
  texelOperands,
  variants,
} from "./shapes.js";

const isSampled = ({ samples, dimension }) => samples === 1 && dimension !== "buffer";
const isWritable = ({ samples, depth }) => samples === 1 && !depth;
const resultType = (shape, element) => (shape.depth ? element : `${element}4`);
const samplerOperands = (shape, operand = "ptr addrspace(2) %state") =>
  shape.depth ? [operand, "i32 1"] : [operand];
const offsetOperands = (shape, lanes = [0, 0, 0]) =>
  shape.cube ? [] : ["i1 true", literal("i32", ...lanes.slice(0, shape.size.length))];
const within = (shape, place) => place.slice(0, shape.size.length);

/** A step of so many texels of level 0 along one axis. */
function gradient(shape, axis, texels) {
  const lanes = Array(shape.cube ? 3 : shape.size.length).fill(0);
  return literal("float", ...lanes.with(axis, (texels * (shape.cube ? 2 : 1)) / shape.size[axis]));
}

/** A bound sampler, and an offset that only the buffer tells. */
function sampling(shape, element, state = {}) {
  const { llvm } = mslType(`int${shape.size.length}`.replace("1", ""));
  return {
    args: [imageArgument(shape, element, "sample"), sampler("state"), device("given", "int4")],
    prologue: load("%offset", llvm, "%given", 0),
    buffers: [Int32Array.of(-2, 1, 1, 0)],
    textures: [imageOf(shape, element)],
    samplers: [{ mipFilter: "nearest", ...state }],
    varyingOffset: ["i1 true", `${llvm} %offset`],
  };
}

describe("sample", () => {
  const point = [5.5, 2.5, 1.5];

  test.each(variants(isSampled))("%s<%s>", async (_, element, shape) => {
    const type = resultType(shape, element);
    const [name, suffix] = [`sample_${shape.name}`, suffixOf(type)];
    const start = [...samplerOperands(shape), ...pointOperands(shape, point)];
    const plain = (offset, ...rest) => [`${name}.${suffix}`, [...start, ...offset, ...rest]];
    const none = offsetOperands(shape);
    const implicit = ["i1 false", "float 0.0", "float 0.0", "i32 0"];
    const cases = [[plain(none, ...implicit), [5, 2, 1], 0]];
    if (!shape.cube)
      cases.push([plain(offsetOperands(shape, [-2, 1, 1]), ...implicit), [3, 3, 2], 0]);
    if (shape.levels > 1) {
      const graded = (texels, least) => [
        `${name}_grad.${suffix}`,
        [
          ...start,
          gradient(shape, 0, texels),
          gradient(shape, 1, texels),
          `float ${least}.0`,
          ...none,
          "i32 0",
        ],
      ];
      cases.push(
        [plain(none, "i1 true", "float 1.0", "float 0.0", "i32 0"), [2, 1, 0], 1],
        [plain(none, "i1 false", "float 1.0", "float 0.0", "i32 0"), [2, 1, 0], 1],
        [plain(none, "i1 false", "float 0.0", "float 1.0", "i32 0"), [2, 1, 0], 1],
        [graded(1, 0), [5, 2, 1], 0],
        [graded(2, 0), [2, 1, 0], 1],
      );
    }
    const calls = cases.map(([call]) => call);
    expect(await callEach(type, calls, sampling(shape, element))).toEqual(
      cases.map(([, place, level]) => texelOf(shape, element, within(shape, place), level)),
    );
  });

  describe.each([
    ["AIR 2.0 and 2.1", ["i32 0"]],
    ["AIR before 2.0", []],
  ])("as in %s", (_, access) => {
    test.each(variants(isSampled, ["float"]))("%s", async (_, element, shape) => {
      const type = resultType(shape, element);
      const operands = [
        ...samplerOperands(shape),
        ...pointOperands(shape, point),
        ...offsetOperands(shape),
        ...["i1 false", "float 0.0", ...access],
      ];
      const call = [`sample_${shape.name}.${suffixOf(type)}`, operands, { bare: true }];
      expect(await callEach(type, [call], sampling(shape, element))).toEqual([
        texelOf(shape, element, within(shape, [5, 2, 1])),
      ]);
    });
  });

  test("a layer and a level far beyond the texture are its last", async () => {
    const shape = shapes.find(({ kind }) => kind === "texture2d_array");
    const state = sampling(shape, "float");
    state.prologue = `${load("%huge", "i32", "%given", 0)}\n%level = uitofp i32 %huge to float`;
    const operands = [
      ...samplerOperands(shape),
      ...pointOperands(shape, point).with(1, "i32 %huge"),
      ...offsetOperands(shape),
      ...["i1 true", "float %level", "float 0.0", "i32 0"],
    ];
    expect(await callEach("float4", [[`sample_${shape.name}.v4f32`, operands]], state)).toEqual([
      texelOf(shape, "float", [2, 1], 1),
    ]);
  });

  const hasOffsets = (shape) => isSampled(shape) && !shape.cube;

  test.each(variants(hasOffsets, ["float"]))(
    "%s with a run-time offset",
    async (_, element, shape) => {
      const type = resultType(shape, element);
      const state = sampling(shape, element);
      const operands = [
        ...samplerOperands(shape, samplerOperand({})),
        ...pointOperands(shape, point),
        ...state.varyingOffset,
        ...["i1 false", "float 0.0", "float 0.0", "i32 0"],
      ];
      const call = [`sample_${shape.name}.${suffixOf(type)}`, operands];
      expect(await callEach(type, [call], state)).toEqual([
        texelOf(shape, element, within(shape, [3, 3, 2])),
      ]);
    },
  );

  const hasLevels = (shape) => hasOffsets(shape) && shape.levels > 1;

  const withSamplers = variants(hasLevels, ["float"]).flatMap(([kind, , shape]) => [
    [kind, "constexpr", shape, samplerOperand({ mip: "nearest" })],
    [kind, "bound", shape, undefined],
  ]);

  test.each(withSamplers)(
    "%s with a %s sampler counts a run-time offset in texels of the level that is read",
    async (_, __, shape, operand) => {
      const type = resultType(shape, "float");
      const state = sampling(shape, "float");
      const operands = [
        ...samplerOperands(shape, operand),
        ...pointOperands(shape, [7.5, 0.5, 0.5]),
        ...state.varyingOffset,
        ...["i1 true", "float 1.0", "float 0.0", "i32 0"],
      ];
      const result = callEach(type, [[`sample_${shape.name}.${suffixOf(type)}`, operands]], state);
      if (shape.dimension === "3d" && !operand) await expect(result).rejects.toThrow(/three axes/);
      else expect(await result).toEqual([texelOf(shape, "float", within(shape, [1, 1, 1]), 1)]);
    },
  );
});

/** The texels around the corner at (x, y), in Metal's order. */
const around = (x, y) => [
  [x - 1, y],
  [x, y],
  [x, y - 1],
  [x - 1, y - 1],
];

describe("gather", () => {
  const gathers = (shape) => isSampled(shape) && shape.size.length === 2;

  test.each(variants(gathers))("%s<%s>", async (_, element, shape) => {
    const state = sampling(shape, element);
    const call = (offset, channel) => [
      `gather_${shape.name}.${suffixOf(`${element}4`)}`,
      [
        ...samplerOperands(shape),
        ...pointOperands(shape, [5, 2]),
        ...offset,
        ...(shape.depth ? [] : [`i32 ${channel}`]),
        "i32 0",
      ],
    ];
    const cases = [[offsetOperands(shape), 0, around(5, 2)]];
    if (!shape.depth) cases.push([offsetOperands(shape), 3, around(5, 2)]);
    if (!shape.cube)
      cases.push(
        [offsetOperands(shape, [1, -1]), 0, around(6, 1)],
        [state.varyingOffset, 0, around(3, 3)],
      );
    const calls = cases.map(([offset, channel]) => call(offset, channel));
    expect(await callEach(`${element}4`, calls, state)).toEqual(
      cases.map(([, channel, places]) => places.map((at) => texelOf(shape, element, at)[channel])),
    );
  });
});

describe("compare", () => {
  test.each(variants((shape) => isSampled(shape) && shape.depth))("%s", async (_, __, shape) => {
    const [depth] = texelOf(shape, "float", [5, 2]);
    const start = (point, reference) => [
      ...samplerOperands(shape),
      ...pointOperands(shape, point),
      literal("float", reference),
      ...offsetOperands(shape),
    ];
    const level = ["i1 true", "float 0.0", "float 0.0", "i32 0"];
    const samples = [depth - 1 / 4096, depth].map((reference) => [
      `sample_compare_${shape.name}.f32`,
      [...start([5.5, 2.5], reference), ...level],
    ]);
    // Only the second level's depth is above this one.
    for (const texels of [1, 2])
      samples.push([
        `sample_compare_${shape.name}_grad.f32`,
        [
          ...samplerOperands(shape),
          ...pointOperands(shape, [5.5, 2.5]),
          literal("float", depth + 1 / 4),
          ...[0, 1].map((axis) => gradient(shape, axis, texels)),
          ...["float 0.0", ...offsetOperands(shape), "i32 0"],
        ],
      ]);
    // The same sampler also gives plain depths.
    samples.push([
      `sample_${shape.name}.f32`,
      [
        ...samplerOperands(shape),
        ...pointOperands(shape, [5.5, 2.5]),
        ...offsetOperands(shape),
        ...level,
      ],
    ]);
    const state = sampling(shape, "float", { compare: "less" });
    expect(await callEach("float", samples, state)).toEqual([[1], [0], [0], [1], [depth]]);
    const gather = [
      `gather_compare_${shape.name}.v4f32`,
      [...start([5, 2], depth - 1 / 4096), "i32 0"],
    ];
    expect(await callEach("float4", [gather], state)).toEqual([[0, 1, 0, 0]]);
  });
});

describe("read", () => {
  test.each(variants(() => true))("%s<%s>", async (_, element, shape) => {
    const type = resultType(shape, element);
    const format = shape.depth ? ["i32 1"] : [];
    const last = (lane, level) => {
      if (shape.dimension === "buffer") return [];
      return [`${lane} ${shape.samples > 1 ? shape.samples - 1 : level}`];
    };
    const level = shape.levels - 1;
    const shifts = shape.levels > 1 && !shape.cube;
    const newer = [
      "ptr addrspace(2) %dummy",
      ...format,
      ...texelOperands(shape, [2, 1, 0]),
      ...(shifts ? [literal("i32", ...within(shape, [1, -1, 1]))] : []),
      ...last("i32", level),
      "i32 1",
    ];
    const older = [...format, ...texelOperands(shape, [5, 2, 1], "i16"), ...last("i16", 0)];
    const calls = [
      [`read_${shape.name}.${suffixOf(type)}`, newer],
      [`read_${shape.name}.i16.${suffixOf(type)}`, older, { bare: true }],
    ];
    const state = {
      args: [imageArgument(shape, element, "read")],
      prologue: "%dummy = call ptr addrspace(2) @air.get_read_sampler()",
      textures: [imageOf(shape, element)],
    };
    expect(await callEach(type, calls, state)).toEqual([
      texelOf(shape, element, within(shape, shifts ? [3, 0, 1] : [2, 1, 0]), level),
      texelOf(shape, element, within(shape, [5, 2, 1])),
    ]);
  });

  test.each(variants((shape) => shape.cube && !shape.depth, ["float"]))(
    "%s that is sampled too",
    async (_, element, shape) => {
      const sampled = [...samplerOperands(shape), ...pointOperands(shape, [5.5, 2.5])];
      const calls = [
        [`sample_${shape.name}.v4f32`, [...sampled, "i1 false", "float 0.0", "float 0.0", "i32 0"]],
        [`read_${shape.name}.v4f32`, [...texelOperands(shape, [1, 3]), "i32 1", "i32 0"]],
      ];
      expect(await callEach("float4", calls, sampling(shape, element))).toEqual([
        texelOf(shape, element, [5, 2]),
        texelOf(shape, element, [1, 3], 1),
      ]);
    },
  );
});

describe("write", () => {
  test.each(variants(isWritable))("%s<%s>", async (_, element, shape) => {
    const texel = [1, 2, 3, element.startsWith("u") ? 50000 : -4];
    const last = shape.levels - 1;
    const writes = [
      [[5, 2, 1], 0, "0"],
      [[2, 1, 0], last, last],
      [[3, 0, 1], last, "%level"],
    ];
    const lines = writes.map(([place, , level]) => {
      const operands = [
        ...texelOperands(shape, place),
        literal(mslType(element).llvm, ...texel),
        ...(shape.dimension === "buffer" ? [] : [`i32 ${level}`]),
      ];
      const name = `write_${shape.name}.${suffixOf(`${element}4`)}`;
      return `call void @air.${name}(ptr addrspace(1) %image, ${operands.join(", ")}, i32 2)`;
    });
    const source = kernel({
      args: [imageArgument(shape, element, "write"), device("given")],
      body: [load("%level", "i32", "%given", 0), ...lines, "ret void"].join("\n"),
    });
    const image = imageOf(shape, element);
    await dispatch(translate(source), { buffers: [Uint32Array.of(last)], textures: [image] });

    const expected = imageOf(shape, element, (place, level, slice) => {
      const isHit = ([at, own]) =>
        own === level && `${within(shape, at)}` === `${within(shape, place)}`;
      return slice === sliceOf(shape) && writes.some(isHit)
        ? texel
        : texelOf(shape, element, place, level, slice);
    });
    expect(image.data).toEqual(expected.data);
  });
});

describe("after a fence a thread reads what it wrote", () => {
  test.each(variants(isWritable, ["float"]))("%s", async (_, element, shape) => {
    const place = texelOperands(shape, [5, 2, 1]);
    const level = shape.dimension === "buffer" ? [] : ["i32 0"];
    const written = [...place, literal("float", 1, 2, 3, 4), ...level, "i32 3"].join(", ");
    const read = [`read_${shape.name}.v4f32`, [...place, ...level, "i32 3"]];
    const state = {
      args: [imageArgument(shape, element, "read_write")],
      prologue: `call void @air.write_${shape.name}.v4f32(ptr addrspace(1) %image, ${written})
        call void @air.fence_${shape.name}(ptr addrspace(1) %image)`,
      textures: [imageOf(shape, element)],
    };
    expect(await callEach("float4", [read], state)).toEqual([[1, 2, 3, 4]]);
  });
});

describe("atomics", () => {
  const operand = -3;
  const updates = {
    exchange: () => operand,
    fetch_add: (old) => old + operand,
    fetch_sub: (old) => old - operand,
    fetch_and: (old) => old & operand,
    fetch_or: (old) => old | operand,
    fetch_xor: (old) => old ^ operand,
    fetch_min: (old, cast) => Math.min(old, cast(operand)),
    fetch_max: (old, cast) => Math.max(old, cast(operand)),
  };

  test.each(variants(isWritable, ["int", "uint"]))("%s<%s>", async (_, element, shape) => {
    const cast = (value) => (element === "int" ? value | 0 : value >>> 0);
    const named = (operation) =>
      `atomic_${operation}_explicit_${shape.name}.${suffixOf(`${element}4`)}`;
    const place = (x) => texelOperands(shape, [x, 2, 1]);
    const rest = ["i32 0", "i32 3"];
    const value = literal("i32", operand, 0, 0, 0);
    const names = Object.keys(updates);
    const calls = [
      ...names.map((name, x) => [named(name), [...place(x), value, ...rest], { bare: true }]),
      ...names.map((_, x) => [named("load"), [...place(x), ...rest], { bare: true }]),
    ];
    const results = await callEach(`${element}4`, calls, {
      args: [imageArgument(shape, element, "read_write")],
      textures: [imageOf(shape, element, ([x]) => [6 + x])],
    });
    expect(results.map(([first]) => first)).toEqual([
      ...names.map((_, x) => 6 + x),
      ...names.map((name, x) => cast(updates[name](6 + x, cast))),
    ]);

    // Of threads that all expect what was stored, one succeeds and the others see its value.
    const source = kernel({
      args: [device("out", "uint2"), imageArgument(shape, element, "read_write"), threadId],
      body: `%expected = alloca <4 x i32>
        store ${literal("i32", 70, 0, 0, 0)}, ptr %expected
        call void @air.${named("store")}(ptr addrspace(1) %image, ${[literal("i32", 70, 0, 0, 0), ...place(1), ...rest].join(", ")})
        call void @air.wg.barrier(i32 4, i32 1)
        %won = call i1 @air.${named("compare_exchange_weak")}(ptr addrspace(1) %image, ${[...place(1), "ptr %expected", value, "i32 0", ...rest].join(", ")})
        %seen = load i32, ptr %expected
        %flag = zext i1 %won to i32
        %half = insertelement <2 x i32> undef, i32 %flag, i32 0
        %both = insertelement <2 x i32> %half, i32 %seen, i32 1
        ${store("%both", "<2 x i32>", "%out", "%id")}
        ret void`,
    });
    const out = new Int32Array(6);
    const textures = [imageOf(shape, element, () => [0])];
    await dispatch(translate(source), { buffers: [out], textures, threadgroupSize: 3 });
    const outcomes = [0, 2, 4].map((at) => `${out[at]} ${out[at + 1]}`);
    expect(outcomes.sort()).toEqual(["0 -3", "0 -3", "1 70"]);
  });
});

describe("queries", () => {
  const accesses = (shape) => [
    "read",
    ...(isSampled(shape) ? ["sample"] : []),
    ...(isWritable(shape) ? ["write"] : []),
  ];
  const cases = shapes.flatMap((shape) => accesses(shape).map((it) => [shape.kind, it, shape]));

  test.each(cases)("%s for %s", async (_, access, shape) => {
    const hasLevels = isSampled(shape);
    const questions = shape.size.flatMap((extent, axis) => {
      const name = ["width", "height", "depth"][axis];
      if (!hasLevels) return [[name, [], extent]];
      return [0, 1, 5].map((level) => [name, [`i32 ${level}`], Math.max(extent >> level, 1)]);
    });
    if (shape.arrayed) questions.push(["array_size", [], shape.layers]);
    if (hasLevels) questions.push(["num_mip_levels", [], shape.levels]);
    if (shape.samples > 1) questions.push(["num_samples", [], shape.samples]);
    const calls = questions.map(([name, more]) => [
      `get_${name}_${shape.name}`,
      more,
      { bare: true },
    ]);
    const state = {
      args: [imageArgument(shape, "float", access)],
      textures: [imageOf(shape, "float")],
    };
    expect((await callEach("uint", calls, state)).flat()).toEqual(questions.map((it) => it[2]));
  });

  test.each(variants(({ levels }) => levels > 1, ["float"]))(
    "the level of a %s at four texels a pixel",
    async (_, element, shape) => {
      const [type, start] = shape.cube
        ? ["<3 x float>", "<float 0.0, float 0.0, float 4.0>"]
        : [`<${shape.size.length} x float>`, "zeroinitializer"];
      const query = (kind) =>
        `%${kind} = call float @air.calculate_${kind}_lod_${shape.name}(ptr addrspace(1) %image, ptr addrspace(2) %state, ${type} %point, i32 0)`;
      const target = await render({
        fragment: {
          args: [pixelPosition, imageArgument(shape, element, "sample"), sampler("state")],
          body: `%x = extractelement <4 x float> %pixel, i32 0
            %centered = fsub float %x, 1.0
            %u = fmul float %centered, ${shape.cube ? "4.0" : "0.5"}
            %point = insertelement ${type} ${start}, float %u, i32 0
            ${query("clamped")}
            ${query("unclamped")}
            ${float4("color", "%clamped", "%unclamped")}`,
          state: { textures: [imageOf(shape, element)], samplers: [{ mipFilter: "linear" }] },
        },
      });
      expect(texelAt(target, 1, 1).slice(0, 2)).toEqual([1, expect.closeTo(2, 1)]);
    },
  );

  test.each(shapes.map((shape) => [shape.kind, shape]))(
    "whether a %s is null",
    async (_, shape) => {
      const source = kernel({
        args: [device("out"), imageArgument(shape, "float", "read"), threadId],
        body: `%none = call ptr addrspace(1) @air.get_null_${shape.name}()
        %isOdd = trunc i32 %id to i1
        %either = select i1 %isOdd, ptr addrspace(1) %none, ptr addrspace(1) %image
        %null = call i1 @air.is_null_${shape.name}(ptr addrspace(1) %either)
        %word = zext i1 %null to i32
        ${store("%word", "i32", "%out", "%id")}
        ret void`,
      });
      const [module, out] = [translate(source), new Uint32Array(2)];
      await dispatch(module, { buffers: [out], textures: [imageOf(shape, "float")], threads: 2 });
      expect([...out]).toEqual([0, 1]);
      await dispatch(module, { buffers: [out], threads: 2 });
      expect([...out]).toEqual([1, 1]);
    },
  );
});

import { describe, expect, test } from "@jest/globals";
import {
  airModule,
  builtin,
  constant,
  device,
  kernel,
  load,
  store,
  threadId,
} from "../support/air.js";
import { expectClose } from "../support/compare.js";
import { opaqueInput } from "../support/effects.js";
import { dispatch } from "../support/harness.js";
import { handle, tableWords, visible } from "../support/linking.js";
import { seeded, times } from "../support/random.js";
import { add, hitSphere, intersectionTable, sceneState, trace } from "../support/scene.js";
import { translate } from "../support/translate.js";

const random = seeded(3);
const near = (point, reach) =>
  point.map((value) => Math.fround(value + random.real(-reach, reach)));
const triangles = (count) =>
  times(count, () => near([0, 0, 0], 1)).map((center) => times(3, () => near(center, 1)));
const radius = 0.4;
const centers = times(4, () => near([0, 0, 0], 1));
const withData = (geometry, values) => ({
  ...geometry,
  data: Float32Array.from(values.flat()),
  stride: 16,
});
const labels = (count, first) => times(count, (index) => [0, 0, 0, first + index]);

const scene = {
  structures: [
    [
      withData({ triangles: triangles(5), opaque: true }, labels(5, 100)),
      withData({ triangles: triangles(6), tableOffset: 1 }, labels(6, 200)),
    ],
    [
      withData(
        {
          boxes: centers.map((center) => [-radius, radius].map((it) => add(center, [it, it, it]))),
        },
        centers.map((center) => [...center, radius]),
      ),
    ],
  ],
  instances: [
    { structure: 0, mask: 1, userId: 0x7654321 },
    {
      structure: 1,
      mask: 2,
      tableOffset: 2,
      userId: 5,
      transform: [
        [0, 2, 0],
        [-1, 0, 0],
        [0, 0, 1],
        [0.5, 0, 1],
      ],
    },
    {
      structure: 0,
      mask: 4,
      tableOffset: 3,
      userId: 6,
      transform: [
        [0, 0, 1],
        [0, 1, 0],
        [-1, 0, 0],
        [0, 1, -1],
      ],
    },
  ],
};
const rays = times(400, () => {
  const origin = near([0, 0, 0], 3);
  return {
    origin,
    direction: near(
      origin.map((value) => -value),
      1,
    ),
    min: 0.25,
    max: 1.5,
  };
});

const Hit = "{ i32, float, i32, i32, ptr addrspace(1), i32, i32, <2 x float>, i1 }";
const fields = [
  "type",
  "distance",
  "primitive",
  "geometry",
  "label",
  "instance",
  "user",
  "u",
  "v",
  "front",
  "payload",
];

/** A kernel that traces its ray with these settings of the intersector, and stores `fields`. */
function tracer({
  mask = -1,
  winding = 0,
  faces = 0,
  shapes = 0,
  opacities = 0,
  force = 0,
  any = false,
  curves = "",
} = {}) {
  const settings = [winding, faces, shapes, opacities, force, 3]
    .map((it) => `i32 ${it}`)
    .join(", ");
  const member = (name, index) => `%${name} = extractvalue ${Hit} %hit, ${index}`;
  const asFloat = (name, index, type = "i32") =>
    `${member(`${name}.raw`, index)}\n%${name} = uitofp ${type} %${name}.raw to float`;
  return kernel({
    args: [
      device("out", "float"),
      device("rays", "float4"),
      handle("scene", "instance_acceleration_structure"),
      handle("table", "intersection_function_table"),
      threadId,
    ],
    body: `start:
      %carried = alloca float
      store float 0.0, ptr %carried
      %first = mul i32 %id, 2
      %second = add i32 %first, 1
      ${load("%from", "<4 x float>", "%rays", "%first")}
      ${load("%along", "<4 x float>", "%rays", "%second")}
      %origin = shufflevector <4 x float> %from, <4 x float> poison, <3 x i32> <i32 0, i32 1, i32 2>
      %direction = shufflevector <4 x float> %along, <4 x float> poison, <3 x i32> <i32 0, i32 1, i32 2>
      %min = extractelement <4 x float> %from, i32 3
      %max = extractelement <4 x float> %along, i32 3
      %hit = call ${Hit} @air.intersect.instancing.triangle_data(<3 x float> %origin, <3 x float> %direction, float %min, float %max, ptr addrspace(1) %scene, i32 ${mask}, ptr addrspace(1) %table, ptr %carried, i64 4, ${settings}, ${curves}i1 false, i1 ${any})
      ${asFloat("type", 0)}
      %found = icmp ne i32 %type.raw, 0
      br i1 %found, label %report, label %end
    report:
      ${member("distance", 1)}
      ${asFloat("primitive", 2)}
      ${asFloat("geometry", 3)}
      ${member("data", 4)}
      ${load("%label", "float", "%data", 3)}
      ${asFloat("instance", 5)}
      ${asFloat("user", 6)}
      ${member("uv", 7)}
      %u = extractelement <2 x float> %uv, i32 0
      %v = extractelement <2 x float> %uv, i32 1
      ${asFloat("front", 8, "i1")}
      %payload = load float, ptr %carried
      %row = getelementptr [${fields.length} x float], ptr addrspace(1) %out, i32 %id
      ${fields.map((name, index) => store(`%${name}`, "float", "%row", index)).join("\n")}
      br label %end
    end:
      ret void`,
  });
}

const from = (role, type, llvm) =>
  llvm
    ? { ...opaqueInput(role, type, llvm), metadata: builtin(role, "uint", role).metadata }
    : builtin(role, type, role);
const accept = builtin("accept", "bool", "accept_intersection");
const payload = from("payload", "float", "ptr addrspace(5)");

const functions = airModule({
  functions: [
    {
      stage: "intersection",
      name: "sphere",
      args: [
        from("origin", "float3"),
        from("direction", "float3"),
        from("primitive_data", "void", "ptr addrspace(1)"),
      ],
      outputs: [accept, builtin("distance", "float", "distance")],
      // It accepts distances outside the ray's range too, which must not count.
      body: `%center = load <3 x float>, ptr addrspace(1) %primitive_data
        ${load("%radius", "float", "%primitive_data", 3)}
        %s = fsub <3 x float> %origin, %center
        %a = call float @air.dot.v3f32(<3 x float> %direction, <3 x float> %direction)
        %b = call float @air.dot.v3f32(<3 x float> %s, <3 x float> %direction)
        %ss = call float @air.dot.v3f32(<3 x float> %s, <3 x float> %s)
        %rr = fmul float %radius, %radius
        %c = fsub float %ss, %rr
        %bb = fmul float %b, %b
        %ac = fmul float %a, %c
        %square = fsub float %bb, %ac
        %accept = fcmp oge float %square, 0.0
        %root = call float @air.sqrt.f32(float %square)
        %sum = fadd float %b, %root
        %back = fdiv float %sum, %a
        %distance = fneg float %back
        return`,
    },
    {
      stage: "intersection",
      name: "cutOut",
      args: [
        from("barycentric_coord", "float2"),
        from("primitive_id", "uint"),
        device("unused"),
        constant("limits", "float"),
      ],
      outputs: [accept],
      body: `${load("%limit", "float", "%limits", "%primitive_id", 2)}
        %u = extractelement <2 x float> %barycentric_coord, i32 0
        %accept = fcmp olt float %u, %limit
        return`,
    },
    {
      stage: "intersection",
      name: "report",
      args: [
        payload,
        ...[
          "instance_id",
          "geometry_id",
          "user_instance_id",
          "geometry_intersection_function_table_offset",
          "instance_intersection_function_table_offset",
        ].map((role) => from(role, "uint")),
        from("front_facing", "bool"),
        from("distance", "float"),
        from("min_distance", "float"),
      ],
      outputs: [accept, builtin("more", "bool", "continue_search")],
      body: `%d0 = zext i1 %front_facing to i32
        ${[
          "instance_id",
          "geometry_id",
          "user_instance_id",
          "geometry_intersection_function_table_offset",
          "instance_intersection_function_table_offset",
        ]
          .map(
            (role, at) => `%m${at} = mul i32 %d${at}, 8\n%d${at + 1} = add i32 %m${at}, %${role}`,
          )
          .join("\n")}
        %digits = uitofp i32 %d5 to float
        %beyond = fsub float %distance, %min_distance
        %scaled = fmul float %digits, %beyond
        %before = load float, ptr addrspace(5) %payload
        %sum = fadd float %before, %scaled
        store float %sum, ptr addrspace(5) %payload
        %accept = freeze i1 true
        %more = freeze i1 false
        return`,
    },
  ],
});

const limits = Float32Array.of(0.2, 0.5, 0, 1, 0.3, 0.4);

async function run(translation, table, list, out = new Float32Array(list.length * fields.length)) {
  const { buffer, scenes, pointers } = sceneState(scene);
  const packed = Float32Array.from(
    list.flatMap((ray) => [...ray.origin, ray.min, ...ray.direction, ray.max]),
  );
  await dispatch(translation, {
    buffers: [out, packed, buffer, table.buffer],
    pointers: [...pointers, ...table.pointers],
    scenes,
    threads: list.length,
  });
  return out;
}

function traced(settings, names = [], list = rays, source = tracer(settings), more = []) {
  const translation = translate(source, {}, "test", [functions, ...more]);
  return run(translation, intersectionTable(translation, names, [limits.slice(), limits]), list);
}

function row(hit, { winding = 0 } = {}) {
  if (!hit) return fields.map(() => 0);
  const { geometry, primitiveId, barycentrics = [0, 0] } = hit;
  const front = geometry.triangles && hit.front !== (winding === 1);
  return [
    ...[
      geometry.boxes ? 2 : 1,
      hit.distance,
      primitiveId,
      hit.geometryId,
      geometry.data[4 * primitiveId + 3],
    ],
    ...[hit.instanceId, hit.instance.userId, ...barycentrics, front ? 1 : 0, 0],
  ];
}

const rowsOf = (out) =>
  times(out.length / fields.length, (at) => [
    ...out.subarray(at * fields.length, (at + 1) * fields.length),
  ]);
const tolerance = { absolute: 2e-4, relative: 1e-6 };
const hitBox = ({ primitiveId, origin, direction }) =>
  hitSphere(centers[primitiveId], radius, origin, direction);
const spheres = [null, null, "sphere"];
const isOpaque = ({ geometry }) => geometry.opaque;

describe("an intersector finds the nearest hit", () => {
  const passesCutOut = (hit) => hit.barycentrics[0] < limits[hit.primitiveId];
  test.each([
    ["among triangles, as a box without a function is no hit", {}, [], {}],
    ["with the operands of Metal 3.1", { curves: "i32 -1, i32 -1, i32 0, " }, [], {}],
    ["among the instances of a mask", { mask: 6 }, spheres, { hitBox }],
    ["among spheres too", {}, spheres, { hitBox }],
    ["without front faces", { faces: 1 }, [], { accepts: (hit) => !hit.front }],
    ["without back faces", { faces: 2 }, [], { accepts: (hit) => hit.front }],
    ["with the other winding", { faces: 2, winding: 1 }, [], { accepts: (hit) => !hit.front }],
    [
      "without triangles",
      { shapes: 1, faces: 2 },
      spheres,
      { hitBox, accepts: (hit) => hit.geometry.boxes },
    ],
    ["without boxes", { shapes: 2 }, spheres, {}],
    ["without what is opaque", { opacities: 1 }, [], { accepts: (hit) => !isOpaque(hit) }],
    ["among what is opaque", { opacities: 2 }, spheres, { accepts: isOpaque }],
    [
      "that the function at the sum of two offsets accepts",
      {},
      ["cutOut", null, null, "cutOut", "cutOut"],
      { accepts: (hit) => isOpaque(hit) || hit.instanceId === 0 || passesCutOut(hit) },
    ],
    ["asking no function when all is opaque", { force: 1 }, times(5, () => "cutOut"), {}],
    ["that is forced to be what is not culled", { force: 1, opacities: 2 }, [], {}],
    ["that is forced not to be what is culled", { force: 2, opacities: 1 }, [], {}],
    [
      "asking for every triangle",
      { force: 2 },
      times(5, () => "cutOut"),
      { accepts: passesCutOut },
    ],
  ])("%s", async (_, settings, names, rules) => {
    const hits = rays.map((ray) => trace(scene, { ...ray, mask: settings.mask }, rules));
    expect(hits.filter(Boolean).length).toBeGreaterThan(20);
    const expected = hits.flatMap((hit) => row(hit, settings));
    expectClose(await traced(settings, names), expected, tolerance);
  });
});

test.each([1, 2])("forcing the opacity %d and culling it leaves nothing", async (mode) => {
  const rows = rowsOf(await traced({ force: mode, opacities: mode }, spheres));
  expect(rows).toEqual(rays.map(() => row(undefined)));
});

/** The hit of that primitive alone. */
const sameHit = (ray, [, , primitiveId, geometryId, , instanceId]) =>
  trace(scene, ray, {
    accepts: (hit) =>
      hit.primitiveId === primitiveId &&
      hit.geometryId === geometryId &&
      hit.instanceId === instanceId,
  });

test("accepting any intersection gives some true hit, not always the nearest", async () => {
  const rows = rowsOf(await traced({ any: true }));
  const nearest = rays.map((ray) => trace(scene, ray));
  expectClose(
    rows.flat(),
    rays.flatMap((ray, at) => row(nearest[at] && sameHit(ray, rows[at]))),
    tolerance,
  );
  expect(rows.some(([, distance], at) => distance > nearest[at]?.distance + 0.01)).toBe(true);
});

test("a function sees the candidate, writes the payload and ends the search", async () => {
  const settings = { force: 2, mask: 4 };
  const rows = rowsOf(
    await traced(
      settings,
      times(5, () => "report"),
    ),
  );
  const expected = rays.flatMap((ray, at) => {
    const hit = trace(scene, { ...ray, mask: 4 }) && sameHit(ray, rows[at]);
    if (!hit) return row(hit);
    const digits = [Number(hit.front), 2, hit.geometryId, 6, hit.geometry.tableOffset ?? 0, 3];
    return row(hit).with(
      -1,
      digits.reduce((sum, digit) => 8 * sum + digit) * (hit.distance - ray.min),
    );
  });
  expectClose(rows.flat(), expected, { absolute: 2e-4, relative: 1e-3 });
});

test("a ray that is not valid misses", async () => {
  const ray = rays.find((candidate) => trace(scene, candidate));
  const list = [
    { min: -1 },
    { min: 2 },
    { max: NaN },
    { direction: [0, 0, 0] },
    { origin: [Infinity, 0, 0] },
    { direction: [1, NaN, 1] },
    {},
  ].map((change) => ({ ...ray, ...change }));
  expect(rowsOf(await traced({}, [], list)).map(([type]) => type)).toEqual([0, 0, 0, 0, 0, 0, 1]);
});

test("a library's function may have the name of a step of the traversal", async () => {
  const source = tracer()
    .replace("define ", "declare float @flags()\ndefine ")
    .replace("load float, ptr %carried", "call float @flags()");
  const globals = "define float @flags() {\nret float 7.0\n}";
  const ray = rays.find((candidate) => trace(scene, candidate));
  const out = await traced({}, [], [ray], source, [airModule({ functions: [], globals })]);
  expect(out.at(-1)).toBe(7);
});

test("a function calls through a table of its own, and writes through a pointer in the payload", async () => {
  const source = tracer({ force: 2 })
    .replace("%carried = alloca float", "%carried = alloca [2 x ptr addrspace(1)]")
    .replace(
      "store float 0.0, ptr %carried",
      `%kept = getelementptr ptr addrspace(1), ptr %carried, i32 1
      %beyond = getelementptr float, ptr addrspace(1) %out, i32 ${fields.length}
      store ptr addrspace(1) %beyond, ptr %kept`,
    );
  const marking = {
    stage: "intersection",
    name: "mark",
    args: [payload, handle("inner", "visible_function_table")],
    outputs: [accept],
    body: `%function = call ptr @air.get_function_pointer_visible_function_table(ptr addrspace(1) %inner, i32 1)
      %value = call float %function(float 3.0)
      ${load("%place", "ptr addrspace(1)", "%payload", 1, 5)}
      store float %value, ptr addrspace(1) %place
      %accept = freeze i1 false
      return`,
  };
  const library = airModule({
    functions: [marking, visible("negated", "%y = fneg float %x", "float")],
  });
  const translation = translate(source, {}, "test", [library]);
  const table = intersectionTable(
    translation,
    times(5, () => "mark"),
    [tableWords(translation, [null, "negated"])],
  );
  const out = new Float32Array(fields.length + 1);
  await run(translation, table, [rays.find((ray) => trace(scene, ray))], out);
  expect([...out]).toEqual([...row(undefined), -3]);
});

test("a primitive structure is traced without a mask or a table", async () => {
  const Plain = "{ i32, float, i32, i32 }";
  const source = kernel({
    args: [device("out", "float"), handle("scene", "primitive_acceleration_structure")],
    body: `%none = call ptr addrspace(1) @air.get_null_intersection_function_table()
      %hit = call ${Plain} @air.intersect(<3 x float> <float 0.25, float 0.25, float -1.0>, <3 x float> <float 0.0, float 0.0, float 2.0>, float 0.0, float 9.0, ptr addrspace(1) %scene, ptr addrspace(1) %none, ptr null, i64 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 3, i1 false, i1 false)
      %distance = extractvalue ${Plain} %hit, 1
      store float %distance, ptr addrspace(1) %out
      ret void`,
  });
  const { buffer, scenes } = sceneState({
    structures: [
      [
        {
          triangles: [
            [
              [0, 0, 2],
              [1, 0, 2],
              [0, 1, 2],
            ],
          ],
        },
      ],
    ],
    instances: [{ structure: 0 }],
  });
  const out = new Float32Array(1);
  await dispatch(translate(source), { buffers: [out, buffer], scenes, threads: 1 });
  expectClose(out, [1.5], tolerance);
});

test.each([
  ["WGSL", tracer(), { target: "wgsl" }, /WebGPU has no ray tracing.*not-in-webgpu/],
  [
    "motion",
    tracer().replaceAll(".triangle_data", ".triangle_data.instance_motion"),
    {},
    /instance_motion.*unsupported-intrinsic/,
  ],
])("%s is refused by name", (_, source, options, message) => {
  expect(() => translate(source, options)).toThrow(message);
});

// Apple's sample path tracer, against the same estimator in JavaScript.
import { expect, test } from "@jest/globals";
import { expectClose } from "../support/compare.js";
import { describeCorpus } from "../support/corpus.js";
import { dispatch } from "../support/harness.js";
import { seeded, times } from "../support/random.js";
import {
  add,
  cross,
  dot,
  hitSphere,
  identity,
  intersectionTable,
  moved,
  normalized,
  scaled,
  sceneState,
  subtract,
  trace,
  turned,
} from "../support/scene.js";
import { savePng, texelAt, texture2d } from "../support/texture.js";

const [triangleMask, sphereMask, lightMask] = [1, 2, 4];
const side = 32;
const camera = {
  position: [0, 1, 3.4],
  right: [0.42, 0, 0],
  up: [0, 0.42, 0],
  forward: [0, 0, -1],
};
const light = {
  position: [0, 1.96, 0],
  forward: [0, -1, 0],
  right: [0.25, 0, 0],
  up: [0, 0, 0.25],
  color: [4, 3.5, 3],
};
const float3s = (vectors) => Float32Array.from(vectors.flatMap((vector) => [...vector, 0]));

/** Two triangles, whose corners have the normal `u` x `v` and three colours. */
function quad(center, u, v, color) {
  const corner = (a, b) => add(center, add(scaled(u, a), scaled(v, b)));
  const normals = times(3, () => normalized(cross(u, v)));
  const colors = [color, scaled(color, 0.5), [0.6, 0.6, 0.6]];
  return [1, -1].map((sign) => ({
    corners: [corner(-sign, -sign), corner(sign, -sign), corner(sign, sign)],
    normals,
    colors,
  }));
}

const mesh = (faces) => ({
  faces,
  triangles: faces.map(({ corners }) => corners),
  opaque: true,
  data: float3s(faces.flatMap(({ normals, colors }) => [...normals, ...colors])),
  stride: 96,
  resources: [
    Uint16Array.from(times(3 * faces.length, (index) => index)),
    float3s(faces.flatMap(({ normals }) => normals)),
    float3s(faces.flatMap(({ colors }) => colors)),
  ],
});

function balls(spheres) {
  const data = Float32Array.from(
    spheres.flatMap(({ center, radius, color }) => [...center, radius ** 2, ...color, radius]),
  );
  const boxes = spheres.map(({ center, radius }) =>
    [-radius, radius].map((it) => add(center, [it, it, it])),
  );
  return { spheres, boxes, data, stride: 32, resources: [data] };
}

const geometries = [
  mesh(quad([0, 1.98, 0], light.right, light.up, [1, 1, 1])),
  mesh([
    ...quad([0, 0, 0], [0, 0, 1], [1, 0, 0], [0.7, 0.7, 0.7]),
    ...quad([0, 1, -1], [1, 0, 0], [0, 1, 0], [0.7, 0.7, 0.6]),
    ...quad([-1, 1, 0], [0, 1, 0], [0, 0, 1], [0.7, 0.1, 0.1]),
    ...quad([1, 1, 0], [0, 0, 1], [0, 1, 0], [0.1, 0.6, 0.1]),
  ]),
  balls([
    { center: [0.4, 0.35, 0.2], radius: 0.35, color: [0.8, 0.7, 0.2] },
    { center: [-0.3, 0.9, 0], radius: 0.25, color: [0.2, 0.4, 0.9] },
  ]),
].map((geometry, tableOffset) => ({ ...geometry, tableOffset }));

const instances = [
  { structure: 0, mask: lightMask },
  { structure: 1, mask: triangleMask },
  { structure: 2, mask: sphereMask },
  {
    structure: 2,
    mask: sphereMask,
    transform: [
      [0, 0, -1],
      [0, 1, 0],
      [1, 0, 0],
      [-0.6, 0.1, 0.1],
    ],
  },
].map((instance) => ({ transform: identity, ...instance }));

function halton(index, dimension) {
  const base = [2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37, 41, 43, 47, 53, 59][dimension];
  return index === 0 ? 0 : ((index % base) + halton(Math.floor(index / base), dimension)) / base;
}

const product = (a, b) => a.map((value, lane) => value * b[lane]);
const saturate = (value) => Math.min(Math.max(value, 0), 1);
const combined = (vectors, weights) => vectors.map((it, at) => scaled(it, weights[at])).reduce(add);

function surfaceAt({ geometry, instance, primitiveId, barycentrics }, point) {
  if (geometry.spheres) {
    const { center, color } = geometry.spheres[primitiveId];
    return { color, normal: normalized(subtract(point, moved(instance.transform, center))) };
  }
  const { normals, colors } = geometry.faces[primitiveId];
  const weights = [1 - barycentrics[0] - barycentrics[1], ...barycentrics];
  const normal = normalized(turned(instance.transform, combined(normals, weights)));
  return { normal, color: combined(colors, weights) };
}

function radiance(scene, pixel, seed) {
  const hitBox = ({ geometry, primitiveId, origin, direction }) => {
    const { center, radius } = geometry.spheres[primitiveId];
    return hitSphere(center, radius, origin, direction);
  };
  const [u, v] = pixel.map((value, axis) => (2 * (value + halton(seed, axis))) / side - 1);
  let origin = camera.position;
  let direction = normalized(combined([camera.right, camera.up, camera.forward], [u, v, 1]));
  let [carried, sum] = [
    [1, 1, 1],
    [0, 0, 0],
  ];
  for (let bounce = 0; bounce < 3; bounce++) {
    const hit = trace(scene, { origin, direction, mask: bounce === 0 ? 7 : 3 }, { hitBox });
    if (!hit) break;
    if (hit.instance.mask === lightMask) return [1, 1, 1];
    const point = add(origin, scaled(direction, hit.distance));
    const { normal, color } = surfaceAt(hit, point);
    const [a, b, turn, height] = [1, 2, 3, 4].map((at) => halton(seed, 2 + 5 * bounce + at));
    const toLight = subtract(
      combined([light.position, light.right, light.up], [1, 2 * a - 1, 2 * b - 1]),
      point,
    );
    const [distance, towards] = [Math.hypot(...toLight), normalized(toLight)];
    const share =
      (saturate(-dot(towards, light.forward)) * saturate(dot(normal, towards))) / distance ** 2;
    carried = product(carried, color);
    origin = add(point, scaled(normal, 1e-3));
    if (!trace(scene, { origin, direction: towards, max: distance - 1e-3, mask: 3 }, { hitBox }))
      sum = add(sum, product(scaled(light.color, share), carried));
    const right = normalized(cross(normal, [0.0072, 1, 0.0034]));
    const [angle, spread] = [2 * Math.PI * turn, Math.sqrt(1 - height)];
    direction = combined(
      [right, normal, cross(right, normal)],
      [spread * Math.cos(angle), Math.sqrt(height), spread * Math.sin(angle)],
    );
  }
  return sum;
}

function argumentsFor(scene, kernel) {
  const uniforms = Float32Array.of(0, 0, 0, 0, ...float3s(Object.values(camera)));
  new Uint32Array(uniforms.buffer).set([side, side, 0, 1]);
  const descriptors = new Float32Array(16 * scene.instances.length);
  scene.instances.forEach(({ transform, mask, structure }, index) => {
    descriptors.set(transform.flat(), 16 * index);
    new Uint32Array(descriptors.buffer).set([0, mask, 0, structure], 16 * index + 12);
  });
  const resources = new BigUint64Array(3 * geometries.length);
  const links = geometries.flatMap((geometry, index) =>
    geometry.resources.map((to, slot) => ({ at: resources.subarray(3 * index + slot), to })),
  );
  const { buffer, pointers, scenes } = sceneState(scene);
  const table = intersectionTable(kernel, [null, null, "sphereIntersectionFunction"], [resources]);
  return {
    buffers: [
      uniforms,
      resources,
      descriptors,
      float3s(Object.values(light)),
      buffer,
      table.buffer,
    ],
    pointers: [...links, ...pointers, ...table.pointers],
    scenes,
  };
}

describeCorpus("metal-rs/raytracing.metallib", (translate) =>
  test.each([
    [true, true, "folded"],
    [true, false, "folded"],
    [false, true, "folded"],
    [true, false, "specialized"],
  ])(
    "with spheres: %s, with primitive data: %s, %s",
    async (useIntersectionFunctions, usePerPrimitiveData, form) => {
      const constants = { resourcesStride: 24, useIntersectionFunctions, usePerPrimitiveData };
      const kernel = translate("raytracingKernel", form === "folded" ? { constants } : {});
      const scene = {
        structures: geometries.map((it) => [it]),
        instances: instances.slice(0, useIntersectionFunctions ? 4 : 2),
      };
      const random = seeded(1);
      const seeds = texture2d("r32Uint", side, side, () => [random.int(1, 1 << 20)]);
      const [previous, target] = times(2, () => texture2d("rgba32Float", side, side));
      await dispatch(kernel, {
        ...argumentsFor(scene, kernel),
        constants,
        textures: [seeds, previous, target],
        threadgroupSize: [8, 8],
        threads: [side, side],
      });
      savePng(`raytracing-${useIntersectionFunctions}.png`, {
        ...target,
        data: Uint8ClampedArray.from(target.data, (it) => 255 * Math.sqrt(it)),
      });

      const expected = texture2d("rgba32Float", side, side, (x, y) => [
        ...radiance(scene, [x, y], texelAt(seeds, x, y)[0]),
        1,
      ]);
      expect(expected.data.filter((value) => value > 0.02 && value < 1).length).toBeGreaterThan(
        side * side,
      );
      expectClose(target.data, expected.data, { absolute: 1e-3, relative: 1e-3 });
    },
  ),
);

/** Acceleration structures in Metal's terms, and a ray tracer for them in plain JavaScript. */
import { tableWords } from "./linking.js";

export const add = (a, b) => a.map((value, axis) => value + b[axis]);
export const scaled = (a, factor) => a.map((value) => value * factor);
export const subtract = (a, b) => add(a, scaled(b, -1));
export const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
export const cross = ([a, b, c], [x, y, z]) => [b * z - c * y, c * x - a * z, a * y - b * x];
export const normalized = (a) => scaled(a, 1 / Math.hypot(...a));

/** A transform is four columns. */
export const identity = [
  [1, 0, 0],
  [0, 1, 0],
  [0, 0, 1],
  [0, 0, 0],
];
export const turned = (columns, vector) =>
  vector.map((value, axis) => scaled(columns[axis], value)).reduce(add);
export const moved = (columns, point) => add(turned(columns, point), columns[3]);

function turnedBack([a, b, c], vector) {
  return [cross(b, c), cross(c, a), cross(a, b)].map(
    (row) => dot(row, vector) / dot(a, cross(b, c)),
  );
}

/**
 * What a job needs for a scene. A structure is a list of geometries, each `{triangles}` or `{boxes}`
 * with `opaque`, `tableOffset`, and `data` with its `stride`. An instance is `{structure, transform,
 * mask, options, tableOffset, userId}`.
 */
export function sceneState({ structures, instances }) {
  const [header, recordBytes] = [8, 24];
  const records = [];
  const placed = instances.map(({ transform = identity, ...instance }) => {
    const firstRecord = records.length;
    records.push(...structures[instance.structure].map((geometry) => ({ instance, geometry })));
    return { ...instance, firstRecord, transform: transform.flat() };
  });
  const buffer = new Uint32Array((header + recordBytes * records.length) / 4);
  const pointers = records.flatMap(({ instance, geometry }, index) => {
    const at = buffer.subarray((header + recordBytes * index) / 4);
    const words = [geometry.stride, geometry.tableOffset, instance.tableOffset, instance.userId];
    at.set(
      words.map((word) => word ?? 0),
      2,
    );
    return geometry.data ? [{ at, to: geometry.data }] : [];
  });
  const shapes = structures.map((geometries) =>
    geometries.map(({ triangles, boxes, opaque }) => ({
      triangles: triangles?.flat(2),
      boxes: boxes?.flat(2),
      opaque,
    })),
  );
  return { buffer, pointers, scenes: [{ at: buffer, structures: shapes, instances: placed }] };
}

/** An intersection function table with these functions, and with `buffers` at their slots. */
export function intersectionTable(translation, names, buffers = []) {
  // The reflection's least size has room for one entry.
  const buffer = Uint32Array.of(...new Uint32Array(64), ...tableWords(translation, names), 0);
  return { buffer, pointers: buffers.map((to, slot) => ({ at: buffer.subarray(2 * slot), to })) };
}

/** Möller and Trumbore's test. `front` is clockwise from the origin, in a left-handed space. */
function hitTriangle([a, b, c], origin, direction) {
  const [first, second, start] = [b, c, origin].map((point) => subtract(point, a));
  const determinant = dot(first, cross(direction, second));
  const u = dot(start, cross(direction, second)) / determinant;
  const v = dot(direction, cross(start, first)) / determinant;
  const distance = dot(second, cross(start, first)) / determinant;
  return (
    u >= 0 && v >= 0 && u + v <= 1 && { distance, barycentrics: [u, v], front: determinant > 0 }
  );
}

/** Where a ray enters a sphere; NaN if it does not. */
export function hitSphere(center, radius, origin, direction) {
  const start = subtract(origin, center);
  const [a, b] = [dot(direction, direction), dot(start, direction)];
  return (-b - Math.sqrt(b * b - a * (dot(start, start) - radius * radius))) / a;
}

/**
 * The nearest hit, by trying every primitive. `hitBox` gives a box's distance, and `accepts` may
 * refuse any candidate.
 */
export function trace(scene, ray, { hitBox = () => NaN, accepts = () => true } = {}) {
  const { min = 0, max = Infinity, mask = 0xff } = ray;
  let nearest;
  scene.instances.forEach((instance, instanceId) => {
    const { transform = identity } = instance;
    const origin = turnedBack(transform, subtract(ray.origin, transform[3]));
    const direction = turnedBack(transform, ray.direction);
    if (((instance.mask ?? 0xff) & mask) === 0) return;
    scene.structures[instance.structure].forEach((geometry, geometryId) => {
      (geometry.triangles ?? geometry.boxes).forEach((shape, primitiveId) => {
        const place = {
          instance,
          instanceId,
          geometry,
          geometryId,
          primitiveId,
          origin,
          direction,
        };
        const found = geometry.boxes
          ? { distance: hitBox(place) }
          : hitTriangle(shape, origin, direction);
        const hit = { ...place, ...found };
        if (hit.distance >= min && hit.distance <= (nearest?.distance ?? max) && accepts(hit))
          nearest = hit;
      });
    });
  });
  return nearest;
}

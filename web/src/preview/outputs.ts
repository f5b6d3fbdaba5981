// Reads back what a function wrote, as a picture or a table.

import type { DataBuffer } from "./inputs";
import { read, type Shape } from "./layout";
import { type Picture, rowsPerPage, type Table } from "./protocol";
import type { Resources } from "./resources";
import type { Triple } from "./settings";

const maxColumns = 12;

/** One lane is grey, and further lanes are red, green and blue. Values outside 0 to 1 stretch the range. */
function paint(width: number, height: number, texels: number[][], white = 1): Picture {
  let [least, most] = [0, white];
  for (const value of texels.flatMap((lanes) => lanes.slice(0, 3))) {
    if (Number.isFinite(value)) [least, most] = [Math.min(least, value), Math.max(most, value)];
  }
  const pixels = new Uint8ClampedArray(4 * width * height);
  texels.slice(0, width * height).forEach((lanes, index) => {
    const level = (lane: number) =>
      (255 * ((lanes[lanes.length === 1 ? 0 : lane] ?? least) - least)) / (most - least);
    pixels.set([level(0), level(1), level(2), 255], 4 * index);
  });
  return { kind: "picture", width, height, pixels, range: [least, most] };
}

export async function pictureOfTexture(
  resources: Resources,
  texture: GPUTexture,
): Promise<Picture> {
  const { width, height, format } = texture;
  const bytes = await resources.readTexture(texture);
  if (format.startsWith("rgba8"))
    return { kind: "picture", width, height, pixels: new Uint8ClampedArray(bytes) };
  const Words =
    format === "r32float" ? Float32Array : format === "r32sint" ? Int32Array : Uint32Array;
  return paint(
    width,
    height,
    [...new Words(bytes)].map((value) => [value]),
  );
}

/** An element is a pixel. The rows are those of the grid, or make a square if that has only one. */
export async function pictureOfBuffer(
  resources: Resources,
  data: DataBuffer,
  [x, y]: Triple,
): Promise<Picture> {
  const view = new DataView(await resources.readBuffer(data.buffer));
  const [leaf] = data.leaves;
  const texels = Array.from({ length: data.count }, (_, index) =>
    leaf ? read(view, index * data.stride, leaf).map(Number) : [0],
  );
  const width = y > 1 ? Math.min(x, data.count) : Math.ceil(Math.sqrt(data.count));
  return paint(
    width,
    Math.ceil(data.count / width),
    texels,
    leaf?.shape.scalar === "uchar" ? 255 : 1,
  );
}

function format(value: number | bigint, { scalar }: Shape): string {
  if (typeof value === "bigint" || Number.isInteger(value)) return String(value);
  return String(Number(value.toPrecision(scalar === "float" ? 7 : 4)));
}

/** One page of all the buffers side by side, with the written ones first. */
export async function tableOf(
  resources: Resources,
  buffers: DataBuffer[],
  from: number,
): Promise<Table> {
  const sorted = buffers
    .toSorted((a, b) => Number(b.written) - Number(a.written))
    .slice(0, maxColumns);
  const groups = await Promise.all(
    sorted.map(async (data) => {
      const view = new DataView(await resources.readBuffer(data.buffer));
      return data.leaves.slice(0, maxColumns).map((leaf) => ({ data, leaf, view }));
    }),
  );
  const columns = groups.flat();
  const rowCount = Math.max(...sorted.map(({ count }) => count));
  const firstRow = from < rowCount ? from : 0;
  const rows = Array.from({ length: Math.min(rowsPerPage, rowCount - firstRow) }, (_, row) =>
    columns.map(({ data, leaf, view }) => {
      if (firstRow + row >= data.count) return "";
      const lanes = read(view, (firstRow + row) * data.stride, leaf);
      return lanes.map((lane) => format(lane, leaf.shape)).join(", ");
    }),
  );
  const heads = columns.map(({ data, leaf }) => ({ name: leaf.path, written: data.written }));
  return { kind: "table", columns: heads, rows, firstRow, rowCount };
}

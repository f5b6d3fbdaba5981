// The numbers of a `constant` buffer. The reflection says nothing of their purpose, so a first
// guess goes by their names.

import { own } from "../own";
import { matrixFrom, matrixSources } from "./camera";
import { isReal, laneCount, type Leaf, type Shape } from "./layout";
import type { NumberControl } from "./protocol";
import type { InputSetting, PreviewSettings, Triple } from "./settings";

export interface FieldContext {
  settings: PreviewSettings;
  stage: string;
  /** An effect measures in pixels, where other functions tend to measure in fractions of the picture. */
  isEffect: boolean;
  /** The pixels of a draw, or the threads of a dispatch. */
  extent: Triple;
  /** Whether some matrix of the function has a name that takes in the camera's place. */
  hasView: boolean;
}

const matrixByName: [RegExp, string][] = [
  [/inv/i, "identity"],
  [/mvp|(model|world).*view.*proj/i, "model-view-projection"],
  [/view.*proj/i, "view-projection"],
  [/normal/i, "model"],
  [/model.*view/i, "model-view"],
  [/proj|persp/i, "projection"],
  [/view|camera/i, "view"],
  [/model|world/i, "model"],
];

export const namesView = ({ name, shape }: Leaf) =>
  shape.columns === 4 && /view|camera|mvp/i.test(name);

function guessMatrix({ name, shape }: Leaf, { stage, hasView }: FieldContext): string {
  const named = matrixByName.find(([pattern]) => pattern.test(name))?.[1];
  // A lone matrix has to do it all.
  const isLone = stage === "vertex" && !hasView && shape.columns === 4 && !/tex|uv|col/i.test(name);
  if (isLone && (named === undefined || named === "projection")) return "model-view-projection";
  return named ?? "identity";
}

function guessSource({ name, shape }: Leaf, { stage, isEffect }: FieldContext): string {
  if (shape.scalar === "bool") return "value";
  if (shape.rows > 1) {
    if (isReal(shape) && shape.rows > 2 && /colou?r|tint|albedo/i.test(name)) return "color";
    if (shape.rows === 4 && /bounds|rect|extent/i.test(name)) return "bounds";
    if (isEffect && isReal(shape) && shape.rows > 2) return "color";
    if (isEffect && /origin|cent|touch|point|position|location/i.test(name)) return "center";
    const isPart = /texel|pixel|block|tile|step|cell/i.test(name);
    return !isPart && /resolution|size|viewport|dimension/i.test(name) ? "size" : "value";
  }
  if (isReal(shape) && /time|seconds|elapsed/i.test(name)) return "time";
  if (/^(image|tex|texture|screen|view|viewport)?_?width$/i.test(name)) return "width";
  if (/^(image|tex|texture|screen|view|viewport)?_?height$/i.test(name)) return "height";
  const counts = stage === "kernel" && !isReal(shape) && /count|length|size|^n$|^num/i.test(name);
  return counts ? "thread count" : "value";
}

/** Neighbours differ, so that a blend of two shows. */
const colors = [
  [1, 0.8, 0.6, 1],
  [0.2, 0.3, 0.7, 1],
  [0.3, 0.7, 0.4, 1],
];

function guessValues(
  { name, shape, offset, layout }: Leaf,
  source: string,
  { stage, isEffect, settings }: FieldContext,
) {
  const lanes = (...values: number[]) =>
    Array.from({ length: shape.rows }, (_, lane) => values[lane] ?? values.at(-1) ?? 0);
  if (shape.columns > 1) return matrixFrom("identity", settings, shape.columns, shape.rows);
  if (source === "color")
    return lanes(...(colors[Math.floor(offset / layout.size) % colors.length] ?? []));
  if (shape.scalar === "bool" || /offset|start|seed/i.test(name)) return lanes(0);
  if (!isReal(shape)) return lanes(/base|index/i.test(name) ? 0 : 1);
  if (/levels|steps|count/i.test(name)) return lanes(8);
  if (/texel/i.test(name)) return lanes(1 / settings.size);
  if (/pixel|cell|block/i.test(name)) return lanes((isEffect ? settings.size : 1) / 32);
  if (isEffect && /radius|size|amplitude|distance|length|frequency/i.test(name)) return lanes(8);
  // Without a name it may be a count, which a fraction would make 0.
  if (isEffect && /^argument\d+$/.test(name)) return lanes(4);
  if (isEffect && /speed|velocity/i.test(name)) return lanes(settings.size / 2);
  if (shape.rows > 2 && /dir|light/i.test(name)) return lanes(0.4, 0.7, 0.6, 0);
  return lanes(stage === "kernel" || /scale|aspect|opacity|alpha/i.test(name) ? 1 : 0.5);
}

function sourcesFor(shape: Shape): string[] {
  if (shape.columns > 1) return ["value", ...matrixSources];
  if (shape.scalar === "bool") return ["value"];
  if (shape.rows === 1) return ["value", "time", "width", "height", "thread count"];
  const color = isReal(shape) && shape.rows > 2 ? ["color"] : [];
  return ["value", ...color, "size", "center", ...(shape.rows === 4 ? ["bounds"] : [])];
}

function computed(source: string, { columns, rows }: Shape, { settings, extent }: FieldContext) {
  const [width, height, depth] = extent;
  if (columns > 1)
    return source === "value" ? undefined : matrixFrom(source, settings, columns, rows);
  const bySource: Record<string, number[]> = {
    time: [settings.time],
    width: [width],
    height: [height],
    "thread count": [width * height * depth],
    size: [width, height, depth, 1].slice(0, rows),
    center: [width / 2, height / 2, depth / 2, 1].slice(0, rows),
    bounds: [0, 0, width, height],
  };
  return own(bySource, source);
}

/** The control of one leaf, with the values that it has now. */
export function fieldControl(
  leaf: Leaf,
  context: FieldContext,
  guess?: InputSetting,
): NumberControl {
  const { path, layout, shape } = leaf;
  const id = `${path}:${layout.type}`;
  const chosen = { ...guess, ...own(context.settings.inputs, id) };
  const sources = sourcesFor(shape);
  const guessed = (shape.columns > 1 ? guessMatrix : guessSource)(leaf, context);
  const source = sources.find((name) => name === chosen.source) ?? guessed;
  const given = chosen.values?.length === laneCount(shape) ? chosen.values : undefined;
  const values = computed(source, shape, context) ?? given ?? guessValues(leaf, source, context);
  return { kind: "numbers", id, label: path, type: layout.type, shape, source, sources, values };
}

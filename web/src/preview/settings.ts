// What the user has chosen for the preview. Links store it, so a name here keeps its meaning.

import { own } from "../own";
import type { Plan } from "./protocol";

export type Triple = [number, number, number];

export const meshNames = ["torus", "sphere", "cube", "quad", "triangle"] as const;
export type MeshName = (typeof meshNames)[number];

export const pictureSizes = [64, 128, 256, 512, 1024];
export const maxElements = 1 << 18;
export const maxThreads = 1 << 20;

export interface InputSetting {
  source?: string;
  values?: number[];
}

/** Whether the user gives this source's values. Those of the others are computed. */
export const isTyped = (source: string) => source === "value" || source === "color";

/** What is left out is guessed from the function. */
export interface PreviewSettings {
  size: number;
  /** In seconds. */
  time: number;
  /** The model's yaw and pitch, in radians. */
  orbit: [number, number];
  /** By the id of a control. */
  inputs: Record<string, InputSetting>;
  /** The function of the other stage, or "" for the stock one. */
  partner?: string;
  mesh?: MeshName;
  meshScale?: number;
  /** Whether the mesh's texture coordinates count pixels. */
  pixelUvs?: boolean;
  threads?: Triple;
  threadgroup?: Triple;
  elements?: number;
  view?: string;
}

export const defaultSettings: PreviewSettings = {
  size: 512,
  time: 0,
  orbit: [0.5, 0.6],
  inputs: {},
};

/** With the guesses written down, so that a link shows the same in a release that guesses otherwise. */
export function withGuesses(settings: PreviewSettings, plan: Plan | undefined): PreviewSettings {
  const guessed = plan?.controls.flatMap((control): [string, InputSetting][] => {
    if (control.kind === "image") return [];
    const { id, source } = control;
    const values = control.kind === "numbers" && isTyped(source) ? control.values : undefined;
    return [[id, { source, values, ...own(settings.inputs, id) }]];
  });
  const inputs = { ...settings.inputs, ...Object.fromEntries(guessed ?? []) };
  const { mesh = plan?.mesh?.name, pixelUvs = plan?.mesh?.pixelUvs } = settings;
  return { ...settings, inputs, mesh, pixelUvs };
}

/** Without the choices that suit only one function. */
export function sharedSettings({ size, time, orbit, inputs }: PreviewSettings): PreviewSettings {
  return { size, time, orbit, inputs };
}

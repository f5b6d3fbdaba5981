// What the user has chosen for the preview. Links store it, so a name here keeps its meaning.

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

/** Without the choices that suit only one function. */
export function sharedSettings({ size, time, orbit, inputs }: PreviewSettings): PreviewSettings {
  return { size, time, orbit, inputs };
}

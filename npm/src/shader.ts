import type { Words } from "./library.js";
import type { Reflection } from "./reflection.js";

/** A function that `metal2vulkan/vite` has translated. */
export interface Shader<Code extends Words | string = Words | string> {
  readonly code: Code;
  readonly reflection: Reflection;
}

/** An imported library's functions, by name. */
export type Shaders<Code extends Words | string = Words | string> = Readonly<
  Record<string, Shader<Code>>
>;

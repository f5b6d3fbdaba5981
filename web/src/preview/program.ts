import type { Scene } from "./inputs";
import type { Picture, Plan, Table } from "./protocol";

/** A function, or a pair of them, with its pipeline. */
export interface Program {
  /** Tells the plan before it does what may fail. Gives nothing if the function writes nothing. */
  run(
    scene: Scene,
    firstRow: number,
    onPlan: (plan: Plan) => void,
  ): Promise<Picture | Table | undefined>;
}

export function chooseView(views: string[], chosen: string | undefined): string | undefined {
  return views.find((view) => view === chosen) ?? views[0];
}

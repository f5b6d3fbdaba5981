// The open file with the user's edits. An edited module is opened as a library of its own, whose
// functions take the place of those that the module had.

import {
  type AsyncLibrary,
  type AsyncTranslator,
  type Diagnostic,
  type Stage,
  TranslationError,
} from "metal2vulkan/worker";
import type { LibraryFiles } from "../preview/protocol";
import { lineOfFunction } from "./listing";

export type Status = "translated" | "needs-option" | "refused" | "called";

const callableStages: readonly Stage[] = ["visible", "extern", "export", "intersection"];

/** Whether another function may call it. An effect is such a function too. */
export const isCallable = ({ stage }: { stage: Stage }) => callableStages.includes(stage);

/** A library, with what is known of its functions under the current options. */
export class Unit {
  static #count = 0;
  readonly id = Unit.#count++;
  readonly statuses = new Map<string, Status>();
  /** The functions that have turned out to be SwiftUI effects or Core Image kernels. */
  readonly effects = new Set<string>();
  /** Stops the translation of all its functions. */
  survey: AbortController | undefined;

  private constructor(
    readonly library: AsyncLibrary,
    readonly files: LibraryFiles,
  ) {}

  static async open(
    translator: AsyncTranslator,
    input: Uint8Array | string,
    signal: AbortSignal,
    libraries: Uint8Array[] = [],
  ) {
    const bytes = typeof input === "string" ? new TextEncoder().encode(input) : input;
    const library = await translator.open(bytes, { signal, libraries });
    if (library.functions.length > 0) return new Unit(library, { bytes, libraries });
    library.close();
    const hint = "AIR names them in !air.kernel, !air.vertex and !air.fragment";
    throw new TranslationError([
      { severity: "error", code: "no-functions", message: "it lists no functions", hint },
    ]);
  }

  close(): void {
    this.survey?.abort();
    this.library.close();
  }
}

export interface Entry {
  name: string;
  stage: Stage;
  unit: Unit;
}

/** The AIR text of one or more functions. */
export class Module {
  text: string;
  /** Why the text does not open. */
  errors: Diagnostic[] = [];
  /** The last edit that did open. */
  unit: Unit | undefined;
  /** The text that `unit` and `errors` are about. */
  applied: string | undefined;
  /** The file's functions that the text holds. Known from the first edit on. */
  replaces: Set<string> | undefined;

  constructor(readonly original: string) {
    this.text = this.applied = original;
  }

  get isEdited(): boolean {
    return this.text !== this.original;
  }
}

export class Workspace {
  entries: Entry[] = [];
  readonly #translator: AsyncTranslator;
  readonly #base: Unit | undefined;
  /** Those that are edited or on show, by their original text. */
  readonly #modules = new Map<string, Module>();

  /** From a library, or from text that has to be mended before it opens. */
  constructor(
    readonly name: string,
    translator: AsyncTranslator,
    start: Unit | Module,
  ) {
    this.#translator = translator;
    if (start instanceof Unit) {
      this.#base = start;
    } else {
      start.replaces = new Set();
      start.applied = undefined;
      this.#modules.set(start.original, start);
    }
    this.#list();
  }

  get units(): Unit[] {
    return [this.#base, ...[...this.#modules.values()].map(({ unit }) => unit)].filter(
      (unit) => unit !== undefined,
    );
  }

  get isEdited(): boolean {
    return [...this.#modules.values()].some(({ isEdited }) => isEdited);
  }

  /** The module's current text, without making it the one on show. */
  async textOf({ name, unit }: Entry): Promise<string> {
    return this.#editedAs(unit)?.text ?? (await unit.library.disassemble(name));
  }

  /** The file's other modules that these call, by name or as one of `linked`, directly or not. */
  async calleesOf(modules: string[], linked: readonly string[]): Promise<string[]> {
    const library = this.#base?.library;
    if (!library) return [];
    const callable = library.functions.filter(isCallable).map(({ name }) => name);
    const texts = [...modules];
    const isNeeded = (name: string) =>
      !texts.some((text) => lineOfFunction(text, "define", name)) &&
      (linked.includes(name) || texts.some((text) => lineOfFunction(text, "declare", name)));
    for (let name; (name = callable.find(isNeeded)) !== undefined;) {
      callable.splice(callable.indexOf(name), 1);
      texts.push(await library.disassemble(name));
    }
    return texts.slice(modules.length);
  }

  async moduleOf({ name, unit }: Entry, signal: AbortSignal): Promise<Module> {
    const edited = this.#editedAs(unit);
    if (edited) return edited;
    const text = await unit.library.disassemble(name, { signal });
    const module = this.#modules.get(text) ?? new Module(text);
    for (const [key, other] of this.#modules)
      if (!other.isEdited && !other.unit) this.#modules.delete(key);
    this.#modules.set(text, module);
    return module;
  }

  /** Opens each text that has changed. */
  async applyEdits(signal: AbortSignal): Promise<void> {
    for (const module of this.#modules.values()) {
      const { text } = module;
      if (text === module.applied) continue;
      try {
        module.replaces ??= await this.#namesIn(module.original, signal);
        const unit =
          module.isEdited || !this.#base
            ? await Unit.open(this.#translator, text, signal, this.#librariesFor(module))
            : undefined;
        module.unit?.close();
        module.unit = unit;
        module.errors = [];
        this.#list();
      } catch (error) {
        if (!(error instanceof TranslationError)) throw error;
        module.errors = error.diagnostics;
      }
      module.applied = text;
    }
  }

  close(): void {
    for (const unit of this.units) unit.close();
  }

  /** An edited module may call what the rest of its file defines. */
  #librariesFor({ replaces }: Module): Uint8Array[] {
    const base = this.#base;
    const hasCallees = base?.library.functions.some(
      (it) => isCallable(it) && !replaces?.has(it.name),
    );
    return base && hasCallees ? [base.files.bytes] : [];
  }

  #editedAs(unit: Unit): Module | undefined {
    return [...this.#modules.values()].find((module) => module.unit === unit);
  }

  async #namesIn(text: string, signal: AbortSignal): Promise<Set<string>> {
    const library = await this.#translator.open(text, { signal });
    library.close();
    return new Set(library.functions.map(({ name }) => name));
  }

  #list(): void {
    const entriesOf = (unit: Unit | undefined) =>
      unit?.library.functions.map(({ name, stage }) => ({ name, stage, unit })) ?? [];
    let entries = entriesOf(this.#base);
    for (const { unit, replaces } of this.#modules.values()) {
      if (!unit) continue;
      const edited = entriesOf(unit);
      const names = new Set(edited.map(({ name }) => name));
      const isReplaced = ({ name }: Entry) => names.has(name) || replaces?.has(name);
      const place = Math.max(entries.findIndex(isReplaced), 0);
      const kept = entries.filter((entry) => !isReplaced(entry));
      entries = [...kept.slice(0, place), ...edited, ...kept.slice(place)];
    }
    this.entries = entries;
  }
}

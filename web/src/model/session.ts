// What the page shows, and everything that the user can do to it. Each change cancels the work that
// it outdates.

import type { AsyncTranslator, Signature } from "metal2vulkan/worker";
import { Clock } from "../preview/clock";
import type { Plan } from "../preview/protocol";
import { defaultSettings, type PreviewSettings, sharedSettings } from "../preview/settings";
import { nextTurn } from "../turns";
import { fileStem, save, zipAll } from "./download";
import type { Snapshot } from "./link";
import { isListing, shiftLines } from "./listing";
import { defaultOptions, givenConstants, type PageOptions, toTranslateOptions } from "./options";
import { findPartners } from "./partners";
import { unpackSources } from "./sources";
import type { Result, State } from "./state";
import { Store } from "./store";
import { record, Survey } from "./survey";
import { diagnosticsOf } from "./translate-each";
import { type Entry, isCallable, Module, Unit, Workspace } from "./workspace";

/** The core's memory is 1 GB, and it keeps a copy of the input. */
const maxFileBytes = 1 << 29;
/** Opening a longer text takes long enough to be worth waiting for a pause in the typing. */
const longText = 50_000;
const typingPause = 200;

const noFunction = {
  module: undefined,
  signature: undefined,
  result: undefined,
  partners: undefined,
  sources: undefined,
};

/** A library may begin with helpers, which C++ has mangled and which have nothing to show. */
function firstToShow(entries: readonly Entry[]): Entry | undefined {
  return (
    entries.find((entry) => !isCallable(entry)) ??
    entries.find(({ name }) => !name.startsWith("_Z")) ??
    entries[0]
  );
}

export class Session extends Store<State> {
  /** What the preview on show was made from. */
  plan: Plan | undefined;
  readonly clock = new Clock(!matchMedia("(prefers-reduced-motion: reduce)").matches);
  readonly survey = new Survey();
  readonly #translator: Promise<AsyncTranslator>;
  #opening = new AbortController();
  #refreshing = new AbortController();
  #zipping = new AbortController();
  #pendingRefresh: ReturnType<typeof setTimeout> | undefined;
  /** What the module, the sources and the partners of the state were found for. */
  #moduleFor: Entry | undefined;
  #archive: Uint8Array | undefined;
  #partnersKey = "";
  #edits = 0;

  constructor(translator: Promise<AsyncTranslator>) {
    super({
      options: defaultOptions,
      view: "code",
      preview: defaultSettings,
      images: new Map(),
      translating: false,
    });
    this.#translator = translator;
  }

  /** What an empty pane says. After a failure with nothing open, nothing is on its way. */
  get waitingText(): string {
    return this.state.notice && !this.state.workspace ? "" : "Loading…";
  }

  /** The other stage of the preview's draw. */
  get partner(): Entry | undefined {
    const { partners, preview, workspace } = this.state;
    const byDefault = partners?.byDefault;
    const name =
      preview.partner === "" || partners?.names.includes(preview.partner ?? "")
        ? preview.partner
        : byDefault;
    return name ? workspace?.entries.find((entry) => entry.name === name) : undefined;
  }

  mayDiscardEdits(): boolean {
    const { workspace } = this.state;
    return !workspace?.isEdited || confirm(`Discard your edits to ${workspace.name}?`);
  }

  /** A file that does not open leaves the page as it was. */
  openFile(name: string, read: () => Promise<Blob>): Promise<boolean> {
    const readBytes = async () => {
      const file = await read();
      if (file.size > maxFileBytes)
        throw new RangeError(`it is larger than ${maxFileBytes >> 20} MiB`);
      return new Uint8Array(await file.arrayBuffer());
    };
    return this.#open(name, readBytes, undefined, ({ options, preview }) => ({
      options: { ...options, constants: {}, textureFormats: {}, effects: {} },
      preview: { ...defaultSettings, size: preview.size },
    }));
  }

  openSnapshot({ name, air, entry, ...settings }: Snapshot): Promise<boolean> {
    return this.#open(
      name,
      () => Promise.resolve(new TextEncoder().encode(air)),
      entry,
      () => settings,
    );
  }

  select(entry: Entry): void {
    if (entry.name === this.state.entry?.name) return;
    this.update({ entry, preview: sharedSettings(this.state.preview) });
    this.#refresh();
  }

  edit(text: string): void {
    const { module } = this.state;
    if (!module) return;
    module.text = text;
    this.#edits++;
    this.#zipping.abort();
    this.#refresh(text.length > longText ? typingPause : 0);
  }

  setOptions(change: Partial<PageOptions>): void {
    if (this.state.workspace) this.survey.reset(this.state.workspace);
    this.update({ options: { ...this.state.options, ...change } });
    this.#refresh();
  }

  setPreview(change: Partial<PreviewSettings>): void {
    this.update({ preview: { ...this.state.preview, ...change } });
  }

  /** Without a file, the stock picture comes back. */
  async setImage(id: string, file: File | undefined): Promise<void> {
    try {
      const image = file && (await createImageBitmap(file));
      const images = new Map(this.state.images);
      if (image) images.set(id, image);
      else images.delete(id);
      this.update({ images });
    } catch (error) {
      this.report(`Cannot use ${file?.name ?? "that"} as a picture`, error);
    }
  }

  report(title: string, error: unknown): void {
    this.update({ notice: { title, diagnostics: diagnosticsOf(error) } });
  }

  async downloadBinary(): Promise<void> {
    const { entry, options, signature } = this.state;
    if (!entry) return;
    try {
      const binary = {
        ...toTranslateOptions(options, { name: entry.name, signature }),
        target: "spirv",
      } as const;
      save(
        `${fileStem(entry.name)}.spv`,
        (await entry.unit.library.translate(entry.name, binary)).code,
      );
    } catch (error) {
      this.report(`Cannot translate ${entry.name}`, error);
    }
  }

  async downloadAll(): Promise<void> {
    const { workspace, options } = this.state;
    if (!workspace) return;
    this.#zipping.abort();
    const zipping = (this.#zipping = new AbortController());
    let percent = -1;
    try {
      const parts = await zipAll(workspace, options, zipping.signal, (done, total) => {
        const now = Math.floor((100 * done) / total);
        if (now !== percent) this.update({ task: `Packing the zip: ${(percent = now)}%` });
      });
      save(`${fileStem(workspace.name.replace(/\.\w+$/, ""))}.zip`, ...parts);
    } catch (error) {
      if (zipping === this.#zipping)
        this.report(
          "The zip was not made",
          zipping.signal.aborted ? "the functions changed meanwhile" : error,
        );
    }
    if (zipping === this.#zipping) this.update({ task: undefined });
  }

  async #open(
    name: string,
    read: () => Promise<Uint8Array>,
    selected: string | undefined,
    settingsAfter: (state: State) => Pick<State, "options" | "preview">,
  ) {
    const editsAtStart = this.#edits;
    this.#opening.abort();
    const { signal } = (this.#opening = new AbortController());
    this.update({ task: `Opening ${name}` });
    try {
      const [translator, bytes] = await Promise.all([this.#translator, read()]);
      const start = await Unit.open(translator, bytes, signal).catch((error: unknown) => {
        const isMendable = diagnosticsOf(error).some(
          ({ code, location }) => code === "invalid-text" && location,
        );
        if (!isMendable) throw error;
        return new Module(new TextDecoder().decode(bytes));
      });
      await this.#emptyPanes();
      this.#partnersKey = "";
      this.#archive = undefined;
      if (signal.aborted || (this.#edits !== editsAtStart && !this.mayDiscardEdits())) {
        if (start instanceof Unit) start.close();
        if (!signal.aborted) this.update({ task: undefined });
        this.#refresh();
        return signal.aborted;
      }
      this.#refreshing.abort();
      this.#zipping.abort();
      this.state.workspace?.close();
      const workspace = new Workspace(name, translator, start);
      const entry =
        workspace.entries.find((it) => it.name === selected) ?? firstToShow(workspace.entries);
      const module = start instanceof Module ? start : undefined;
      const settings = settingsAfter(this.state);
      this.clock.time = settings.preview.time;
      this.update({
        ...noFunction,
        ...settings,
        workspace,
        entry,
        module,
        notice: undefined,
        images: new Map(),
        task: undefined,
      });
      this.#refresh();
      return true;
    } catch (error) {
      if (signal.aborted) return true;
      this.update({ task: undefined });
      this.report(`Cannot open ${name}`, error);
      return false;
    }
  }

  /** Emptying an editor costs as much as filling the list, so each has a turn. */
  async #emptyPanes(): Promise<void> {
    if (this.state.workspace) {
      await nextTurn();
      this.#refreshing.abort();
      clearTimeout(this.#pendingRefresh);
      this.update({ result: undefined, translating: true });
      await nextTurn();
      this.update(noFunction);
    }
    await nextTurn();
  }

  #refresh(delay = 0): void {
    this.#refreshing.abort();
    clearTimeout(this.#pendingRefresh);
    const { signal } = (this.#refreshing = new AbortController());
    this.update({ translating: true });
    const start = () => {
      this.#catchUp(signal).catch((error: unknown) => {
        if (signal.aborted) return;
        this.update({ translating: false });
        this.report("The translator failed", error);
      });
    };
    if (delay > 0) this.#pendingRefresh = setTimeout(start, delay);
    else start();
  }

  async #catchUp(signal: AbortSignal): Promise<void> {
    const { workspace } = this.state;
    if (!workspace) return;
    await workspace.applyEdits(signal);
    signal.throwIfAborted();
    const entry = this.#followEntry(workspace);
    this.update({ entry });
    if (entry) await this.#translate(workspace, entry, signal);
    this.update({ translating: false });
    // The selected function is drawn before the others take the cores.
    void nextTurn("last").then(() => {
      if (!signal.aborted) this.survey.start(workspace, this.state.options);
    });
    if (entry)
      await Promise.all([
        this.#findPartners(workspace, entry, signal),
        this.#findSources(entry, signal),
      ]);
  }

  /** An edit may have moved the selected function to another library, or renamed it. */
  #followEntry({ entries }: Workspace): Entry | undefined {
    const { entry, module } = this.state;
    const siblings = entries.filter(({ unit, name }) =>
      module?.unit ? unit === module.unit : module?.replaces?.has(name),
    );
    return (
      entries.find(({ name }) => name === entry?.name) ??
      siblings.find(({ stage }) => stage === entry?.stage) ??
      siblings[0] ??
      entries[0]
    );
  }

  async #translate(workspace: Workspace, entry: Entry, signal: AbortSignal): Promise<void> {
    const { name, unit } = entry;
    const { options } = this.state;
    const result: Result = {
      name,
      target: options.target,
      air: "",
      diagnostics: [],
    };
    let module = entry === this.#moduleFor ? this.state.module : undefined;
    // An edit changes little of what is on show, and does not wait for a turn.
    const isNew = this.state.result?.name !== name;
    const show = async (change: Partial<State>) => {
      if (isNew) await nextTurn();
      signal.throwIfAborted();
      this.#moduleFor = entry;
      this.update({ module, ...change });
    };
    let signature: Signature | undefined;
    try {
      module ??= await workspace.moduleOf(entry, signal);
      // The last result stays on show while the text does not open.
      if (module.errors.length > 0 && !isNew) {
        await show({});
        return;
      }
      result.air = module.errors.length > 0 ? "" : module.text;
      signature = await unit.library.describe(name, { signal });
      const own = { ...toTranslateOptions(options, { name, signature }), target: options.target };
      // The source and the options are drawn while the worker translates.
      [result.translation] = await Promise.all([
        unit.library.translate(name, { ...own, lineMap: true, signal }),
        show({}),
        show({ signature }),
      ]);
      result.diagnostics = result.translation.diagnostics;
    } catch (error) {
      signal.throwIfAborted();
      result.diagnostics = diagnosticsOf(error);
    }
    if (isListing(result.air)) shiftLines(result, await unit.library.disassemble(name, { signal }));
    record(unit, name, result.diagnostics, result.translation?.reflection);
    await show({ signature, result });
  }

  async #findPartners({ entries }: Workspace, entry: Entry, signal: AbortSignal): Promise<void> {
    const constants = givenConstants(this.state.options);
    // A pair that an edit has broken stays a pair, so that the preview can say what is wrong.
    const key = JSON.stringify([entry.name, entry.stage, entries.length, constants]);
    const isKnown = (name: string) => entries.some((other) => other.name === name);
    const { partners } = this.state;
    if (
      key === this.#partnersKey &&
      partners?.names.every(isKnown) &&
      (partners.names.length > 0 || entry.stage === "kernel")
    )
      return;
    const found = await findPartners(entry, entries, constants, signal);
    signal.throwIfAborted();
    this.#partnersKey = key;
    this.update({ partners: { ...found, name: entry.name } });
  }

  async #findSources({ name, unit }: Entry, signal: AbortSignal): Promise<void> {
    const { module, workspace } = this.state;
    // An edit has no sources, but the file that it comes from may.
    const [origin = unit] = workspace?.units ?? [];
    const [original = name] = module?.replaces ?? [];
    const isListed = origin.library.functions.some((it) => it.name === original);
    const archive = isListed ? await origin.library.sourceArchive(original, { signal }) : undefined;
    // Functions from one MSL file share an archive.
    const last = this.#archive;
    if (last?.length === archive?.length && last?.every((byte, at) => byte === archive?.[at]))
      return;
    const sources = archive && (await unpackSources(archive, signal));
    signal.throwIfAborted();
    this.#archive = archive;
    this.update({ sources });
  }
}

import { render } from "preact";
import { useEffect, useState } from "preact/hooks";
import type { Session } from "../model/session";
import { CodePanes } from "./code-panes";
import { FunctionList } from "./function-list";
import { Header } from "./header";
import { openFile, pickFile } from "./open";
import { OptionsPanel } from "./options-panel";
import { PreviewPane } from "./preview-pane";
import { Splitter } from "./splitter";
import { useStore } from "./use-store";
import { Explanation, Tabs } from "./widgets";

/** A narrow screen shows one of these at a time. */
const panels = [
  ["functions", "Functions"],
  ["source", "Source"],
  ["output", "Output"],
  ["preview", "Preview"],
] as const;

/** Says whether a file is being dragged over the page. A picture goes to the preview's first texture. */
function useFileDrop(session: Session): boolean {
  const [dragging, setDragging] = useState(false);
  useEffect(() => {
    // Before the editor, which would paste the file.
    const listen = (type: "dragover" | "dragleave" | "drop", act: (event: DragEvent) => void) => {
      const listener = (event: DragEvent) => {
        if (!event.dataTransfer?.types.includes("Files")) return;
        event.preventDefault();
        event.stopPropagation();
        act(event);
      };
      addEventListener(type, listener, { capture: true });
    };
    listen("dragover", () => {
      setDragging(true);
    });
    listen("dragleave", ({ relatedTarget }) => {
      setDragging(relatedTarget !== null);
    });
    listen("drop", ({ dataTransfer, target }) => {
      setDragging(false);
      const file = dataTransfer?.files[0];
      if (!file) return;
      const under = target instanceof Element ? target.closest<HTMLElement>("[data-image]") : null;
      const id =
        under?.dataset.image ?? session.plan?.controls.find(({ kind }) => kind === "image")?.id;
      if (id !== undefined && file.type.startsWith("image/")) void session.setImage(id, file);
      else openFile(session, file);
    });
  }, []);
  return dragging;
}

function useShortcuts(session: Session, showFunctions: () => void): void {
  useEffect(() => {
    addEventListener("keydown", (event) => {
      if (!(event.ctrlKey || event.metaKey) || event.altKey || event.shiftKey) return;
      if (event.key === "o") {
        pickFile((file) => {
          openFile(session, file);
        });
      } else if (event.key === "k") {
        showFunctions();
        requestAnimationFrame(() => document.querySelector<HTMLElement>("[type=search]")?.focus());
      } else {
        return;
      }
      event.preventDefault();
    });
  }, []);
}

function App({ session, core }: { session: Session; core: Promise<WebAssembly.Module> }) {
  useStore(session);
  const [panel, setPanel] = useState<(typeof panels)[number][0]>("preview");
  const [listEnd, setListEnd] = useState(18);
  const [previewStart, setPreviewStart] = useState(76);
  const dragging = useFileDrop(session);
  useShortcuts(session, () => {
    setPanel("functions");
  });
  const { workspace, notice } = session.state;
  useEffect(() => {
    document.title = [workspace?.name, "metal2vulkan playground"].filter(Boolean).join(" · ");
  }, [workspace]);

  return (
    <div class="app">
      <Header session={session} />
      {notice && (
        <div class="notice" role="alert">
          <Explanation {...notice} />
          <button
            onClick={() => {
              session.update({ notice: undefined });
            }}
          >
            Dismiss
          </button>
        </div>
      )}
      <main
        data-panel={panel}
        style={{ "--list-end": `${listEnd}%`, "--preview-start": `${previewStart}%` }}
      >
        <aside class="pane functions" aria-label="Functions and options">
          <FunctionList session={session} />
          <OptionsPanel session={session} />
        </aside>
        <Splitter label="Width of the list" place={listEnd} range={[10, 35]} onMove={setListEnd} />
        <CodePanes session={session} />
        <Splitter
          label="Width of the preview"
          place={previewStart}
          range={[55, 85]}
          onMove={setPreviewStart}
        />
        <PreviewPane session={session} core={core} />
      </main>
      <Tabs look="panels" label="Panel" choices={panels} value={panel} onChange={setPanel} />
      {dragging && (
        <div class="dropping">
          <span>
            Drop a .metallib, .air or .ll file to open it, or a picture to use it as a texture
          </span>
        </div>
      )}
    </div>
  );
}

export function showApp(session: Session, core: Promise<WebAssembly.Module>): void {
  render(<App session={session} core={core} />, document.body);
}

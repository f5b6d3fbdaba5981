import { useLayoutEffect, useMemo, useState } from "preact/hooks";
import type { Counterparts, MslLine, Selection } from "../model/counterparts";
import { lineOfFunction } from "../model/listing";
import type { Session } from "../model/session";
import { baseName } from "../model/sources";
import { statusOf } from "../model/translate-each";
import type { Module } from "../model/workspace";
import { Editor, type Mark } from "./editor";
import { Check, DiagnosticText, Explanation, Select, Tabs } from "./widgets";

interface Props {
  session: Session;
  counterparts: Counterparts;
  /** By AIR line. */
  positions: ReadonlyMap<number, MslLine>;
  onSelect: (selection: Selection) => void;
}

/** A text that begins with a comment opens there, unless the function is further down than this. */
const firstScreen = 30;

const definitionLine = (air: string, name = "") => lineOfFunction(air, "define", name) || 1;

/** Stays as it is during edits, which would otherwise scroll the text away under the cursor. */
function useDefinitionLine(module: Module | undefined, selected: string | undefined): number {
  const last = useMemo(() => ({ line: 1 }), [module]);
  const isRenamed = module?.isEdited && module.replaces?.has(selected ?? "") === false;
  const name = isRenamed ? undefined : selected;
  return useMemo(() => {
    // The last function's module stays on show until the selected one's is there.
    const line = module && name ? lineOfFunction(module.text, "define", name) : 0;
    return (last.line = line || last.line);
  }, [module, name]);
}

function Msl({
  session,
  counterparts,
  positions,
  onSelect,
  definition,
  wrap,
}: Props & { definition: number; wrap: boolean }) {
  const { sources, entry } = session.state;
  const [chosen, setChosen] = useState<string>();
  const files = sources && "files" in sources ? sources.files : [];
  const pathOf = (position: MslLine | undefined) =>
    files.find(({ path }) => baseName(path) === position?.file)?.path;
  const start = useMemo(
    () => [...positions].find(([line, position]) => line > definition && pathOf(position))?.[1],
    [positions, definition],
  );
  const file = files.find(({ path }) => path === (chosen ?? pathOf(start))) ?? files[0];
  const lines = counterparts.msl
    .filter((position) => pathOf(position) === file?.path)
    .map(({ line }) => line);
  useLayoutEffect(() => {
    setChosen(undefined);
  }, [entry?.name]);
  useLayoutEffect(() => {
    const other = lines.length === 0 && counterparts.msl.map(pathOf).find(Boolean);
    if (other) setChosen(other);
  }, [counterparts]);
  const startLine = useMemo(() => {
    const index =
      file?.text.split("\n").findIndex((line) => line.includes(` ${entry?.name ?? ""}(`)) ?? -1;
    return index >= 0 ? index + 1 : pathOf(start) === file?.path ? start?.line : 1;
  }, [file, start, entry?.name]);

  if (!file) {
    const message = sources && "error" in sources ? sources.error : "";
    return (
      <Explanation
        title="The embedded sources are damaged"
        diagnostics={[{ severity: "error", code: "", message }]}
      />
    );
  }
  return (
    <>
      <div class="bar minor">
        <Select
          label="MSL file"
          choices={files.map(({ path }) => [path, baseName(path)] as const)}
          value={file.path}
          onChange={setChosen}
        />
        <small>Read-only</small>
      </div>
      <Editor
        label="MSL"
        wrap={wrap}
        language="msl"
        identity={file}
        text={file.text}
        startLine={startLine}
        counterparts={[...new Set(lines)].sort((a, b) => a - b)}
        onSelect={(from, to) => {
          onSelect({ pane: "msl", file: baseName(file.path), from, to });
        }}
      />
    </>
  );
}

export function SourcePane(props: Props) {
  const { session, counterparts, onSelect } = props;
  const { module, entry, result, sources } = session.state;
  const [wanted, setWanted] = useState<"air" | "msl">("air");
  const [wrap, setWrap] = useState(false);
  const [jump, setJump] = useState<Mark>();
  // The editor of the next file would make the same jump.
  useLayoutEffect(() => {
    setJump(undefined);
  }, [module]);
  const hasMsl = sources !== undefined && ("error" in sources || sources.files.length > 0);
  const tab = hasMsl ? wanted : "air";

  const definition = useDefinitionLine(module, entry?.name);

  const errors = module?.errors;
  const marks = useMemo((): Mark[] => {
    if (errors?.length)
      return errors.map((diagnostic) => ({ diagnostic, line: 1, ...diagnostic.location }));
    if (!result || statusOf(result.diagnostics) === "called") return [];
    return result.diagnostics.map((diagnostic) => ({
      diagnostic,
      line: diagnostic.airLine ?? definitionLine(result.air, result.name),
    }));
  }, [errors, result]);

  return (
    <section class="pane source" aria-label="Source">
      <div class="bar">
        <Tabs
          label="Source"
          choices={
            hasMsl
              ? [
                  ["air", "AIR"],
                  ["msl", "MSL"],
                ]
              : [["air", "AIR"]]
          }
          value={tab}
          onChange={setWanted}
        />
        <small class="spacer">
          {tab === "air" && (module?.isEdited ? "Edited" : "Edit, or select a line to trace it")}
        </small>
        <Check label="Wrap" title="Wrap long lines" value={wrap} onChange={setWrap} />
        {module?.isEdited && (
          <button
            onClick={() => {
              session.edit(module.original);
            }}
          >
            Revert
          </button>
        )}
      </div>
      {tab === "msl" && <Msl {...props} definition={definition} wrap={wrap} />}
      {module ? (
        <div class="fill" hidden={tab !== "air"}>
          <Editor
            label="AIR"
            wrap={wrap}
            language="air"
            identity={module}
            text={module.text}
            startLine={
              module.original.startsWith(";") && definition <= firstScreen ? 1 : definition
            }
            onEdit={(text) => {
              session.edit(text);
            }}
            onSelect={(from, to) => {
              onSelect({ pane: "air", from, to });
            }}
            counterparts={counterparts.air}
            marks={marks}
            jump={jump}
          />
        </div>
      ) : (
        <p class="empty">
          {entry && result ? "This function's module cannot be read." : session.waitingText}
        </p>
      )}
      {module && marks.length > 0 && (
        <ul class="problems" aria-label="Diagnostics">
          {marks.map((mark, index) => (
            <li key={index}>
              <button
                class={mark.diagnostic.severity}
                onClick={() => {
                  setWanted("air");
                  setJump({ ...mark });
                }}
              >
                <b>Line {mark.line}</b>
                <DiagnosticText diagnostic={mark.diagnostic} />
              </button>
            </li>
          ))}
        </ul>
      )}
    </section>
  );
}

import { useMemo, useState } from "preact/hooks";
import type { Selection } from "../model/counterparts";
import type { Session } from "../model/session";
import { statusOf } from "../model/translate-each";
import { Editor } from "./editor";
import { ReflectionTables } from "./reflection-tables";
import { Check, Explanation, Tabs } from "./widgets";

interface Props {
  session: Session;
  counterparts: readonly number[];
  onSelect: (selection: Selection) => void;
}

const targetNames = { wgsl: "WGSL", spvasm: "SPIR-V" };

function Body({ session, counterparts, onSelect, wrap }: Props & { wrap: boolean }) {
  const { result, view, module, workspace } = session.state;
  const identity = useMemo(() => ({}), [workspace, result?.name]);
  // The assembly's right-aligned ids would take a third of the pane.
  const text = useMemo(() => {
    const code = result?.translation?.code ?? "";
    return result?.target === "spvasm" ? code.replace(/^ +/gm, "") : code;
  }, [result]);
  if (!result)
    return (
      <p class="empty">
        {module?.errors.length ? "Mend the AIR to see its translation." : session.waitingText}
      </p>
    );
  const { translation, target, name, diagnostics } = result;
  if (!translation) {
    const status = statusOf(diagnostics);
    if (status === "called")
      return (
        <p class="empty">
          This function runs only when called, so it is translated as part of its callers.
        </p>
      );
    const why =
      status === "needs-option"
        ? "needs an option"
        : `does not translate to ${targetNames[target]}`;
    return (
      <Explanation title={`${name} ${why}`} diagnostics={diagnostics}>
        {diagnostics.some(({ code }) => code === "not-in-webgpu") && (
          <button
            class="primary"
            onClick={() => {
              session.setOptions({ target: "spvasm" });
            }}
          >
            Show SPIR-V
          </button>
        )}
      </Explanation>
    );
  }
  if (view === "reflection") return <ReflectionTables reflection={translation.reflection} />;
  return (
    <Editor
      label="Translation"
      wrap={wrap}
      language={target}
      identity={identity}
      text={text}
      counterparts={counterparts}
      onSelect={(from, to) => {
        onSelect({ pane: "output", from, to });
      }}
    />
  );
}

export function OutputPane(props: Props) {
  const { session } = props;
  const { result, view, options, translating, module } = session.state;
  const [wrap, setWrap] = useState(true);
  const isStale = Boolean(module?.errors.length);
  return (
    <section class="pane output" aria-label="Output" aria-busy={translating}>
      <div class="bar">
        <Tabs
          label="View"
          choices={[
            ["code", "Code"],
            ["reflection", "Reflection"],
          ]}
          value={view}
          onChange={(chosen) => {
            session.update({ view: chosen });
          }}
        />
        <small class="spacer">{result?.translation && isStale && "Stale"}</small>
        {view === "code" && !isStale && (
          <Check label="Wrap" title="Wrap long lines" value={wrap} onChange={setWrap} />
        )}
        <Tabs
          look="switch"
          label="Target"
          choices={[
            ["wgsl", targetNames.wgsl],
            ["spvasm", targetNames.spvasm],
          ]}
          value={options.target}
          onChange={(target) => {
            session.setOptions({ target });
          }}
        />
      </div>
      <div class={isStale ? "fill stale" : "fill"}>
        <Body {...props} wrap={wrap} />
      </div>
    </section>
  );
}

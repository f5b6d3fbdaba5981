// The source and the output side by side, with the selection that ties them.

import { useMemo, useState } from "preact/hooks";
import { counterpartsOf, mslPositions, type Selection } from "../model/counterparts";
import type { Session } from "../model/session";
import { OutputPane } from "./output-pane";
import { SourcePane } from "./source-pane";
import { Splitter } from "./splitter";

export function CodePanes({ session }: { session: Session }) {
  const { module, result, sources, entry } = session.state;
  const [selected, setSelected] = useState<{
    selection: Selection;
    name?: string;
    target?: string;
  }>();
  const [share, setShare] = useState(50);

  const air = module?.text ?? "";
  const hasSources = sources !== undefined && "files" in sources && sources.files.length > 0;
  const positions = useMemo(() => mslPositions(hasSources ? air : ""), [air, hasSources]);
  const isOutdated =
    selected?.name !== entry?.name ||
    (selected?.selection.pane === "output" && selected.target !== result?.target);
  const selection = isOutdated ? undefined : selected?.selection;
  const lineMap = result?.air === air ? result.translation?.lineMap : undefined;
  const counterparts = useMemo(
    () => counterpartsOf(selection, lineMap ?? [], positions),
    [selection, lineMap, positions],
  );
  const onSelect = (selection: Selection) => {
    setSelected({ selection, name: entry?.name, target: result?.target });
  };

  return (
    <div class="code-panes" style={{ "--share": `${share}%` }}>
      <SourcePane
        session={session}
        counterparts={counterparts}
        positions={positions}
        onSelect={onSelect}
      />
      <Splitter label="Width of the source" place={share} range={[20, 80]} onMove={setShare} />
      <OutputPane session={session} counterparts={counterparts.output} onSelect={onSelect} />
    </div>
  );
}

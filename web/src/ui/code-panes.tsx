// The source and the output side by side, with the selection that ties them.

import { useMemo, useRef, useState } from "preact/hooks";
import { counterpartsOf, mslPositions, type Selection } from "../model/counterparts";
import type { Session } from "../model/session";
import { OutputPane } from "./output-pane";
import { SourcePane } from "./source-pane";

const [leastShare, mostShare] = [20, 80];

export function CodePanes({ session }: { session: Session }) {
  const { module, result, sources, entry } = session.state;
  const [selected, setSelected] = useState<{
    selection: Selection;
    name?: string;
    target?: string;
  }>();
  const [share, setShare] = useState(50);
  const panes = useRef<HTMLDivElement>(null);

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
  const resize = (percent: number) => {
    setShare(Math.round(Math.min(Math.max(percent, leastShare), mostShare)));
  };

  return (
    <div class="code-panes" ref={panes} style={{ "--share": `${share}%` }}>
      <SourcePane
        session={session}
        counterparts={counterparts}
        positions={positions}
        onSelect={onSelect}
      />
      <div
        class="splitter"
        role="separator"
        aria-label="Width of the source"
        aria-orientation="vertical"
        aria-valuenow={share}
        tabIndex={0}
        onPointerDown={(event) => {
          event.preventDefault();
          event.currentTarget.setPointerCapture(event.pointerId);
        }}
        onPointerMove={({ currentTarget, pointerId, clientX }) => {
          const box =
            currentTarget.hasPointerCapture(pointerId) && panes.current?.getBoundingClientRect();
          if (box) resize((100 * (clientX - box.left)) / box.width);
        }}
        onKeyDown={({ key }) => {
          resize(share + (key === "ArrowRight" ? 5 : key === "ArrowLeft" ? -5 : 0));
        }}
      />
      <OutputPane session={session} counterparts={counterparts.output} onSelect={onSelect} />
    </div>
  );
}

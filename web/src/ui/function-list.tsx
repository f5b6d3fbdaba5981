// Only the rows in view exist, so the list is as quick at 10,000 functions as at ten.

import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import type { Session } from "../model/session";
import type { Entry, Status } from "../model/workspace";
import { formatCount } from "./count";
import { useGradual } from "./use-gradual";
import { useStore } from "./use-store";

const rowHeight = 26;
/** Rows beyond each edge, which hide the delay of drawing. */
const overscan = 8;
const rowsPerTurn = 10;

const statusText: Record<Status | "waiting", string> = {
  translated: "translated",
  "needs-option": "needs an option",
  refused: "refused",
  called: "only called",
  waiting: "waiting",
};

const statusOf = ({ unit, name }: Entry) => unit.statuses.get(name) ?? "waiting";

const stageOf = ({ unit, name, stage }: Entry) => (unit.effects.has(name) ? "effect" : stage);

function summarize(entries: readonly Entry[]) {
  const counts = { translated: 0, "needs-option": 0, refused: 0, called: 0, waiting: 0 };
  for (const entry of entries) counts[statusOf(entry)]++;
  return counts;
}

const noEntries: Entry[] = [];

interface RowProps {
  session: Session;
  entry: Entry;
  index: number;
  total: number;
  isSelected: boolean;
}

function FunctionRow({ session, entry, index, total, isSelected }: RowProps) {
  const status = statusOf(entry);
  const stage = stageOf(entry);
  // Preact skips an element that it has seen before.
  return useMemo(
    () => (
      <div
        id={`function-${index}`}
        role="option"
        aria-selected={isSelected}
        aria-posinset={index + 1}
        aria-setsize={total}
        title={entry.name}
        style={{ top: `${index * rowHeight}px`, height: `${rowHeight}px` }}
        onClick={() => {
          session.select(entry);
        }}
      >
        <span
          class={`status ${status}`}
          role="img"
          aria-label={statusText[status]}
          title={statusText[status]}
        />
        <span class="name">
          <span>{entry.name.slice(0, -10)}</span>
          <span>{entry.name.slice(-10)}</span>
        </span>
        <span class="stage">{stage}</span>
      </div>
    ),
    [entry, status, stage, index, total, isSelected],
  );
}

export function FunctionList({ session }: { session: Session }) {
  useStore(session.survey);
  const { workspace, entry: selected } = session.state;
  const entries = workspace?.entries ?? noEntries;
  const [query, setQuery] = useState("");
  const [only, setOnly] = useState<Status>();
  const [range, setRange] = useState({ top: 0, height: 0 });
  const list = useRef<HTMLDivElement>(null);

  const effectCount = workspace?.units.reduce((sum, { effects }) => sum + effects.size, 0);
  const texts = useMemo(
    () => entries.map((entry) => `${entry.name} ${stageOf(entry)}`.toLowerCase()),
    [entries, effectCount],
  );
  const matching = useMemo(() => {
    const words = query.toLowerCase().split(/\s+/);
    return entries.filter((_, index) => words.every((word) => texts[index]?.includes(word)));
  }, [texts, query]);
  const shown = only ? matching.filter((entry) => statusOf(entry) === only) : matching;
  const place = shown.findIndex(({ name }) => name === selected?.name);
  const counts = summarize(entries);

  const measure = () => {
    if (list.current) setRange({ top: list.current.scrollTop, height: list.current.clientHeight });
  };
  useLayoutEffect(() => {
    if (list.current) new ResizeObserver(measure).observe(list.current);
  }, []);
  useLayoutEffect(() => {
    setQuery("");
    setOnly(undefined);
  }, [workspace]);
  useLayoutEffect(() => {
    const element = list.current;
    if (!element) return;
    const top = Math.max(place, 0) * rowHeight;
    element.scrollTop = Math.min(
      Math.max(element.scrollTop, top + rowHeight - element.clientHeight),
      top,
    );
    measure();
  }, [selected?.name, query, only, workspace]);

  const onKeyDown = (event: KeyboardEvent) => {
    const page = Math.floor(range.height / rowHeight);
    const inList = event.currentTarget === list.current;
    const target = new Map([
      ["ArrowDown", place + 1],
      ["ArrowUp", place - 1],
      ["PageDown", place + page],
      ["PageUp", place - page],
      ["Enter", place],
      ...(inList
        ? ([
            ["Home", 0],
            ["End", Infinity],
          ] as const)
        : []),
    ]).get(event.key);
    if (target === undefined) return;
    event.preventDefault();
    const entry = shown[Math.min(Math.max(target, 0), shown.length - 1)];
    if (entry) session.select(entry);
  };

  const first = Math.max(Math.floor(range.top / rowHeight) - overscan, 0);
  const end = Math.ceil((range.top + range.height) / rowHeight) + overscan;
  const wanted = shown.slice(first, end);
  const rows = useGradual(wanted, rowsPerTurn, workspace);
  return (
    <section class="function-list">
      <div class="bar">
        <input
          type="search"
          aria-label="Search functions"
          title="Ctrl+K"
          placeholder={`Search ${formatCount(entries.length)} function${entries.length === 1 ? "" : "s"}`}
          spellcheck={false}
          value={query}
          onInput={(event) => {
            setQuery(event.currentTarget.value);
          }}
          onKeyDown={onKeyDown}
        />
      </div>
      <div
        ref={list}
        class="rows"
        style={{ height: `${Math.min(entries.length, 100) * rowHeight}px` }}
        role="listbox"
        aria-label="Functions"
        aria-busy={rows.length < wanted.length}
        aria-activedescendant={place < 0 ? undefined : `function-${place}`}
        tabIndex={0}
        onScroll={measure}
        onKeyDown={onKeyDown}
      >
        <div style={{ height: `${shown.length * rowHeight}px` }}>
          {rows.map((entry, row) => (
            <FunctionRow
              key={first + row}
              session={session}
              entry={entry}
              index={first + row}
              total={shown.length}
              isSelected={first + row === place}
            />
          ))}
        </div>
      </div>
      {shown.length === 0 && entries.length > 0 && <p class="empty">No function matches.</p>}
      <div class="counts" role="group" aria-label="Show only">
        {(["translated", "needs-option", "refused", "called"] as const)
          .filter((status) => counts[status] > 0 || status === only)
          .map((status) => (
            <button
              key={status}
              aria-pressed={status === only}
              title="Show only these"
              onClick={() => {
                setOnly(status === only ? undefined : status);
              }}
            >
              <span class={`status ${status}`} />
              {formatCount(counts[status])}{" "}
              {status === "needs-option" && counts[status] > 1
                ? "need an option"
                : statusText[status]}
            </button>
          ))}
        {counts.waiting > 0 && (
          <progress
            aria-label="Translating every function"
            max={entries.length}
            value={entries.length - counts.waiting}
          />
        )}
      </div>
    </section>
  );
}

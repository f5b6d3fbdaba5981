import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Session } from "../model/session";
import { type Picture, rowsPerPage, type Table } from "../preview/protocol";
import { formatCount } from "./count";
import { InputControls } from "./input-controls";
import { RunControls } from "./run-controls";
import { useGradual } from "./use-gradual";
import { usePreview } from "./use-preview";
import { Explanation, NumberInput, Select } from "./widgets";

const cellsPerTurn = 80;
const radiansPerPixel = 0.01;
const turnsByKey = new Map<string, [number, number]>([
  ["ArrowLeft", [-15, 0]],
  ["ArrowRight", [15, 0]],
  ["ArrowUp", [0, -15]],
  ["ArrowDown", [0, 15]],
]);

function PictureView({
  picture,
  onTurn,
}: {
  picture: Picture;
  onTurn?: (x: number, y: number) => void;
}) {
  const { width, height, pixels, range } = picture;
  const canvas = useRef<HTMLCanvasElement>(null);
  const [pointed, setPointed] = useState<[number, number]>();
  useLayoutEffect(() => {
    // Many functions leave alpha at 0, which would hide their colour.
    const opaque = new Uint32Array(pixels.buffer).map((texel) => texel | 0xff000000);
    canvas.current
      ?.getContext("2d")
      ?.putImageData(new ImageData(new Uint8ClampedArray(opaque.buffer), width, height), 0, 0);
  }, [picture]);

  const start = pointed && 4 * (pointed[1] * width + pointed[0]);
  const stretch =
    range &&
    `, black is ${Number(range[0].toPrecision(4))} and white ${Number(range[1].toPrecision(4))}`;
  return (
    <figure>
      <canvas
        ref={canvas}
        width={width}
        height={height}
        role="img"
        aria-label={onTurn ? "The picture. Arrow keys turn the mesh" : "The picture"}
        tabIndex={onTurn && 0}
        class={`${onTurn ? "turnable" : ""} ${width < 256 ? "coarse" : ""}`}
        onPointerDown={(event) => {
          event.currentTarget.setPointerCapture(event.pointerId);
        }}
        onPointerMove={({ currentTarget, pointerId, movementX, movementY, offsetX, offsetY }) => {
          if (currentTarget.hasPointerCapture(pointerId)) onTurn?.(movementX, movementY);
          const x = Math.floor((offsetX / currentTarget.clientWidth) * width);
          const y = Math.floor((offsetY / currentTarget.clientHeight) * height);
          setPointed(x >= 0 && x < width && y >= 0 && y < height ? [x, y] : undefined);
        }}
        onPointerLeave={() => {
          setPointed(undefined);
        }}
        onKeyDown={(event) => {
          const turn = turnsByKey.get(event.key);
          if (!turn) return;
          event.preventDefault();
          onTurn?.(...turn);
        }}
      />
      <figcaption>
        {start === undefined
          ? `${width} × ${height}${stretch ?? ""}${onTurn ? ", drag to turn" : ""}`
          : `(${pointed?.join(", ") ?? ""})  RGBA ${pixels.subarray(start, start + 4).join(" ")}`}
      </figcaption>
    </figure>
  );
}

function TableView({ table, onPage }: { table: Table; onPage: (firstRow: number) => void }) {
  const { columns, rows, firstRow, rowCount } = table;
  const drawn = useGradual(rows, Math.ceil(cellsPerTurn / (columns.length + 1)), firstRow);
  return (
    <figure>
      <div class="results" tabIndex={0} key={firstRow}>
        <table aria-label="Buffers">
          <thead>
            <tr>
              <th scope="col">#</th>
              {columns.map(({ name, written }, column) => (
                <th key={column} scope="col">
                  {name} <small>{written ? "written" : "read"}</small>
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {drawn.map((cells, row) => (
              <tr key={row}>
                <th scope="row">{firstRow + row}</th>
                {cells.map((cell, column) => (
                  <td key={column} class={columns[column]?.written ? "written" : ""}>
                    {cell}
                  </td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
      <figcaption>
        <button
          disabled={firstRow === 0}
          onClick={() => {
            onPage(firstRow - rowsPerPage);
          }}
        >
          Previous
        </button>
        {firstRow} to {firstRow + rows.length - 1} of {formatCount(rowCount)}
        <button
          disabled={firstRow + rowsPerPage >= rowCount}
          onClick={() => {
            onPage(firstRow + rowsPerPage);
          }}
        >
          Next
        </button>
      </figcaption>
    </figure>
  );
}

function Transport({ session, time }: { session: Session; time: number }) {
  const { clock } = session;
  const set = (playing: boolean, seconds: number) => {
    clock.playing = playing;
    clock.time = seconds;
    session.setPreview({ time: seconds });
  };
  return (
    <div class="transport">
      <NumberInput
        label="Time in seconds"
        value={Number(time.toFixed(2))}
        onChange={(seconds) => {
          set(false, seconds);
        }}
      />
      <small>s</small>
      <button
        onClick={() => {
          set(!clock.playing, time);
        }}
      >
        {clock.playing ? "Pause" : "Play"}
      </button>
    </div>
  );
}

export function PreviewPane({
  session,
  core,
}: {
  session: Session;
  core: Promise<WebAssembly.Module>;
}) {
  const { entry, workspace } = session.state;
  const pane = useRef<HTMLElement>(null);
  const [firstRow, setFirstRow] = useState(0);
  useLayoutEffect(() => {
    setFirstRow(0);
  }, [workspace, entry?.name]);
  const { shown: last, isCurrent } = usePreview(session, core, pane, firstRow);
  const shown = last?.name === entry?.name ? last : undefined;
  const { plan, output, problem } = shown ?? {};
  useLayoutEffect(() => {
    session.plan = plan;
  }, [plan]);
  const turn = (x: number, y: number) => {
    const [yaw, pitch] = session.state.preview.orbit;
    session.setPreview({ orbit: [yaw + x * radiansPerPixel, pitch + y * radiansPerPixel] });
  };

  return (
    <section class="pane preview" aria-label="Preview" aria-busy={!isCurrent} ref={pane}>
      <div class="bar">
        <h2>Preview</h2>
        <span class="spacer" />
        {plan && plan.views.length > 1 && (
          <Select
            label="Show"
            choices={plan.views}
            value={plan.view ?? ""}
            onChange={(view) => {
              session.setPreview({ view });
            }}
          />
        )}
        {shown && plan?.animated && <Transport session={session} time={shown.time} />}
      </div>
      <div class="scroll">
        <div class="result">
          {problem ? (
            <Explanation {...problem} />
          ) : output?.kind === "picture" ? (
            <PictureView picture={output} onTurn={plan?.mesh?.turns ? turn : undefined} />
          ) : output ? (
            <TableView table={output} onPage={setFirstRow} />
          ) : (
            <p class="empty">
              {shown
                ? "It ran, and writes no colour or memory to show."
                : entry
                  ? "Preparing…"
                  : "There is no function to run."}
            </p>
          )}
        </div>
        <div class="form">
          <RunControls session={session} plan={plan} />
          {plan && <InputControls session={session} controls={plan.controls} />}
        </div>
      </div>
    </section>
  );
}

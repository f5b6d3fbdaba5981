interface Props {
  label: string;
  /** In percent of the parent's width, from its left edge. */
  place: number;
  range: [least: number, most: number];
  onMove: (place: number) => void;
}

const keyStep = 5;

/** The line between two panes, which a drag or the arrow keys move. */
export function Splitter({ label, place, range: [least, most], onMove }: Props) {
  const move = (percent: number) => {
    onMove(Math.min(Math.max(percent, least), most));
  };
  return (
    <div
      class="splitter"
      role="separator"
      aria-label={label}
      aria-orientation="vertical"
      aria-valuenow={Math.round(place)}
      tabIndex={0}
      onPointerDown={(event) => {
        event.preventDefault();
        event.currentTarget.setPointerCapture(event.pointerId);
      }}
      onPointerMove={({ currentTarget, pointerId, clientX }) => {
        const box =
          currentTarget.hasPointerCapture(pointerId) &&
          currentTarget.parentElement?.getBoundingClientRect();
        if (box) move((100 * (clientX - box.left)) / box.width);
      }}
      onKeyDown={({ key }) => {
        if (key === "ArrowRight") move(place + keyStep);
        if (key === "ArrowLeft") move(place - keyStep);
      }}
    />
  );
}

import type { RefObject } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { givenConstants } from "../model/options";
import type { Session } from "../model/session";
import type { Entry } from "../model/workspace";
import { own } from "../own";
import { PreviewClient } from "../preview/client";
import type { Frame, Job } from "../preview/protocol";

export interface Shown extends Frame {
  /** The function that it is of. */
  name: string;
  time: number;
}

/** Keeps the preview up to date while its pane is in view. Gives the last frame. */
export function usePreview(
  session: Session,
  core: Promise<WebAssembly.Module>,
  pane: RefObject<HTMLElement | null>,
  firstRow: number,
) {
  const { entry, partners, preview, options, images, workspace } = session.state;
  const { partner, clock } = session;
  const [client, setClient] = useState<PreviewClient>();
  const [shown, setShown] = useState<Shown & { order: string }>();
  const [visible, setVisible] = useState(true);
  const latest = useRef<() => void>(undefined);

  useEffect(() => {
    if (pane.current)
      new IntersectionObserver((changes) => {
        setVisible(changes.at(-1)?.isIntersecting ?? true);
      }).observe(pane.current);
    core.then(
      (module) => {
        setClient(
          new PreviewClient(module, (frame, job) => {
            setShown({
              ...frame,
              name: job.entry.name,
              time: job.settings.time,
              order: keyOf(job),
            });
          }),
        );
      },
      // The session reports it.
      () => undefined,
    );
  }, []);

  const refer = ({ unit, name }: Entry) => ({ library: unit.id, name });
  const job =
    entry && partners?.name === entry.name
      ? {
          entry: refer(entry),
          partner: partner && refer(partner),
          constants: givenConstants(options),
          effect: own(options.effects, entry.name),
          settings: preview,
          firstRow,
        }
      : undefined;
  const order = job && keyOf(job);
  latest.current = () => {
    if (!job) return;
    const libraries = new Map(
      [entry, partner].flatMap((it) => (it ? [[it.unit.id, it.unit.files] as const] : [])),
    );
    client?.request({
      job: { ...job, settings: { ...preview, time: clock.time } },
      libraries,
      images,
    });
  };
  useEffect(() => {
    if (visible) latest.current?.();
  }, [client, order, preview, images, visible, workspace]);

  // A frame asks for the next, so a slow device falls behind without a queue.
  useEffect(() => {
    if (!shown?.output || !shown.plan?.animated || !clock.playing || !visible) return;
    const request = requestAnimationFrame(() => latest.current?.());
    return () => {
      cancelAnimationFrame(request);
    };
  }, [shown, clock.playing, visible]);

  return {
    shown,
    isCurrent:
      order !== undefined && shown?.order === order && (clock.playing || shown.time === clock.time),
  };
}

function keyOf({ settings, ...rest }: Job): string {
  return JSON.stringify([rest, { ...settings, time: 0 }]);
}

import { useEffect, useState } from "preact/hooks";
import { gallery } from "../gallery";
import icon from "../icon.svg";
import { fileStem, save, toJson } from "../model/download";
import { toHash } from "../model/link";
import type { Session } from "../model/session";
import { snapshotOf } from "../model/snapshot";
import { formatCount } from "./count";
import { forgetAddress, openFile, pickFile } from "./open";
import { Theme } from "./theme";
import { Popover } from "./widgets";

/** Some chat programs cut a link off beyond this. */
const longLink = 16_000;
/** Chromium opens no longer address. */
const maxLink = 2_000_000;

function Examples({ session }: { session: Session }) {
  return (
    <Popover label="Examples">
      {[...gallery].map(([title, example]) => (
        <button
          key={title}
          class="item"
          onClick={() => {
            if (session.mayDiscardEdits()) void session.openSnapshot(example).then(forgetAddress);
          }}
        >
          {title} <small>{example.name}</small>
        </button>
      ))}
    </Popover>
  );
}

function Downloads({ session }: { session: Session }) {
  const { result, module, workspace, options } = session.state;
  const translation = module?.errors.length ? undefined : result?.translation;
  const stem = fileStem(result?.name ?? "edited");
  const file = (label: string, extension: string, download: (name: string) => unknown) => (
    <button class="item" onClick={() => download(`${stem}.${extension}`)}>
      {label} <small>{`${stem}.${extension}`}</small>
    </button>
  );
  const text = (label: string, extension: string, contents: () => string) =>
    file(label, extension, (name) => {
      save(name, contents());
    });
  const isWgsl = options.target === "wgsl";
  return (
    <Popover label="Download">
      {translation && !isWgsl && file("SPIR-V module", "spv", () => session.downloadBinary())}
      {translation &&
        text(isWgsl ? "WGSL" : "SPIR-V assembly", options.target, () => translation.code)}
      {translation && text("Reflection", "json", () => toJson(translation.reflection))}
      {module && text("AIR", "ll", () => module.text)}
      <button
        class="item"
        disabled={!workspace?.entries.length}
        onClick={() => void session.downloadAll()}
      >
        Every function <small>{isWgsl ? "WGSL" : "SPIR-V"} and reflection, as a zip</small>
      </button>
    </Popover>
  );
}

/** Exists only while it is on show, so it never holds an earlier link. */
function Link({ session }: { session: Session }) {
  const [link, setLink] = useState("");
  const [copied, setCopied] = useState(false);
  const create = async () => {
    const snapshot = await snapshotOf(session);
    if (snapshot) setLink(location.origin + location.pathname + toHash(snapshot));
  };
  const copy = async () => {
    await navigator.clipboard.writeText(link);
    setCopied(true);
  };
  const attempt = (title: string, action: () => Promise<void>) => () => {
    action().catch((error: unknown) => {
      session.report(title, error);
    });
  };
  useEffect(attempt("Cannot make a link", create), []);
  return (
    <>
      {link.length > maxLink ? (
        <p>This function is too long for a link. Download its AIR instead.</p>
      ) : (
        <div class="share">
          <input
            aria-label="Link"
            readOnly
            value={link}
            onFocus={(event) => {
              event.currentTarget.select();
            }}
          />
          <button
            class="primary"
            disabled={!link}
            onClick={attempt("Cannot copy the link; select it and copy it", copy)}
          >
            {copied ? "Copied" : "Copy"}
          </button>
        </div>
      )}
      <p>
        The link holds this function&rsquo;s AIR with your edits, the options and the
        preview&rsquo;s settings, but not the rest of the file or your pictures. Nothing is
        uploaded.
      </p>
      {link.length > longLink && (
        <p>It has {formatCount(link.length)} characters, which some programs cut short.</p>
      )}
    </>
  );
}

export function Header({ session }: { session: Session }) {
  const { workspace, entry, task } = session.state;
  return (
    <header>
      <h1>
        <img src={icon} alt="" width={24} height={24} />
        metal2vulkan <span>playground</span>
      </h1>
      <span class="file" role="status">
        {task ? `${task}…` : workspace?.name}
      </span>
      {!task && entry && workspace?.entries.length !== 1 && (
        <span class="function">{entry.name}</span>
      )}
      <span class="promise">Drop a .metallib anywhere. Nothing leaves your browser.</span>
      <nav aria-label="File">
        <button
          class="primary"
          title="Ctrl+O"
          onClick={() => {
            pickFile((file) => {
              openFile(session, file);
            });
          }}
        >
          Open…
        </button>
        <Examples session={session} />
        <Downloads session={session} />
        <Popover label="Share">
          <Link session={session} />
        </Popover>
        <Theme />
      </nav>
    </header>
  );
}

import wasmUrl from "metal2vulkan/core.wasm?url";
import { createTranslator } from "metal2vulkan/worker";
import { firstExample } from "./gallery";
import { fromHash, isLink } from "./model/link";
import { Session } from "./model/session";
import "./style/page.css";
import "./style/controls.css";
import "./style/code.css";

const timeLimit = 30_000;
/** One core is left to the page. Two workers let a call pass one that takes long. */
const jobs = Math.min(Math.max(navigator.hardwareConcurrency - 1, 2), 6);

const core = WebAssembly.compileStreaming(fetch(wasmUrl));
const translator = createTranslator({ wasm: core, jobs, timeLimit });
const session = new Session(translator);

async function openLink(): Promise<boolean> {
  try {
    return await session.openSnapshot(fromHash(location.hash));
  } catch (error) {
    session.report("Cannot open this link", error);
    return false;
  }
}

/** The file that `metal2vulkan playground` was given. */
async function fetchInput(): Promise<Blob> {
  const response = await fetch("../input");
  if (!response.ok) throw new Error(`the server does not have it (status ${response.status})`);
  return response.blob();
}

async function start(): Promise<void> {
  const file = new URLSearchParams(location.search).get("file");
  if (isLink(location.hash) ? await openLink() : file && (await session.openFile(file, fetchInput)))
    return;
  const { notice } = session.state;
  if ((await session.openSnapshot(firstExample)) && notice) session.update({ notice });
}

addEventListener("hashchange", () => {
  if (isLink(location.hash) && session.mayDiscardEdits()) void openLink();
});
addEventListener("beforeunload", (event) => {
  if (session.state.workspace?.isEdited) event.preventDefault();
});

// Without a translator no input is at fault, so this notice replaces the input's.
start()
  .then(() => translator)
  .catch((error: unknown) => {
    session.report("The translator did not load", error);
  });
// The editors are most of the script. The core loads and translates while they do.
import("./ui/app").then(
  ({ showApp }) => {
    showApp(session, core);
  },
  (error: unknown) => {
    document.body.textContent = `The playground did not load. Reload the page. (${String(error)})`;
  },
);

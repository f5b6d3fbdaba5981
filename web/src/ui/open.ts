import type { Session } from "../model/session";

export function openFile(session: Session, file: File): void {
  if (!session.mayDiscardEdits()) return;
  void session
    .openFile(file.name, () => Promise.resolve(file))
    .then((opened) => {
      if (opened) forgetAddress();
    });
}

/** The address no longer says what is on show. */
export function forgetAddress(): void {
  if (location.search || location.hash) history.replaceState(null, "", location.pathname);
}

export function pickFile(onFile: (file: File) => void, accept = ""): void {
  const input = Object.assign(document.createElement("input"), { type: "file", accept });
  input.onchange = () => {
    if (input.files?.[0]) onFile(input.files[0]);
  };
  input.click();
}

// Modal dialogs.

import { button, make } from "./dom.js";

/** @type {(title: string, content: Child[], actions?: HTMLElement[], closeLabel?: string) => HTMLDialogElement} */
export function showDialog(title, content, actions = [], closeLabel = "Close") {
  const close = button(closeLabel, () => dialog.close());
  const dialog = make("dialog", {}, make("h2", {}, title), ...content, make("footer", {}, close, ...actions));
  dialog.addEventListener("close", () => dialog.remove());
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}

/**
 * Asks before something that cannot be undone. The keyboard starts on the way back.
 * @type {(title: string, text: string, yes: string, no?: string) => Promise<boolean>}
 */
export function ask(title, text, yes, no = "Cancel") {
  const confirm = button(yes, () => dialog.close("yes"), "primary");
  const dialog = showDialog(title, [make("p", { className: "question" }, text)], [confirm], no);
  return isConfirmed(dialog);
}

/** @type {(dialog: HTMLDialogElement) => Promise<boolean>} */
export const isConfirmed = (dialog) =>
  new Promise((resolve) => dialog.addEventListener("close", () => resolve(dialog.returnValue === "yes")));

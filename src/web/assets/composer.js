// The box that comments, replies and edits are typed in. Its text outlives a reload and a dead server.

import { button, kept, make, onPlan } from "./dom.js";

/** @type {HTMLFormElement | null} */
let composer = null;

/** @type {(page: Page) => ReturnType<typeof kept<Draft[]>>} */
const draftsOf = (page) => kept(`planx drafts ${page.state.plan.id}`);
/** @type {(a: Draft, b: Draft) => boolean} */
const isSame = (a, b) =>
  a.commit === b.commit && a.digest === b.digest && JSON.stringify(a.deed) === JSON.stringify(b.deed);

/** @type {() => boolean} */
export const isComposing = () => composer !== null;
/** @type {(page: Page) => Draft[]} */
export const drafts = (page) => onPlan(page.state.plan, draftsOf(page).get());

/** @type {(page: Page, draft: Draft, initial?: string) => void} */
export function resume(page, draft, initial = "") {
  const before = document.activeElement;
  const keep = (/** @type {string} */ text) => {
    const others = (draftsOf(page).get() ?? []).filter((other) => !isSame(other, draft));
    draftsOf(page).set(text === initial ? others : [...others, { ...draft, text }]);
  };
  const close = () => {
    composer?.remove();
    composer = null;
    // Threads are drawn anew after a save, so the reader's is found again by its id.
    const thread = document.getElementById(before?.closest(".thread")?.id ?? "")?.querySelector("summary");
    if (before instanceof HTMLElement) (thread ?? before).focus({ preventScroll: true });
    page.draw();
  };
  const isEdit = draft.deed.kind === "edit";
  const area = make("textarea", { value: draft.text, ariaLabel: draft.title, oninput: () => keep(area.value) });
  area.rows = Math.min(Math.max(draft.text.split("\n").length + 1, 3), 18);
  const fault = make("p", { className: "fault", role: "alert" });
  const saver = make("button", { className: "primary" }, "Save");
  const onsubmit = async (/** @type {Event} */ event) => {
    event.preventDefault();
    if (saver.disabled) return;
    saver.disabled = true;
    try {
      await page.act({ ...draft.deed, text: area.value }, draft);
      keep(initial);
      close();
    } catch (error) {
      fault.textContent = `Not saved. ${error instanceof Error ? error.message : error}`;
      saver.disabled = false;
    }
  };
  const onkeydown = (/** @type {KeyboardEvent} */ event) => {
    if (event.key === "Escape") close();
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) composer?.requestSubmit();
  };
  const discard = () => {
    keep(initial);
    close();
  };
  composer?.remove();
  composer = make(
    "form",
    { className: isEdit ? "composer editing" : "composer", onsubmit, onkeydown },
    make("h2", {}, draft.title),
    !isEdit && draft.quote && make("blockquote", {}, draft.quote),
    area,
    fault,
    make("footer", {}, make("small", {}, "Ctrl+Enter saves. Esc keeps a draft."), button("Discard", discard), saver),
  );
  page.article.after(composer);
  area.focus();
}

/** @type {(page: Page, title: string, deed: Deed, quote?: string, initial?: string) => void} */
export function compose(page, title, deed, quote = "", initial = "") {
  const { commit, digest } = page.state.view;
  const draft = { title, deed, quote, commit, digest, text: initial };
  resume(page, drafts(page).find((other) => isSame(other, draft)) ?? draft, initial);
}

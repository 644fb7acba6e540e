// The box that comments, replies and edits are typed in. Its text outlives a reload and a dead server.

import { ask } from "./dialogs.js";
import { button, make, messageOf } from "./dom.js";
import { draftsOf, dropDraft, keepDraft, newDraftId } from "./drafts.js";
import { TAB } from "./storage.js";

/** @type {(draft: Draft) => Command} */
function asNote({ quote, text }) {
  return { kind: "comment", text: quote ? `On "${quote}": ${text}` : text, label: null, anchor: null };
}

export class Composer {
  /**
   * @param {Page} page
   * @param {Draft} draft
   */
  constructor(page, draft) {
    this.page = page;
    this.draft = draft;
    this.focusedBefore = document.activeElement;
    this.area = make("textarea", { value: draft.text, ariaLabel: draft.title, oninput: () => this.#keep() });
    this.area.rows = Math.min(Math.max(draft.text.split("\n").length + 1, 3), 18);
    this.fault = make("p", { className: "fault", role: "alert" });
    // Text whose place is gone, such as a reply to a deleted comment, can still be said.
    this.noteButton = button("Save as a note", () => this.#send(asNote(this.draft)));
    this.noteButton.hidden = true;
    const isEdit = draft.command.kind === "edit";
    this.form = make(
      "form",
      { className: isEdit ? "composer editing" : "composer" },
      make("h2", {}, draft.title),
      !isEdit && draft.quote && make("blockquote", {}, draft.quote),
      this.area,
      this.fault,
      make(
        "footer",
        {},
        make("small", {}, "Ctrl+Enter saves. Esc keeps a draft."),
        button("Discard", () => this.#discard()),
        this.noteButton,
        make("button", { className: "primary" }, "Save"),
      ),
    );
    this.form.onsubmit = (event) => {
      event.preventDefault();
      this.#save();
    };
  }

  #keep() {
    const { id } = this.draft;
    this.draft = keepDraft(this.page.state.plan, this.draft, this.area.value);
    // Another tab had changed it, so there are now two drafts.
    if (this.draft.id !== id) this.page.drawNotices();
  }

  #save() {
    return this.#send({ ...this.draft.command, text: this.draft.text });
  }

  /** @param {Command} command */
  async #send(command) {
    if (this.area.readOnly) return;
    this.area.readOnly = true;
    try {
      await this.page.act(command, this.draft);
      dropDraft(this.page.state.plan, this.draft);
      this.close();
    } catch (error) {
      this.fault.textContent = `Not saved: ${messageOf(error)}`;
      this.noteButton.hidden = this.draft.text.trim() === "";
      this.area.readOnly = false;
    }
  }

  async #discard() {
    const isTyped = this.draft.text !== this.draft.command.text;
    if (isTyped && !(await ask("Discard what you typed?", "It cannot be brought back.", "Discard it"))) return;
    dropDraft(this.page.state.plan, this.draft);
    this.close();
  }

  close() {
    if (this.page.composer !== this) return;
    this.form.remove();
    this.page.composer = null;
    // Threads are drawn anew after a save, so the reader's is found again by its id.
    const before = this.focusedBefore;
    const thread = document.getElementById(before?.closest(".thread")?.id ?? "")?.querySelector("summary");
    if (before instanceof HTMLElement) (thread ?? before).focus({ preventScroll: true });
    this.page.draw();
  }

  /**
   * While the box is open every key is its own, wherever the user last clicked.
   * @param {KeyboardEvent} event
   */
  handleKey(event) {
    const hasModifier = event.ctrlKey || event.metaKey;
    const pressesButton = event.target instanceof HTMLButtonElement && [" ", "Enter"].includes(event.key);
    const isTyping = event.key.length === 1 || ["Enter", "Backspace", "Dead", "Process"].includes(event.key);
    if (event.isComposing) return;
    if (event.key === "Escape") this.close();
    else if (event.key === "Enter" && hasModifier) this.#save();
    else if (isTyping && !hasModifier && !pressesButton) this.area.focus();
  }
}

/** @type {(page: Page, draft: Draft) => void} */
export function resume(page, draft) {
  page.composer?.form.remove();
  page.composer = new Composer(page, draft);
  page.article.after(page.composer.form);
  page.drawNotices();
  page.composer.area.focus();
}

/**
 * Opens the box, with this tab's draft of the same thing if it has one. `command` holds the text to begin with.
 * @type {(page: Page, title: string, command: TextCommand, quote?: string) => void}
 */
export function compose(page, title, command, quote = "") {
  const fresh = { id: newDraftId(), tab: TAB, title, quote, command, seen: page.seen(), text: command.text };
  const purposeOf = (/** @type {Draft} */ draft) => JSON.stringify([draft.tab, draft.seen, draft.command]);
  resume(page, draftsOf(page.state.plan).find((draft) => purposeOf(draft) === purposeOf(fresh)) ?? fresh);
}

// What a reviewer can do. One table drives the keys, the selection's toolbar and the help.

import { confirmDelete } from "./cards.js";
import { compose } from "./composer.js";
import { approve, send, withdraw } from "./decisions.js";
import { showDialog } from "./dialogs.js";
import { all, button, bytesOf, make } from "./dom.js";
import { sourceOf, subjectOf } from "./selection.js";

/** @type {(act: (page: Page, subject: Subject) => unknown) => (page: Page) => unknown} */
const onWords = (act) => (page) => {
  const subject = subjectOf(page);
  if (!subject) throw new Error("Select some text first, or move to a paragraph with j and k.");
  return act(page, subject);
};

/** @type {(subject: Subject | null, label?: string | null) => TextCommand} */
function commentOn(subject, label = null) {
  const anchor = subject && { deleted_from: subject.deletedFrom, extent: { bytes: bytesOf(subject.span) } };
  return { kind: "comment", text: "", label, anchor };
}

/** @type {(page: Page, subject: Subject, label: string, seen?: Seen) => Promise<void>} */
async function addLabel(page, subject, label, seen) {
  await page.act(commentOn(subject, label), { seen });
  getSelection()?.removeAllRanges();
}

const GONE = "These words are already gone. Press f to comment on that.";

/**
 * Striking out words that you have already struck out takes that back.
 * @type {(page: Page, subject: Subject) => Promise<unknown>}
 */
function strike(page, subject) {
  if (subject.deletedFrom) throw new Error(GONE);
  const [from, to] = subject.span;
  const same = page.state.view.threads.find(
    ({ strikesOut, ownText, span }) =>
      strikesOut && typeof ownText === "string" && span && span[0] <= from && to <= span[1],
  );
  if (!same) return addLabel(page, subject, "remove");
  const hasWords = same.ownText !== "" || same.replies.length > 0;
  return hasWords ? confirmDelete(page, same) : page.act({ kind: "delete", to: same.id });
}

/** @type {(page: Page, subject: Subject) => void} */
function replace(page, { span, deletedFrom, words, source = span }) {
  if (deletedFrom) throw new Error(GONE);
  if (words !== undefined) {
    compose(page, "Replace with these words", { kind: "replace", span: bytesOf(span), text: words }, words);
    return;
  }
  const text = sourceOf(page.state.view, source);
  compose(page, "Edit the Markdown", { kind: "edit", extent: { bytes: bytesOf(source) }, text }, text);
}

/** @type {(page: Page) => Promise<void>} */
function deleteFocused(page) {
  const card = document.activeElement?.closest(".thread");
  const thread = page.state.view.threads.find(({ id }) => card?.id === `thread-${id}`);
  if (typeof thread?.ownText !== "string") throw new Error("Move to a comment of yours with t first.");
  return confirmDelete(page, thread);
}

/** @type {(page: Page, subject: Subject) => void} */
function chooseLabel(page, subject) {
  const seen = page.seen();
  const choose = (/** @type {string} */ name) => {
    dialog.close();
    addLabel(page, subject, name, seen).catch(page.fail);
  };
  const choice = (/** @type {LabelView} */ { name, instruction }) => {
    const item = button("", () => choose(name), "choice");
    item.append(make("strong", {}, name), make("small", {}, instruction));
    return item;
  };
  const dialog = showDialog("Label", page.state.labels.filter(({ name }) => name !== "remove").map(choice));
  dialog.onkeydown = ({ key }) => {
    const choices = all(dialog, ".choice");
    const step = Number(key === "ArrowDown") - Number(key === "ArrowUp");
    if (step) choices.at((choices.findIndex((item) => item.matches(":focus")) + step) % choices.length)?.focus();
  };
}

/** @type {(selector: string, step: number) => (page: Page) => void} */
const move = (selector, step) => (page) => {
  const shown = all(page.article, selector).filter((stop) => stop.offsetParent !== null);
  // In a code block each changed word is an element, and those on neighbouring lines are one change.
  const continues = (/** @type {HTMLElement} */ stop, /** @type {HTMLElement | undefined} */ last) =>
    last && stop.matches("pre *") && stop.getBoundingClientRect().top - last.getBoundingClientRect().bottom < 12;
  const stops = shown.filter((stop, n) => !continues(stop, shown[n - 1]));
  const here = page.article.contains(document.activeElement) ? document.activeElement : null;
  const side = step > 0 ? Node.DOCUMENT_POSITION_FOLLOWING : Node.DOCUMENT_POSITION_PRECEDING;
  const isBeyond = (/** @type {HTMLElement} */ stop) =>
    here ? here.compareDocumentPosition(stop) & side : stop.getBoundingClientRect().top * step > 60 * step;
  const stop = step > 0 ? stops.find(isBeyond) : stops.findLast(isBeyond);
  if (stop && stop.tabIndex < 0) stop.tabIndex = -1;
  stop?.focus();
};

/** @type {(step: number) => (page: Page) => unknown} */
const turn = (step) => (page) => {
  const { plan, view } = page.state;
  const version = plan.versions[plan.versions.findIndex(({ commit }) => commit === view.commit) + step];
  return version && !view.isCode && page.open(version.commit);
};

/** @type {(name: "diff" | "whole") => (page: Page) => void} */
const toggle = (name) => (page) => {
  page.shows[name] = !page.shows[name];
  page.draw();
};

const CHANGES = ".unit:not(figure, :has(.unit)):has(ins, del), figure :is(ins, del), del.lines, .line.gone, .moved";

/**
 * @typedef {object} KeyCommand
 * @property {string} key
 * @property {string} help
 * @property {string} [tool] Its name in the selection's toolbar.
 * @property {string} [button] For a decision: one stray key must not make it, so the key only goes to this button.
 * @property {boolean} [edits] It changes the text.
 * @property {(page: Page) => unknown} run
 */

/** @type {KeyCommand[]} */
const WRITING = [
  {
    key: "f",
    tool: "Comment",
    help: "Comment on the selection",
    run: onWords((page, subject) => compose(page, "Comment", commentOn(subject), subject.words ?? subject.quote)),
  },
  {
    key: "x",
    tool: "Strike out",
    help: "Strike out; on a file's name, reject the file",
    run: onWords(strike),
  },
  {
    key: "e",
    tool: "Replace",
    edits: true,
    help: "Replace the selection",
    run: onWords(replace),
  },
  { key: "l", tool: "Label", help: "Label the selection", run: onWords(chooseLabel) },
  {
    key: "n",
    help: "Write a note on the whole plan",
    run: (page) => compose(page, "Note on the whole plan", commentOn(null)),
  },
  {
    key: "E",
    edits: true,
    help: "Edit the whole text",
    run: (page) => compose(page, "Edit", { kind: "edit", extent: "file", text: page.state.view.text }),
  },
  { key: "D", help: "Delete your comment", run: deleteFocused },
  { key: "a", button: ".primary", help: "Go to Approve; Enter then approves", run: approve },
  { key: "A", help: "Withdraw your approval", run: withdraw },
  { key: "s", button: ".send", help: "Go to Request changes, or to Save feedback", run: send },
];

/** @type {KeyCommand[]} */
const READING = [
  { key: "j", help: "Next paragraph", run: move(".unit, .gap", 1) },
  { key: "k", help: "Previous paragraph", run: move(".unit, .gap", -1) },
  { key: "c", help: "Next change", run: move(CHANGES, 1) },
  { key: "C", help: "Previous change", run: move(CHANGES, -1) },
  { key: "t", help: "Next comment", run: move(".thread > summary", 1) },
  { key: "T", help: "Previous comment", run: move(".thread > summary", -1) },
  { key: "]", help: "Next heading", run: move("h1, h2, h3, h4", 1) },
  { key: "[", help: "Previous heading", run: move("h1, h2, h3, h4", -1) },
  { key: ">", help: "Next version", run: turn(1) },
  { key: "<", help: "Previous version", run: turn(-1) },
  { key: "d", help: "Changes on or off", run: toggle("diff") },
  { key: "w", help: "Unchanged text on or off", run: toggle("whole") },
  { key: "?", help: "These keys", run: showKeys },
];

/** @type {(page: Page) => void} */
function showKeys(page) {
  const rows = available(page).map(({ key, help }) => make("p", { className: "key" }, make("kbd", {}, key), help));
  showDialog("Keys", rows);
}

/** @type {(page: Page) => KeyCommand[]} */
export function available(page) {
  if (page.isClosed) return READING;
  const mayEdit = page.state.live !== null && !page.state.view.isCode;
  return [...WRITING.filter(({ edits }) => mayEdit || !edits), ...READING];
}

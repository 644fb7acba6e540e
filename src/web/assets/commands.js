// What a reviewer can do. One table drives the keys, the selection's toolbar and the help.

import { saveFeedback } from "./backend.js";
import { compose, drafts, isComposing } from "./composer.js";
import { all, button, encoder, kept, make, showDialog } from "./dom.js";
import { subjectOf } from "./selection.js";

/** @type {(act: (page: Page, subject: Subject) => unknown) => (page: Page) => unknown} */
const onWords = (act) => (page) => {
  const subject = subjectOf(page);
  if (!subject) throw new Error("Select some text first, or move to a paragraph with j and k.");
  return act(page, subject);
};

/** @type {(page: Page, subject: Subject, label: string) => Promise<unknown>} */
const addLabel = (page, { span, old }, label) =>
  page.act({ kind: "comment", text: "", label, span, old }).then(() => getSelection()?.removeAllRanges());

const GONE = "These words are already gone. Press f to comment on that.";

/**
 * Striking out the same words again takes it back.
 * @type {(page: Page, subject: Subject) => Promise<unknown>}
 */
function strike(page, subject) {
  if (subject.old) throw new Error(GONE);
  const same = page.state.view.threads.find(
    ({ label, current, state, span }) =>
      label === "remove" && current && state === "open" && `${span}` === `${subject.span}`,
  );
  return same ? page.act({ kind: "delete", to: same.id }) : addLabel(page, subject, "remove");
}

/** @type {(page: Page, subject: Subject) => void} */
function chooseLabel(page, subject) {
  const choice = (/** @type {Label} */ { name, instruction }) => {
    const item = button("", () => addLabel(page, subject, name).then(() => dialog.close(), page.fail), "choice");
    item.append(make("strong", {}, name), make("small", {}, instruction));
    return item;
  };
  const dialog = showDialog("Label", ...page.state.labels.filter(({ name }) => name !== "remove").map(choice));
  dialog.onkeydown = ({ key }) => {
    const choices = all(dialog, ".choice");
    const step = Number(key === "ArrowDown") - Number(key === "ArrowUp");
    if (step) choices.at((choices.findIndex((item) => item.matches(":focus")) + step) % choices.length)?.focus();
  };
}

/** @type {(page: Page, kind: "approve" | "send") => Promise<void>} */
async function decide(page, kind) {
  if (isComposing() || drafts(page).length > 0) throw new Error("Save or discard what you were typing first.");
  const { name, exits = [], sentTo, over, said } = await page.act({ kind });
  if (!page.backend.isLive) return askToSave(page);
  const command = (/** @type {{label: string, line: string}} */ { label, line }) =>
    make(
      "div",
      { className: "exit" },
      make("small", {}, label),
      make("code", {}, line),
      button("Copy", () => navigator.clipboard.writeText(line)),
    );
  const title = kind === "approve" ? `Approved ${name}` : "Your review is complete";
  const next = sentTo
    ? `It has gone to ${sentTo}.`
    : over
      ? "You can close this tab."
      : exits.length > 0
        ? "To hand it to an agent:"
        : "";
  showDialog(title, said && make("p", {}, said), make("p", {}, next), ...exits.map(command));
}

/** @type {(page: Page) => void} */
function askToSave(page) {
  const author = /** @type {ReturnType<typeof kept<string>>} */ (kept("planx author"));
  const name = make("input", {
    value: author.get() ?? "",
    placeholder: "Your name",
    ariaLabel: "Your name",
    required: true,
  });
  const onsubmit = (/** @type {Event} */ event) => {
    event.preventDefault();
    author.set(name.value);
    saveFeedback(page.state.plan, name.value);
    dialog.close();
  };
  const form = make(
    "form",
    { className: "exit", onsubmit },
    name,
    make("button", { className: "primary" }, "Save the file"),
  );
  const dialog = showDialog(
    "Save feedback",
    make("p", {}, "Send the file to the plan's owner, who merges it with planx import."),
    form,
  );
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

/** @type {{key: string, help: string, tool?: string, edits?: boolean, run: (page: Page) => unknown}[]} */
export const COMMANDS = [
  {
    key: "f",
    tool: "Comment",
    help: "Comment on the selection",
    run: onWords((page, { span, old, quote }) => compose(page, "Comment", { kind: "comment", span, old }, quote)),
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
    run: onWords((page, { span, old, quote }) => {
      if (old) throw new Error(GONE);
      compose(page, "Replace with", { kind: "edit", span }, quote, quote);
    }),
  },
  { key: "l", tool: "Label", help: "Label the selection", run: onWords(chooseLabel) },
  {
    key: "n",
    help: "Write a note on the whole plan",
    run: (page) => compose(page, "Note on the whole plan", { kind: "comment" }),
  },
  {
    key: "E",
    edits: true,
    help: "Edit the whole text",
    run: (page) =>
      compose(
        page,
        "Edit",
        { kind: "edit", span: [0, encoder.encode(page.state.view.text).length] },
        "",
        page.state.view.text,
      ),
  },
  { key: "a", help: "Go to Approve; Enter then approves", run: (page) => decide(page, "approve") },
  {
    key: "s",
    help: "Go to Request changes, or to Save feedback",
    run: (page) => (page.backend.isLive ? decide(page, "send") : askToSave(page)),
  },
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
  {
    key: "?",
    help: "These keys",
    run: () =>
      showDialog(
        "Keys",
        ...COMMANDS.map(({ key, help }) => make("p", { className: "key" }, make("kbd", {}, key), help)),
      ),
  },
];

/** @type {(page: Page) => typeof COMMANDS} */
export const available = (page) =>
  COMMANDS.filter(({ edits }) => !edits || (page.backend.isLive && !page.state.view.isCode));

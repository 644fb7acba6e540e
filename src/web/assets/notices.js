// The notices above the text.

import { resume } from "./composer.js";
import { ask } from "./dialogs.js";
import { button, count, make } from "./dom.js";
import { draftsOf } from "./drafts.js";

/** How many of another tab's changes are spelt out. */
const LISTED_CHANGES = 3;

/** @type {(kind: string, ...content: Child[]) => HTMLElement} */
const notice = (kind, ...content) => make("p", { className: `notice ${kind}` }, ...content);

/** @type {(page: Page, changes: string[]) => HTMLElement} */
function textChanged(page, changes) {
  const { commit, base } = page.state.view;
  const show = () => {
    page.shows.diff = true;
    page.open(commit, base ?? "none").catch(page.fail);
  };
  const lines = changes.slice(0, LISTED_CHANGES).map((change) => `\n${change.slice(0, 200)}`);
  if (changes.length > LISTED_CHANGES) lines.push(`\nand ${count(changes.length - LISTED_CHANGES, "other change")}`);
  return notice("warning urgent", "The text was edited elsewhere. ", button("Show the new text", show), ...lines);
}

/** @type {(page: Page) => HTMLElement} */
function arrived(page) {
  const show = () => {
    const id = page.arrivals[0];
    const thread = page.state.view.threads.find((thread) => [thread, ...thread.replies].some((part) => part.id === id));
    page.arrivals.shift();
    page.drawNotices();
    const card = document.getElementById(`thread-${thread?.id}`);
    card?.setAttribute("open", "");
    card?.querySelector("summary")?.focus();
  };
  return notice("urgent arrivals", `${count(page.arrivals.length, "new comment")}. `, button("Show", show));
}

/** @type {(page: Page) => HTMLElement} */
function edited(page) {
  const revert = async () => {
    const seen = page.seen();
    if (await ask("Undo your edits?", "All of your edits to this version will be lost.", "Undo them all")) {
      await page.act({ kind: "revert" }, { seen }).catch(page.fail);
    }
  };
  return notice(
    "",
    `Your edits are kept, and become ${page.approvalName()} when you decide. `,
    button("Undo them", revert),
  );
}

/** @type {(page: Page) => Child[]} */
function urgentNotices(page) {
  const { view, live } = page.state;
  const { newer } = view;
  const read = newer && button(`Read ${newer.name}`, () => page.open(newer.commit).catch(page.fail));
  return [
    page.fault && notice("fault", page.fault),
    ...page.messages.map((text) =>
      notice(
        "urgent",
        `${text} `,
        button("OK", () => page.tell([])),
      ),
    ),
    live?.textChanges && textChanged(page, live.textChanges),
    read && notice("warning urgent", "A newer version exists. ", read),
    page.arrivals.length > 0 && arrived(page),
  ];
}

/** @type {(page: Page) => Child[]} */
function standingNotices(page) {
  const { view, live, canWithdraw } = page.state;
  const withdraw = canWithdraw && button("Withdraw", () => page.runKey("A"));
  // With no answer from planx, nobody can tell whether the agent still waits.
  const waiting = !page.outage && live?.pulse.waiting;
  return [
    waiting && notice("", `${waiting} is waiting for your decision.`),
    live?.isEdited && !live.textChanges && edited(page),
    view.approvals.length > 0 && notice("good", `Approved by ${view.approvals.join(", ")}. `, withdraw),
    page.backend.feedback?.isUnsaved() &&
      notice(
        "warning unsent",
        "Your feedback is only in this browser. Save it as a file, and send that to the plan's owner.",
      ),
    page.shows.diff && view.base && view.changes === 0 && notice("", "No words changed."),
    ...view.notices.map((text) => notice("warning", text)),
  ];
}

/** @type {(page: Page) => HTMLElement[]} */
function draftNotices(page) {
  const closed = draftsOf(page.state.plan).filter(({ id }) => id !== page.composer?.draft.id);
  return closed.map((draft) =>
    notice(
      "",
      `Draft: ${draft.text.slice(0, 80)} `,
      button("Continue", () => resume(page, draft)),
    ),
  );
}

/** @type {(page: Page) => HTMLElement[]} */
export function notices(page) {
  /** @type {Child[]} */
  const found = [page.outage && notice("fault", page.outage)];
  if (!page.isClosed) found.push(...urgentNotices(page), ...standingNotices(page), ...draftNotices(page));
  return found.filter((item) => item instanceof HTMLElement);
}

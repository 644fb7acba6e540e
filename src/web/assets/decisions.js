// Ending a review: approving, withdrawing, requesting changes, and saving a feedback file.

import { resume } from "./composer.js";
import { ask, isConfirmed, showDialog } from "./dialogs.js";
import { button, count, make } from "./dom.js";
import { draftsOf } from "./drafts.js";
import { fetchSummary } from "./server.js";
import { load, store } from "./storage.js";

/**
 * A draft is not part of a review. Says whether to go on without it; if not, it is opened.
 * @type {(page: Page) => Promise<boolean>}
 */
async function mayLeaveDrafts(page) {
  const drafts = draftsOf(page.state.plan);
  if (drafts.length === 0) return true;
  const texts = drafts.map(({ title, text }) => `${title}: ${text.slice(0, 200)}`).join("\n");
  const goesOn = await ask("What you were typing is not saved", texts, "Go on without it", "Finish it");
  // A dialog's answer arrives a frame after it closes, and a draft may have been saved by then.
  const latest = draftsOf(page.state.plan).at(-1);
  if (goesOn) page.composer?.close();
  else if (page.composer) page.composer.area.focus();
  else if (latest) resume(page, latest);
  return goesOn;
}

/** @type {(item: SummaryItem) => HTMLElement} */
function summaryItem({ kind, heading, quote, text }) {
  return make(
    "section",
    { className: `item ${kind}` },
    make("h3", {}, heading),
    quote && make("blockquote", {}, quote),
    text && make("p", {}, text),
  );
}

/**
 * The button is under the last item, and has the keyboard at once only if all of them are in view.
 * @type {(summary: Summary) => Promise<boolean>}
 */
function showSummary({ version, items }) {
  const confirm = button(`Approve ${version}`, () => dialog.close("yes"), "primary");
  const list = make("div", { tabIndex: -1, autofocus: true, className: "items" }, ...items.map(summaryItem));
  const title = items.length > 0 ? `This goes with ${version} to its builder` : `This text becomes ${version}`;
  const dialog = showDialog(title, [list], [confirm], "Back");
  if (dialog.scrollHeight <= dialog.clientHeight) confirm.focus();
  else dialog.scrollTop = 0;
  return isConfirmed(dialog);
}

/** @type {(handoff: Handoff) => HTMLElement} */
function handoffRow({ label, line }) {
  const copy = button("Copy", () => navigator.clipboard.writeText(line));
  return make("div", { className: "exit" }, make("small", {}, label), make("code", {}, line), copy);
}

/** @type {(title: string, answer: CommandAnswer) => void} */
function showOutcome(title, { notices, sentTo, isOver, handoffs }) {
  const sentences = [...notices];
  if (sentTo) sentences.push(`It has gone to ${sentTo}.`);
  if (isOver) sentences.push("You can close this tab.");
  if (handoffs.length > 0) sentences.push("To hand it to an agent:");
  showDialog(title, [...sentences.map((sentence) => make("p", {}, sentence)), ...handoffs.map(handoffRow)]);
}

/** @type {(page: Page) => Promise<void>} */
export async function approve(page) {
  const onScreen = page.seen();
  const named = page.approvalName();
  if (!(await mayLeaveDrafts(page))) return;
  if (!page.state.live) return askToSave(page, onScreen);
  const { summary, seen } = await fetchSummary(onScreen);
  const isOneStep = summary.items.length === 0 && summary.version === named;
  if (!isOneStep && !(await showSummary(summary))) return;
  const answer = await page.act({ kind: "approve", text: "" }, { seen });
  showOutcome(`Approved ${answer.name}`, answer);
}

/** @type {(page: Page) => Promise<void>} */
export async function withdraw(page) {
  const { name } = page.state.view;
  if (!page.state.canWithdraw) throw new Error(`You have no approval of ${name} to withdraw.`);
  await page.act({ kind: "withdraw" });
  page.tell([`Your approval of ${name} is withdrawn.`]);
}

/** @type {(page: Page) => Promise<void>} */
export async function send(page) {
  const seen = page.seen();
  if (!(await mayLeaveDrafts(page))) return;
  if (!page.state.live) return askToSave(page, null);
  const answer = await page.act({ kind: "request_changes" }, { seen });
  page.sent = answer.commit;
  showOutcome("Your review is complete", answer);
}

/** @type {(page: Page, approving: Seen | null) => string} */
function describeFile(page, approving) {
  const { feedback } = page.backend;
  const entries = feedback?.entries() ?? [];
  const approvals = entries.filter(({ kind }) => kind === "approve");
  // Approving a version ends the approval of any other.
  const earlier = approvals.at(-1);
  const approved = approving ? page.state.view.name : earlier && feedback?.versionName(earlier);
  const verdict = approved ? `your approval of ${approved}` : "no approval";
  return `The file holds ${count(entries.length - approvals.length, "comment")} and ${verdict}.`;
}

/**
 * With no server, an approval is made only by saving the file that holds it.
 * @type {(page: Page, approving: Seen | null) => Promise<void>}
 */
async function askToSave(page, approving) {
  const value = load("planx author") ?? "";
  const name = make("input", { value, placeholder: "Your name", ariaLabel: "Your name", required: true });
  const form = make("form", { className: "exit" }, name, make("button", { className: "primary" }, "Save the file"));
  form.onsubmit = (event) => {
    event.preventDefault();
    dialog.close("yes");
  };
  const advice = "Send it to the plan's owner, who merges it with planx import.";
  const dialog = showDialog("Save feedback", [make("p", {}, `${describeFile(page, approving)} ${advice}`), form]);
  if (!(await isConfirmed(dialog))) return;
  store("planx author", name.value);
  if (approving) await page.act({ kind: "approve", text: "" }, { seen: approving });
  page.backend.feedback?.saveFile(name.value);
  page.drawNotices();
}

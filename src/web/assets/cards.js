// One thread as a card, with what can be done to it.

import { compose } from "./composer.js";
import { ask } from "./dialogs.js";
import { button, count, make } from "./dom.js";

/** @type {(page: Page, words: ThreadView | ReplyView) => Promise<void>} */
export async function confirmDelete(page, words) {
  const replies = "replies" in words ? words.replies.length : 0;
  const others = replies === 0 ? "" : ` Its ${count(replies, "answer")} will go too.`;
  const title = "replies" in words ? "Delete this comment?" : "Delete this reply?";
  if (await ask(title, `${words.text.slice(0, 200)}\n\nThis cannot be undone.${others}`, "Delete it")) {
    await page.act({ kind: "delete", to: words.id });
  }
}

/** @type {(page: Page, words: ThreadView | ReplyView) => HTMLElement[]} */
function ownButtons(page, words) {
  const { id, ownText } = words;
  if (typeof ownText !== "string") return [];
  return [
    button("Reword", () => compose(page, "Reword", { kind: "reword", to: id, text: ownText })),
    button("Delete", () => confirmDelete(page, words).catch(page.fail)),
  ];
}

/** @type {(page: Page, reply: ReplyView) => HTMLElement} */
function replyRow(page, reply) {
  const words = make("p", {}, make("strong", {}, reply.author), " ", reply.text);
  return make("div", { className: "reply" }, words, make("footer", {}, ...ownButtons(page, reply)));
}

/** @type {(thread: ThreadView) => string} */
function standingOf({ state, isUnanswered }) {
  const parts = [];
  if (state !== "open") parts.push(state);
  if (isUnanswered) parts.push("unanswered");
  return parts.join(", ");
}

/** @type {(page: Page, thread: ThreadView) => HTMLElement} */
export function card(page, thread) {
  const { id: to, state } = thread;
  const standing = standingOf(thread);
  const head = make(
    "summary",
    {},
    make("strong", {}, thread.author),
    thread.label && make("span", { className: "tag" }, thread.label),
    !thread.span && !thread.was && make("small", {}, "note"),
    !thread.current && make("small", {}, `on ${thread.version}`),
    standing && make("span", { className: "standing" }, standing),
  );
  const reply = () =>
    compose(page, `Reply to ${thread.author}`, { kind: "reply", to, text: "", resolve: false }, thread.text);
  const isResolved = state === "resolved";
  const toggle = () => page.act(isResolved ? { kind: "reopen", to } : { kind: "resolve", to }).catch(page.fail);
  const actions = make(
    "footer",
    {},
    button("Reply", reply),
    page.state.live && button(isResolved ? "Reopen" : "Resolve", toggle),
    ...ownButtons(page, thread),
  );
  return make(
    "details",
    { id: `thread-${to}`, className: `thread ${state}`, open: !thread.closed },
    head,
    thread.was && make("p", { className: "was" }, `Was: ${thread.was}`),
    thread.text && make("p", {}, thread.text),
    ...thread.replies.map((words) => replyRow(page, words)),
    actions,
  );
}

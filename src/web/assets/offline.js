// A page with no server. What its reader says is kept in the browser, until they save it as a feedback file.

import { encoder, make } from "./dom.js";
import { sourceOf } from "./selection.js";
import { load, randomId, store } from "./storage.js";

/**
 * With the words that it is about, to show it in a later export that lacks its version.
 * @typedef {FeedbackEntry & {quote?: string}} Entry
 */

const LOOKS_GOOD = "looks-good";

export class FeedbackStore {
  /** @param {Exported} exported */
  constructor({ plan, views }) {
    this.planId = plan.id;
    /** @type {VersionName[]} */
    this.versions = [...plan.versions, ...views[0].earlier];
  }

  /** @type {() => Entry[]} */
  #all = () => load(`planx feedback ${this.planId}`) ?? [];

  /** Two plans can have one id, so what is kept under it may be on another plan's versions. */
  entries() {
    return this.#all().filter((entry) => this.versionName(entry) !== undefined);
  }

  /** @param {Entry} entry */
  versionName(entry) {
    return this.versions.find(({ commit }) => commit === entry.commit)?.name;
  }

  /** @returns {string[]} */
  removed() {
    return load(`planx removed ${this.planId}`) ?? [];
  }

  /** @param {Entry} entry */
  add(entry) {
    const others = this.#all().filter(({ id }) => id !== entry.id);
    store(`planx feedback ${this.planId}`, [...others, entry]);
  }

  /** @type {(id: string, text: string) => void} */
  reword(id, text) {
    const reworded = new Date().toISOString();
    const entries = this.#all().map((entry) => (entry.id === id ? { ...entry, text, reworded } : entry));
    store(`planx feedback ${this.planId}`, entries);
  }

  /** @param {(entry: Entry) => boolean} isUnwanted */
  remove(isUnwanted) {
    const unwanted = this.#all().filter(isUnwanted);
    const rest = this.#all().filter((entry) => !isUnwanted(entry));
    store(`planx removed ${this.planId}`, [...this.removed(), ...unwanted.map(({ id }) => id)]);
    store(`planx feedback ${this.planId}`, rest);
  }

  /** Whether it differs from the file that was saved last. */
  isUnsaved() {
    const saved = load(`planx saved ${this.planId}`) ?? [];
    const onThisPlan = saved.filter((/** @type {Entry} */ entry) => this.versionName(entry) !== undefined);
    return JSON.stringify(this.entries()) !== JSON.stringify(onThisPlan);
  }

  /** @param {string} author */
  saveFile(author) {
    const entries = this.entries();
    /** @type {Feedback} */
    const feedback = { planx_feedback: 1, plan_id: this.planId, author, entries, removed: this.removed() };
    const href = URL.createObjectURL(new Blob([JSON.stringify(feedback)], { type: "application/json" }));
    make("a", { href, download: `${this.planId}.feedback.json` }).click();
    store(`planx saved ${this.planId}`, entries);
  }
}

/**
 * The byte of the new text that some deleted words are drawn at.
 * @type {(nodes: Content[], deleted: Span) => Span | null}
 */
function placeOfDeleted(nodes, [from]) {
  let at = 0;
  /** @type {(node: Content) => boolean} */
  const holdsThem = (node) => {
    if (typeof node === "string") return false;
    if (typeof node[0] === "number") {
      at = Number(node[1]);
      return false;
    }
    const [tag, attributes, ...children] = /** @type {[string, Attributes, ...Content[]]} */ (node);
    if (tag === "del") return from < (attributes["data-to"] ?? 0) && from >= (attributes["data-from"] ?? 0);
    if (attributes["data-from"] !== undefined) at = attributes["data-from"] + 1;
    return children.some(holdsThem);
  };
  return nodes.some(holdsThem) ? [at, at] : null;
}

/**
 * Where a comment goes in a view. One on another version follows its words only if they are there just once.
 * @type {(view: View, entry: Entry) => Span | null}
 */
function placeOf(view, { span, old, digest, quote }) {
  if (!span) return null;
  if (old) return old === view.base ? placeOfDeleted(view.nodes, span) : null;
  if (digest === view.digest) return span;
  const at = quote ? view.text.indexOf(quote) : -1;
  if (!quote || at < 0 || at !== view.text.lastIndexOf(quote)) return null;
  const from = encoder.encode(view.text.slice(0, at)).length;
  return [from, from + encoder.encode(quote).length];
}

/** @type {(view: View, entry: Entry, version: string) => ThreadView} */
function threadOf(view, entry, version) {
  const { id, text = "", label = null } = entry;
  const span = placeOf(view, entry);
  const hasOtherWords = Boolean(entry.span) && (Boolean(entry.old) || !span);
  return {
    id,
    author: "You",
    version,
    current: entry.digest === view.digest,
    state: "open",
    closed: false,
    isUnanswered: false,
    strikesOut: label === "remove" && !hasOtherWords,
    label,
    text,
    ownText: text,
    span,
    was: hasOtherWords ? (entry.quote ?? `words of ${version}`) : null,
    replies: [],
  };
}

/**
 * A view with what its reader has said. `known` is what the export already holds, from an earlier feedback file.
 * @type {(view: View, feedback: FeedbackStore, known: string[]) => View}
 */
function withFeedback(view, feedback, known) {
  const removed = feedback.removed();
  const threads = structuredClone(view.threads).filter(({ id }) => !removed.includes(id));
  for (const thread of threads) thread.replies = thread.replies.filter(({ id }) => !removed.includes(id));
  const approvals = [...view.approvals];
  for (const entry of feedback.entries()) {
    const { id, text = "" } = entry;
    if (known.includes(id)) {
      const imported = threads.flatMap((thread) => [thread, ...thread.replies]).find((words) => words.id === id);
      if (imported) imported.ownText = text;
      if (imported && entry.reworded) imported.text = text;
    } else if (entry.kind === "comment") {
      threads.push(threadOf(view, entry, feedback.versionName(entry) ?? ""));
    } else if (entry.kind === "reply") {
      threads.find((thread) => thread.id === entry.to)?.replies.push({ id, author: "You", text, ownText: text });
    } else if (entry.commit === view.commit) {
      approvals.push("You");
    }
  }
  return { ...view, threads, approvals };
}

/** @type {(views: View[], seen: Seen, anchor: Anchor | null) => Partial<Entry>} */
function anchorFields(views, seen, anchor) {
  if (!anchor || anchor.extent === "file" || !("bytes" in anchor.extent)) return {};
  /** @type {Span} */
  const span = [anchor.extent.bytes.start, anchor.extent.bytes.end];
  const quoted = views.find(({ commit }) => commit === (anchor.deleted_from ?? seen.version));
  return { span, old: anchor.deleted_from ?? undefined, quote: quoted && sourceOf(quoted, span) };
}

/** @type {(commit: string) => (entry: Entry) => boolean} */
const approves = (commit) => (entry) => entry.kind === "approve" && entry.commit === commit;

/** @type {(entry: Entry) => boolean} */
const isApproval = (entry) => entry.kind === "approve";

/**
 * Whether a command asks the plan's author for something, which ends the reader's approval.
 * @type {(feedback: FeedbackStore, views: View[], command: Command) => boolean}
 */
function isRequest(feedback, views, command) {
  if (command.kind === "comment") return command.label !== LOOKS_GOOD;
  if (command.kind !== "reply") return false;
  const comments = [...views.flatMap(({ threads }) => threads), ...feedback.entries()];
  return comments.find(({ id }) => id === command.to)?.label !== LOOKS_GOOD;
}

/**
 * Takes back the reader's approval, and returns what to tell them.
 * @type {(feedback: FeedbackStore) => string[]}
 */
function endApproval(feedback) {
  const approvals = feedback.entries().filter(isApproval);
  feedback.remove(({ id }) => approvals.some((approval) => approval.id === id));
  return approvals.map((approval) => `Your approval of ${feedback.versionName(approval)} has ended.`);
}

/** @type {(feedback: FeedbackStore, views: View[], request: CommandRequest) => void} */
function record(feedback, views, { seen, command }) {
  const common = { id: randomId(), commit: seen.version, digest: seen.text, time: new Date().toISOString() };
  // An import refuses an empty comment, and the whole file with it.
  const checked = (/** @type {string} */ text, /** @type {unknown} */ label = null) => {
    if (text.trim() === "" && !label) throw new Error("There is nothing to save.");
    return text;
  };
  switch (command.kind) {
    case "comment": {
      const text = checked(command.text, command.label);
      const label = command.label ?? undefined;
      return feedback.add({ ...common, kind: "comment", text, label, ...anchorFields(views, seen, command.anchor) });
    }
    case "reply":
      return feedback.add({ ...common, kind: "reply", to: command.to, text: checked(command.text) });
    case "reword": {
      const entry = feedback.entries().find(({ id }) => id === command.to);
      if (!entry) throw new Error("That comment has been deleted.");
      return feedback.reword(entry.id, checked(command.text, entry.label));
    }
    case "delete":
      return feedback.remove(({ id, to }) => id === command.to || to === command.to);
    case "approve":
      endApproval(feedback);
      return feedback.add({ ...common, kind: "approve" });
    case "withdraw":
      return feedback.remove(approves(seen.version));
    default:
      throw new Error("That needs planx itself.");
  }
}

/** @type {(exported: Exported) => Backend} */
export function offline(exported) {
  const { plan, views, labels } = exported;
  const feedback = new FeedbackStore(exported);
  let lastRequest = "";
  return {
    feedback,
    async load({ version }) {
      const view = views.find(({ commit }) => commit === version) ?? views[0];
      const canWithdraw = feedback.entries().some(approves(view.commit));
      return { plan, labels, view: withFeedback(view, feedback, views[0].known), canWithdraw, live: null };
    },
    async run(request) {
      if (JSON.stringify(request) !== lastRequest) record(feedback, views, request);
      lastRequest = JSON.stringify(request);
      const notices = isRequest(feedback, views, request.command) ? endApproval(feedback) : [];
      const commit = request.seen.version;
      return { commit, name: "", id: null, text: null, notices, handoffs: [], sentTo: null, isOver: false };
    },
  };
}

// Half-typed text. Each draft has a key of its own, and no tab writes over words that it has not seen.

import { bytesOf } from "./dom.js";
import { load, loadAll, randomId, store, TAB } from "./storage.js";

/** @type {(plan: PlanView, id?: string) => string} */
const keyOf = (plan, id = "") => `planx draft ${plan.id} ${id}`;

/** Ids sort by age. */
export const newDraftId = () => `${Date.now()}-${randomId()}`;

/**
 * Two plans can have one id and one address, so what is kept under an id may be on another plan's versions.
 * @type {(plan: PlanView) => Draft[]}
 */
export const draftsOf = (plan) =>
  loadAll(keyOf(plan)).filter((draft) => plan.versions.some(({ commit }) => commit === draft.seen.version));

/**
 * Removes a draft, unless another tab has since changed it. Says whether its key is now free.
 * @type {(plan: PlanView, draft: Draft) => boolean}
 */
export function dropDraft(plan, draft) {
  /** @type {Draft | null} */
  const stored = load(keyOf(plan, draft.id));
  if (stored && stored.text !== draft.text) return false;
  store(keyOf(plan, draft.id), null);
  return true;
}

/**
 * Stores new text for a draft, and returns the draft as it now is.
 * @type {(plan: PlanView, draft: Draft, text: string) => Draft}
 */
export function keepDraft(plan, draft, text) {
  const id = dropDraft(plan, draft) ? draft.id : newDraftId();
  const kept = { ...draft, id, tab: TAB, text };
  if (text !== draft.command.text) store(keyOf(plan, id), kept);
  return kept;
}

/** @type {(old: {kind: string, span?: Span, old?: string, to: string}) => TextCommand} */
function upgradeCommand({ kind, span, old, to }) {
  if (kind === "reply") return { kind, to, text: "", resolve: false };
  const extent = span && { bytes: bytesOf(span) };
  if (kind === "edit" && extent) return { kind, extent, text: "" };
  return { kind: "comment", text: "", label: null, anchor: extent ? { extent, deleted_from: old ?? null } : null };
}

/**
 * planx 0.1.0 kept all of a plan's drafts under one key.
 * @type {(plan: PlanView) => void}
 */
export function upgradeDrafts(plan) {
  const oldKey = `planx drafts ${plan.id}`;
  for (const { title, quote, deed, commit, digest, text } of load(oldKey) ?? []) {
    const seen = { version: commit, text: digest, summary: null };
    keepDraft(plan, { id: newDraftId(), tab: TAB, title, quote, command: upgradeCommand(deed), seen, text }, text);
  }
  store(oldKey, null);
}

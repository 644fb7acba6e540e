// Where the page's data comes from, and where a reviewer's words go: to planx, or with no server, to a file.

import { kept, make, onPlan } from "./dom.js";

/** @type {(path: string, options?: RequestInit) => Promise<any>} */
export async function request(path, options) {
  const response = await fetch(path, options).catch(() => {
    throw new Error("planx is not answering. Copy what you typed, or start planx again on this port to get it back.");
  });
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

/** @type {Backend} */
export const live = {
  isLive: true,
  load: (version, base) =>
    request(`state?${new URLSearchParams({ ...(version && { version }), ...(base && { base }) })}`),
  act: ({ commit, digest }, deed) =>
    request("act", {
      method: "POST",
      headers: { "content-type": "application/json" },
      body: JSON.stringify({ commit, digest, ...deed }),
    }),
};

/** @typedef {Deed & {id: string, commit: string, digest: string, time: string}} Entry */

/** @type {(plan: Plan) => ReturnType<typeof kept<Entry[]>>} */
const feedbackOf = (plan) => kept(`planx feedback ${plan.id}`);

/** @type {(view: View, feedback: Entry[]) => View} */
function withFeedback(view, feedback) {
  const entries = feedback.filter(({ id }) => !view.known?.includes(id));
  /** @type {Thread[]} */
  const threads = structuredClone(view.threads);
  const own = entries.filter((entry) => entry.digest === view.digest);
  for (const { id, text = "", label = null, span = null, old } of own.filter((entry) => entry.kind === "comment")) {
    const facts = { author: "You", version: view.name, current: true, state: "open", closed: false, was: null };
    threads.push({ ...facts, id, text, label, span: old ? null : span, replies: [] });
  }
  for (const { to, text = "" } of entries.filter((entry) => entry.kind === "reply")) {
    threads.find((thread) => thread.id === to)?.replies.push({ author: "You", text });
  }
  const approvals = own.some((entry) => entry.kind === "approve") ? [...view.approvals, "You"] : view.approvals;
  return { ...view, threads, approvals };
}

/** @type {(exported: Exported) => Backend} */
export function offline({ plan, views, labels }) {
  const feedback = feedbackOf(plan);
  return {
    isLive: false,
    async load(version) {
      const view = views.find((view) => view.commit === version) ?? views[0];
      return { plan, labels, view: withFeedback(view, onPlan(plan, feedback.get())) };
    },
    async act({ commit, digest }, deed) {
      // An import refuses an empty comment, and the whole file with it.
      if (deed.text?.trim() === "" && !deed.label) throw new Error("There is nothing to save.");
      const entries = (feedback.get() ?? []).filter((entry) => deed.kind !== "delete" || entry.id !== deed.to);
      const id = [...crypto.getRandomValues(new Uint8Array(6))]
        .map((byte) => byte.toString(16).padStart(2, "0"))
        .join("");
      if (deed.kind !== "delete") entries.push({ ...deed, id, commit, digest, time: new Date().toISOString() });
      feedback.set(entries);
      return { commit };
    },
  };
}

/** @type {(plan: Plan, author: string) => void} */
export function saveFeedback(plan, author) {
  const entries = onPlan(plan, feedbackOf(plan).get());
  const file = JSON.stringify({ planx_feedback: 1, plan_id: plan.id, author, entries });
  const href = URL.createObjectURL(new Blob([file], { type: "application/json" }));
  make("a", { href, download: `${plan.id}.feedback.json` }).click();
}

/**
 * The plan in this page's own address.
 * @type {() => Promise<Exported>}
 */
export async function fromLink() {
  if (!location.hash) throw new Error("This page shows the plan in a planx link, and this address holds none.");
  const incomplete = () => {
    throw new Error("This is an incomplete link. A chat program may have cut it short; ask for it again as a file.");
  };
  const unpack = async () => {
    const packed = atob(
      location.hash
        .replace(/^#planx1\./, "")
        .replaceAll("-", "+")
        .replaceAll("_", "/"),
    );
    const stream = new Blob([Uint8Array.from(packed, (c) => c.charCodeAt(0))]).stream();
    return new Response(stream.pipeThrough(new DecompressionStream("deflate"))).json();
  };
  const { id, text, page } = await unpack().catch(incomplete);
  if (!page) throw new Error("This link was made without a viewer. Read it with `planx import`.");
  const versions = [{ name: page.view.name, commit: page.view.commit, about: "" }];
  return { plan: { id, versions }, views: [{ ...page.view, text }], labels: page.labels };
}

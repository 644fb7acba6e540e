// The plan's text with its threads in it, and the unchanged runs folded away.

import { card } from "./cards.js";
import { all, build, button, count, encoder, spanOf } from "./dom.js";
import { indexAt, lineEnd, rangesOf } from "./selection.js";

/** @type {(page: Page) => void} */
function drawThreads(page) {
  const { article } = page;
  const focused = document.activeElement?.closest(".thread")?.id;
  for (const old of all(article, ".thread")) old.remove();
  const units = all(article, ".unit");
  // Last first, so that threads on one place end up in the order that they were made.
  for (const thread of page.state.view.threads.toReversed()) {
    const unit = thread.span && units[indexAt(units, Math.max(thread.span[0], thread.span[1] - 1))];
    if (!thread.span || !unit) {
      article.prepend(card(page, thread));
      continue;
    }
    let place = unit.matches("tr") ? (unit.closest("table")?.parentElement ?? unit) : unit;
    while (thread.span[0] === thread.span[1] && place.nextElementSibling?.matches(".gone, del")) {
      place = /** @type {HTMLElement} */ (place.nextElementSibling);
    }
    const inner = place.matches("li") && all(place, ":scope > :is(ul, ol, .thread)")[0];
    const line = unit.matches("figure") && lineEnd(unit, Math.max(thread.span[0], thread.span[1] - 1));
    if (line) line.after(card(page, thread));
    else if (inner) inner.before(card(page, thread));
    else if (place.matches("li")) place.append(card(page, thread));
    else place.after(card(page, thread));
  }
  if (focused) document.getElementById(focused)?.querySelector("summary")?.focus({ preventScroll: true });
}

/** @type {(page: Page) => void} */
function markWords({ article, state: { view } }) {
  const leaves = all(article, ".leaf:not(del)");
  /** @type {Record<string, Range[]>} */
  const marked = { said: [], struck: [] };
  for (const { span, state, strikesOut } of view.threads) {
    if (span && state !== "resolved") marked[strikesOut ? "struck" : "said"].push(...rangesOf(leaves, span));
  }
  for (const [name, ranges] of Object.entries(marked)) CSS.highlights?.set(name, new Highlight(...ranges));
}

/** @type {(page: Page) => void} */
function foldGaps(page) {
  const blocks = all(page.article, ":scope > .block");
  for (const [from, to] of page.state.view.gaps) {
    const near = blocks.slice(indexAt(blocks, from), indexAt(blocks, to) + 1);
    const hidden = near.filter((block) => from <= spanOf(block)[0] && spanOf(block)[1] <= to);
    // The title stays, and so does the heading over whatever comes next.
    const last = hidden.findLast((block) => block.matches("h2, h3, h4"));
    const isKept = (/** @type {HTMLElement} */ block) =>
      block.matches("h1") || (block === last && hidden.at(-1) !== blocks.at(-1));
    /** @type {HTMLElement[][]} */
    const runs = [[]];
    for (const block of hidden) {
      if (isKept(block)) runs.push([]);
      else runs.at(-1)?.push(block);
    }
    for (const run of runs.filter((run) => run.length > 1)) {
      const unfold = () => {
        for (const block of run) block.classList.remove("folded");
        gap.remove();
        (run[0].matches(".unit") ? run[0] : all(run[0], ".unit")[0])?.focus({ preventScroll: true });
      };
      const gap = button(
        count(run.length, page.state.view.isCode ? "unchanged line" : "unchanged block"),
        unfold,
        "gap",
      );
      run[0].before(gap);
      for (const block of run) block.classList.add("folded");
    }
  }
}

/** The text is built again only when it changes, so that a new comment costs the reader neither place nor selection. */
let drawnText = "";

/** @type {(page: Page) => void} */
export function drawArticle(page) {
  const { article, shows } = page;
  const { view } = page.state;
  const key = JSON.stringify([view.digest, view.base, view.nodes]);
  if (key !== drawnText) {
    drawnText = key;
    const source = encoder.encode(view.text);
    const fragment = new DocumentFragment();
    for (const node of view.nodes) fragment.append(build(node, source));
    article.replaceChildren(fragment);
    for (const unit of all(article, ".unit")) unit.tabIndex = -1;
    foldGaps(page);
  }
  const classes = { code: view.isCode, diff: shows.diff, whole: shows.whole || !shows.diff };
  for (const [name, isOn] of Object.entries(classes)) article.classList.toggle(name, isOn);
  drawThreads(page);
  markWords(page);
  for (const thread of all(article, ".folded + .thread, .folded .thread")) {
    (thread.closest(".folded") ?? thread.previousElementSibling)?.classList.remove("folded");
  }
}

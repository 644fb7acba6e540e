// Between what is on screen and bytes of the plan's source.

import { all, decoder, encoder, make, spanOf } from "./dom.js";

/** @type {(leaf: HTMLElement, node: Node, offset: number, otherwise: number) => number} */
function byteAt(leaf, node, offset, otherwise) {
  const [from, to] = spanOf(leaf);
  const text = leaf.textContent ?? "";
  const isSource = node === leaf.firstChild && encoder.encode(text).length === to - from && !leaf.matches(".whole");
  return isSource ? from + encoder.encode(text.slice(0, offset)).length : otherwise;
}

/** @type {(view: View, span: Span) => string} */
export const sourceOf = (view, [from, to]) => decoder.decode(encoder.encode(view.text).subarray(from, to));

/** @type {(leaf: HTMLElement) => Element | null} */
const holderOf = (leaf) => leaf.closest("td, th, .unit");

/** @type {(leaf: HTMLElement) => HTMLElement} */
const unitOf = (leaf) => leaf.closest(".unit") ?? leaf;

/**
 * The plan's own words in a range, without what the page has put among them.
 * @type {(range: Range) => string}
 */
function wordsIn(range) {
  const copy = range.cloneContents();
  for (const extra of all(copy, "del, .source, .remark, .thread")) extra.remove();
  for (const lineBreak of all(copy, "br")) lineBreak.replaceWith(" ");
  return copy.textContent ?? "";
}

/**
 * The selected words. They are of the old text only if all of them were deleted.
 * @type {(page: Page) => Subject | null}
 */
export function selected(page) {
  const selection = getSelection();
  if (!selection || selection.isCollapsed) return null;
  const range = selection.getRangeAt(0);
  const isCaught = (/** @type {HTMLElement} */ leaf) =>
    range.intersectsNode(leaf) &&
    !(range.endOffset === 0 && leaf.contains(range.endContainer)) &&
    !(range.startContainer === leaf.firstChild && range.startOffset === leaf.textContent?.length);
  const caught = all(page.article, ".leaf").filter(isCaught);
  const present = caught.filter((leaf) => !leaf.matches("del"));
  const leaves = present.length > 0 ? present : caught;
  const first = leaves[0];
  const last = leaves.at(-1);
  if (!first || !last) return null;
  /** @type {Span} */
  const span = [
    byteAt(first, range.startContainer, range.startOffset, spanOf(first)[0]),
    byteAt(last, range.endContainer, range.endOffset, spanOf(last)[1]),
  ];
  const { view } = page.state;
  if (span[0] >= span[1]) return null;
  if (present.length === 0) return { span, deletedFrom: view.deletedFrom, quote: selection.toString() };
  const subject = { span, deletedFrom: null, quote: sourceOf(view, span) };
  const holder = holderOf(first);
  const isInOne = present.every((leaf) => holderOf(leaf) === holder);
  if (isInOne && holder?.matches("pre, figure")) return subject;
  if (isInOne && !present.some((leaf) => leaf.closest(".remark"))) return { ...subject, words: wordsIn(range) };
  return { ...subject, source: [spanOf(unitOf(first))[0], Math.max(span[1], spanOf(unitOf(last))[1])] };
}

/**
 * The selected words, or else the block that the keyboard is on.
 * @type {(page: Page) => Subject | null}
 */
export function subjectOf(page) {
  const unit = all(page.article, ".unit:focus")[0];
  const selection = selected(page);
  if (selection || !unit) return selection;
  return { span: spanOf(unit), deletedFrom: null, quote: sourceOf(page.state.view, spanOf(unit)) };
}

/**
 * The last of some elements, in the order of the text, that starts at or before a byte.
 * @type {(elements: HTMLElement[], at: number) => number}
 */
export function indexAt(elements, at) {
  let low = 0;
  let high = elements.length;
  while (low < high) {
    const middle = (low + high) >> 1;
    if (spanOf(elements[middle])[0] <= at) low = middle + 1;
    else high = middle;
  }
  return Math.max(low - 1, 0);
}

/**
 * The leaf that ends the line of code that has this byte. One that runs on into the next line is split.
 * @type {(block: HTMLElement, at: number) => HTMLElement | undefined}
 */
export function lineEnd(block, at) {
  for (const leaf of all(block, "pre .leaf:not(del, .whole)").filter((leaf) => spanOf(leaf)[1] > at)) {
    const [from, to] = spanOf(leaf);
    const bytes = encoder.encode(leaf.textContent ?? "");
    const length = bytes.indexOf(10, Math.max(at - from, 0)) + 1;
    if (length === 0) continue;
    if (from + length < to) {
      const rest = make("span", { className: "leaf", textContent: decoder.decode(bytes.subarray(length)) });
      Object.assign(rest.dataset, { from: from + length, to });
      leaf.textContent = decoder.decode(bytes.subarray(0, length));
      leaf.dataset.to = rest.dataset.from;
      leaf.after(rest);
    }
    return leaf;
  }
}

/** @type {(leaves: HTMLElement[], span: Span) => Range[]} */
export function rangesOf(leaves, [from, to]) {
  return leaves.slice(indexAt(leaves, from), indexAt(leaves, to) + 1).flatMap((leaf) => {
    const [start, end] = spanOf(leaf);
    if (!leaf.firstChild || end <= from || to <= start) return [];
    const range = new Range();
    range.selectNodeContents(leaf);
    if (leaf.matches(".whole")) return [range];
    const bytes = encoder.encode(leaf.textContent ?? "");
    const offset = (/** @type {number} */ at) => decoder.decode(bytes.subarray(0, Math.max(at - start, 0))).length;
    range.setStart(leaf.firstChild, offset(from));
    range.setEnd(leaf.firstChild, offset(to));
    return [range];
  });
}

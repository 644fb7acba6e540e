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
  const [first, last] = [leaves[0], leaves.at(-1)];
  if (!first || !last) return null;
  /** @type {Span} */
  const span = [
    byteAt(first, range.startContainer, range.startOffset, spanOf(first)[0]),
    byteAt(last, range.endContainer, range.endOffset, spanOf(last)[1]),
  ];
  const { view } = page.state;
  const old = present.length > 0 ? null : (view.deletedFrom ?? view.base);
  return span[0] < span[1] ? { span, old, quote: old ? selection.toString() : sourceOf(view, span) } : null;
}

/**
 * The selected words, or else the block that the keyboard is on.
 * @type {(page: Page) => Subject | null}
 */
export function subjectOf(page) {
  const unit = all(page.article, ".unit:focus")[0];
  return selected(page) ?? (unit ? { span: spanOf(unit), quote: sourceOf(page.state.view, spanOf(unit)) } : null);
}

/**
 * The last of some elements, in the order of the text, that starts at or before a byte.
 * @type {(elements: HTMLElement[], at: number) => number}
 */
export function indexAt(elements, at) {
  let [low, high] = [0, elements.length];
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
    const [[from, to], bytes] = [spanOf(leaf), encoder.encode(leaf.textContent ?? "")];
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

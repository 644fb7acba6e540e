// Building the page. Text only ever becomes text nodes, and only known elements and attributes are made.

const TAGS = new Set(
  "a blockquote br code del div em figcaption figure h1 h2 h3 h4 h5 h6 hr img ins li ol p pre s span strong table td th tr ul".split(
    " ",
  ),
);
/** @type {Record<string, RegExp>} */
const ATTRIBUTES = {
  class: /^[a-z ]*$/,
  title: /^/,
  alt: /^/,
  start: /^\d+$/,
  colspan: /^\d+$/,
  "data-from": /^\d+$/,
  "data-to": /^\d+$/,
  "data-number": /^\d+$/,
  href: /^(https?:\/\/|mailto:)/i,
  src: /^(data:image\/|diagram\?)/,
};

export const encoder = new TextEncoder();
export const decoder = new TextDecoder("utf-8", { ignoreBOM: true });

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {Child[]} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  for (const child of children) if (child) element.append(child);
  return element;
}

/** @type {(label: string, onclick: () => unknown, className?: string) => HTMLButtonElement} */
export const button = (label, onclick, className = "") => make("button", { type: "button", onclick, className }, label);

/** @type {(root: ParentNode, selector: string) => HTMLElement[]} */
export const all = (root, selector) =>
  [...root.querySelectorAll(selector)].filter((found) => found instanceof HTMLElement);

/** @type {(element: HTMLElement) => Span} */
export const spanOf = (element) => [Number(element.dataset.from), Number(element.dataset.to)];

/** @type {(span: Span) => {start: number, end: number}} */
export const bytesOf = ([start, end]) => ({ start, end });

/** @type {(error: unknown) => string} */
export const messageOf = (error) => (error instanceof Error ? error.message : String(error));

/** @type {(n: number, noun: string) => string} */
export const count = (n, noun) => `${n} ${noun}${n === 1 ? "" : "s"}`;

/** @type {(content: Content, source: Uint8Array) => Node} */
export function build(content, source) {
  if (typeof content === "string") return document.createTextNode(content);
  if (typeof content[0] === "number") {
    const [from, to] = /** @type {Span} */ (content);
    const leaf = make("span", { className: "leaf", textContent: decoder.decode(source.subarray(from, to)) });
    Object.assign(leaf.dataset, { from, to });
    return leaf;
  }
  const [tag, attributes, ...children] = /** @type {[string, Attributes, ...Content[]]} */ (content);
  const element = document.createElement(TAGS.has(tag) ? tag : "span");
  for (const [name, value] of Object.entries(attributes)) {
    if (Object.hasOwn(ATTRIBUTES, name) && ATTRIBUTES[name].test(String(value)))
      element.setAttribute(name, String(value));
  }
  if (element instanceof HTMLAnchorElement) Object.assign(element, { target: "_blank", rel: "noopener noreferrer" });
  if (element instanceof HTMLImageElement) {
    element.onerror = () => element.replaceWith(make("p", { className: "remark" }, "This picture cannot be drawn."));
  }
  for (const child of children) element.append(build(child, source));
  return element;
}

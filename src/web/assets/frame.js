// What is around the text: the bar and the outline.

import { all, button, count, make } from "./dom.js";
import { indexAt } from "./selection.js";

/** @type {(label: string, options: [string, string][], value: string, choose: (value: string) => unknown) => HTMLElement} */
function chooser(label, options, value, choose) {
  const items = options.map(([value, text]) => make("option", { value }, text));
  const select = make("select", { ariaLabel: label, title: label, onchange: () => choose(select.value) }, ...items);
  select.value = value;
  return select;
}

/** @type {(page: Page) => HTMLElement[]} */
export function bar(page) {
  const { plan, view, live } = page.state;
  const run = page.runKey;
  const versions = plan.versions.toReversed();
  const place = (/** @type {string} */ of) => plan.versions.findIndex(({ commit }) => commit === of);
  const own = place(view.commit);
  /** @type {[string, string][]} */
  const bases = versions
    .filter(({ commit }) => commit !== view.commit && (live || commit === view.base))
    .map(({ commit, name }) => [commit, `${place(commit) < own ? "since" : "against"} ${name}`]);
  const compare = (/** @type {string} */ base) => {
    page.shows.diff = base !== "none";
    return base === "none" ? page.draw() : page.compareWith(base).catch(page.fail);
  };
  const choosers = [
    chooser(
      "Version",
      versions.map(({ commit, name, about }) => [commit, about ? `${name} · ${about}` : name]),
      view.commit,
      (commit) => page.open(commit).catch(page.fail),
    ),
    bases.length > 0 &&
      chooser("Show changes", [["none", "no diff"], ...bases], (page.shows.diff && view.base) || "none", compare),
  ];
  const state = make(
    "span",
    { className: `state ${view.state.replace(" ", "-")}` },
    live?.isEdited ? "edited" : view.state,
  );
  let send = "Save feedback";
  if (live) send = live.once ? "Send feedback" : "Request changes";
  const actions = [
    button("Keys", () => run("?"), "keys"),
    button("Note", () => run("n")),
    live && !view.isCode && button("Edit", () => run("E")),
    button(send, () => run("s"), "send"),
    !view.isCode && button(`Approve ${page.approvalName()}`, () => run("a"), "primary"),
  ];
  return [
    make(
      "div",
      { className: "about" },
      make("strong", { title: plan.id }, view.title),
      ...(view.isCode ? [] : [...choosers, state]),
    ),
    make("div", { className: "actions" }, ...actions),
  ];
}

/** @type {(page: Page, at: number) => void} */
function goTo(page, at) {
  const units = all(page.article, ".unit");
  const unit = units[indexAt(units, at + 3)];
  if (unit?.closest(".folded")) {
    page.shows.whole = true;
    page.draw();
  }
  unit?.focus({ preventScroll: true });
  unit?.scrollIntoView({ block: "start" });
}

/** @type {(page: Page) => HTMLElement[]} */
export function outline(page) {
  const badge = (/** @type {number} */ n, /** @type {string} */ noun) =>
    n > 0 && make("span", { className: `badge ${noun}`, title: count(n, noun) }, String(n));
  return page.state.view.outline
    .filter(({ level }, n) => (level > 1 || n > 0) && level <= 4)
    .map(({ text, level, at, changes, comments }) => {
      const entry = button("", () => goTo(page, at), `level-${level}`);
      entry.append(
        make("span", {}, text),
        badge(page.shows.diff ? changes : 0, "change") || "",
        badge(comments, "comment") || "",
      );
      return entry;
    });
}

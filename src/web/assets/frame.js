// What is around the text: the bar, the outline and the notices.

import { drafts, isComposing, resume } from "./composer.js";
import { all, button, count, make } from "./dom.js";
import { indexAt } from "./selection.js";

/** @type {(label: string, options: [string, string][], value: string, choose: (value: string) => unknown) => HTMLElement} */
function chooser(label, options, value, choose) {
  const items = options.map(([value, text]) => make("option", { value }, text));
  const select = make("select", { ariaLabel: label, title: label, onchange: () => choose(select.value) }, ...items);
  select.value = value;
  return select;
}

/** @type {(page: Page, run: (key: string) => void) => HTMLElement[]} */
export function bar(page, run) {
  const { plan, view, once } = page.state;
  const { isLive } = page.backend;
  const versions = plan.versions.toReversed();
  const place = (/** @type {string} */ of) => plan.versions.findIndex(({ commit }) => commit === of);
  const own = place(view.commit);
  /** @type {[string, string][]} */
  const bases = versions
    .filter(({ commit }) => commit !== view.commit && (isLive || commit === view.base))
    .map(({ commit, name }) => [commit, `${place(commit) < own ? "since" : "against"} ${name}`]);
  const compare = (/** @type {string} */ base) => {
    page.shows.diff = base !== "none";
    return base === "none" ? page.draw() : page.open(view.commit, base).catch(page.fail);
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
    view.edited ? "edited" : view.state,
  );
  const send = isLive ? (once ? "Send feedback" : "Request changes") : "Save feedback";
  const actions = [
    button("Keys", () => run("?"), "keys"),
    button("Note", () => run("n")),
    isLive && !view.isCode && button("Edit", () => run("E")),
    button(send, () => run("s"), "send"),
    !view.isCode && button(`Approve ${view.name}`, () => run("a"), "primary"),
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
export function goTo(page, at) {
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

/** @type {(page: Page, fault: string) => HTMLElement[]} */
export function notices(page, fault) {
  const { view, waiting } = page.state;
  const notice = (/** @type {string} */ kind, /** @type {(Node | string)[]} */ ...content) =>
    make("p", { className: `notice ${kind}` }, ...content);
  const { newer } = view;
  const revert = () => page.act({ kind: "revert" }).catch(page.fail);
  const found = [
    fault && notice("fault", fault),
    newer &&
      notice(
        "warning urgent",
        `A newer version exists. `,
        button(`Read ${newer.name}`, () => page.open(newer.commit).catch(page.fail)),
      ),
    waiting && notice("", `${waiting} is waiting for your decision.`),
    view.edited &&
      notice(
        "",
        "Your edits are kept, and become a new version when you decide. ",
        button("Undo them", () => confirm("Undo all of your edits to this version?") && revert()),
      ),
    view.approvals.length > 0 && notice("good", `Approved by ${view.approvals.join(", ")}.`),
    page.shows.diff && view.base && view.changes === 0 && notice("", "No words changed."),
    ...view.notices.map((text) => notice("warning", text)),
    ...(isComposing() ? [] : drafts(page)).map((draft) =>
      notice(
        "",
        `Draft: ${draft.text.slice(0, 80)} `,
        button("Continue", () => resume(page, draft)),
      ),
    ),
  ];
  return found.filter((item) => item instanceof HTMLElement);
}

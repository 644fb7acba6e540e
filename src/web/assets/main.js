// Starting the page, and keeping it live.

import { fromLink, live, offline, request } from "./backend.js";
import { available } from "./commands.js";
import { drafts, isComposing, resume } from "./composer.js";
import { all, button, make } from "./dom.js";
import { bar, notices, outline } from "./frame.js";
import { selected } from "./selection.js";
import { drawArticle } from "./threads.js";

const PULSE_MS = 400;

/** @type {(backend: Backend, first: State) => void} */
function start(backend, first) {
  const [header, nav, notes] = [
    make("header"),
    make("nav", { ariaLabel: "Outline" }),
    make("div", { className: "notices", role: "status" }),
  ];
  const contents = make("details", { className: "contents" }, make("summary", {}, "Outline"), nav);
  const toolbar = make("div", { className: "toolbar", hidden: true, onmousedown: (event) => event.preventDefault() });
  let fault = "";
  /** The version whose review was sent, so that its revision can be shown as soon as it comes. */
  let sent = "";
  let isOver = false;
  let loads = 0;

  const run = async (/** @type {string} */ key) => {
    try {
      await available(page)
        .find((command) => command.key === key)
        ?.run(page);
    } catch (error) {
      page.fail(error);
    }
  };

  /** @type {Page} */
  const page = {
    state: first,
    backend,
    article: make("article", { className: "early" }),
    shows: { diff: true, whole: first.view.isAllNew === true },
    async open(version, base) {
      const load = ++loads;
      const state = await backend.load(version, base);
      if (load !== loads) return;
      if (state.view.commit !== page.state.view.commit) scrollTo(0, 0);
      page.state = state;
      if (backend.isLive)
        history.replaceState(null, "", `?version=${state.view.commit}&base=${state.view.base ?? "none"}`);
      page.draw();
    },
    async act(deed, on) {
      const { view } = page.state;
      const done = await backend.act({ ...view, ...(on && { commit: on.commit, digest: on.digest }) }, deed);
      [fault, isOver] = ["", Boolean(done.over)];
      document.body.classList.toggle("over", isOver);
      if (deed.kind === "send") sent = done.commit;
      // The deed is stored, so a failure to show it must not read as a failure to save it.
      if (!isOver) await page.open(on ? view.commit : done.commit, view.base ?? "none").catch(page.fail);
      return done;
    },
    draw() {
      document.title = `${page.state.view.title} · ${page.state.view.name}`;
      const focused = [header, nav]
        .flatMap((part) => all(part, "button, select"))
        .indexOf(/** @type {HTMLElement} */ (document.activeElement));
      header.replaceChildren(...bar(page, run));
      nav.replaceChildren(...outline(page));
      [header, nav].flatMap((part) => all(part, "button, select"))[focused]?.focus();
      notes.replaceChildren(...notices(page, fault));
      drawArticle(page);
    },
    fail(error) {
      const message = error instanceof Error ? error.message : String(error);
      if (message !== fault) notes.replaceChildren(...notices(page, message));
      fault = message;
    },
  };

  const showToolbar = () => {
    const box = selected(page) && getSelection()?.getRangeAt(0).getBoundingClientRect();
    toolbar.hidden = !box || isComposing();
    if (!box) return;
    toolbar.replaceChildren(
      ...available(page).flatMap(({ key, tool }) => (tool ? [button(tool, () => run(key))] : [])),
    );
    toolbar.style.top = `${Math.min(box.bottom + 10, innerHeight - 60) + scrollY}px`;
    toolbar.style.left = `${Math.max(8, Math.min(box.left, innerWidth - toolbar.offsetWidth - 8))}px`;
  };

  let wasSilent = false;
  const watch = async () => {
    try {
      const { stamp, waiting } = await request("pulse");
      if (wasSilent) [wasSilent, fault, page.state.stamp] = [false, "", -1];
      if (stamp !== page.state.stamp || waiting !== page.state.waiting)
        await page.open(page.state.view.commit, page.state.view.base ?? "none");
      const { commit, newer } = page.state.view;
      if (newer && commit === sent && !isComposing()) {
        sent = "";
        for (const dialog of all(document, "dialog")) dialog.remove();
        await page.open(newer.commit);
      }
    } catch (error) {
      wasSilent = true;
      if (!isOver) page.fail(error);
    }
    if (!isOver) setTimeout(watch, PULSE_MS);
  };

  document.body.append(
    header,
    make("div", { className: "columns" }, contents, make("main", {}, notes, page.article)),
    toolbar,
  );
  page.draw();
  const narrow = matchMedia("(max-width: 62rem)");
  const fitOutline = () => contents.toggleAttribute("open", !narrow.matches);
  narrow.addEventListener("change", fitOutline);
  fitOutline();
  requestAnimationFrame(() => setTimeout(() => page.article.classList.remove("early")));
  document.addEventListener("selectionchange", showToolbar);
  addEventListener("resize", showToolbar);
  document.addEventListener("keydown", (event) => {
    const isTyping = event.target instanceof Element && event.target.closest("textarea, input, select, dialog");
    if (isTyping || event.ctrlKey || event.metaKey || event.altKey) return;
    if (available(page).some(({ key }) => key === event.key)) event.preventDefault();
    // A decision cannot be taken back, so one stray key only goes to its button.
    if (event.key === "a" || event.key === "s") all(header, event.key === "a" ? ".primary" : ".send")[0]?.focus();
    else run(event.key);
  });
  const draft = drafts(page).at(-1);
  if (draft) resume(page, draft);
  if (backend.isLive) setTimeout(watch, PULSE_MS);
}

// Pasting another link into the same tab changes only the fragment.
addEventListener("hashchange", () => location.reload());

try {
  const data = JSON.parse(document.getElementById("data")?.textContent ?? "null") ?? (await fromLink());
  const backend = data.views ? offline(data) : live;
  start(backend, data.views ? await backend.load() : data);
} catch (error) {
  document.body.append(
    make(
      "article",
      {},
      make("p", { className: "notice fault" }, error instanceof Error ? error.message : String(error)),
    ),
  );
}

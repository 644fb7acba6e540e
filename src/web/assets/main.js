// Starting the page, listening to the user, and keeping it live.

import { available } from "./commands.js";
import { resume } from "./composer.js";
import { all, button, make, messageOf } from "./dom.js";
import { draftsOf, upgradeDrafts } from "./drafts.js";
import { fromLink } from "./link.js";
import { offline } from "./offline.js";
import { Page } from "./page.js";
import { selected } from "./selection.js";
import { fetchPulse, server } from "./server.js";
import { hasUnstored, TAB } from "./storage.js";

const PULSE_MS = 400;

/** @type {(page: Page, key: string) => Promise<void>} */
async function runKey(page, key) {
  try {
    const command = available(page).find((command) => command.key === key);
    await command?.run(page);
  } catch (error) {
    page.fail(error);
  }
}

/** @type {(page: Page, event: KeyboardEvent) => void} */
function handleKey(page, event) {
  const target = event.target instanceof Element ? event.target : document.body;
  // A key that is held down must not go on to press the button that its first press brought up.
  if (event.repeat && event.key === "Enter" && target.matches("button")) event.preventDefault();
  if (target.closest("dialog")) return;
  if (page.composer) {
    page.composer.handleKey(event);
    return;
  }
  if (target.closest("select") || event.ctrlKey || event.metaKey || event.altKey) return;
  const command = available(page).find(({ key }) => key === event.key);
  if (!command) return;
  event.preventDefault();
  if (command.button) all(page.header, command.button)[0]?.focus();
  else runKey(page, command.key);
}

/**
 * The second click of a double click may land on a button that the first one put there.
 * @type {(event: MouseEvent) => void}
 */
function ignoreSecondClick(event) {
  if (event.detail > 1 && event.target instanceof Element && event.target.closest("button")) {
    event.preventDefault();
    event.stopPropagation();
  }
}

/** @type {(page: Page) => HTMLElement} */
function selectionToolbar(page) {
  const toolbar = make("div", { className: "toolbar", hidden: true, onmousedown: (event) => event.preventDefault() });
  const place = () => {
    const box = selected(page) && getSelection()?.getRangeAt(0).getBoundingClientRect();
    toolbar.hidden = !box || page.composer !== null || page.isClosed;
    if (!box) return;
    const tools = available(page).flatMap(({ key, tool }) => (tool ? [button(tool, () => runKey(page, key))] : []));
    toolbar.replaceChildren(...tools);
    toolbar.style.top = `${Math.min(box.bottom + 10, innerHeight - 60) + scrollY}px`;
    toolbar.style.left = `${Math.max(8, Math.min(box.left, innerWidth - toolbar.offsetWidth - 8))}px`;
  };
  document.addEventListener("selectionchange", place);
  addEventListener("resize", place);
  return toolbar;
}

/** @type {(page: Page) => HTMLElement} */
function contents(page) {
  const details = make("details", { className: "contents" }, make("summary", {}, "Outline"), page.nav);
  const narrow = matchMedia("(max-width: 62rem)");
  const fit = () => details.toggleAttribute("open", !narrow.matches);
  narrow.addEventListener("change", fit);
  fit();
  return details;
}

/** @type {(page: Page, outage: string) => void} */
function setOutage(page, outage) {
  if (page.outage === outage) return;
  page.outage = outage;
  page.drawNotices();
}

/** @type {(page: Page, pulse: Pulse) => Promise<void>} */
async function catchUp(page, { stamp, waiting }) {
  const shown = page.state.live?.pulse;
  if (page.outage || stamp !== shown?.stamp || waiting !== shown?.waiting) await page.refresh();
  const { commit, newer } = page.state.view;
  if (newer && commit === page.sent && !page.composer) {
    page.sent = "";
    for (const dialog of document.querySelectorAll("dialog")) dialog.close();
    await page.open(newer.commit);
  }
}

/** @type {(page: Page) => Promise<void>} */
async function watch(page) {
  // A command that waits for one decision stops serving when its review closes. A removed plan may be restored.
  const isOver = () => page.isClosed && page.state.live?.once;
  while (!isOver()) {
    try {
      const pulse = await fetchPulse();
      if (isOver()) return;
      if (page.isClosed !== (pulse.gone !== null)) page.close(pulse.gone !== null);
      if (pulse.gone === null) await catchUp(page, pulse);
      setOutage(page, pulse.gone ?? "");
    } catch (error) {
      if (!isOver()) setOutage(page, messageOf(error));
    }
    await new Promise((resolve) => setTimeout(resolve, PULSE_MS));
  }
}

/** @type {(backend: Backend, state: PageState) => void} */
function start(backend, state) {
  /** @type {Page} */
  const page = new Page(backend, state, (key) => runKey(page, key));
  upgradeDrafts(state.plan);
  const columns = make("div", { className: "columns" }, contents(page), make("main", {}, page.notices, page.article));
  document.body.append(page.header, columns, selectionToolbar(page));
  page.draw();
  page.reportIfOpened();
  requestAnimationFrame(() => setTimeout(() => page.article.classList.remove("early")));

  document.addEventListener("keydown", (event) => handleKey(page, event));
  document.addEventListener("click", ignoreSecondClick, { capture: true });
  document.addEventListener("visibilitychange", () => page.reportIfOpened());
  addEventListener("storage", () => (state.live ? page.drawNotices() : page.refresh()));
  addEventListener("beforeunload", (event) => {
    if (hasUnstored() && (draftsOf(state.plan).length > 0 || backend.feedback?.isUnsaved())) event.preventDefault();
  });
  const draft = draftsOf(state.plan).findLast(({ tab }) => tab === TAB);
  if (draft) resume(page, draft);
  if (state.live) watch(page);
}

// Pasting another link into the same tab changes only the fragment.
addEventListener("hashchange", () => location.reload());

try {
  /** @type {PageState | Exported} */
  const data = JSON.parse(document.getElementById("data")?.textContent ?? "null") ?? (await fromLink());
  if ("views" in data) {
    const backend = offline(data);
    start(backend, await backend.load({}));
  } else {
    start(server, data);
  }
} catch (error) {
  document.body.append(make("article", {}, make("p", { className: "notice fault" }, messageOf(error))));
}

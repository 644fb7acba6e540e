// What is on screen, and the only ways to change it: opening a version, running a command, and catching up.

import { all, make, messageOf } from "./dom.js";
import { bar, outline } from "./frame.js";
import { notices } from "./notices.js";
import { reportOpened } from "./server.js";
import { randomId } from "./storage.js";
import { drawArticle } from "./threads.js";

/** @type {(view: View) => string[]} */
const idsIn = (view) => view.threads.flatMap((thread) => [thread.id, ...thread.replies.map(({ id }) => id)]);

export class Page {
  header = make("header");
  nav = make("nav", { ariaLabel: "Outline" });
  notices = make("div", { className: "notices", role: "status" });
  article = make("article", { className: "early" });
  /** @type {import("./composer.js").Composer | null} */
  composer = null;
  /** Why the last thing that the user tried failed. */
  fault = "";
  /** Why nothing can be done for now: planx does not answer, or the plan is gone. */
  outage = "";
  /**
   * What the last command had to say.
   * @type {string[]}
   */
  messages = [];
  /**
   * The ids of comments and replies that came from elsewhere, and have not been looked at.
   * @type {string[]}
   */
  arrivals = [];
  /** The version whose review was sent, so that its revision can be shown as soon as it comes. */
  sent = "";
  /** The review has ended, or there is nothing left to review. */
  isClosed = false;
  /** Commands that are given before the last one's answer is drawn share an id, so a repeat of it is not run. */
  #requestId = randomId();
  /** @type {Promise<unknown>} */
  #queue = Promise.resolve();

  /**
   * @param {Backend} backend
   * @param {PageState} state
   * @param {(key: string) => unknown} runKey
   */
  constructor(backend, state, runKey) {
    this.backend = backend;
    this.state = state;
    this.runKey = runKey;
    /** Whether the changes are marked, and whether unchanged runs are shown. */
    this.shows = { diff: true, whole: state.view.isAllNew };
  }

  /** @returns {Seen} */
  seen() {
    return { version: this.state.view.commit, text: this.state.view.digest, summary: null };
  }

  approvalName() {
    return this.state.live?.approvalName ?? this.state.view.name;
  }

  /**
   * One thing at a time, so that a slow answer never replaces a newer one.
   * @template T
   * @param {() => Promise<T>} work
   */
  #inTurn(work) {
    const result = this.#queue.then(work);
    this.#queue = result.catch(() => {});
    return result;
  }

  /** @param {PageState} state */
  #show(state) {
    if (state.view.commit !== this.state.view.commit) scrollTo(0, 0);
    this.state = state;
    if (state.live) history.replaceState(null, "", `?version=${state.view.commit}&base=${state.view.base ?? "none"}`);
    this.draw();
    this.reportIfOpened();
  }

  /** A version, with the comments on it so far, is read once it has been drawn in a tab that is in view. */
  reportIfOpened() {
    const { live, view } = this.state;
    if (!live || document.hidden) return;
    // If planx does not answer, the next poll says so, and the next draw reports again.
    this.#inTurn(() => reportOpened({ version: view.commit })).catch(() => {});
  }

  /**
   * Shows a version as it is now, because the user asked for it.
   * @type {(version: string, base?: string) => Promise<void>}
   */
  open(version, base) {
    return this.#inTurn(async () => {
      const state = await this.backend.load({ version, base });
      if (base === undefined) this.shows.whole = state.view.isAllNew;
      this.fault = "";
      this.#show(state);
    });
  }

  /**
   * Draws a version again with exactly the text `held`. `ownId` is a comment that this tab has just written.
   * @type {(version: string, held: string, base: string | null, ownId?: string | null) => Promise<void>}
   */
  async #reload(version, held, base, ownId) {
    const state = await this.backend.load({ version, base: base ?? "none", held });
    if (state.live && state.view.digest !== held) {
      // planx no longer has that text. It stays on screen until the user asks for the new one.
      this.#show({ ...this.state, live: state.live });
      return;
    }
    const before = new Set(idsIn(this.state.view));
    const isNews = (/** @type {string} */ id) => id !== ownId && (!before.has(id) || this.arrivals.includes(id));
    this.arrivals = state.live ? idsIn(state.view).filter(isNews) : [];
    this.#show(state);
  }

  /** Takes in what others have said, but not their edits. */
  refresh() {
    return this.#inTurn(() => this.#reload(this.state.view.commit, this.state.view.digest, this.state.view.base));
  }

  /** @param {string} base */
  compareWith(base) {
    return this.#inTurn(() => this.#reload(this.state.view.commit, this.state.view.digest, base));
  }

  /**
   * Runs a command on the view that its author had, which is the one on screen unless another is given.
   * @type {(command: Command, from?: {id?: string, seen?: Seen}) => Promise<CommandAnswer>}
   */
  act(command, { id = this.#requestId, seen = this.seen() } = {}) {
    return this.#inTurn(async () => {
      const answer = await this.backend.run({ id, seen, command });
      const isDecision = command.kind === "approve" || command.kind === "request_changes";
      this.fault = "";
      this.messages = isDecision ? [] : answer.notices;
      if (answer.isOver) {
        this.close(true);
        return answer;
      }
      const { commit, digest, base } = this.state.view;
      // The text moves on only by this command's own change. If another tab got in first, that is announced.
      const text = seen.version === commit && answer.text?.before === digest ? answer.text : null;
      // The command is stored, so a failure to show it must not read as a failure to save it.
      await this.#reload(text ? answer.commit : commit, text?.after ?? digest, base, answer.id).catch(this.fail);
      this.#requestId = randomId();
      return answer;
    });
  }

  /** @param {boolean} isClosed */
  close(isClosed) {
    this.isClosed = isClosed;
    document.body.classList.toggle("over", isClosed);
    this.drawNotices();
  }

  /** @param {string[]} messages */
  tell(messages) {
    this.messages = messages;
    this.drawNotices();
  }

  fail = (/** @type {unknown} */ error) => {
    this.fault = messageOf(error);
    this.drawNotices();
  };

  drawNotices() {
    this.notices.replaceChildren(...notices(this));
  }

  draw() {
    document.title = `${this.state.view.title} · ${this.state.view.name}`;
    const controls = () => [this.header, this.nav].flatMap((part) => all(part, "button, select"));
    const focused = controls().indexOf(/** @type {HTMLElement} */ (document.activeElement));
    this.header.replaceChildren(...bar(this));
    this.nav.replaceChildren(...outline(this));
    controls()[focused]?.focus();
    this.drawNotices();
    drawArticle(this);
  }
}

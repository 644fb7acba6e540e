// The real binary in a real repository, with a cleared environment and a fresh HOME, and a real browser to read it in.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { after, test } from "node:test";
import { fileURLToPath } from "node:url";
import { chromium } from "playwright-core";

/** @typedef {import("playwright-core").Page} Page */

export const PROJECT = fileURLToPath(new URL("../..", import.meta.url));
const PLANX = resolve(PROJECT, process.env.CARGO_TARGET_DIR ?? "target", "debug/planx");
const which = (/** @type {string} */ tool) =>
  execFileSync("sh", ["-c", `command -v ${tool}`])
    .toString()
    .trim();

export const PLAN = `# Limit uploads

## Approach

Count requests in a naïve 확인 fixed window, and **refuse** the rest.

Keep the counters in memory.

## Steps

- [ ] Write the limiter
- [ ] Wire it in
`;

const home = mkdtempSync(join(tmpdir(), "planx-browser-"));
const browser = await chromium.launch({
  executablePath: which("chromium"),
  args: ["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
  env: { HOME: home, PATH: process.env.PATH ?? "" },
});
after(() => browser.close().then(() => rmSync(home, { recursive: true, force: true })));

export class Sandbox {
  root = realpathSync(mkdtempSync(join(tmpdir(), "planx-test-")));
  dir = join(this.root, "repo");
  env = { HOME: this.root, PATH: join(this.root, "bin"), TMPDIR: this.root, GIT_CONFIG_NOSYSTEM: "1" };
  /** @type {(() => unknown)[]} */
  endings = [];
  /** @type {string[]} */
  pageErrors = [];

  constructor() {
    for (const folder of [this.dir, this.env.PATH]) mkdirSync(folder);
    symlinkSync(PLANX, join(this.env.PATH, "planx"));
    symlinkSync(which("git"), join(this.env.PATH, "git"));
    this.write("../.gitconfig", "[user]\nname = dev\nemail = dev@example.com\n");
    this.run("git", ["init", "-q", "-b", "main"]);
    this.run("git", ["commit", "-q", "--allow-empty", "-m", "Start"]);
  }

  /** @type {(program: string, args: string[], input?: string) => string} */
  run = (program, args, input = "") =>
    execFileSync(program, args, { cwd: this.dir, env: this.env, input, encoding: "utf8", stdio: "pipe" });
  /** @type {(...args: string[]) => string} */
  planx = (...args) => this.run("planx", args);
  /** @type {(...args: string[]) => any} */
  json = (...args) => JSON.parse(this.planx("--json", ...args));
  /** @type {(text: string) => unknown} */
  create = (text) => this.run("planx", ["capture", "--name", "p"], text);
  /** @type {(text: string) => unknown} */
  revise = (text) => this.run("planx", ["capture", "--plan-id", "p"], text);

  /** @type {(name: string, content: string) => string} */
  write = (name, content) => {
    const path = join(this.dir, name);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, content);
    return path;
  };

  /**
   * Starts a command with `--web`, and opens the address that it prints. `output` is all that it prints by its end.
   * @param {string[]} args
   */
  async serve(args, input = "", flags = ["--web", "--no-open"]) {
    const child = spawn("planx", [...args, ...flags], { cwd: this.dir, env: this.env });
    this.endings.push(() => child.kill());
    child.stdin.end(input);
    let printed = "";
    let said = "";
    child.stdout.on("data", (bytes) => (printed += bytes));
    const output = once(child, "close").then(() => printed);
    /** @type {string} */
    const url = await new Promise((found, fail) => {
      const look = (/** @type {Buffer} */ bytes) => {
        said += bytes;
        const address = said.match(/(http:\S+)\n/);
        if (address) found(address[1]);
      };
      for (const stream of [child.stdout, child.stderr]) stream.on("data", look);
      output.then(() => fail(new Error(`it printed no address: ${said}`)));
    });
    const kill = () => child.kill("SIGKILL") && output;
    return { url, output, kill, page: await this.open(url) };
  }

  async end() {
    for (const end of this.endings.toReversed()) await end();
    rmSync(this.root, { recursive: true, force: true, maxRetries: 5 });
  }

  /** @param {string} url */
  async open(url) {
    const context = await browser.newContext();
    this.endings.push(() => context.close());
    return this.#openIn(context, url);
  }

  /**
   * Another tab of the same browser, which shares what the page stores.
   * @type {(page: Page, url: string) => Promise<Page>}
   */
  openBeside = (page, url) => this.#openIn(page.context(), url);

  /** @type {(context: import("playwright-core").BrowserContext, url: string) => Promise<Page>} */
  async #openIn(context, url) {
    const page = await context.newPage();
    page.setDefaultTimeout(20_000);
    page.on("pageerror", (error) => this.pageErrors.push(error.message));
    await page.goto(url);
    await page.locator("body article").first().waitFor();
    return page;
  }
}

/** @type {(name: string, body: (sandbox: Sandbox) => Promise<void>) => void} */
export function scenario(name, body) {
  test(name, { timeout: 180_000 }, async (t) => {
    const sandbox = new Sandbox();
    t.after(() => sandbox.end());
    await body(sandbox);
    assert.deepEqual(sandbox.pageErrors, []);
  });
}

/** @type {(page: Page, selector: string, text: string) => Promise<void>} */
export const sees = (page, selector, text) => page.locator(selector, { hasText: text }).first().waitFor();

/** @type {(page: Page, name: string) => Promise<void>} */
export const click = (page, name) => page.getByRole("button", { name, exact: true }).first().click();

/**
 * Drags the mouse over some words, which may cross elements.
 * @type {(page: Page, first: string, last?: string) => Promise<void>}
 */
export async function select(page, first, last = first) {
  const boxOf = (/** @type {string} */ words) =>
    page
      .locator("article .leaf", { hasText: words })
      .first()
      .evaluate((leaf, words) => {
        const range = new Range();
        const text = /** @type {Text} */ (leaf.firstChild);
        range.setStart(text, text.data.indexOf(words));
        range.setEnd(text, text.data.indexOf(words) + words.length);
        const { left, right, top, bottom } = range.getBoundingClientRect();
        return { left, right, middle: (top + bottom) / 2 };
      }, words);
  const start = page.locator("article .leaf", { hasText: first }).first();
  await start.evaluate((leaf) => leaf.scrollIntoView({ block: "nearest" }));
  const from = await boxOf(first);
  const to = await boxOf(last);
  await page.mouse.move(from.left + 1, from.middle);
  await page.mouse.down();
  await page.mouse.move(to.right - 1, to.middle);
  await page.mouse.up();
}

/**
 * Replaces what is in the open box, and saves it.
 * @type {(page: Page, text: string) => Promise<void>}
 */
export async function save(page, text) {
  await page.locator("textarea").fill(text);
  await page.keyboard.press("Control+Enter");
  await page.locator("textarea").waitFor({ state: "detached" });
}

/** @type {(page: Page, words: string, text: string) => Promise<void>} */
export async function comment(page, words, text) {
  await select(page, words);
  await click(page, "Comment");
  await save(page, text);
}

/** @type {(page: Page, words: string, text: string) => Promise<void>} */
export async function replace(page, words, text) {
  await select(page, words);
  await click(page, "Replace");
  await save(page, text);
}

/**
 * Says yes in the open dialog.
 * @type {(page: Page) => Promise<void>}
 */
export const confirm = (page) => page.locator("dialog[open] footer .primary").click();

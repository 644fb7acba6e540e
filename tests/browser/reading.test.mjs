// What the page draws, and what it refuses to.

import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { pathToFileURL } from "node:url";
import { click, PLAN, scenario, sees } from "./sandbox.mjs";

const FENCE = "```";
const RICH = `${PLAN}
| Tier | Limit |
|---|--:|
| Free | ${"wide".repeat(40)} |

${FENCE}rust
fn main() {}
${FENCE}

${FENCE}mermaid
flowchart LR
  A[Client] --> B[Server]
${FENCE}
`;

scenario("tables, code, tasks and diagrams are drawn, live and exported, and fit a phone", async (s) => {
  s.create(RICH);
  s.planx("export", "p", "--format", "html", "--out", "plan.html");
  for (const page of [(await s.serve(["p"])).page, await s.open(pathToFileURL(`${s.dir}/plan.html`).href)]) {
    await sees(page, "th", "Tier");
    await sees(page, "pre .keyword", "fn");
    assert.equal(await page.locator("li .box").count(), 2);
    await page.waitForFunction(() => document.images[0]?.naturalWidth > 0);
    const paper = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
    const light = await paper();
    await page.emulateMedia({ colorScheme: "dark" });
    assert.notEqual(await paper(), light);

    await page.setViewportSize({ width: 360, height: 640 });
    await page.locator("nav").waitFor({ state: "hidden" });
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 360);
    await page.getByText("Outline").click();
    await click(page, "Steps");
    await sees(page, "h2:focus", "Steps");
  }
});

scenario("a plan's HTML, scripts and remote images neither run nor load", async (s) => {
  /** @type {(string | undefined)[]} */
  const asked = [];
  const witness = createServer((request, response) => response.end(String(asked.push(request.url))));
  await once(witness.listen(0, "127.0.0.1"), "listening");
  s.endings.push(() => witness.close().closeAllConnections());
  const at = `http://127.0.0.1:${/** @type {import("node:net").AddressInfo} */ (witness.address()).port}`;
  const html = `</script></noscript><script>window.ran = 1; fetch("${at}/script")</script><img src="${at}/img" onerror="window.ran = 1">`;
  s.write("local.svg", `<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"><image href="${at}/svg"/></svg>`);
  s.create(`# Title ${html}

${html}

<link rel="stylesheet" href="${at}/style"><iframe src="${at}/frame"></iframe>

![remote](${at}/picture) ![local](local.svg) [press](javascript:window.ran=1)

${FENCE}mermaid
flowchart LR
  A["<img src='${at}/diagram'>"] --> B
${FENCE}
`);
  s.planx("comment", "p", "v1", "-m", html);
  s.planx("export", "p", "--format", "html", "--out", "plan.html");
  for (const page of [(await s.serve(["p"])).page, await s.open(pathToFileURL(`${s.dir}/plan.html`).href)]) {
    await sees(page, "pre", "<iframe");
    await sees(page, ".thread", "<script>");
    await page.locator("article a", { hasText: "press" }).click();
    await page.waitForFunction(() => [...document.images].every((image) => image.complete));
    assert.equal(await page.evaluate(() => "ran" in window), false);
    // The policy is the second defence, so it is tried by itself.
    const outcome = await page.evaluate(
      (url) =>
        fetch(url, { mode: "no-cors" }).then(
          () => "sent",
          () => "refused",
        ),
      at,
    );
    assert.equal(outcome, "refused");
    await page.goto(`${at}/control`);
  }
  assert.deepEqual(
    asked.filter((url) => url !== "/favicon.ico"),
    ["/control", "/control"],
  );
});

scenario("a deleted step takes no number from the steps that remain", async (s) => {
  s.create("# Steps\n\n1. Write the limiter\n2. Buy a faster server\n3. Wire it in\n");
  s.revise("# Steps\n\n1. Write the limiter\n2. Wire it in\n");
  const { page } = await s.serve(["p"]);
  await sees(page, "del", "faster server");
  const displays = await page
    .locator("article li")
    .evaluateAll((items) => items.map((item) => getComputedStyle(item).display));
  assert.deepEqual(displays, ["list-item", "block", "list-item"]);
});

scenario("keys walk the changes and versions, and show or hide the diff and the unchanged text", async (s) => {
  const text = `# Long\n\n${Array.from({ length: 30 }, (_, n) => `Paragraph ${n} is here.\n`).join("\n")}`;
  s.create(text);
  s.revise(text.replace("10 is here", "10 is early").replace("25 is here", "25 is late"));
  const { page } = await s.serve(["p"]);
  const unchanged = page.locator("article p", { hasText: "Paragraph 2 is" });
  /** @type {[string, () => Promise<unknown>][]} */
  const steps = [
    // Nobody has read v1, so the page opens whole.
    ["Shift", () => unchanged.waitFor()],
    ["w", () => unchanged.waitFor({ state: "hidden" })],
    ["c", () => sees(page, "p:focus", "early")],
    ["c", () => sees(page, "p:focus", "late")],
    ["C", () => sees(page, "p:focus", "early")],
    ["w", () => unchanged.waitFor()],
    ["w", () => unchanged.waitFor({ state: "hidden" })],
    ["d", () => page.locator("del").first().waitFor({ state: "hidden" })],
    ["<", () => sees(page, "header .primary", "Approve v1")],
    [">", () => sees(page, "header .primary", "Approve v2")],
    ["?", () => sees(page, "dialog", "Next change")],
  ];
  for (const [key, outcome] of steps) {
    await page.keyboard.press(key);
    await outcome();
  }
});

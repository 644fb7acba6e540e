// Reviewing without planx: an exported file, and a link in the viewer.

import assert from "node:assert/strict";
import { pathToFileURL } from "node:url";
import { click, comment, confirm, PLAN, save, scenario, sees } from "./sandbox.mjs";

/** @type {(s: import("./sandbox.mjs").Sandbox, page: import("playwright-core").Page) => Promise<string>} */
async function sendBack(s, page) {
  await click(page, "Save feedback");
  await page.getByLabel("Your name").fill("reader");
  const [download] = await Promise.all([page.waitForEvent("download"), click(page, "Save the file")]);
  await download.saveAs(`${s.dir}/feedback.json`);
  return s.planx("import", "feedback.json");
}

scenario("an exported file goes out, and its feedback comes back", async (s) => {
  s.create(PLAN);
  s.planx("comment", "p", "v1", "--lines", "7", "-m", "Lost on restart");
  s.revise(PLAN.replace("memory", "Redis"));
  s.planx("export", "p", "--format", "html", "--history", "--out", "plan.html");
  const page = await s.open(pathToFileURL(`${s.dir}/plan.html`).href);
  await sees(page, "ins", "Redis");
  await click(page, "Reply");
  await save(page, "Better now");
  await comment(page, "fixed window", "Why fixed?");
  await page.reload();
  await sees(page, ".thread", "Why fixed?");

  await click(page, "Note");
  await click(page, "Save");
  await sees(page, ".composer .fault", "Not saved");
  await click(page, "Discard");
  await page.getByLabel("Version").selectOption({ index: 1 });
  await sees(page, "header .primary", "Approve v1");
  await sendBack(s, page);

  const threads = s.json("comments", "p");
  const [old, added] = ["Lost on restart", "Why fixed?"].map((text) =>
    threads.find((/** @type {any} */ t) => t.text === text),
  );
  assert.deepEqual(
    [threads.length, old.replies[0].text, added.quote, added.version],
    [2, "Better now", "fixed window", 2],
  );
  assert.match(added.author, /^reader/);

  s.planx("export", "p", "--format", "html", "--out", "plan.html");
  await page.reload();
  await sees(page, ".thread", "reader");
  assert.equal(await page.locator(".thread strong", { hasText: "You" }).count(), 0);
  await click(page, "Approve v2");
  await sees(page, "dialog", "Save feedback");
});

scenario("a link opens in the viewer, unless it was cut short", async (s) => {
  s.create(PLAN);
  s.planx("comment", "p", "v1", "--lines", "7", "-m", "Lost on restart");
  s.planx("export", "--format", "viewer", "--out", "viewer.html");
  s.write("../.config/planx/config.toml", `viewer_url = "${pathToFileURL(`${s.dir}/viewer.html`)}"\n`);
  const link = s.planx("export", "p", "--format", "link").trim();
  const page = await s.open(link);
  await sees(page, ".thread", "Lost on restart");
  await comment(page, "fixed window", "Why fixed?");
  await sendBack(s, page);
  assert.ok(s.json("comments", "p").some((/** @type {any} */ { quote }) => quote === "fixed window"));

  await page.evaluate((cut) => location.assign(cut), link.slice(0, -200));
  await sees(page, ".fault", "incomplete link");
  await sees(await s.open(link.slice(0, -4)), ".fault", "incomplete link");
});

scenario("two tabs of one export keep each other's comments", async (s) => {
  s.create(PLAN);
  s.planx("export", "p", "--format", "html", "--out", "plan.html");
  const first = await s.open(pathToFileURL(`${s.dir}/plan.html`).href);
  await comment(first, "window", "One");
  const [second] = await Promise.all([first.waitForEvent("popup"), first.evaluate(() => void open(location.href))]);
  await sees(second, ".thread", "One");
  await comment(second, "counters", "Two");
  await first.waitForFunction(() => JSON.stringify(localStorage).includes("Two"));
  await comment(first, "limiter", "Three");
  await sendBack(s, first);
  assert.equal(s.json("comments", "p").length, 3);
});

scenario("the feedback file is what the reader meant, also the second time", async (s) => {
  s.create(PLAN);
  s.revise(PLAN.replace("memory", "Redis"));
  s.planx("export", "p", "--format", "html", "--history", "--out", "plan.html");
  const page = await s.open(pathToFileURL(`${s.dir}/plan.html`).href);
  await comment(page, "memory", "Why did this go?");
  await sees(page, "p:has-text('Keep the counters') + .thread .was", "memory");
  await sees(page, ".unsent", "only in this browser");
  await page.keyboard.press("<");
  await sees(page, "header .primary", "Approve v1");
  await comment(page, "fixed window", "Said of v1");
  await page.keyboard.press(">");
  await sees(page, "p:has-text('Count requests') + .thread:has-text('on v1')", "Said of v1");

  await click(page, "Approve v2");
  await click(page, "Close");
  await click(page, "Note");
  await page.keyboard.type("Still open");
  await click(page, "Save feedback");
  await click(page, "Finish it");
  await save(page, "Still open");
  const said = await sendBack(s, page);
  for (const words of ["Why did this go?", "Said of v1", "Still open"]) assert.ok(said.includes(words), said);
  assert.doesNotMatch(said, /approves/);
  await page.locator(".unsent").waitFor({ state: "detached" });

  // A later export holds neither v1 nor its diff.
  s.planx("export", "p", "--format", "html", "--out", "plan.html");
  await page.reload();
  const buttonOn = (/** @type {string} */ text, /** @type {string} */ name) =>
    page.locator(".thread", { hasText: text }).getByRole("button", { name });
  await buttonOn("Said of v1", "Delete").click();
  await confirm(page);
  await buttonOn("Still open", "Reword").click();
  await save(page, "Now closed");
  await sees(page, ".unsent", "only in this browser");
  await sendBack(s, page);
  const texts = s.json("comments", "p").map((/** @type {any} */ { text }) => text);
  assert.deepEqual(texts.sort(), ["Now closed", "Why did this go?"]);
});

scenario("a reader's approval ends on the page when it would end in planx", async (s) => {
  s.create(PLAN);
  s.revise(PLAN.replace("memory", "Redis"));
  s.planx("export", "p", "--format", "html", "--history", "--out", "plan.html");
  const page = await s.open(pathToFileURL(`${s.dir}/plan.html`).href);
  /** @param {string} version */
  const approve = async (version) => {
    await click(page, `Approve ${version}`);
    await page.getByLabel("Your name").fill("reader");
    await Promise.all([page.waitForEvent("download"), click(page, "Save the file")]);
  };
  await approve("v2");
  await page.keyboard.press("<");
  await approve("v1");
  assert.deepEqual((await sendBack(s, page)).match(/approves p v\d/g), ["approves p v1"]);

  await comment(page, "fixed window", "Why fixed?");
  await sees(page, ".notice", "has ended");
  assert.equal(await page.locator(".notice.good").count(), 0);
  await sendBack(s, page);
  assert.deepEqual(s.json("status", "p").approvals, []);
});

// No typed text is lost, or acted on twice.

import assert from "node:assert/strict";
import { click, confirm, PLAN, replace, save, scenario, sees, select } from "./sandbox.mjs";

/** @type {(s: import("./sandbox.mjs").Sandbox) => string[]} */
const texts = (s) => s.json("comments", "p").map((/** @type {any} */ { text }) => text);

scenario("a draft can be saved after an edit, and does not block an approval", async (s) => {
  s.create(PLAN);
  const { page } = await s.serve(["p"]);
  await select(page, "counters");
  await click(page, "Comment");
  await page.keyboard.type("Which ones?");
  await page.keyboard.press("Escape");
  await replace(page, "Keep", "Always hold");
  await click(page, "Continue");
  await click(page, "Save");
  await sees(page, ".thread", "Which ones?");
  assert.equal(s.json("comments", "p")[0].quote, "counters");

  await click(page, "Note");
  await page.keyboard.type("Only a thought");
  await click(page, "Approve v2");
  await sees(page, "dialog", "Only a thought");
  await confirm(page);
  await sees(page, ".item", "Which ones?");
  await confirm(page);
  await sees(page, "dialog", "Approved v2");
  await sees(page, ".notice", "Only a thought");
});

scenario("a draft whose place is gone can be saved as a note", async (s) => {
  s.create(PLAN);
  const { id } = s.json("comment", "p", "v1", "-m", "Too short");
  const { page } = await s.serve(["p"]);
  await click(page, "Reply");
  await page.keyboard.type("And vague");
  s.planx("comment", "p", "--delete", id);
  await click(page, "Save");
  await click(page, "Save as a note");
  await page.locator("textarea").waitFor({ state: "detached" });
  assert.match(texts(s).join(), /And vague/);
});

scenario("two tabs keep their own drafts, even of one that both have opened", async (s) => {
  s.create(PLAN);
  const { page: first, url } = await s.serve(["p"]);
  const second = await s.openBeside(first, url);
  await click(first, "Note");
  await first.keyboard.type("One");
  await sees(second, ".notice", "Draft: One");
  await click(second, "Note");
  await second.keyboard.type("Two");
  await first.reload();
  await second.reload();
  assert.equal(await first.locator("textarea").inputValue(), "One");
  await save(second, `${await second.locator("textarea").inputValue()}!`);

  await click(second, "Continue");
  await second.locator("textarea").fill("One, in the second tab");
  await first.locator("textarea").fill("One, in the first tab");
  await sees(first, ".notice", "Draft: One, in the second tab");
  for (const page of [first, second]) {
    await page.reload();
    await click(page, "Save");
    await page.locator("textarea").waitFor({ state: "detached" });
  }
  assert.deepEqual(texts(s), ["Two!", "One, in the first tab", "One, in the second tab"]);
});

scenario("Discard asks first, and a click beside the box does not turn typing into commands", async (s) => {
  s.create(PLAN);
  const { page } = await s.serve(["p"]);
  await click(page, "Note");
  await page.keyboard.type("Do not ");
  await page.locator("article p").first().click();
  await page.keyboard.type("fix a thing");
  assert.equal(await page.locator("textarea").inputValue(), "Do not fix a thing");
  assert.deepEqual(texts(s), []);

  await click(page, "Discard");
  await click(page, "Cancel");
  assert.equal(await page.locator("textarea").inputValue(), "Do not fix a thing");
  await click(page, "Discard");
  await confirm(page);
  await page.locator("textarea").waitFor({ state: "detached" });
  assert.equal(await page.locator(".notice", { hasText: "Draft" }).count(), 0);
});

scenario("a double click, or a save that is tried again after its answer was lost, acts once", async (s) => {
  s.create(PLAN);
  const { page } = await s.serve(["p"]);
  await select(page, "counters");
  await page.getByRole("button", { name: "Strike out" }).dblclick();
  await sees(page, ".tag", "remove");

  await page.route("**/command", (route) => route.fetch().then(() => route.abort()), { times: 1 });
  await click(page, "Note");
  await page.keyboard.type("Just once");
  await click(page, "Save");
  await sees(page, ".composer .fault", "Not saved");
  await click(page, "Save");
  await page.locator("textarea").waitFor({ state: "detached" });
  assert.deepEqual(texts(s).sort(), ["", "Just once"]);
});

scenario("a draft that planx 0.1.0 kept is still there", async (s) => {
  s.create(PLAN);
  const { page } = await s.serve(["p"]);
  await page.evaluate(() => {
    const { commit, digest } = JSON.parse(document.getElementById("data")?.textContent ?? "").view;
    const deed = { kind: "comment", span: [2, 7], old: null };
    localStorage["planx drafts p"] = JSON.stringify([
      { title: "Comment", quote: "Limit", deed, commit, digest, text: "Old" },
    ]);
  });
  await page.reload();
  await click(page, "Save");
  await sees(page, ".thread", "Old");
  assert.equal(s.json("comments", "p")[0].quote, "Limit");
});

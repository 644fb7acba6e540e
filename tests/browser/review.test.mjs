// The live review of a plan.

import assert from "node:assert/strict";
import { click, comment, confirm, PLAN, Sandbox, save, scenario, sees, select } from "./sandbox.mjs";

scenario("select, comment, request changes, read the new version, approve", async (s) => {
  s.create(PLAN);
  const { page } = await s.serve(["p"]);
  await comment(page, "fixed window", "Make it slide");
  const [{ quote, lines, text }] = s.json("comments", "p");
  assert.deepEqual([quote, lines, text], ["fixed window", [5, 5], "Make it slide"]);
  await click(page, "Request changes");
  await sees(page, "dialog", "Your review is complete");
  assert.match(s.planx("revise", "p", "v1"), /Make it slide/);

  s.revise(PLAN.replace("fixed", "sliding"));
  await sees(page, "ins", "sliding");
  await sees(page, "del", "fixed");
  await sees(page, ".thread.changed", "Make it slide");
  await click(page, "Approve v2");
  await confirm(page);
  await sees(page, "dialog", "Approved v2");
  assert.equal(s.json("status", "p").approved_version, 2);
});

scenario("strike, label, note, reply, resolve and delete", async (s) => {
  s.create(PLAN);
  const { page } = await s.serve(["p"]);
  await select(page, "and", "the rest");
  await click(page, "Strike out");
  await sees(page, ".tag", "remove");
  await select(page, "counters");
  await click(page, "Label");
  const choices = await page.locator(".choice strong").allTextContents();
  for (let n = choices.length; n > choices.indexOf("question"); n--) await page.keyboard.press("ArrowUp");
  await page.keyboard.press("Enter");
  await sees(page, ".tag", "question");
  await click(page, "Note");
  await save(page, "Too short");
  await click(page, "Reply");
  await save(page, "And vague");
  await click(page, "Resolve");
  await sees(page, ".thread.resolved", "Too short");
  const summary = () =>
    s
      .json("comments", "p")
      .map((/** @type {any} */ t) => [t.label, t.quote || t.text, t.state, t.replies.length].join("|"))
      .sort();
  const others = ["question|counters|open|0", "|Too short|resolved|1"];
  assert.deepEqual(summary(), [others[0], "remove|and **refuse** the rest|open|0", others[1]]);
  await page.locator(".thread", { hasText: "remove" }).getByRole("button", { name: "Delete" }).click();
  await confirm(page);
  await page.locator(".tag", { hasText: "remove" }).waitFor({ state: "detached" });
  assert.deepEqual(summary(), others);
});

scenario("a replacement and an edit become the version that is approved", async (s) => {
  s.create(PLAN);
  const { page } = await s.serve(["p"]);
  await select(page, "memory");
  await click(page, "Replace");
  await save(page, "Redis");
  await sees(page, "ins", "Redis");
  await click(page, "Edit");
  await save(page, `${await page.locator("textarea").inputValue()}- [ ] Test it\n`);
  await sees(page, "ins", "Test it");
  await page.locator("header .primary").click();
  await sees(page, "dialog", "Approved v2");
  assert.equal(s.planx("show", "p", "approved", "--plain"), `${PLAN.replace("memory", "Redis")}- [ ] Test it\n`);
});

scenario("a review from the keyboard alone", async (s) => {
  s.create(PLAN);
  const { page } = await s.serve(["p"]);
  const press = async (/** @type {string} */ keys) => {
    for (const key of keys.split(" ")) await page.keyboard.press(key);
  };
  await press("] ] j j f");
  await page.keyboard.type("Lost on restart");
  await press("Control+Enter");
  await page.locator("textarea").waitFor({ state: "detached" });
  await press("t Tab Tab Enter");
  await sees(page, ".thread.resolved summary:focus", "resolved");
  await press("j j x");
  await sees(page, ".tag", "remove");
  const threads = s.json("comments", "p").map((/** @type {any} */ { quote, state }) => [quote, state]);
  assert.deepEqual(threads, [
    ["Keep the counters in memory.", "resolved"],
    ["- [ ] Write the limiter", "open"],
  ]);
  await press("a");
  await sees(page, "button:focus", "Approve v2");
  assert.equal(s.json("status", "p").approved_version, null);
  await press("Enter");
  await sees(page, "dialog button:focus", "Approve v2");
  await press("Enter");
  await sees(page, "dialog", "Approved v2");
  assert.equal(s.json("status", "p").approved_version, 2);
});

scenario("comments, replies and versions from the terminal arrive, and nothing unseen is approved", async (s) => {
  s.create(PLAN);
  const { page } = await s.serve(["p"]);
  const { id } = s.json("comment", "p", "v1", "--lines", "7", "-m", "From the terminal");
  await sees(page, "p:has-text('Keep the counters') + .thread", "From the terminal");
  s.planx("reply", "p", id, "-m", "And a reply");
  await sees(page, ".reply", "And a reply");
  s.revise(PLAN.replace("memory", "Redis"));
  await sees(page, ".notice", "A newer version exists");
  await sees(page, "header .primary", "Approve v1");
  await click(page, "Read v2");
  await sees(page, "ins", "Redis");
  await comment(page, "memory", "Keep this");
  assert.ok(s.json("comments", "p").some((/** @type {any} */ t) => t.text === "Keep this" && t.quote === "memory"));
});

scenario("half-typed text survives a reload, on its own words", async (s) => {
  s.create(PLAN);
  const { page } = await s.serve(["p"]);
  await select(page, "counters");
  await click(page, "Comment");
  await page.keyboard.type("Half a thou");
  await page.reload();
  assert.equal(await page.locator("textarea").inputValue(), "Half a thou");
  await save(page, "Half a thought");
  assert.equal(s.json("comments", "p")[0].quote, "counters");
  await page.reload();
  await sees(page, ".thread", "Half a thought");
  assert.equal(await page.locator("textarea").count(), 0);
});

scenario("when the server dies, the page says so and keeps the text, for that plan alone", async (s) => {
  s.create(PLAN);
  const { page, kill, url } = await s.serve(["p"]);
  await click(page, "Note");
  await page.keyboard.type("Do not lose this");
  await kill();
  await click(page, "Save");
  await sees(page, ".composer .fault", "Not saved");
  assert.equal(await page.locator("textarea").inputValue(), "Do not lose this");

  const port = ["--port", new URL(url).port];
  const namesake = new Sandbox();
  s.endings.push(() => namesake.end());
  namesake.create("# Another plan\n");
  const other = await namesake.serve(["p", ...port]);
  await page.goto(other.url);
  await sees(page, "h1", "Another plan");
  assert.equal(await page.locator("textarea").count(), 0);
  await other.kill();

  await page.goto((await s.serve(["p", ...port])).url);
  await click(page, "Save");
  await sees(page, ".thread", "Do not lose this");
  assert.equal(s.json("comments", "p")[0].text, "Do not lose this");
});

scenario("an edit comes along to the version that arrives", async (s) => {
  s.create(PLAN);
  const { page } = await s.serve(["p"]);
  await select(page, "memory");
  await click(page, "Replace");
  await save(page, "Redis");
  s.revise(PLAN.replace("fixed", "sliding"));
  await click(page, "Read v2");
  await sees(page, "ins", "sliding");
  await sees(page, "ins", "Redis");
  await click(page, "Approve v3");
  await sees(page, "dialog", "Approved v3");
  assert.equal(s.planx("show", "p", "latest"), PLAN.replace("fixed", "sliding").replace("memory", "Redis"));
});

scenario("in a long code block, each change is a stop and a comment is under its line", async (s) => {
  const code = Array.from({ length: 120 }, (_, n) => `step${n} naïve done`).join("\n");
  const plan = `${PLAN}\n\`\`\`text\n${code}\n\`\`\`\n`;
  s.create(plan);
  s.revise(plan.replace("step5 ", "early ").replace("step6 ", "next ").replace("step110 ", "late "));
  s.planx("comment", "p", "v2", "--lines", "25", "-m", "On the tenth");
  const { page } = await s.serve(["p"]);
  const around = await page
    .locator("pre .thread")
    .evaluate((card) => [card.previousSibling?.textContent?.slice(-17), card.nextSibling?.textContent?.slice(0, 7)]);
  assert.deepEqual(around, ["step10 naïve done\n".slice(-17), "step11 "]);
  for (const expected of ["step5", "step110"]) {
    await page.keyboard.press("c");
    assert.equal(await page.locator(":focus").textContent(), expected);
  }
  await page
    .locator("article .leaf", { hasText: "step11 " })
    .first()
    .evaluate((leaf) => leaf.scrollIntoView());
  await comment(page, "step12", "After the split");
  assert.equal(s.json("comments", "p").at(-1).quote, "step12");
});

scenario("striking the same words again takes it back, and a reply keeps the keyboard on its thread", async (s) => {
  s.create(PLAN);
  s.planx("comment", "p", "v1", "-m", "Too short");
  const { page } = await s.serve(["p"]);
  await click(page, "Reply");
  await save(page, "And vague");
  assert.equal(await page.locator(".thread > summary:focus").count(), 1);
  for (const state of /** @type {const} */ (["attached", "detached"])) {
    await select(page, "counters");
    await page.keyboard.press("x");
    await page.locator(".tag").waitFor({ state });
  }
});

// What is approved is what was on screen.

import assert from "node:assert/strict";
import { click, comment, confirm, PLAN, replace, save, scenario, sees, select } from "./sandbox.mjs";

scenario("the summary comes before an approval, and a comment that arrives under it stops that", async (s) => {
  s.create(`${PLAN}\n\`\`\`sh check\nmake test\n\`\`\`\n`);
  const { page } = await s.serve(["p"]);
  await comment(page, "memory", "Do not build this yet");
  await sees(page, ".standing", "unanswered");
  await select(page, "Count requests", "naïve");
  await click(page, "Strike out");
  await sees(page, "header .primary", "Approve v2");
  await click(page, "Approve v2");
  await sees(page, ".item.unanswered", "Do not build this yet");
  await sees(page, ".item.strike_out", "Count requests");
  await sees(page, ".item.check", "make test");

  s.planx("comment", "p", "v1", "-m", "Also wipe the cache");
  await confirm(page);
  await sees(page, ".fault", "Also wipe the cache");
  await sees(page, ".arrivals", "1 new comment");
  assert.equal(s.json("status", "p").approved_version, null);

  await click(page, "Approve v2");
  await sees(page, ".item", "Also wipe the cache");
  await confirm(page);
  await sees(page, "dialog", "Approved v2");
  assert.doesNotMatch(s.planx("show", "p", "approved", "--plain"), /Count requests/);

  await click(page, "Close");
  await page.keyboard.press("A");
  await sees(page, ".notice", "withdrawn");
  assert.equal(s.json("status", "p").approved_version, null);
});

scenario("another tab's edit is announced, and is not approved until it has been shown", async (s) => {
  s.create(PLAN);
  const { page: first, url } = await s.serve(["p"]);
  const second = await s.openBeside(first, url);
  await replace(second, "memory", "a public bucket");
  await sees(first, ".notice", "edited elsewhere");

  // Neither a comment nor an edit of its own brings the other tab's words in.
  await comment(first, "limiter", "Which one?");
  assert.equal(s.json("comments", "p")[0].quote, "limiter");
  await replace(first, "fixed", "sliding");
  assert.doesNotMatch(await first.locator("article").innerText(), /public bucket/);
  await first.locator("header .primary").click();
  await sees(first, ".fault", "public bucket");
  assert.equal(s.json("status", "p").approved_version, null);

  await click(first, "Show the new text");
  await sees(first, "ins", "public bucket");
  await click(first, "Approve v2");
  await confirm(first);
  await sees(first, "dialog", "Approved v2");
  const expected = PLAN.replace("memory", "a public bucket").replace("fixed", "sliding");
  assert.equal(s.planx("show", "p", "approved", "--plain"), expected);
});

scenario("your own comments and replies can be reworded and deleted, and nobody else's", async (s) => {
  s.create(PLAN);
  s.run("git", ["config", "user.name", "colleague"]);
  s.planx("comment", "p", "v1", "-m", "Not yours");
  s.run("git", ["config", "--unset", "user.name"]);
  const { page } = await s.serve(["p"]);
  assert.equal(await page.getByRole("button", { name: /Reword|Delete/ }).count(), 0);
  await click(page, "Reply");
  await save(page, "The password is hunter2");
  await click(page, "Reword");
  await save(page, "Ask me");
  await sees(page, ".reply", "Ask me");
  assert.doesNotMatch(s.run("git", ["log", "--all", "-p"]), /hunter2/);

  s.run("git", ["init", "-q", "--bare", "../remote"]);
  s.run("git", ["remote", "add", "origin", `${s.root}/remote`]);
  s.planx("push", "p");
  await click(page, "Delete");
  await click(page, "Cancel");
  assert.equal(s.json("comments", "p")[0].replies.length, 1);
  await click(page, "Delete");
  await confirm(page);
  await sees(page, ".notice", "has been shared");
  assert.equal(s.json("comments", "p")[0].replies.length, 0);
});

scenario("Replace keeps markup whole, and a comment stays on the words that were selected", async (s) => {
  const table = "\n| Tier | Limit |\n|---|---|\n| Free | ten |\n";
  s.create(`${PLAN}\nUse Redis here, and *only* Redis there.\n${table}`);
  const { page } = await s.serve(["p"]);
  await select(page, "and", "ref");
  await click(page, "Replace");
  assert.equal(await page.locator("textarea").inputValue(), "and ref");
  await save(page, "then re");
  await replace(page, "ten", "10|20");
  await replace(page, "here", "in this one place");

  await page.locator("article .leaf", { hasText: "Redis there" }).evaluate(({ firstChild }) => {
    if (firstChild) getSelection()?.setBaseAndExtent(firstChild, 1, firstChild, 6);
  });
  await click(page, "Comment");
  await save(page, "This one");
  const before = await page.evaluate(() =>
    [...(CSS.highlights.get("said") ?? [])].map((range) => range.startContainer.textContent),
  );
  assert.deepEqual(before, [" Redis there."]);
  await click(page, "Request changes");
  await sees(page, "dialog", "complete");
  const text = s.planx("show", "p", "latest", "--plain");
  assert.match(text, /window, then re\*\*use\*\* the rest/);
  assert.match(text, /\| Free \| 10\\\|20 \|/);
});

scenario("the page closes when its plan is removed, and opens again when it is restored", async (s) => {
  s.create(PLAN);
  const { page } = await s.serve(["p"]);
  s.planx("rm", "p");
  await sees(page, ".fault", "was removed");
  await page.locator("header .primary").waitFor({ state: "hidden" });
  await page.keyboard.press("n");
  assert.equal(await page.locator("textarea").count(), 0);
  s.planx("restore", "p");
  await click(page, "Approve v1");
  await sees(page, "dialog", "Approved v1");
});

scenario("the review of a build ends when the build is applied", async (s) => {
  s.create(PLAN);
  s.planx("approve", "p", "v1");
  s.write("../builder.sh", "echo 'LIMIT = 10' > limit.py\necho Done\n");
  s.write("../.config/planx/workflow.yaml", `agents:\n  script: {command: /bin/sh, args: [${s.root}/builder.sh]}\n`);
  s.planx("build", "p", "approved", "--agent", "script");
  const { page, output } = await s.serve(["changes", "p"]);
  await sees(page, ".line", "LIMIT");
  s.planx("apply", "p");
  await sees(page, ".fault", "applied");
  await page.locator("header .send").waitFor({ state: "hidden" });
  assert.equal(await output, "");
});

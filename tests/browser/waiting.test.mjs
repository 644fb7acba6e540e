// Commands that wait for the browser's decision, and then print it.

import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { click, comment, confirm, PLAN, PROJECT, replace, scenario, sees } from "./sandbox.mjs";

/** @type {(s: import("./sandbox.mjs").Sandbox, plan: string, flags?: string[]) => ReturnType<typeof s.serve>} */
function propose(s, plan, flags) {
  const recorded = JSON.parse(readFileSync(`${PROJECT}/fixtures/agents/claude-hook-permissionrequest.json`, "utf8"));
  const payload = { ...recorded, cwd: s.dir, transcript_path: `${s.root}/none`, tool_input: { plan } };
  return s.serve(["hook"], JSON.stringify(payload), flags);
}

scenario("the plan-mode hook waits for a request for changes, and then for an approval", async (s) => {
  const first = await propose(s, PLAN);
  await sees(first.page, ".notice", "is waiting");
  await comment(first.page, "memory", "Lost on restart");
  await click(first.page, "Send feedback");
  await sees(first.page, "dialog", "It has gone to");
  const refusal = JSON.parse(await first.output).hookSpecificOutput.decision;
  assert.equal(refusal.behavior, "deny");
  assert.match(refusal.message, /Lost on restart/);

  const second = await propose(s, PLAN.replace("memory", "Redis"));
  await sees(second.page, "ins", "Redis");
  await click(second.page, "Approve v2");
  await confirm(second.page);
  await sees(second.page, "dialog", "Approved v2");
  const consent = JSON.parse(await second.output).hookSpecificOutput.decision;
  assert.equal(consent.behavior, "allow");
  assert.match(consent.updatedInput.plan, /Redis/);
});

scenario("annotate prints the feedback, and later shows what changed", async (s) => {
  s.write("notes.md", PLAN);
  const first = await s.serve(["annotate", "notes.md"]);
  await comment(first.page, "memory", "Lost on restart");
  await click(first.page, "Note");
  await first.page.keyboard.type("Not saved yet");
  await click(first.page, "Send feedback");
  await click(first.page, "Go on without it");
  await sees(first.page, "dialog", "You can close this tab");
  assert.match(await first.output, /^# Feedback on notes.md.*memory.*Lost on restart/s);

  s.write("notes.md", PLAN.replace("memory", "Redis"));
  const { page } = await s.serve(["annotate", "notes.md"]);
  await sees(page, "ins", "Redis");
  await sees(page, ".thread", "Lost on restart");
});

scenario("changes shows code, and prints the feedback on it", async (s) => {
  s.write("limit.py", "import time\n\nLIMIT = 10\n");
  s.run("git", ["add", "."]);
  s.run("git", ["commit", "-q", "-m", "Limit"]);
  s.write("limit.py", "import time\n\nLIMIT = 500\n");
  const { page, output } = await s.serve(["changes"]);
  await sees(page, ".line.gone", "LIMIT = 10");
  await comment(page, "500", "Too many");
  await click(page, "Send feedback");
  assert.match(await output, /limit\.py.*3.*Too many/s);
});

scenario("the hook's page says what really went to the agent", async (s) => {
  s.write("../.config/planx/config.toml", "hook_in_browser = true\n");
  const first = await propose(s, PLAN, ["--no-open"]);
  await first.page.keyboard.press("s");
  await first.page.keyboard.press("Enter");
  await sees(first.page, "dialog", "its own dialog");
  assert.equal(await first.output, "");

  const { page, output } = await propose(s, PLAN.replace("memory", "Redis"), ["--no-open"]);
  await replace(page, "counters", "tallies");
  await click(page, "Approve v3");
  await sees(page, "dialog", "Approved v3");
  assert.match(await output, /tallies/);
});

scenario("an approval saves an Obsidian note of a plan, but not of an annotated file", async (s) => {
  s.write("../vault/.keep", "");
  s.write("../.config/planx/config.toml", '[obsidian]\nvault = "~/vault"\non_approve = true\n');
  s.write("notes.md", PLAN);
  const file = await s.serve(["annotate", "notes.md"]);
  await replace(file.page, "memory", "Redis");
  await click(file.page, "Approve v2");
  assert.match(await file.output, /^# Feedback on notes.md.*approved.*Redis/s);

  s.create(PLAN);
  const { page } = await s.serve(["p"]);
  await click(page, "Approve v1");
  await sees(page, "dialog", "Saved the note");
  assert.deepEqual(readdirSync(`${s.root}/vault/Plans`), ["Limit uploads v1.md"]);
});

scenario("feedback on an older version is said to have gone only if it has", async (s) => {
  const first = await propose(s, PLAN);
  await click(first.page, "Send feedback");
  await first.output;
  const { page, output } = await propose(s, PLAN.replace("memory", "Redis"));
  await page.keyboard.press("<");
  await sees(page, "header .primary", "Approve v1");
  await comment(page, "limiter", "Which one?");
  await click(page, "Send feedback");
  await sees(page, "dialog", "complete");
  const hasGone = (await page.locator("dialog").innerText()).includes("It has gone to");
  assert.equal(hasGone, (await output).includes("Which one?"));
});

scenario("the page of a killed hook does not say that the agent is waiting", async (s) => {
  const { page, kill } = await propose(s, PLAN);
  await sees(page, ".notice", "is waiting");
  await kill();
  await sees(page, ".fault", "not answering");
  assert.equal(await page.locator(".notice", { hasText: "is waiting" }).count(), 0);
});

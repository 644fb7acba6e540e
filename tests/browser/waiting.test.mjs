// Commands that wait for the browser's decision, and then print it.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { click, comment, PLAN, PROJECT, scenario, sees } from "./sandbox.mjs";

scenario("the plan-mode hook waits for a request for changes, and then for an approval", async (s) => {
  const recorded = JSON.parse(readFileSync(`${PROJECT}/fixtures/agents/claude-hook-permissionrequest.json`, "utf8"));
  const propose = (/** @type {string} */ plan) =>
    s.serve(
      ["hook"],
      JSON.stringify({ ...recorded, cwd: s.dir, transcript_path: `${s.root}/none`, tool_input: { plan } }),
    );

  const first = await propose(PLAN);
  await sees(first.page, ".notice", "is waiting");
  await comment(first.page, "memory", "Lost on restart");
  await click(first.page, "Send feedback");
  await sees(first.page, "dialog", "It has gone to");
  const refusal = JSON.parse(await first.output).hookSpecificOutput.decision;
  assert.equal(refusal.behavior, "deny");
  assert.match(refusal.message, /Lost on restart/);

  const second = await propose(PLAN.replace("memory", "Redis"));
  await sees(second.page, "ins", "Redis");
  await click(second.page, "Approve v2");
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
  await sees(first.page, ".fault", "Save or discard");
  await click(first.page, "Discard");
  await click(first.page, "Send feedback");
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

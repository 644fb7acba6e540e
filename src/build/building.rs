//! The rounds of a build: the builder, then the checks, then a reviewer.

use super::checks::{Checker, Failed, checks_of};
use super::start::open_build;
use crate::agent::headless::{Agent, Question};
use crate::build::changes;
use crate::git::WorkDir;
use crate::plan::{ObjectId, Plan, PlanId, Version};
use crate::problem::{failure, usage};
use crate::review::{Task, briefing, progress};
use crate::run::{Job, Round, Runner, Step, Work, read_judgement};
use crate::store::{Build, Launched};
use crate::text::{fenced, one_line};
use crate::workflow::{Member, Outcome, SCHEMA, patch, prompts, tasks_done};
use crate::workspace::Workspace;
use anyhow::{Context, Result};
use std::path::{Component, Path};

/// Agents start at the top of the worktree, which is not where every plan's paths start. No review shows that
/// directory, and a pulled plan could put any words there, so it is named only if it is a real one.
fn whereabouts(version: &Version, top: &Path) -> String {
    let dir = one_line(&version.origin.dir, 400);
    let is_plain = Path::new(&dir).components().all(|part| matches!(part, Component::Normal(_)));
    if dir.is_empty() || !is_plain || !top.join(&dir).is_dir() {
        return String::new();
    }
    format!("\nThe plan was written in the directory `{dir}`, so its paths may start there.\n")
}

fn approval_ended(id: &PlanId, version: &Version) -> anyhow::Error {
    let name = version.name();
    failure(
        format!("your approval of {id} {name} has ended, so the build stopped"),
        format!("what it has made is kept; approve {name} again and build again, or run `planx build {id} --discard`"),
    )
}

/// Checks what `apply` would commit, which has no rejected file. Returns what went wrong.
fn run_checks(workspace: &Workspace, runner: &Runner, id: &PlanId, build: &mut Build) -> Result<String> {
    let changes = changes::changes_of_build(workspace, id, build)?;
    let rejected = changes.rejected()?;
    let tree = workspace.store.repo.tree_with(build.base, &changes.without(&rejected))?;
    let run = |check: &Agent, dir: &Path| {
        runner.ask_once(check, Question::reading("", dir), &mut |_| {}, &|_, _| Ok(((), "passes".into()))).map(drop)
    };
    let warn = |text: &str| runner.log(Step::Remark(format!("  {text}")));
    let checker = Checker { store: &workspace.store, id, run: &run, warn: &warn };
    let base = build.base;
    let Some(Failed { mut failures, unseen }) = checker.check(build, base, tree)? else { return Ok(String::new()) };
    if let Some(unseen) = unseen {
        warn(&unseen);
        failures += &format!("{unseen}\n");
    }
    if !rejected.is_empty() {
        failures += &format!("The checks ran without the rejected changes to {}.\n", rejected.join(", "));
    }
    Ok(failures)
}

/// One round of the builder. Whatever it wrote is kept, even if it then failed.
fn build_once(
    workspace: &Workspace,
    runner: &Runner,
    plan: &Plan,
    version: &Version,
    build: &mut Build,
    worktree: &WorkDir,
    prompt: &str,
) -> Result<()> {
    let builder = &runner.team.builder;
    let as_builder = workspace.as_agent(builder.as_caller(None))?;
    let mut heard = String::new();
    let mut open = progress::tasks_of(workspace, plan, &workspace.store.document(version)?)?;
    open.retain(|task| !task.is_settled());
    let Build { conversation, result: before, .. } = build.clone();
    let mut hear = |text: &str| {
        // A "task done" marker may be split between two chunks of output, so keep the end of the last one.
        heard.drain(..heard.floor_char_boundary(heard.len().saturating_sub(16)));
        heard += text;
        for task in tasks_done(&heard) {
            if let Some(at) = open.iter().position(|open| open.number == task)
                && workspace
                    .load(&plan.id)
                    .and_then(|plan| progress::done(&as_builder, &plan, version, task, false))
                    .is_ok()
            {
                // A task that was already claimed as done stays so if the build is discarded.
                if !open.remove(at).done {
                    build.tasks.push((version.commit, task));
                }
                // Saved at once in case the run is killed. The save after the call reports any failure.
                _ = workspace.store.save_build(&plan.id, build);
                runner.log(Step::Remark(format!("  Task {task} is done")));
            }
        }
    };
    let resume = conversation
        .as_ref()
        .filter(|(agent, session)| *agent == builder.name && builder.can_resume(session))
        .map(|(_, session)| session.as_str());
    let round = Round::run(runner, &worktree.dir, prompt, resume, &mut hear);
    let tree = workspace.store.repo.snapshot(worktree, build.base)?;
    build.result = workspace.store.repo.scratch_commit(build.base, tree)?;
    if let Ok(round) = &round {
        build.conversation = round.session.clone().map(|session| (builder.name.clone(), session));
        if let Some(began) = plan.snapshot().builds.last() {
            let caller = Some(builder.as_caller(round.session.clone()));
            workspace
                .store
                .record_launch(&plan.id, &Launched { of: began.id.clone(), cwd: worktree.dir.clone(), caller })?;
        }
    }
    workspace.store.save_build(&plan.id, build)?;

    check_nothing_was_refused(workspace, builder, worktree, before, build.result, round)
}

/// Fails if the builder was denied a change that it then made in no other way between `before` and `after`.
fn check_nothing_was_refused(
    workspace: &Workspace,
    builder: &Agent,
    worktree: &WorkDir,
    before: ObjectId,
    after: ObjectId,
    round: Result<Round>,
) -> Result<()> {
    let changed = workspace.store.repo.changed_files(before, after)?;
    let changed: Vec<String> = changed.into_iter().map(|file| file.path).collect();
    let refusals = round?.refusals(&worktree.dir, &changed);
    if refusals.is_empty() {
        return Ok(());
    }
    Err(failure(
        format!("the build is incomplete, because {} could not: {}", builder.name, refusals.join("; ")),
        format!(
            "its other work is kept in {}; make those changes there yourself if they are needed, then build again",
            worktree.dir.display()
        ),
    ))
}

/// What the reviewing agent asks for. Empty if it approves.
fn review_build(
    workspace: &Workspace,
    runner: &Runner,
    Member { agent, focus }: &Member,
    brief: &str,
    build: &Build,
    worktree: &Path,
) -> Result<String> {
    let repo = &workspace.store.repo;
    let mut listed = Vec::new();
    for file in repo.changed_files(build.base, build.result)? {
        let status = match (file.old, file.new) {
            (None, _) => "added",
            (_, None) => "deleted",
            _ => "changed",
        };
        listed.push(format!("{status} {}", file.path));
    }
    let whole_patch = repo.readable_patch(build.base, build.result)?;

    let mut feedback = String::new();
    for change in patch::for_review(&listed, &whole_patch, agent.reads_files()) {
        let prompt = prompts::review_build(brief, &change, focus.as_deref());
        let question = Question { schema: Some(SCHEMA), ..Question::reading(&prompt, worktree) };
        let (judgement, _) = runner.ask(agent, question, &mut |_| {}, &read_judgement)?;
        if judgement.approves {
            continue;
        }
        feedback += &format!("A reviewer says: {}\n", judgement.summary);
        for finding in judgement.findings {
            let quote = finding.quote.map_or(String::new(), |quote| fenced(&quote, "text"));
            feedback += &format!("\n{quote}{}\n", finding.text);
        }
    }
    Ok(feedback)
}

pub(super) fn run_building(workspace: &Workspace, job: &Job, runner: &Runner) -> Result<Outcome> {
    let (Work::Build { version, is_approved, .. }, Some(id)) = (&job.work, &job.plan) else {
        unreachable!("the job is to build a plan")
    };
    if !runner.team.builder.reads_files() {
        return Err(usage(
            format!("{} is an endpoint, which cannot edit files", runner.team.builder.name),
            "choose another with --agent",
        ));
    }
    let plan = workspace.load(id)?;
    let version = plan.version(*version).context("the version is gone")?;
    runner.log(Step::stored(&plan, version));
    let warn = |text: &str| runner.log(Step::Remark(text.into()));
    let (mut build, worktree) = open_build(&workspace.store, &plan, version, checks_of(&runner.team), &warn)?;
    let mut feedback = if build.result == build.base {
        String::new()
    } else {
        changes::changes_of_build(workspace, id, &build)?.scratch.brief()?.code_feedback()
    };
    briefing::execute(&workspace.as_agent(runner.team.builder.as_caller(None))?, &plan, version, true)?;
    for round in 1..=runner.team.rules.max_rounds {
        let plan = workspace.load(id)?;
        if *is_approved && !plan.is_approved(version) {
            return Err(approval_ended(id, version));
        }
        let brief = briefing::brief(workspace, Task::Build, &plan, version, None)?.markdown()
            + &whereabouts(version, &worktree.dir);
        runner.phase("building", round);
        build_once(workspace, runner, &plan, version, &mut build, &worktree, &prompts::build(&brief, &feedback))?;
        feedback.clear();
        if !runner.team.checks.is_empty() {
            runner.phase("checking", round);
            feedback = run_checks(workspace, runner, id, &mut build)?;
        }
        anyhow::ensure!(!runner.is_stopped(), "the build was stopped");
        if let Some(reviewer) = runner.team.build_reviewer.as_ref().filter(|_| feedback.is_empty()) {
            runner.phase("reviewing", round);
            feedback = review_build(workspace, runner, reviewer, &brief, &build, &worktree.dir)?;
        }
        if feedback.is_empty() {
            anyhow::ensure!(
                !workspace.store.repo.changed_files(build.base, build.result)?.is_empty()
                    || !workspace.store.repo.submodule_edits(&worktree, build.result)?.is_empty(),
                "the builder changed no file; `planx convo {id}` shows what it said"
            );
            return Ok(Outcome::Approved);
        }
    }
    Ok(Outcome::Limit)
}

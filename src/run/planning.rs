//! Agents planning, reviewing and revising. Each finished call is in git before the next step is chosen.

use super::calls::Runner;
use super::record::REVISING;
use super::{Job, Run, Status, Step, Work};
use crate::agent::headless::{Agent, Question};
use crate::capture::{self, Capture};
use crate::document::Document;
use crate::plan::{Action, Actor, Plan, PlanId, State, Version, VersionEvent, check_length};
use crate::problem::usage;
use crate::review::remark::Remark;
use crate::review::{Pins, Task, Thread, briefing, context, drift, gather, journal};
use crate::run;
use crate::text::{Needle, count, one_line};
use crate::workflow::{self, Finding, Judgement, Member, Outcome, Position, SCHEMA, Written, prompts};
use crate::workspace::Workspace;
use anyhow::Result;

pub fn read_judgement(answer: &str, prompt: &str) -> Result<(Judgement, String), String> {
    let judgement = Judgement::read(answer, prompt)?;
    let verdict = if judgement.approves { "approves" } else { "asks for changes" };
    let summary = format!("{verdict}, with {}. {}", count(judgement.findings.len(), "finding"), judgement.summary);
    Ok((judgement, summary))
}

/// A finding goes on the words that it quotes, however they are wrapped; else on the whole plan.
fn remark(document: &Document, Finding { quote, text }: Finding) -> Remark {
    let quote = quote.unwrap_or_default();
    let exact =
        document.text().find(quote.trim()).map(|at| at..at + quote.trim().len()).filter(|span| !span.is_empty());
    match exact.or_else(|| Needle::new(&quote)?.spans(document.text()).next()) {
        Some(span) => Remark { text, ..Remark::default() }.on_words(document, span).unwrap_or_default(),
        None if quote.trim().is_empty() => Remark { text, ..Remark::default() },
        None => Remark {
            text: format!("{text}\n\nIt quotes words that are not in the plan: {}", quote.trim()),
            ..Remark::default()
        },
    }
}

/// Someone else's reviewer of the same name has another prompt and model, so its verdict does not stand in.
fn verdict_of(plan: &Plan, version: &Version, reviewer: &Actor) -> Option<bool> {
    plan.decisions_on(version).rfind(|decision| decision.by == *reviewer).map(|decision| decision.approves)
}

/// Whether a person has asked for changes to the latest version.
fn is_declined(plan: &Plan) -> bool {
    let by_person = |thread: &Thread| thread.is_raised_again || thread.is_current && thread.by.agent.is_none();
    plan.state() != State::Approved
        && (plan.latest().is_reviewers_edit()
            || gather(plan, plan.latest()).iter().any(|thread| thread.is_waiting() && by_person(thread)))
}

fn actor_for(workspace: &Workspace, agent: &Agent) -> Actor {
    Actor { author: workspace.store.repo.identity(), agent: Some(agent.name.clone()) }
}

/// The job that takes up a plan, or a run that never got as far as one.
pub fn continuation(workspace: &Workspace, typed: &str) -> Result<Job> {
    let plan = workspace.store.resolve(typed);
    let runs = plan
        .as_ref()
        .map_or_else(|_| Vec::from_iter(run::find_run(workspace, Some(typed)).ok()), |id| run::runs_of(workspace, id));
    let Some(earlier) = runs.into_iter().find(|run: &Run| !run.is_build()) else {
        let work = Work::Plan { objective: None, name: None, context: Vec::new(), round: 0 };
        return Ok(Job { work, plan: Some(plan?), config: None, pack: None, max_rounds: None });
    };
    if earlier.status != Status::Running {
        earlier.end_leftovers();
    }
    let plan = earlier.plan.clone().map(|id| workspace.store.resolve(id.as_str())).transpose()?;
    let mut job = Job { plan, ..earlier.job.clone() };
    if let Work::Plan { round, context, .. } = &mut job.work {
        let is_whole = matches!(earlier.status, Status::Ended(Outcome::Approved | Outcome::Limit));
        // A round begins with its revision, which may not have been stored.
        *round = if is_whole { 0 } else { earlier.round.0 - u32::from(earlier.is_revising()) };
        context.retain(|_| job.plan.is_none());
    }
    Ok(job)
}

fn store_written(
    workspace: &Workspace,
    runner: &Runner,
    agent: &Agent,
    session: Option<String>,
    request: Capture,
    replies: &[(String, String)],
) -> Result<PlanId> {
    let writer = workspace.as_agent(agent.as_caller(session))?;
    let captured = capture::store_version(&writer, Capture { source: Some(agent.name.clone()), ..request })?;
    let plan = workspace.load(&captured.id)?;
    let by = actor_for(workspace, agent);
    if let Some(remark) = captured.name_taken() {
        runner.log(Step::Remark(remark));
    }
    if !captured.created {
        runner.log(Step::Remark(format!("  That is the text of {} {} again", plan.id, captured.version.name())));
    }
    // The run goes on from the latest version, even if the planner has repeated an earlier one.
    runner.log(Step::stored(&plan, plan.latest()));
    let known: Vec<String> = gather(&plan, &captured.version).into_iter().map(|thread| thread.discussion.id).collect();
    let replies =
        replies.iter().filter(|(to, text)| known.contains(to) && !text.is_empty() && check_length(text).is_ok());
    let reply = |(to, text): &(String, String)| {
        VersionEvent::new(captured.version.commit, by.clone(), Action::Reply { text: text.clone(), to: to.clone() })
    };
    workspace.store.append(&captured.id, &replies.map(reply).collect::<Vec<_>>()).map(|_| captured.id)
}

/// `declined` is a text that a person sent back. An answer that repeats it without replying to them is refused.
fn write_plan(
    workspace: &Workspace,
    runner: &Runner,
    agent: &Agent,
    question: Question,
    request: Capture,
    declined: Option<&str>,
) -> Result<PlanId> {
    let read = |answer: &str, prompt: &str| match Written::read(answer, prompt)? {
        Written { text, replies } if replies.is_empty() && declined == Some(&text) => {
            Err("it neither changed the plan nor replied to the comments".into())
        }
        written => Ok((written.clone(), format!("wrote {}", count(written.text.lines().count(), "line")))),
    };
    let (Written { text, replies }, answer) = runner.ask(agent, question, &mut |_| {}, &read)?;
    store_written(workspace, runner, agent, answer.session, Capture { text, ..request }, &replies)
}

fn revise_plan(workspace: &Workspace, runner: &Runner, plan: &Plan, objective: Option<&str>) -> Result<PlanId> {
    let Member { agent, focus } = &runner.team.reviser;
    let version = plan.latest();
    let brief = briefing::brief(workspace, Task::Replan, plan, version, None)?;
    let review = brief.review() + &context::context_for(workspace, agent, &brief.pins);
    let prompt = prompts::revise(objective, brief.document.text(), &review, focus.as_deref());
    // Its own last conversation about this plan, if this clone had it.
    let callers = plan
        .lineage(version)
        .filter_map(|version| workspace.store.launched(&plan.id, &version.commit.to_string())?.caller);
    let session =
        callers.filter(|caller| caller.agent == agent.as_caller(None).agent).find_map(|caller| caller.session);
    let resume = session.as_deref().filter(|session| agent.can_resume(session));
    let request = Capture { plan_id: Some(plan.id.to_string()), parent: Some(version.name()), ..Capture::default() };
    let declined = (is_declined(plan) && brief.threads.iter().any(Thread::is_waiting)).then(|| brief.document.text());
    write_plan(
        workspace,
        runner,
        agent,
        Question { resume, ..Question::reading(&prompt, &workspace.cwd) },
        request,
        declined,
    )
}

/// The findings and the verdict go in one write, so a review is in git whole or not at all.
fn store_judgement(
    workspace: &Workspace,
    plan: &Plan,
    document: &Document,
    reviewer: &Agent,
    mut judgement: Judgement,
) -> Result<()> {
    if !judgement.approves && judgement.findings.is_empty() && !judgement.summary.is_empty() {
        judgement.findings.push(Finding { quote: None, text: judgement.summary.clone() });
    }
    let by = actor_for(workspace, reviewer);
    let event = |action| VersionEvent::new(plan.latest().commit, by.clone(), action);
    let mut events = Vec::new();
    for finding in judgement.findings {
        let comment = remark(document, finding).into_comment(document)?;
        events.push(event(Action::Comment(comment)));
    }
    let text = one_line(&judgement.summary, 2000);
    let verdict = if judgement.approves { Action::Approve { text, covers: None } } else { Action::Reject { text } };
    events.push(event(verdict));
    workspace.store.append(&plan.id, &events).map(drop)
}

/// Asks these reviewers at once, and returns each that failed with the reason.
fn review_plan(
    workspace: &Workspace,
    runner: &Runner,
    plan: &Plan,
    objective: Option<&str>,
    asked: &[usize],
) -> Result<Vec<(usize, anyhow::Error)>> {
    let mut brief = briefing::brief(workspace, Task::Replan, plan, plan.latest(), None)?;
    // Each reviewer judges alone, so it does not see what the others said of this version.
    brief.threads.retain(|thread| !thread.is_current || thread.by.agent.is_none());
    let (sender, answers) = std::sync::mpsc::channel();
    let cwd = &workspace.cwd;
    std::thread::scope(|scope| {
        for &n in asked {
            let Member { agent, focus } = &runner.team.reviewers[n];
            let sender = sender.clone();
            let prompt = prompts::review(
                objective,
                brief.document.text(),
                &(brief.review_without_verdicts() + &context::context_for(workspace, agent, &brief.pins)),
                focus.as_deref(),
            );
            scope.spawn(move || {
                let question = Question { schema: Some(SCHEMA), ..Question::reading(&prompt, cwd) };
                _ = sender.send((n, runner.ask(agent, question, &mut |_| {}, &read_judgement)));
            });
        }
        drop(sender);
        let store = |(n, answer): (usize, Result<(Judgement, _)>)| {
            let stored = answer.and_then(|(judgement, _)| {
                store_judgement(workspace, plan, &brief.document, &runner.team.reviewers[n].agent, judgement)
            });
            stored.err().map(|error| (n, error))
        };
        Ok(answers.into_iter().filter_map(store).collect())
    })
}

pub(super) fn run_planning(workspace: &Workspace, job: &Job, runner: &Runner) -> Result<Outcome> {
    let Work::Plan { objective, name, context, round } = &job.work else { unreachable!("the job is to plan") };
    let objective = objective.as_deref();
    let team = &runner.team;
    let mut id = job.plan.clone();
    let mut round = *round;
    let mut failures = Vec::new();
    let mut has_revised = false;
    let mut has_asked = false;
    let mut unpinned: Pins = context::pins_for_run(workspace, context, &|line| runner.log(Step::Remark(line.into())))?;
    if let Some(plan) = id
        .as_ref()
        .map(|id| journal::commit_abandoned_reviews(workspace, id).and_then(|()| workspace.load(id)))
        .transpose()?
    {
        runner.log(Step::stored(&plan, plan.latest()));
        let drift = drift::drift_warning(workspace, &plan, plan.latest(), &*workspace.store.document(plan.latest())?)?;
        if let Some(warning) = drift {
            runner.log(Step::Remark(warning));
        }
    }
    loop {
        anyhow::ensure!(!runner.is_stopped(), "the run was stopped");
        if let Some(id) = &id {
            context::add_pins(workspace, id, std::mem::take(&mut unpinned))?;
        }
        let plan = id.as_ref().map(|id| workspace.load(id)).transpose()?;
        let verdicts = team.reviewers.iter().map(|reviewer| {
            plan.as_ref().and_then(|plan| verdict_of(plan, plan.latest(), &actor_for(workspace, &reviewer.agent)))
        });
        let has_plan = plan.is_some();
        let is_declined = !has_revised && plan.as_ref().is_some_and(is_declined);
        let failed = failures.iter().map(|(n, _)| *n).collect();
        match (team.rules.next(&Position { has_plan, is_declined, verdicts: verdicts.collect(), failed, round }), plan)
        {
            (workflow::NextAction::End(Outcome::Failed), _) => {
                return Err(failures.into_iter().map(|(_, error)| error).next().expect("a reviewer failed"));
            }
            (workflow::NextAction::End(outcome), _) => {
                if !has_asked {
                    runner.log(Step::Remark("  Each reviewer has already judged this text, so none was asked".into()));
                }
                return Ok(outcome);
            }
            (workflow::NextAction::Review(asked), Some(plan)) => {
                round = round.max(1);
                has_asked = true;
                runner.phase("reviewing", round);
                failures.extend(review_plan(workspace, runner, &plan, objective, &asked)?);
            }
            (workflow::NextAction::Revise, Some(plan)) => {
                runner.phase(REVISING, round + 1);
                revise_plan(workspace, runner, &plan, objective)?;
                round += 1;
                failures = Vec::new();
                has_revised = true;
            }
            _ => {
                let Member { agent, focus } = &team.planner;
                let request = Capture { name: name.clone(), ..Capture::default() };
                let objective = objective.ok_or_else(|| usage("there is no objective", "give one"))?;
                let prompt =
                    prompts::plan(objective, &context::context_for(workspace, agent, &unpinned), focus.as_deref());
                runner.phase("planning", 1);
                id = Some(write_plan(
                    workspace,
                    runner,
                    agent,
                    Question::reading(&prompt, &workspace.cwd),
                    request,
                    None,
                )?);
            }
        }
    }
}

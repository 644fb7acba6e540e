//! `status` and `done`.

use crate::plan::{Actor, ObjectId, Plan, PlanId, State};
use crate::review::progress::Standing;
use crate::review::{Drift, TaskItem, progress};
use serde::Serialize;
use std::borrow::Cow;

#[derive(Serialize)]
pub struct StatusView<'a> {
    pub plan_id: &'a PlanId,
    pub version: u32,
    pub state: State,
    /// The version that a person has approved in this clone.
    pub approved_version: Option<u32>,
    /// People's approvals that stand, of any version and from any clone, oldest first.
    pub approvals: Vec<Approval<'a>>,
    pub tasks: Tasks<'a>,
    /// The files that the plan names and that have changed since it was written.
    pub drift: &'a [Drift],
    /// The tasks, with where each is in the plan.
    pub task_list: &'a [TaskItem],
    /// The commit of code that the version was written against.
    pub base: Option<ObjectId>,
    /// Where the plan's build is.
    pub worktree: Option<Cow<'a, str>>,
}

#[derive(Serialize, PartialEq)]
pub struct Approval<'a> {
    pub name: &'a str,
    pub email: &'a str,
    pub version: u32,
    /// Always false: planx does not sign approvals.
    pub signed: bool,
}

#[derive(Serialize)]
pub struct Tasks<'a> {
    #[serde(flatten)]
    pub count: TaskCount,
    pub items: Vec<TaskView<'a>>,
}

#[derive(Serialize)]
pub struct TaskCount {
    pub done: usize,
    pub total: usize,
}

#[derive(Serialize)]
pub struct TaskView<'a> {
    /// From 1, as `done` takes it.
    pub number: usize,
    pub text: &'a str,
    pub done: bool,
}

#[derive(Serialize)]
pub struct MarkedTasks<'a> {
    pub plan_id: &'a PlanId,
    pub tasks: TaskCount,
}

impl<'a> StatusView<'a> {
    pub fn new(standing: &'a Standing) -> Self {
        let plan = &standing.plan;
        StatusView {
            plan_id: &plan.id,
            version: standing.version.number,
            state: standing.state(),
            approved_version: plan.approved().map(|version| version.number),
            approvals: standing_approvals(plan),
            tasks: Tasks::new(&standing.tasks),
            drift: &standing.drift,
            task_list: &standing.tasks,
            base: standing.version.origin.base,
            worktree: standing.worktree.as_ref().map(|dir| dir.to_string_lossy()),
        }
    }
}

/// Someone who approved a version twice is listed once, so that a program can count the list.
fn standing_approvals(plan: &Plan) -> Vec<Approval<'_>> {
    let mut approvals = Vec::new();
    for decision in &plan.snapshot().decisions {
        if !(decision.approves && decision.stands && decision.by.is_person()) {
            continue;
        }
        let Some(version) = plan.version(decision.on) else { continue };
        let author = &decision.by.author;
        let approval = Approval {
            name: Actor::name_in(author),
            email: Actor::email_in(author),
            version: version.number,
            signed: false,
        };
        if !approvals.contains(&approval) {
            approvals.push(approval);
        }
    }
    approvals
}

impl<'a> Tasks<'a> {
    fn new(tasks: &'a [TaskItem]) -> Self {
        let items = tasks.iter().map(|task| TaskView { number: task.number, text: &task.text, done: task.done });
        Tasks { count: TaskCount::new(tasks), items: items.collect() }
    }
}

impl TaskCount {
    pub fn new(tasks: &[TaskItem]) -> Self {
        let (done, total) = progress(tasks);
        TaskCount { done, total }
    }
}

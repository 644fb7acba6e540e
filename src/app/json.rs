//! What programs are given. These shapes are a contract, and are apart from the model.

use super::{Captured, Comparison, Listed};
use crate::document::diff::{Diff, LineKind, Side};
use crate::plan::{Actor, LineRange, Plan, Version};
use crate::review::{Brief, TextPlace, Thread};
use jiff::Timestamp;
use serde::Serialize;
use serde_json::{Value, json};

pub fn captured(captured: &Captured) -> Value {
    let Captured { id, version, created, is_new_plan, untouched, undone, .. } = captured;
    json!({
        "planId": id, "title": version.title, "version": version.number, "created": created,
        "isNewPlan": is_new_plan, "commit": version.commit, "branch": version.branch,
        "untouched": untouched.iter().map(|thread| &thread.id).collect::<Vec<_>>(), "undoneEdits": undone,
        "unanswered": untouched.iter().chain(&captured.unanswered).filter(|thread| thread.is_waiting()).map(|thread| &thread.id).collect::<Vec<_>>(),
    })
}

pub fn shown(plan: &Plan, version: &Version, text: &str) -> Value {
    json!({"plan_id": plan.id, "version": version.number, "text": text, "files": [{"path": crate::plan::FilePath::default(), "text": text}]})
}

pub fn threads(threads: &[Thread]) -> Value {
    let thread = |thread: &Thread| {
        let replies = thread.replies.iter().map(|reply| {
            json!({"id": reply.id, "text": reply.text, "author": reply.by.name(), "person": Actor::name_in(&reply.by.author), "agent": reply.by.agent, "time": reply.time})
        });
        json!({
            "id": thread.id, "version": thread.number, "lines": thread.lines(), "section": thread.section(),
            "quote": thread.comment.quote, "text": thread.comment.text, "label": thread.comment.label,
            "author": thread.by.name(), "person": Actor::name_in(&thread.by.author), "agent": thread.by.agent, "time": thread.time,
            "state": thread.state(), "waiting": thread.is_waiting(), "path": thread.comment.path,
            "side": if thread.comment.deleted_from.is_some() { "old" } else { "new" }, "replies": replies.collect::<Vec<_>>(),
        })
    };
    threads.iter().map(thread).collect()
}

fn feedback(brief: &Brief, version: &Version) -> Value {
    let said = || brief.feedback().filter(|thread| thread.on == version.commit);
    let notes = said().filter(|thread| thread.place.is_none()).map(Thread::request);
    let general: Vec<_> = notes.chain(brief.approval_notes(version).cloned()).collect();
    let annotations = said().filter_map(|thread| {
        let LineRange(start_line, end_line) = LineRange::of(thread.place.as_ref()?.lines.clone());
        Some(json!({
            "id": thread.id, "anchor": {"start_line": start_line, "end_line": end_line},
            "quote": thread.comment.quote, "comment": thread.request(), "section": thread.section(),
            "label": thread.comment.label,
        }))
    });
    json!({"version": version.number, "general": general.join("\n\n"), "annotations": annotations.collect::<Vec<_>>()})
}

pub fn brief(brief: &Brief) -> Value {
    let reviewed = brief.plan.round(&brief.version).filter(|version| brief.was_reviewed(version));
    let carried = brief.carried().map(|thread| {
        json!({"version": thread.number, "id": thread.id, "quote": thread.comment.quote, "comment": thread.request()})
    });
    let mut value = shown(&brief.plan, &brief.version, brief.document.text());
    value["feedback"] = reviewed.map(|version| feedback(brief, version)).collect();
    value["carried"] = carried.collect();
    value["edits"] = json!(brief.edits);
    value["comments"] = threads(&brief.threads);
    value["context"] = pins(&brief.pins);
    if brief.task.is_building() {
        (value["tasks"], value["drift"]) = (json!(brief.tasks), json!(brief.drift));
    }
    value["approved"] = json!(brief.plan.is_approved(&brief.version));
    value["edited_successor"] = json!(brief.circumstances.edited_successor.as_ref().map(|version| version.number));
    value["being_edited"] = json!(brief.circumstances.is_being_edited);
    if let TextPlace::WorkFile(path) = &brief.text_place {
        value["path"] = json!(path.to_string_lossy());
    }
    value
}

#[derive(Serialize)]
struct Segment<'a> {
    text: &'a str,
    changed: bool,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct DiffRow<'a> {
    kind: &'static str,
    text: std::borrow::Cow<'a, str>,
    old_line: Option<usize>,
    new_line: Option<usize>,
    segments: Vec<Segment<'a>>,
}

pub fn diff<'a>(plan: &'a Plan, compared: Comparison, diff: &'a Diff) -> impl Serialize + use<'a> {
    #[derive(Serialize)]
    struct Compared<'a> {
        plan_id: &'a str,
        #[serde(rename = "versionA")]
        version_a: Option<u32>,
        #[serde(rename = "versionB")]
        version_b: u32,
        rows: Vec<DiffRow<'a>>,
    }
    let rows = diff.lines.iter().map(|line| {
        let (kind, text) = match (line.kind, line.source().map_or("", |(side, n)| diff.document(side).line(n))) {
            (LineKind::Context, text) => ("context", text.into()),
            (LineKind::Add, text) => ("add", text.into()),
            (LineKind::Del, text) => ("del", text.into()),
            (LineKind::Moved(index), _) => ("moved", crate::review::describe_move(diff, index).into()),
        };
        let segments = line.source().map(|(side, n)| diff.segments(side, n)).unwrap_or_default();
        let segments = segments.into_iter().map(|(text, changed)| Segment { text, changed }).collect();
        let number = |side| line.line(side).map(|n| n + 1);
        DiffRow { kind, text, old_line: number(Side::Old), new_line: number(Side::New), segments }
    });
    let (version_a, version_b) = (compared.base.map(|base| base.number), compared.target.number);
    Compared { plan_id: plan.id.as_str(), version_a, version_b, rows: rows.collect() }
}

pub fn list<'a>(plans: &'a [Listed]) -> impl Serialize + use<'a> {
    #[derive(Serialize)]
    struct Executed<'a> {
        version: u32,
        at: Timestamp,
        agent: Option<&'a str>,
    }
    #[derive(Serialize)]
    struct Entry<'a> {
        id: &'a str,
        title: &'a str,
        cwd: String,
        created: Timestamp,
        updated: Timestamp,
        latest: u32,
        executed: Option<Executed<'a>>,
        state: crate::plan::State,
        waiting_on: crate::plan::WaitingOn,
        author: &'a str,
        unseen: bool,
        shared: bool,
        unpushed: bool,
    }
    let time = |seconds| Timestamp::from_second(seconds).unwrap_or_default();
    let entry = |Listed { summary, cwd, is_unseen, is_unpushed, is_others }: &'a Listed| Entry {
        id: summary.id.as_str(),
        title: &summary.title,
        cwd: cwd.to_string_lossy().into(),
        created: time(summary.created),
        updated: time(summary.updated),
        latest: summary.latest,
        executed: (summary.executed.as_ref()).map(|(version, at, agent)| Executed {
            version: *version,
            at: time(*at),
            agent: agent.as_deref(),
        }),
        state: summary.state,
        waiting_on: summary.state.waiting_on(!is_others),
        author: &summary.author,
        unseen: *is_unseen,
        shared: is_unpushed.is_some(),
        unpushed: is_unpushed.unwrap_or(true),
    };
    plans.iter().map(entry).collect::<Vec<_>>()
}

pub fn pins(pins: &[crate::review::Pinned]) -> Value {
    let entry = |crate::review::Pinned { pin, is_shared, change, content }: &crate::review::Pinned| {
        json!({
            "kind": pin.kind, "name": pin.name, "hash": pin.hash, "bytes": pin.bytes, "tokens": crate::plan::tokens(pin.bytes),
            "shared": is_shared, "change": change, "text": content,
        })
    };
    pins.iter().map(entry).collect()
}

pub fn status(standing: &super::Standing) -> Value {
    let (plan, (done, total)) = (&standing.plan, crate::review::progress(&standing.tasks));
    json!({
        "plan_id": plan.id, "version": standing.version.number, "state": standing.state(),
        "approved_version": plan.approved().map(|version| version.number), "tasks": {"done": done, "total": total},
        "drift": standing.drift, "task_list": standing.tasks, "base": standing.version.origin.base,
        "worktree": standing.worktree.as_ref().map(|dir| dir.to_string_lossy()),
    })
}

pub fn run(run: &super::Run) -> Value {
    json!({
        "id": run.files.id, "kind": if run.is_build() { "build" } else { "plan" }, "status": run.status_word(),
        "plan_id": run.plan, "version": run.version.as_ref().map(|(_, number)| number), "phase": run.phase,
        "iteration": run.round.0, "started": run.started, "updated": run.updated, "usage": run.usage, "error": run.error,
    })
}

pub fn changes(files: &[crate::git::FileChange], rejected: &[String], brief: &Brief) -> Value {
    let file = |file: &crate::git::FileChange| {
        let change = if file.old.is_none() {
            "added"
        } else if file.new.is_none() {
            "deleted"
        } else {
            "changed"
        };
        json!({"path": file.path, "change": change, "rejected": rejected.contains(&file.path)})
    };
    let comment = |thread: &Thread| json!({"id": thread.id, "path": thread.file(), "lines": thread.file_lines(&brief.document), "quote": thread.comment.quote, "text": thread.request()});
    json!({"files": files.iter().map(file).collect::<Value>(), "comments": brief.code_requests().map(comment).collect::<Value>()})
}

pub fn blame(blame: &super::Blame) -> Value {
    let approval = |approval: &crate::plan::Decision| json!({"author": approval.by.name(), "agent": approval.by.agent, "time": approval.time});
    json!({
        "plan_id": blame.plan.id, "version": blame.version.number, "title": blame.version.title, "commit": blame.commit.id,
        "later_commits": blame.later.iter().map(|commit| commit.id).collect::<Vec<_>>(),
        "sections": blame.sections.iter().map(|(name, text)| json!({"section": name, "text": text})).collect::<Value>(),
        "comments": threads(&blame.threads), "approvals": blame.approvals.iter().map(approval).collect::<Value>(),
    })
}

//! A plan's versions, reviews and builds in one sequence.

use crate::plan::{Action, Actor, ObjectId, Plan, Version, VersionEvent};
use jiff::Timestamp;
use rustc_hash::FxHashMap;
use serde::Serialize;

#[derive(Debug, Clone, Serialize)]
pub struct Moment {
    /// `version`, or the type of an event.
    pub kind: &'static str,
    pub version: u32,
    #[serde(skip)]
    pub version_name: String,
    pub commit: ObjectId,
    pub branch: Option<String>,
    pub time: Timestamp,
    pub author: String,
    pub agent: Option<String>,
    /// A version's title, or what was said.
    pub text: String,
    /// A version's note, or the comment that an event is or belongs to.
    pub detail: String,
    /// A comment or a reply that was deleted after it had been shared. Only programs are given its words.
    pub deleted: bool,
}

fn of_version(version: &Version) -> Moment {
    Moment {
        kind: "version",
        version: version.number,
        version_name: version.name(),
        commit: version.commit,
        branch: version.branch.clone(),
        time: version.time,
        author: Actor::name_in(&version.author).into(),
        agent: Some(version.origin.source.clone())
            .filter(|source| version.is_agents() && source != crate::plan::UNKNOWN),
        text: version.title.clone(),
        detail: if version.is_reviewers_edit() { "Edited in review.".into() } else { version.note.clone() },
        deleted: false,
    }
}

/// The words of each comment and reply as they are now. One that was deleted has none.
type Words<'a> = FxHashMap<&'a str, &'a str>;

fn of_event(version: &Version, VersionEvent { event, .. }: &VersionEvent, words: &Words) -> Moment {
    let now = words.get(event.id.as_str()).copied();
    let (kind, text) = match &event.action {
        Action::Comment(comment) => {
            let place = comment.lines.map_or(String::new(), |lines| format!("{lines}: "));
            let label = comment.label.as_ref().map_or(String::new(), |label| format!("[{label}] "));
            ("comment", format!("{place}{label}{}", now.unwrap_or(&comment.text)))
        }
        Action::Reply { text, .. } => ("reply", now.unwrap_or(text).into()),
        Action::Reword { .. } => ("reword", String::new()),
        Action::Withdraw { .. } => ("withdraw", String::new()),
        Action::Resolve { .. } => ("resolve", String::new()),
        Action::Reopen { .. } => ("reopen", String::new()),
        Action::Retract { .. } => ("retract", String::new()),
        Action::Review => ("review", String::new()),
        Action::Approve { text, .. } => ("approve", text.clone()),
        Action::Reject { text } => ("reject", text.clone()),
        Action::Done { task, undone, .. } => (if *undone { "undone" } else { "done" }, task.clone()),
        Action::Built { .. } => ("built", String::new()),
        Action::Discard => ("discard", String::new()),
        Action::Execute { .. } => ("execute", String::new()),
        Action::Edit(edit) => ("edit", format!("line {}: {}", edit.line, edit.after)),
        Action::Archive => ("archive", String::new()),
        Action::Unarchive => ("unarchive", String::new()),
        Action::Rename { from, to } => ("rename", format!("{from} to {to}")),
        Action::DeleteBranch { name } => ("delete_branch", name.clone()),
    };
    let detail = event.action.thread().or((kind == "comment").then_some(&event.id)).unwrap_or("").into();
    let author = Actor::name_in(&event.by.author).into();
    let deleted = now.is_none() && matches!(event.action, Action::Comment(_) | Action::Reply { .. });
    Moment {
        kind,
        time: event.time,
        author,
        agent: event.by.agent.clone(),
        text,
        detail,
        deleted,
        ..of_version(version)
    }
}

/// Oldest first: each version, then what happened to it. No clock decides the order.
pub fn timeline(plan: &Plan) -> Vec<Moment> {
    let mut words = Words::default();
    for thread in &plan.snapshot().discussions {
        if !thread.is_deleted {
            words.insert(&thread.id, &thread.comment.text);
        }
        words.extend(thread.replies.iter().map(|reply| (reply.id.as_str(), reply.text.as_str())));
    }
    let events = plan.events().iter().filter_map(|noted| Some(of_event(plan.version(noted.on)?, noted, &words)));
    let mut moments: Vec<Moment> = plan.versions.iter().map(of_version).chain(events).collect();
    moments.sort_by_key(|moment| plan.position(moment.commit));
    moments
}

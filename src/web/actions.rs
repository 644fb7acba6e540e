//! What the page can ask for. Each write names the commit, and the text, that the user was looking at.

use super::rendered::Pictures;
use super::{page, view};
use crate::exchange::export;
use crate::exchange::export::obsidian;
use crate::plan::{FilePath, ObjectId, Plan, Version};
use crate::problem::usage;
use crate::review::compare;
use crate::review::compare::Comparison;
use crate::review::drift;
use crate::review::handoff::nothing_asked;
use crate::review::lost_work;
use crate::review::session::{Anchor, Command, Extent, Seen, Session};
use crate::review::{DiffView, Places};
use anyhow::Result;
use serde::Deserialize;
use serde_json::{Value, json};

#[derive(Debug, Clone, Default, Deserialize)]
pub struct Wanted {
    pub version: Option<String>,
    /// A version, `none`, or nothing for the one that the user read last.
    pub base: Option<String>,
}

#[derive(Debug, Deserialize)]
pub struct Request {
    commit: ObjectId,
    digest: String,
    #[serde(flatten)]
    deed: Deed,
}

#[derive(Debug, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
enum Deed {
    /// `span` is in bytes, of the version `old` if the words were deleted since.
    Comment {
        text: String,
        label: Option<String>,
        span: Option<(usize, usize)>,
        old: Option<ObjectId>,
    },
    Reply {
        to: String,
        text: String,
    },
    Resolve {
        to: String,
    },
    Reopen {
        to: String,
    },
    Delete {
        to: String,
    },
    Edit {
        span: (usize, usize),
        text: String,
    },
    Revert,
    Approve,
    Send,
}

pub struct Reviewer<'a> {
    pub session: Session<'a>,
    pub opening: Wanted,
    /// The review ends, and the server with it, at the first decision.
    pub is_once: bool,
    pub is_over: bool,
    /// Counts up whenever there is something new to show.
    pub stamp: u64,
}

/// The page names versions by their whole commit ids.
fn select<'p>(plan: &'p Plan, typed: &str) -> Result<&'p Version> {
    typed.parse().ok().and_then(|commit| plan.version(commit)).map_or_else(|| plan.select(typed), Ok)
}

impl Reviewer<'_> {
    pub fn pulse(&mut self) -> Result<Value> {
        self.stamp += u64::from(self.session.refresh()?.is_some());
        Ok(json!({"stamp": self.stamp, "waiting": self.session.waiting_agent()}))
    }

    fn version(&self, commit: ObjectId) -> Result<Version> {
        self.session
            .plan
            .version(commit)
            .cloned()
            .ok_or_else(|| usage("this plan has no such version", "reload the page"))
    }

    pub fn state(&mut self, wanted: Wanted) -> Result<Value> {
        let mut state = self.pulse()?;
        let wanted = if wanted.version.is_some() { wanted } else { self.opening.clone() };
        let target = &select(&self.session.plan, wanted.version.as_deref().unwrap_or("latest"))?.clone();
        self.session.carry_edits(target)?;
        let session = &self.session;
        let (workspace, plan) = (session.workspace, &session.plan);
        let base = match wanted.base.as_deref() {
            Some("none") => None,
            Some(typed) => Some(select(plan, typed)?),
            None => session.last_reviewed(target),
        };
        let (document, is_edited) = (session.document(target)?, session.edited(target).is_some());
        let compared = Comparison { base: base.or(is_edited.then_some(target)), target };
        let mut diff_view = DiffView::new(compare::diff(workspace, compared.base, document.clone())?);
        compare::fill_view(workspace, plan, compared, &mut diff_view, &mut Places::default())?;
        let image =
            |path: &str| export::picture(workspace, target, path).map(|(kind, bytes)| page::data_url(&kind, &bytes));
        let diagram = |line, code: &str| {
            Some(format!(
                "diagram?commit={}&line={line}&of={}",
                target.commit,
                &crate::text::digest(code.as_bytes())[..8]
            ))
        };
        let mut view =
            view::view(plan, Comparison { base, target }, &diff_view, &Pictures { image: &image, diagram: &diagram });
        let lost_work = lost_work::lost_work(workspace, plan, target, &document)?
            .into_iter()
            .chain(session.edits_elsewhere(target));
        view["notices"] = lost_work.chain(drift::drift_warning(workspace, plan, target, &document)?).collect();
        (view["edited"], view["deletedFrom"]) = (is_edited.into(), json!(compared.base.map(|base| base.commit)));
        view["isAllNew"] = (wanted.base.is_none() && session.is_all_new(target)).into();
        session.mark_seen(target);
        let listed = view::plan(plan);
        view["digest"] = self.session.see(target, &document).text.into();
        (state["plan"], state["view"], state["labels"], state["once"]) =
            (listed, view, page::labels()?, self.is_once.into());
        Ok(state)
    }

    /// The Mermaid block that starts on a line.
    pub fn diagram_code(&self, commit: ObjectId, line: usize) -> Result<String> {
        let document = self.session.document(&self.version(commit)?)?;
        Ok(document.code_at(line).map_or("", |block| document.lines(block.lines.clone())).into())
    }

    /// Returns the commit to show next, and for a decision, the commands that take it to an agent.
    pub fn act(&mut self, Request { commit, digest, deed }: Request) -> Result<Value> {
        let mut seen = Seen { version: commit, text: digest, summary: None };
        let command = match deed {
            Deed::Comment { text, label, span, old } => {
                let anchor = span.map(|(from, to)| Anchor {
                    path: FilePath::default(),
                    deleted_from: old,
                    extent: Extent::Bytes(from..to),
                });
                Command::Comment { text, label, anchor }
            }
            Deed::Reply { to, text } => Command::Reply { to, text, resolve: false },
            Deed::Resolve { to } => Command::Resolve { to },
            Deed::Reopen { to } => Command::Reopen { to },
            Deed::Delete { to } => Command::Delete { to },
            Deed::Edit { span: (from, to), text } => {
                Command::Edit { path: FilePath::default(), extent: Extent::Bytes(from..to), text }
            }
            Deed::Revert => Command::Revert,
            Deed::Approve => {
                seen = self.session.summary(&seen)?.1;
                Command::Approve { text: String::new() }
            }
            Deed::Send => Command::RequestChanges,
        };
        let is_approval = matches!(command, Command::Approve { .. });
        let is_decision = is_approval || command == Command::RequestChanges;
        let mut waiting = self.session.waiting_agent();
        let version = self.session.run(&seen, command)?.version;
        self.stamp += 1;
        let mut exits = Vec::new();
        let mut said = None;
        if is_decision {
            said =
                obsidian::after_approval(self.session.workspace, &self.session.plan, &version).filter(|_| is_approval);
            let kind = if is_approval { crate::agent::HandoffKind::Execute } else { crate::agent::HandoffKind::Revise };
            let is_asked;
            (exits, is_asked) = self.session.exits(&version)?;
            if !(is_approval || is_asked) {
                said = Some(nothing_asked(waiting.take().as_deref()));
            }
            let is_for_user = waiting.is_none() && !self.is_once && (is_approval || is_asked);
            exits.retain(|exit| exit.kind == kind && exit.obstacle.is_none() && is_for_user);
            self.is_over = self.is_once;
        }
        let exits = exits.iter().map(|exit| json!({"label": exit.label, "line": exit.line}));
        Ok(
            json!({"commit": version.commit, "name": version.name(), "exits": exits.collect::<Value>(), "sentTo": waiting, "over": self.is_over, "said": said}),
        )
    }
}

//! A version and its threads in a URL's fragment, which no server is sent.

use super::{Carries, Export};
use crate::config::Config;
use crate::document::MAX_PLAN_BYTES;
use crate::plan::{Actor, Plan, PlanId};
use crate::problem::{failure, usage};
use crate::review::{ThreadState, compare};
use crate::text::digest;
use crate::workspace::Workspace;
use anyhow::Result;
use base64::{Engine, engine::general_purpose::URL_SAFE_NO_PAD};
use flate2::{Compression, read::ZlibDecoder, write::ZlibEncoder};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use std::io::Read;

const MARK: &str = "#planx1.";

/// A comment or a reply. Its author is a name with no address.
#[derive(Serialize, Deserialize)]
pub struct Carried {
    pub id: String,
    pub by: Actor,
    pub time: Timestamp,
    pub text: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub label: Option<(String, String)>,
    /// Bytes of the text.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub span: Option<(usize, usize)>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reply_to: Option<String>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub resolved: bool,
}

#[derive(Serialize, Deserialize)]
pub struct Link {
    pub id: PlanId,
    pub number: u32,
    pub title: String,
    pub author: String,
    pub time: Timestamp,
    /// The start of the digest of the plan's first text, which tells it from another plan of the same id.
    pub first: String,
    pub text: String,
    pub said: Vec<Carried>,
    /// What the viewer draws, if one is configured.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub page: Option<serde_json::Value>,
}

fn check_allowed() -> Result<()> {
    if std::env::var("PLANX_SHARE").is_ok_and(|value| value.trim().eq_ignore_ascii_case("disabled")) {
        Err(failure(
            "links are turned off by PLANX_SHARE=disabled",
            "share with `planx push`, or export another format",
        ))
    } else {
        Ok(())
    }
}

impl Link {
    pub fn is_in(typed: &str) -> bool {
        typed.contains(MARK)
            || ["planx:", "https://", "http://"].iter().any(|scheme| typed.trim_start().starts_with(scheme))
    }

    /// The compression has a checksum, so a link that lost any of its end is never taken for a shorter plan.
    pub fn read(typed: &str) -> Result<Link> {
        let incomplete =
            || usage("this is an incomplete link", "a chat program may have cut it short; ask for it again as a file");
        let packed: String = typed.split_once(MARK).ok_or_else(incomplete)?.1.split_whitespace().collect();
        let packed = URL_SAFE_NO_PAD.decode(packed.trim_end_matches(['>', ')', '.'])).map_err(|_| incomplete())?;
        let mut bytes = Vec::new();
        ZlibDecoder::new(&packed[..])
            .take(8 * MAX_PLAN_BYTES as u64)
            .read_to_end(&mut bytes)
            .map_err(|_| incomplete())?;
        serde_json::from_slice(&bytes).map_err(|_| incomplete())
    }
}

pub(crate) fn first_digest(workspace: &Workspace, plan: &Plan) -> Result<String> {
    Ok(digest(workspace.store.text(&plan.versions[0])?.as_bytes())[..16].into())
}

/// `page` is asked for only if a viewer is configured.
pub fn export_link(
    workspace: &Workspace,
    export: Export,
    page: impl FnOnce() -> Result<serde_json::Value>,
) -> Result<String> {
    let Export { plan, version, .. } = export;
    check_allowed()?;
    export.check(workspace, Carries { threads: true, earlier_texts: false, notes: false })?;
    let viewer = Config::load()?.viewer_url;
    let document = workspace.store.document(version)?;
    let mut threads = compare::threads(workspace, plan, version, &document)?;
    export.trim_threads(&mut threads, &document);
    let mut said = Vec::new();
    let named = |by: &Actor| Actor { author: Actor::name_in(&by.author).into(), agent: by.agent.clone() };
    for thread in threads {
        let span = thread
            .place
            .as_ref()
            .filter(|place| !place.span.is_empty())
            .map(|place| (place.span.start, place.span.end));
        let label =
            thread.comment.label.clone().map(|name| (name, thread.comment.instruction.clone().unwrap_or_default()));
        // A link has one version, so a comment that a revision has dealt with can only be told by its resolution.
        let is_past = thread.place.as_ref().is_some_and(|place| place.state != ThreadState::Open);
        let lost = if (is_past || span.is_none()) && !thread.comment.quote.trim().is_empty() {
            format!("\n\nOn text that is gone: {}", thread.comment.quote)
        } else {
            String::new()
        };
        let id = thread.id.clone();
        let text = thread.comment.text.clone() + &lost;
        let resolved = thread.resolved_by.is_some() || is_past && !thread.is_waiting();
        said.push(Carried {
            id,
            by: named(&thread.by),
            time: thread.time,
            text,
            label,
            span,
            reply_to: None,
            resolved,
        });
        said.extend(thread.replies.iter().cloned().map(|reply| Carried {
            by: named(&reply.by),
            id: reply.id,
            time: reply.time,
            text: reply.text,
            label: None,
            span: None,
            reply_to: Some(thread.id.clone()),
            resolved: false,
        }));
    }
    let link = Link {
        id: plan.id.clone(),
        number: version.number,
        title: version.title.clone(),
        author: Actor::name_in(&version.author).into(),
        time: version.time,
        first: first_digest(workspace, plan)?,
        text: document.text().into(),
        said,
        page: viewer.is_some().then(page).transpose()?,
    };
    let mut packer = ZlibEncoder::new(Vec::new(), Compression::best());
    serde_json::to_writer(&mut packer, &link)?;
    Ok(format!(
        "{}{MARK}{}",
        viewer.as_deref().unwrap_or("planx:").trim_end_matches('#'),
        URL_SAFE_NO_PAD.encode(packer.finish()?)
    ))
}

//! The store of the npm PlanX 0.14.

use super::Imported;
use crate::agent::{Caller, HandoffKind, Vendor};
use crate::config::Config;
use crate::document::{Document, decode};
use crate::exchange::import;
use crate::git::Repo;
use crate::plan::{
    Action, Actor, Comment, Event, HUMAN, ImportedEdit, LineRange, ObjectId, Origin, PlanId, UNKNOWN, VersionEvent, now,
};
use crate::problem::failure;
use crate::review::handoff::set_default;
use crate::review::journal;
use crate::store::{Launched, NewVersion};
use crate::text::digest;
use crate::workspace::Workspace;
use anyhow::{Context, Result};
use jiff::Timestamp;
use serde::{Deserialize, de::DeserializeOwned};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{fs, sync::Arc};

#[derive(Default, Deserialize)]
#[serde(default)]
struct Meta {
    title: Option<String>,
    cwd: Option<PathBuf>,
    executed: Option<Act>,
}

/// An agent's writing or building of a version.
#[derive(Default, Clone, Deserialize)]
#[serde(default)]
struct Act {
    #[serde(alias = "n")]
    version: u32,
    #[serde(alias = "created")]
    at: Option<Timestamp>,
    agent: Option<String>,
    session_id: Option<String>,
    agent_argv: Option<Vec<String>>,
}

#[derive(Deserialize)]
struct Versions {
    versions: Vec<Record>,
}

#[derive(Deserialize)]
struct Record {
    #[serde(flatten)]
    written: Act,
    parent: Option<u32>,
    note: Option<String>,
    edits: Option<Vec<Edit>>,
    executed: Option<Act>,
}

#[derive(Deserialize)]
struct Edit {
    line: u32,
    before: String,
    after: String,
    at: Option<Timestamp>,
}

#[derive(Deserialize)]
struct Feedback {
    version: u32,
    annotations: Option<Vec<Annotation>>,
    general: Option<String>,
    created: Option<Timestamp>,
}

#[derive(Deserialize)]
struct Annotation {
    anchor: Anchor,
    quote: Option<String>,
    comment: Option<String>,
}

#[derive(Deserialize)]
struct Anchor {
    start_line: u32,
    end_line: u32,
}

/// JavaScript writes half of a surrogate pair as an escape, which is not valid text.
fn read<T: DeserializeOwned>(path: &Path) -> Result<T> {
    static ESCAPE: std::sync::LazyLock<regex::Regex> = std::sync::LazyLock::new(|| {
        regex::Regex::new(r"(?i)\\\\|\\ud[89ab]..\\ud[c-f]..|(\\ud[89a-f]..)").expect("the pattern is valid")
    });
    let parse = || -> Result<T> {
        let bytes = fs::read(path)?;
        let text = encoding_rs::UTF_8.decode(&bytes).0;
        let whole = |found: &regex::Captures| found.get(1).map_or(found[0].to_owned(), |_| "\u{fffd}".into());
        Ok(serde_json::from_str(&ESCAPE.replace_all(&text, whole))?)
    };
    parse().with_context(|| format!("cannot read {}", path.display()))
}

fn entries(dir: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(dir).into_iter().flatten().flatten().map(|entry| entry.path());
    let is_leftover = |path: &PathBuf| {
        path.file_name()
            .is_some_and(|name| name.to_string_lossy().contains(".tmp-") || name.to_string_lossy().ends_with(".lock"))
    };
    let mut paths: Vec<_> = paths.filter(|path| !is_leftover(path)).collect();
    paths.sort();
    paths
}

pub fn is_store(dir: &Path) -> bool {
    entries(&dir.join("plans")).iter().any(|plan| plan.join("versions.json").is_file())
        || dir.join("index.json").is_file() && dir.join("config.json").is_file()
}

impl Act {
    fn caller(&self) -> Caller {
        let agent = self.agent.clone().filter(|agent| agent != HUMAN).unwrap_or(UNKNOWN.into());
        let flags = Vendor::parse(&agent).map(|vendor| vendor.flags_in(self.agent_argv.as_deref().unwrap_or_default()));
        Caller { agent, session: self.session_id.clone(), flags: flags.unwrap_or_default(), ..Caller::default() }
    }
}

/// The versions that survive, by their numbers there.
struct Kept(BTreeMap<u32, (ObjectId, Arc<Document>)>);

impl Kept {
    fn nearest(&self, number: u32) -> Option<&(ObjectId, Arc<Document>)> {
        self.0.iter().rev().min_by_key(|(n, _)| n.abs_diff(number)).map(|(_, kept)| kept)
    }
}

/// The lines that the quote is on, nearest to where it was; the text may be another version's.
fn locate(document: &Document, anchor: &Anchor, quote: &str) -> LineRange {
    let claimed = LineRange(anchor.start_line, anchor.end_line).indices(document.line_count());
    let found = document
        .text()
        .match_indices(quote)
        .filter(|_| !quote.trim().is_empty())
        .map(|(at, _)| document.lines_of(&(at..at + quote.len())));
    LineRange::of(found.min_by_key(|lines| lines.start.abs_diff(claimed.start)).unwrap_or(claimed))
}

fn review_of(feedback: Feedback, document: &Document) -> Vec<Action> {
    let annotations = feedback.annotations.into_iter().flatten().map(|Annotation { anchor, quote, comment }| {
        let quote = quote.unwrap_or_default();
        Comment {
            lines: Some(locate(document, &anchor, &quote)),
            quote,
            text: comment.unwrap_or_default(),
            ..Comment::default()
        }
    });
    let note =
        feedback.general.filter(|text| !text.trim().is_empty()).map(|text| Comment { text, ..Comment::default() });
    let comments: Vec<_> = annotations.chain(note).map(Action::Comment).collect();
    if comments.is_empty() { vec![Action::Review] } else { comments }
}

fn is_own_directory(workspace: &Workspace, dir: &Path) -> bool {
    if dir.is_dir() {
        Repo::open(dir).is_ok_and(|other| other.common_dir() == workspace.store.repo.common_dir())
    } else {
        dir.starts_with(workspace.top())
    }
}

fn import_npm_events(
    workspace: &Workspace,
    id: &PlanId,
    dir: &Path,
    meta: &Meta,
    records: Vec<Record>,
    kept: &Kept,
    cwd: &Path,
) -> Result<()> {
    let mut happened: Vec<(u32, Option<Timestamp>, Action, Option<Caller>)> = Vec::new();
    for file in
        entries(&dir.join("feedback")).into_iter().filter(|file| file.extension().is_some_and(|kind| kind == "json"))
    {
        let feedback: Feedback = read(&file)?;
        let number = feedback.version;
        let time = feedback.created;
        let actions = kept.nearest(number).map(|(_, document)| review_of(feedback, document)).unwrap_or_default();
        happened.extend(actions.into_iter().map(|action| (number, time, action, None)));
    }
    for Record { written: Act { version, .. }, edits, executed, .. } in records {
        let edits = edits.into_iter().flatten();
        happened.extend(edits.map(|Edit { line, before, after, at }| {
            (version, at, Action::Edit(ImportedEdit { line, before, after }), None)
        }));
        let build = executed.or(meta.executed.clone().filter(|build| build.version == version));
        happened.extend(build.map(|build| {
            (version, build.at, Action::Execute { session: build.session_id.clone() }, Some(build.caller()))
        }));
    }
    happened.sort_by_key(|(_, time, ..)| *time);
    let mut events = Vec::new();
    let name = dir.file_name().unwrap_or_default().to_string_lossy();
    for (number, time, action, caller) in happened {
        let Some(&(on, _)) = kept.nearest(number) else { continue };
        // The id comes from the content, so that a second import finds the event already there.
        let event_id = digest(&serde_json::to_vec(&(&name, number, &action))?)[..12].to_owned();
        let by = Actor {
            author: workspace.store.repo.identity(),
            agent: caller.as_ref().map(|caller| caller.agent.clone()),
        };
        if caller.is_some() && workspace.store.launched(id, &event_id).is_none() {
            workspace.store.record_launch(id, &Launched { of: event_id.clone(), cwd: cwd.into(), caller })?;
        }
        events.push(VersionEvent {
            on,
            event: Event { action, by, time: time.unwrap_or_else(now), id: event_id, counter: 0 },
        });
    }
    workspace.store.append(id, &events).map(drop)
}

fn import_npm_plan(workspace: &Workspace, dir: &Path, all: bool, imported: &mut Imported) -> Result<()> {
    let meta: Meta = read(&dir.join("meta.json"))?;
    let own_dir = meta.cwd.clone().filter(|cwd| is_own_directory(workspace, cwd));
    if own_dir.is_none() && !all {
        imported.left += 1;
        return Ok(());
    }
    let id = PlanId::parse(&PlanId::fold(&dir.file_name().unwrap_or_default().to_string_lossy()))?;
    let mut records = read::<Versions>(&dir.join("versions.json"))?.versions;
    records.sort_by_key(|record| record.written.version);
    let texts = read_texts(dir, &records)?;
    let id = id_to_import_as(workspace, id, &texts)?;
    let cwd = own_dir.unwrap_or(workspace.top().into());
    let last = texts.len() - 1;
    let mut kept = Kept(BTreeMap::new());
    let versions: Vec<_> = (texts.into_iter().enumerate())
        .map(|(n, (record, document))| {
            let caller = record.written.caller();
            let dir = workspace.relative(&cwd);
            let launch = Vendor::parse(&caller.agent).map(|vendor| vendor.portable(&caller.flags)).unwrap_or_default();
            let origin = Origin {
                source: caller.agent.clone(),
                session: caller.session.clone(),
                launch,
                dir,
                ..Origin::default()
            };
            let mut new = NewVersion::revising(None, document, origin, workspace.store.repo.identity());
            new.number = record.written.version;
            new.note = record.note.clone().unwrap_or_default();
            new.title = meta.title.clone().filter(|_| n == last);
            new.time = record.written.at.unwrap_or(new.time);
            (new, record.parent, caller)
        })
        .collect();
    import::counting(workspace, &id, imported, || {
        for (mut new, parent, caller) in versions {
            new.time = Timestamp::from_second(new.time.as_second())?;
            new.parent = kept.0.range(..=parent.unwrap_or(u32::MAX)).next_back().map(|(_, (commit, _))| *commit);
            let number = new.number;
            let document = new.document.clone();
            if let Some(commit) = import::import_version(workspace, &id, new, Some((caller, cwd.clone())))? {
                kept.0.insert(number, (commit, document));
            }
        }
        import_npm_events(workspace, &id, dir, &meta, records, &kept, &cwd)
    })
}

pub(super) fn import_npm(workspace: &Workspace, store: &Path, all: bool, imported: &mut Imported) -> Result<()> {
    for dir in entries(&store.join("plans")).into_iter().filter(|dir| dir.is_dir()) {
        if let Err(error) =
            import_npm_plan(workspace, &dir, all, imported).with_context(|| format!("skipped {}", dir.display()))
        {
            imported.synced.errors.push(error);
        }
    }
    let ours = Config::load()?;
    let file = store.join("config.json");
    if ours.revise_command.is_none() && ours.execute_command.is_none() && file.is_file() {
        let theirs: serde_json::Value = read(&file)?;
        for kind in [HandoffKind::Revise, HandoffKind::Execute] {
            if let Some(command) = theirs["defaults"][format!("{}_command", kind.name())].as_str() {
                set_default(kind, command)?;
                imported.took_commands = true;
            }
        }
    }
    Ok(())
}

/// The versions whose text is still in the plan's folder.
fn read_texts<'r>(dir: &Path, records: &'r [Record]) -> Result<Vec<(&'r Record, Arc<Document>)>> {
    let text_file = |record: &Record| dir.join(format!("v{}.md", record.written.version));
    let mut texts = Vec::new();
    for record in records.iter().filter(|record| text_file(record).is_file()) {
        let checked = decode(&fs::read(text_file(record))?).and_then(Document::checked);
        texts.push((record, Arc::new(checked.with_context(|| text_file(record).display().to_string())?)));
    }
    anyhow::ensure!(!texts.is_empty(), "it has no version with a text");
    Ok(texts)
}

/// The id of the plan here that has one of these texts, else `id`. Fails if an unrelated plan has `id`.
fn id_to_import_as(workspace: &Workspace, id: PlanId, texts: &[(&Record, Arc<Document>)]) -> Result<PlanId> {
    let is_same = |id: &PlanId| -> Result<bool> {
        let plan = workspace.store.load(id)?;
        for (_, document) in texts {
            if journal::with_text(workspace, &plan.versions, document.text())?.is_some() {
                return Ok(true);
            }
        }
        Ok(false)
    };
    match workspace.store.follow_aliases(id.clone())? {
        Some(here) if is_same(&here)? => Ok(here),
        Some(here) if here == id => Err(failure(
            format!("another plan here has the id `{id}`"),
            format!("rename that one with `planx mv {id} NEW`"),
        )),
        _ => Ok(id),
    }
}

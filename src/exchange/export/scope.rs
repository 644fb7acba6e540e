//! What an export holds. Every format asks here, so that none carries more than was named.

use crate::document::Document;
use crate::plan::{Plan, Version};
use crate::review::{Thread, gather};
use crate::secrets::Sightings;
use crate::store::Store;
use crate::store::texts::TextPlace;
use crate::workspace::Workspace;
use anyhow::Result;
use rustc_hash::FxHashSet;

/// With its history, an export holds this many of the newest versions.
const MAX_VERSIONS: usize = 50;
/// Stands for a quote of words that the exported version does not have.
const LEFT_OUT: &str = "[words of an earlier version, left out]";

#[derive(Clone, Copy)]
pub struct Export<'a> {
    pub plan: &'a Plan,
    pub version: &'a Version,
    /// Whether earlier versions go too, with all that was said of them.
    pub history: bool,
    pub allow_secrets: bool,
}

/// What a format carries besides the text and title of the version named.
#[derive(Clone, Copy)]
pub struct Carries {
    pub threads: bool,
    /// The text of earlier versions, if the history is asked for.
    pub earlier_texts: bool,
    /// What each version's author said had changed.
    pub notes: bool,
}

impl<'a> Export<'a> {
    /// The version named, then any earlier ones, newest first.
    pub fn versions(&self) -> Vec<&'a Version> {
        self.plan.lineage(self.version).take(if self.history { MAX_VERSIONS } else { 1 }).collect()
    }

    /// Without the history, this drops the threads that an earlier version's review has resolved, and from the rest,
    /// every word that came from an earlier text. `document` is the text of the version named.
    pub fn trim_threads(&self, threads: &mut Vec<Thread>, document: &Document) {
        if self.history {
            return;
        }
        threads.retain(|thread| thread.on == self.version.commit || thread.resolved_by.is_none());
        for thread in threads {
            if !document.text().contains(&thread.comment.quote) {
                thread.discussion.comment.quote = LEFT_OUT.into();
            }
            if let Some(place) = thread.place.as_mut().filter(|place| place.is_gone) {
                place.section = None;
            }
        }
    }

    /// Fails, saying where, if what would go holds something that looks like a credential.
    pub fn check(&self, workspace: &Workspace, carries: Carries) -> Result<()> {
        let store = &workspace.store;
        self.check_texts(store, carries)?;
        self.check_id()
    }

    /// An id can keep a credential from the first title that later versions have dropped.
    pub(super) fn check_id(&self) -> Result<()> {
        if self.allow_secrets {
            return Ok(());
        }
        let id = &self.plan.id;
        let mut sources = Sightings::default();
        for text in self.plan.versions.iter().map(|version| version.title.as_str()).chain([id.as_str()]) {
            sources.search(TextPlace::field(String::new()), text);
        }
        sources.in_id(id, "the plan's id").stop(id, "exported", &format!("planx export {id}"))
    }

    /// The whole check for a format that does not name the plan's id.
    pub(super) fn check_texts(&self, store: &Store, carries: Carries) -> Result<()> {
        if self.allow_secrets {
            return Ok(());
        }
        let mut found = Sightings::default();
        let mut searched = FxHashSet::default();
        let versions = if carries.earlier_texts { self.versions() } else { vec![self.version] };
        for version in versions {
            let name = version.name();
            let document = store.document(version)?;
            found.search(TextPlace::file(name.clone()), document.text());
            found.search(TextPlace::field(format!("the title of {name}")), &version.title);
            if carries.notes {
                found.search(TextPlace::field(format!("the note of {name}")), &version.note);
            }
            if carries.threads {
                let mut threads = gather(self.plan, version);
                self.trim_threads(&mut threads, &document);
                for thread in threads.iter().filter(|thread| searched.insert(thread.id.clone())) {
                    search_thread(thread, &mut found);
                }
            }
        }
        found.stop(&self.plan.id, "exported", &format!("planx export {}", self.plan.id))
    }
}

fn search_thread(thread: &Thread, found: &mut Sightings) {
    let comment = format!("comment {} on {}", thread.id, thread.version);
    found.search(TextPlace::field(format!("the quote of {comment}")), &thread.comment.quote);
    found.search(TextPlace::field(format!("the label of {comment}")), thread.comment.label.as_deref().unwrap_or(""));
    found.search(TextPlace::field(comment), &thread.request());
    for reply in &thread.replies {
        found.search(TextPlace::field(format!("a reply to comment {}", thread.id)), &reply.text);
    }
}

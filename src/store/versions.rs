//! A plan's history: one commit per version.

use super::{Store, cache::Objects, message, plan_ref};
use crate::document::{Document, MAX_PLAN_BYTES};
use crate::git::{Entry, NewCommit, credited_author};
use crate::plan::{ObjectId, Origin, Plan, PlanId, Version, now};
use crate::problem::failure;
use crate::text::one_line;
use anyhow::Result;
use jiff::Timestamp;
use rustc_hash::FxHashSet;
use std::sync::Arc;

const TEXT_FILE: &str = "plan.md";

#[derive(Clone)]
pub struct NewVersion {
    pub document: Arc<Document>,
    /// The document's own title if None.
    pub title: Option<String>,
    pub note: String,
    pub parent: Option<ObjectId>,
    pub branch: Option<String>,
    pub origin: Origin,
    pub author: String,
    pub time: Timestamp,
    /// The number to keep, when importing. It is raised if the plan is already past it.
    pub number: u32,
}

impl NewVersion {
    /// A version made now, on its parent's branch.
    pub fn revising(parent: Option<&Version>, document: Arc<Document>, origin: Origin, author: String) -> NewVersion {
        let branch = parent.and_then(|parent| parent.branch.clone());
        let parent = parent.map(|parent| parent.commit);
        NewVersion {
            document,
            title: None,
            note: String::new(),
            parent,
            branch,
            origin,
            author,
            time: now(),
            number: 0,
        }
    }
}

pub(super) fn read(objects: &mut Objects, tip: ObjectId) -> Result<Vec<Version>> {
    let mut waiting = vec![tip];
    let mut seen = FxHashSet::default();
    let mut versions = Vec::new();
    while let Some(id) = waiting.pop() {
        let commit = objects.commit(id)?;
        if let Some(mut version) = message::to_version(id, commit)? {
            if let Some(author) = credited_author(&commit.message) {
                version.author = author.into();
            }
            versions.push(version);
        }
        waiting.extend(commit.parents.iter().filter(|&&parent| seen.insert(parent)));
    }
    if versions.is_empty() {
        return Err(failure("it has no versions", "planx did not write this ref; `planx doctor` says more"));
    }
    Ok(versions)
}

impl Store {
    /// The blob that holds a version's text.
    pub fn text_id(&self, version: &Version) -> Result<ObjectId> {
        let entries = self.repo.read_tree(version.tree)?;
        let found = entries.into_iter().find(|entry| entry.name == TEXT_FILE && !entry.is_tree);
        let missing = || failure(format!("{} has no {TEXT_FILE}", version.name()), "run `planx doctor`");
        found.map(|entry| entry.id).ok_or_else(missing)
    }

    pub fn has_text(&self, version: &Version, text: &str) -> Result<bool> {
        Ok(self.text_id(version)? == self.repo.blob_id(text.as_bytes())?)
    }

    pub fn text(&self, version: &Version) -> Result<String> {
        let bytes = Some(self.repo.read_blob(self.text_id(version)?)?).filter(|bytes| bytes.len() <= MAX_PLAN_BYTES);
        bytes.and_then(|bytes| String::from_utf8(bytes).ok()).ok_or_else(|| {
            failure(format!("{} is not UTF-8 text of at most 8 MiB", version.name()), "planx did not write it")
        })
    }

    /// Whether a version that planx here did not write has a text within the limits.
    pub fn check_text(&self, version: &Version) -> Result<()> {
        anyhow::ensure!(
            self.repo.size_of(self.text_id(version)?)? <= MAX_PLAN_BYTES,
            "{} is over 8 MiB",
            version.name()
        );
        let text = self.text(version)?;
        anyhow::ensure!(!text.trim().is_empty(), "{} is empty", version.name());
        Document::checked(text).map(drop)
    }

    pub fn document(&self, version: &Version) -> Result<Arc<Document>> {
        Ok(Arc::new(Document::parse(self.text(version)?)))
    }

    /// Adds the version that `decide` makes from the plan as it stands (None if there is none yet), with the next
    /// number. No other writer comes between the two. `record` runs before the version can be seen.
    pub fn add_version(
        &self,
        id: &PlanId,
        mut decide: impl FnMut(Option<&Plan>) -> Result<Option<NewVersion>>,
        mut record: impl FnMut(&Version) -> Result<()>,
    ) -> Result<Option<Version>> {
        let mut added = None;
        let mut before = None;
        self.repo.update(&plan_ref(id), |tip| {
            let plan = tip.map(|_| self.load(id)).transpose()?;
            added = None;
            before = tip;
            let Some(new) = decide(plan.as_ref())? else { return Ok(tip) };
            let highest = plan.and_then(|plan| Some(plan.versions.last()?.number)).unwrap_or(0);
            let version = self.write_version(id, tip, new.number.max(highest + 1), new)?;
            record(&version)?;
            Ok(Some(added.insert(version).commit))
        })?;
        if let Some(version) = &added {
            if before.is_none() {
                self.start_notes(id);
            }
            self.index_tip(before, version.commit);
        }
        Ok(added)
    }

    fn write_version(&self, id: &PlanId, tip: Option<ObjectId>, number: u32, new: NewVersion) -> Result<Version> {
        // Whatever else the tip's tree holds is carried on.
        let mut entries = tip.map_or(Ok(vec![]), |tip| self.repo.read_tree(self.repo.read_commit(tip)?.tree))?;
        entries.retain(|entry| entry.name != TEXT_FILE);
        let text = self.repo.write_blob(new.document.text().as_bytes())?;
        entries.push(Entry { name: TEXT_FILE.into(), id: text, is_tree: false });
        let tree = self.repo.write_tree(&entries)?;
        let NewVersion { document, title, note, parent, branch, origin, author, time, .. } = new;
        let title = title.map_or_else(|| document.title(), |title| one_line(&title, 200));
        let version =
            Version { commit: tree, tree, number, twin: false, title, note, parent, branch, origin, author, time };
        let message = &message::of_version(id, &version);
        let commit = NewCommit { tree, parents: tip.as_slice(), author: &version.author, time, message };
        Ok(Version { commit: self.repo.write_own_commit(&commit)?, ..version })
    }
}

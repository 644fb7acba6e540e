//! A plan with all its versions and events, and the ways of naming one version.

use super::content_hash::DUPLICATE_MARK;
use super::{ContentHash, ObjectId, PlanId, Snapshot, Version, VersionEvent};
use crate::problem::usage;
use anyhow::Result;
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

/// What a user typed for `VER`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Selector {
    /// A number, with the start of a commit id to tell twins apart.
    Number(u32, String),
    /// So many revisions before the latest.
    Back(usize),
    First,
    Approved,
    /// A branch, else the start of a commit id.
    Named(String),
}

impl Selector {
    pub fn parse(typed: &str) -> Selector {
        let typed = PlanId::fold(typed.trim());
        let (number, prefix) = typed.split_once('.').unwrap_or((&typed, ""));
        if let Ok(number) = number.strip_prefix('v').unwrap_or(number).parse() {
            return Selector::Number(number, prefix.into());
        }
        match typed.as_str() {
            "latest" | "head" => Selector::Back(0),
            "prev" | "previous" | "~" => Selector::Back(1),
            "first" => Selector::First,
            "approved" => Selector::Approved,
            _ => match typed.strip_prefix('~').map(str::parse) {
                Some(Ok(steps)) => Selector::Back(steps),
                _ => Selector::Named(typed),
            },
        }
    }
}

/// This clone's record of an approval that a person made in it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct OwnApproval {
    pub id: String,
    pub on: ObjectId,
    /// Of the approval's event. None if 0.1.0 recorded it.
    pub hash: Option<ContentHash>,
}

/// Each event's hash, and the way back.
#[derive(Debug)]
struct Hashes {
    in_order: Vec<ContentHash>,
    positions: FxHashMap<ContentHash, usize>,
}

/// What follows from the events. Each part is worked out when it is first asked for.
#[derive(Debug, Default)]
struct Derived {
    hashes: OnceLock<Hashes>,
    snapshot: OnceLock<Snapshot>,
}

#[derive(Debug, Clone)]
pub struct Plan {
    pub id: PlanId,
    /// Oldest first, by (number, commit). Never empty.
    pub versions: Vec<Version>,
    events: Vec<VersionEvent>,
    own_approvals: Vec<OwnApproval>,
    positions: FxHashMap<ObjectId, usize>,
    /// The versions that stand for a link's copy of them, whose tree may differ by its pins.
    replaced_copies: FxHashSet<ObjectId>,
    is_excerpt: bool,
    derived: Arc<Derived>,
}

fn positions_of(versions: &[Version]) -> FxHashMap<ObjectId, usize> {
    versions.iter().map(|version| version.commit).zip(0..).collect()
}

/// An event's identity is its content. A repeated line counts once, and a different line that reuses an id is kept
/// beside the first, under an id of its own.
fn tell_apart(events: &mut Vec<VersionEvent>, number_of: impl Fn(ObjectId) -> u32) {
    let mut uses: FxHashMap<String, usize> = FxHashMap::default();
    for noted in events.iter() {
        *uses.entry(noted.event.id.clone()).or_default() += 1;
    }
    let mut seen_ids = FxHashSet::default();
    let mut seen_hashes = FxHashSet::default();
    events.retain_mut(|noted| {
        if uses[&noted.event.id] == 1 {
            return true;
        }
        let hash = ContentHash::of_event(number_of(noted.on), &noted.event);
        if !seen_ids.insert(noted.event.id.clone()) {
            noted.event.id = format!("{}{DUPLICATE_MARK}{}", noted.event.id, hash.short());
        }
        seen_hashes.insert(hash)
    });
}

impl Plan {
    /// `events` are in the order of their lines, in which this clone's own come before any that were merged in.
    pub fn new(id: PlanId, mut versions: Vec<Version>, mut events: Vec<VersionEvent>) -> Plan {
        versions.sort_by_key(Version::rank);
        versions.dedup_by_key(|version| version.commit);
        for twins in versions.chunk_by_mut(|a, b| a.number == b.number).filter(|same| same.len() > 1) {
            for version in twins {
                version.twin = true;
            }
        }
        let positions = positions_of(&versions);
        // Notes can arrive before the version that they are on.
        events.retain(|noted| positions.contains_key(&noted.on));
        tell_apart(&mut events, |commit| versions[positions[&commit]].number);
        events.sort_by(|a, b| (a.event.counter, &a.event.id).cmp(&(b.event.counter, &b.event.id)));
        Plan {
            id,
            versions,
            events,
            own_approvals: Vec::new(),
            positions,
            replaced_copies: FxHashSet::default(),
            is_excerpt: false,
            derived: Arc::default(),
        }
    }

    /// The same plan with only these versions and events, which keep their order.
    pub(super) fn with_only(&self, versions: Vec<Version>, mut events: Vec<VersionEvent>) -> Plan {
        let positions = positions_of(&versions);
        events.retain(|noted| positions.contains_key(&noted.on));
        Plan {
            id: self.id.clone(),
            versions,
            events,
            own_approvals: self.own_approvals.clone(),
            positions,
            replaced_copies: self.replaced_copies.clone(),
            is_excerpt: true,
            derived: Arc::default(),
        }
    }

    pub(super) fn is_excerpt(&self) -> bool {
        self.is_excerpt
    }

    /// The log, in replay order. It is for storing, sharing and listing; what it means is in the snapshot.
    pub fn events(&self) -> &[VersionEvent] {
        &self.events
    }

    pub fn snapshot(&self) -> &Snapshot {
        self.derived.snapshot.get_or_init(|| Snapshot::replay(self))
    }

    /// None if the plan lacks the version that the event is on.
    pub fn hash_of(&self, noted: &VersionEvent) -> Option<ContentHash> {
        Some(ContentHash::of_event(self.version(noted.on)?.number, &noted.event))
    }

    fn hashes(&self) -> &Hashes {
        self.derived.hashes.get_or_init(|| {
            let in_order: Vec<ContentHash> = self.events.iter().filter_map(|noted| self.hash_of(noted)).collect();
            let positions = in_order.iter().cloned().zip(0..).collect();
            Hashes { in_order, positions }
        })
    }

    pub(super) fn hash_at(&self, position: usize) -> &ContentHash {
        &self.hashes().in_order[position]
    }

    pub(super) fn position_of_hash(&self, hash: &ContentHash) -> Option<usize> {
        self.hashes().positions.get(hash).copied()
    }

    pub(super) fn has_tree(&self, version: ObjectId, tree: ObjectId) -> bool {
        self.replaced_copies.contains(&version) || self.version(version).is_some_and(|version| version.tree == tree)
    }

    pub fn add_own_approvals(&mut self, approvals: impl IntoIterator<Item = OwnApproval>) {
        self.own_approvals.extend(approvals);
        self.derived = Arc::default();
    }

    /// Whether this clone's records name the event at `position`.
    pub(super) fn was_approved_here(&self, position: usize) -> bool {
        let noted = &self.events[position];
        let id = &noted.event.id;
        let names_it = |record: &OwnApproval| match &record.hash {
            Some(hash) => hash == self.hash_at(position),
            // With only an id to go by, two lines that share it cannot be told apart.
            None => record.id == *id && !self.has_duplicate_of(id),
        };
        let is_on_it = |record: &&OwnApproval| self.position(record.on) == self.position(noted.on);
        self.own_approvals.iter().filter(is_on_it).any(names_it)
    }

    fn has_duplicate_of(&self, id: &str) -> bool {
        let start = format!("{id}{DUPLICATE_MARK}");
        self.events.iter().any(|noted| noted.event.id.starts_with(&start))
    }

    /// Lets local records that name a copy's commit find its original.
    pub fn stand_for(&mut self, originals: &FxHashMap<ObjectId, ObjectId>) {
        for (&copy, &original) in originals {
            if let Some(position) = self.position(original) {
                self.positions.insert(copy, position);
                self.replaced_copies.insert(original);
            }
        }
        self.derived = Arc::default();
    }

    /// Adds events that are not in git yet. They come after all that are.
    pub fn add_pending(&mut self, events: &[VersionEvent]) {
        if !events.is_empty() {
            let stored: FxHashSet<String> = self.events.iter().map(|noted| noted.event.id.clone()).collect();
            let is_new =
                |noted: &&VersionEvent| !stored.contains(&noted.event.id) && self.positions.contains_key(&noted.on);
            self.events.extend(events.iter().filter(is_new).cloned());
            self.derived = Arc::default();
        }
    }

    pub fn position(&self, commit: ObjectId) -> Option<usize> {
        self.positions.get(&commit).copied()
    }

    pub fn version(&self, commit: ObjectId) -> Option<&Version> {
        self.position(commit).map(|at| &self.versions[at])
    }

    pub fn latest(&self) -> &Version {
        self.versions.iter().rfind(|version| version.branch.is_none()).unwrap_or(&self.versions[0])
    }

    /// The newest version on the branch that `version` is on.
    pub fn head_of<'a>(&'a self, version: &'a Version) -> &'a Version {
        self.versions.iter().rfind(|other| other.branch == version.branch).unwrap_or(version)
    }

    /// The version that `version` revises. It has a lower number, so no chain of parents can loop.
    pub fn parent(&self, version: &Version) -> Option<&Version> {
        self.version(version.parent?).filter(|parent| parent.number < version.number)
    }

    /// `version`, then each version that it descends from.
    pub fn lineage<'a>(&'a self, version: &'a Version) -> impl Iterator<Item = &'a Version> {
        std::iter::successors(Some(version), |version| self.parent(version))
    }

    pub fn descends_from(&self, version: &Version, earlier: ObjectId) -> bool {
        self.lineage(version).skip(1).any(|ancestor| ancestor.commit == earlier)
    }

    /// The version before this one on its branch, if this one was made without it.
    pub fn passed_over(&self, version: &Version) -> Option<&Version> {
        let before = self.versions[..self.position(version.commit)?].iter().rfind(|v| v.branch == version.branch)?;
        Some(before).filter(|before| before.tree != version.tree && !self.descends_from(version, before.commit))
    }

    /// The newest version of each line that another clone made beside `version`'s, with the one where they parted.
    pub fn rivals<'a>(&'a self, version: &'a Version) -> Vec<(&'a Version, &'a Version)> {
        if !self.versions.iter().any(|other| other.twin) {
            return Vec::new();
        }
        let own: FxHashSet<ObjectId> = self.lineage(version).map(|ancestor| ancestor.commit).collect();
        let earlier = || self.versions.iter().filter(|v| v.branch == version.branch && v.number <= version.number);
        let revised: FxHashSet<ObjectId> = earlier().filter_map(|other| other.parent).collect();
        let parted = |tip: &'a Version| {
            let apart: Vec<_> = self.lineage(tip).take_while(|ancestor| !own.contains(&ancestor.commit)).collect();
            Some((tip, self.parent(apart.last().filter(|_| apart.iter().any(|other| other.twin))?)?))
        };
        earlier().filter(|other| !revised.contains(&other.commit)).filter_map(parted).collect()
    }

    /// `version` and the versions whose review it belongs to: a reviewer's edit carries on its parent's review.
    pub fn round<'a>(&'a self, version: &'a Version) -> impl Iterator<Item = &'a Version> {
        std::iter::successors(Some(version), |v| self.parent(v).filter(|_| v.is_reviewers_edit()))
    }

    /// The versions that reviewers made by editing `version`, or by editing those.
    pub fn edited_successors(&self, version: &Version) -> Vec<&Version> {
        let mut found: Vec<&Version> = Vec::new();
        for later in self.versions.iter().filter(|later| later.is_reviewers_edit()) {
            if later.parent == Some(version.commit) || found.iter().any(|edit| later.parent == Some(edit.commit)) {
                found.push(later);
            }
        }
        found
    }

    /// Each named alternative with its newest version.
    pub fn branches(&self) -> BTreeMap<&str, &Version> {
        let mut heads: BTreeMap<_, _> = self.versions.iter().filter_map(|v| Some((v.branch.as_deref()?, v))).collect();
        for (name, head) in &self.snapshot().deleted_branches {
            if heads.get(name.as_str()).is_some_and(|newest| newest.commit == *head) {
                heads.remove(name.as_str());
            }
        }
        heads
    }

    pub fn select(&self, typed: &str) -> Result<&Version> {
        let starting = |version: &Version, prefix: &str| version.commit.to_string().starts_with(prefix);
        let found: Vec<&Version> = match Selector::parse(typed) {
            Selector::Number(n, prefix) => {
                self.versions.iter().filter(|v| v.number == n && starting(v, &prefix)).collect()
            }
            Selector::Back(steps) => self.lineage(self.latest()).nth(steps).into_iter().collect(),
            Selector::First => vec![&self.versions[0]],
            Selector::Approved => vec![self.approved().ok_or_else(|| {
                usage(
                    format!("no version of `{}` is approved in this clone", self.id),
                    format!("review it with `planx {}`", self.id),
                )
            })?],
            Selector::Named(name) => match self.branches().get(name.as_str()) {
                Some(head) => vec![head],
                None => self.versions.iter().filter(|v| name.len() >= 4 && starting(v, &name)).collect(),
            },
        };
        match found[..] {
            // Two clones that captured the same text leave nothing to choose between.
            [.., version]
                if found.iter().all(|other| other.rank().0 == version.number && other.tree == version.tree) =>
            {
                Ok(version)
            }
            [] if super::RESERVED.contains(&typed) => Err(usage(
                format!("`{typed}` is a command, not a version"),
                format!("the command comes first, as in `planx {typed} {}`", self.id),
            )),
            [] => Err(usage(
                format!("plan `{}` has no version `{typed}`", self.id),
                format!("the latest is {}; `planx log {}` lists them all", self.latest().name(), self.id),
            )),
            _ => Err(usage(
                format!("`{typed}` is ambiguous in plan `{}`", self.id),
                format!("name one of {}", found.iter().map(|v| v.name()).collect::<Vec<_>>().join(", ")),
            )),
        }
    }
}

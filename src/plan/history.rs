//! A plan with all its versions and events, and the ways of naming one version.

use super::{Action, Noted, ObjectId, PlanId, Version};
use crate::problem::usage;
use anyhow::Result;
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeMap;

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

#[derive(Debug, Clone)]
pub struct Plan {
    pub id: PlanId,
    /// Oldest first, by (number, commit). Never empty.
    pub versions: Vec<Version>,
    /// In replay order.
    pub events: Vec<Noted>,
    /// The approvals that a person made in this clone: the event's id and the commit approved.
    pub own_approvals: FxHashSet<(String, ObjectId)>,
    positions: FxHashMap<ObjectId, usize>,
}

impl Plan {
    pub fn new(id: PlanId, mut versions: Vec<Version>, mut events: Vec<Noted>) -> Plan {
        versions.sort_by_key(Version::rank);
        versions.dedup_by_key(|version| version.commit);
        for twins in versions.chunk_by_mut(|a, b| a.number == b.number).filter(|same| same.len() > 1) {
            twins.iter_mut().for_each(|version| version.twin = true);
        }
        let positions: FxHashMap<_, _> = versions.iter().enumerate().map(|(at, v)| (v.commit, at)).collect();
        // Notes can arrive before the version that they are on.
        events.retain(|noted| positions.contains_key(&noted.on));
        events.sort_by(|a, b| (a.event.counter, &a.event.id, a.on).cmp(&(b.event.counter, &b.event.id, b.on)));
        let mut seen = FxHashSet::default();
        events.retain(|noted| seen.insert(noted.event.id.clone()));
        Plan { id, versions, events, own_approvals: FxHashSet::default(), positions }
    }

    /// Lets local records that name a copy's commit find its original.
    pub fn stand_for(&mut self, originals: &FxHashMap<ObjectId, ObjectId>) {
        for (copy, &original) in originals {
            self.positions.extend(self.position(original).map(|at| (*copy, at)));
            let approvals = self.own_approvals.iter().filter(|(_, on)| on == copy);
            self.own_approvals.extend(Vec::from_iter(approvals.map(|(event, _)| (event.clone(), original))));
        }
    }

    /// Adds events that are not in git yet. They come after all that are.
    pub fn add_pending(&mut self, events: &[Noted]) {
        if !events.is_empty() {
            let stored: FxHashSet<String> = self.events.iter().map(|noted| noted.event.id.clone()).collect();
            let is_new = |noted: &&Noted| !stored.contains(&noted.event.id) && self.positions.contains_key(&noted.on);
            self.events.extend(events.iter().filter(is_new).cloned());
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
        for noted in &self.events {
            if let Action::DeleteBranch { name } = &noted.event.action
                && heads.get(name.as_str()).is_some_and(|head| head.commit == noted.on)
            {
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
                    format!("no version of `{}` has been approved in this clone", self.id),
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

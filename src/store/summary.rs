//! One line of facts for each plan, cached by ref tips so that listing reads no object.

use super::{Store, Tips, cache, index::INDEX};
use crate::plan::{Actor, ObjectId, Plan, PlanId, State};
use anyhow::Result;
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};
use std::cmp::Reverse;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Summary {
    pub id: PlanId,
    pub tips: Tips,
    pub title: String,
    pub author: String,
    /// Where it was written, relative to the top of the work tree.
    pub dir: String,
    /// Seconds since 1970.
    pub created: i64,
    pub updated: i64,
    pub latest: u32,
    pub latest_name: String,
    pub latest_commit: ObjectId,
    /// Tasks done and in all, once a build has begun.
    pub progress: Option<(usize, usize)>,
    /// More than one person has written in it.
    pub is_joint: bool,
    pub has_events: bool,
    pub state: State,
    /// The last build: its version's number, its time and its agent.
    pub executed: Option<(u32, i64, Option<String>)>,
}

impl Summary {
    pub fn updated_at(&self) -> jiff::Timestamp {
        jiff::Timestamp::from_second(self.updated).unwrap_or_default()
    }

    pub fn of(plan: &Plan, tips: Tips, progress: Option<(usize, usize)>) -> Summary {
        let first = &plan.versions[0];
        let latest = plan.latest();
        let executed =
            plan.snapshot().builds.last().and_then(|build| {
                Some((plan.version(build.on)?.number, build.time.as_second(), build.by.agent.clone()))
            });
        Summary {
            id: plan.id.clone(),
            tips,
            title: latest.title.clone(),
            author: Actor::name_in(&first.author).into(),
            dir: first.origin.dir.clone(),
            created: first.time.as_second(),
            updated: plan.versions.iter().map(|version| version.time.as_second()).max().unwrap_or(0),
            latest: latest.number,
            latest_name: latest.name(),
            latest_commit: latest.commit,
            progress,
            is_joint: plan
                .versions
                .iter()
                .map(|v| &v.author)
                .chain(plan.snapshot().participants.iter().map(|actor| &actor.author))
                .any(|author| *author != first.author),
            has_events: !plan.snapshot().participants.is_empty(),
            state: plan.state(),
            executed,
        }
    }
}

impl Store {
    pub(super) fn summaries_file(&self) -> std::path::PathBuf {
        self.repo.local_dir().join("summaries")
    }

    /// Git keeps time to the second, and agents capture faster than that, so the newest few are put in order by
    /// when this clone wrote them.
    pub fn sort_newest_first(&self, summaries: &mut [Summary]) {
        summaries.sort_by_key(|summary| Reverse(summary.updated));
        let recent = summaries.len().min(64);
        for tied in summaries[..recent].chunk_by_mut(|a, b| a.updated == b.updated).filter(|tied| tied.len() > 1) {
            tied.sort_by_cached_key(|summary| Reverse(self.last_launch_time(&summary.id)));
        }
    }

    /// Every plan by id, and an error for each that cannot be opened. It also brings the index up to date.
    pub fn summaries(
        &self,
        progress: impl Fn(&Plan) -> Option<(usize, usize)>,
    ) -> Result<(Vec<Summary>, Vec<anyhow::Error>)> {
        let (indexed, cached): (Option<ObjectId>, Vec<Summary>) = cache::read(&self.summaries_file());
        let mut summaries = Vec::with_capacity(cached.len());
        let mut broken = Vec::new();
        let mut cached = cached.into_iter().peekable();
        let mut changed = false;
        let mut removed = false;
        for (id, tips) in self.all_tips()? {
            while cached.next_if(|summary| summary.id < id).is_some() {
                removed = true;
            }
            match cached.next_if(|summary| summary.id == id).filter(|summary| summary.tips == tips) {
                Some(summary) => summaries.push(summary),
                None => match self.load_at(&id, tips) {
                    Ok(plan) => {
                        changed = true;
                        summaries.push(Summary::of(&plan, tips, progress(&plan)));
                        for former in plan.aliases() {
                            _ = self.record_alias(former, &id);
                        }
                    }
                    Err(error) => broken.push(error),
                },
            }
        }
        removed |= cached.next().is_some();
        if changed || removed || self.repo.tip(INDEX).ok() != Some(indexed) {
            let tips: FxHashSet<_> = summaries.iter().map(|summary| summary.tips.plan).collect();
            if removed || !self.index_covers(&tips) {
                _ = self.rebuild_index();
            }
            cache::write(&self.summaries_file(), &(self.repo.tip(INDEX).ok().flatten(), &summaries));
        }
        Ok((summaries, broken))
    }
}

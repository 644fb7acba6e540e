//! Pinned context: one list in the plan's tree, which is pushed, and one in local state, which is not.

use super::local::refused;
use super::{Store, message, no_plan, plan_ref};
use crate::disk::{self, Outlives};
use crate::git::{Entry, NewCommit};
use crate::plan::{ObjectId, Pin, PlanId, now};
use crate::text::{digest, safe_json};
use anyhow::Result;

pub(super) const FILE: &str = "context.jsonl";

/// A plan's pins, without those that were removed.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct PinList {
    pub shared: Vec<Pin>,
    pub private: Vec<Pin>,
}

impl PinList {
    /// A shared pin stands for a private one of the same name.
    pub fn new(mut shared: Vec<Pin>, mut private: Vec<Pin>) -> PinList {
        shared.retain(|pin| !pin.removed);
        private.retain(|pin| !shared.iter().any(|other| other.kind == pin.kind && other.name == pin.name));
        PinList { shared, private }
    }

    /// Each pin, with whether it is shared.
    pub fn into_pins(self) -> Vec<(Pin, bool)> {
        let shared = self.shared.into_iter().map(|pin| (pin, true));
        shared.chain(self.private.into_iter().map(|pin| (pin, false))).collect()
    }
}

fn parse(bytes: &[u8]) -> Vec<Pin> {
    bytes.split(|&byte| byte == b'\n').filter_map(|line| serde_json::from_slice(line).ok()).collect()
}

fn print(pins: &[Pin]) -> Result<String> {
    pins.iter().map(|pin| Ok(safe_json(pin)? + "\n")).collect()
}

/// A list of pins without those that `is_dropped` picks.
pub(super) fn without(list: &str, is_dropped: impl Fn(&Pin) -> bool) -> String {
    let is_kept = |line: &&str| !serde_json::from_str(line).is_ok_and(|pin| is_dropped(&pin));
    list.split_inclusive('\n').filter(is_kept).collect()
}

/// A list of pins with what `edit` makes of each name and text. None if it changes nothing.
pub(super) fn edit_texts(list: &str, edit: impl Fn(&str) -> Option<String>) -> Result<Option<String>> {
    let mut edited = String::new();
    for line in list.split_inclusive('\n') {
        let Ok(before) = serde_json::from_str::<Pin>(line) else {
            edited += &edit(line).unwrap_or(line.into());
            continue;
        };
        let mut pin = before.clone();
        pin.name = edit(&pin.name).unwrap_or(pin.name);
        pin.from = pin.from.map(|from| edit(&from).unwrap_or(from));
        if let Some(text) = pin.text.as_deref().and_then(&edit) {
            pin.hash = digest(text.as_bytes());
            pin.text = Some(text);
        }
        edited += &if pin == before { line.into() } else { print(&[pin])? };
    }
    Ok((edited != list).then_some(edited))
}

/// `present` with `changes` made after all of it. A change that changes nothing is dropped.
fn changed(present: &[Pin], changes: &[Pin]) -> Vec<Pin> {
    let counter = present.iter().map(|pin| pin.counter).max().unwrap_or(0).saturating_add(1);
    let is_news =
        |change: &&Pin| match present.binary_search_by(|pin| (pin.kind, &pin.name).cmp(&(change.kind, &change.name))) {
            Ok(at) => {
                Pin { counter: change.counter, ..present[at].clone() } != **change
                    && !(present[at].removed && change.removed)
            }
            Err(_) => !change.removed,
        };
    Pin::merge(present.iter().cloned().chain(changes.iter().filter(is_news).map(|pin| Pin { counter, ..pin.clone() })))
}

impl Store {
    pub fn pins_at(&self, commit: ObjectId) -> Result<Vec<Pin>> {
        let entries = self.repo.read_tree(self.repo.read_commit(commit)?.tree)?;
        let blob = entries
            .iter()
            .find(|entry| entry.name == FILE && !entry.is_tree)
            .map(|entry| self.repo.read_blob(entry.id));
        Ok(Pin::merge(parse(&blob.transpose()?.unwrap_or_default())))
    }

    pub(super) fn tree_with_pins(&self, tree: ObjectId, pins: &[Pin]) -> Result<ObjectId> {
        if pins.is_empty() {
            return Ok(tree);
        }
        let mut entries = self.repo.read_tree(tree)?;
        entries.retain(|entry| entry.name != FILE);
        entries.push(Entry { name: FILE.into(), id: self.repo.write_blob(print(pins)?.as_bytes())?, is_tree: false });
        self.repo.write_tree(&entries)
    }

    pub fn shared_pins(&self, id: &PlanId) -> Result<Vec<Pin>> {
        self.repo.tip(&plan_ref(id))?.map_or(Ok(Vec::new()), |tip| self.pins_at(tip))
    }

    pub fn pin_list(&self, id: &PlanId) -> Result<PinList> {
        Ok(PinList::new(self.shared_pins(id)?, self.private_pins(id)))
    }

    /// The same, with the shared pins as they were at `tips`.
    pub fn pin_list_at(&self, id: &PlanId, tips: Option<super::Tips>) -> Result<PinList> {
        let shared = tips.map(|tips| self.pins_at(tips.plan)).transpose()?;
        Ok(PinList::new(shared.unwrap_or_default(), self.private_pins(id)))
    }

    /// Makes a `context` commit, which takes no version number.
    pub fn change_shared_pins(&self, id: &PlanId, changes: &[Pin]) -> Result<()> {
        let mut before = None;
        let after = self.repo.update(&plan_ref(id), |tip| {
            let tip = *before.insert(tip.ok_or_else(|| no_plan(id.as_str()))?);
            let present = self.pins_at(tip)?;
            let pins = changed(&present, changes);
            if pins == present {
                return Ok(Some(tip));
            }
            let tree = self.tree_with_pins(self.repo.read_commit(tip)?.tree, &pins)?;
            let message = &message::plain(&format!("{id}: context"), "context");
            self.repo
                .write_own_commit(&NewCommit {
                    tree,
                    parents: &[tip],
                    author: &self.repo.identity(),
                    time: now(),
                    message,
                })
                .map(Some)
        })?;
        if after != before
            && let Some(after) = after
        {
            self.index_tip(before, after);
        }
        Ok(())
    }

    pub fn private_pins(&self, id: &PlanId) -> Vec<Pin> {
        Pin::merge(parse(&std::fs::read(self.plan_dir(id).join(FILE)).unwrap_or_default()))
    }

    pub fn change_private_pins(&self, id: &PlanId, changes: &[Pin]) -> Result<()> {
        let _lock = self.repo.write_lock("private pins")?;
        let present = self.private_pins(id);
        let dir = self.plan_dir(id);
        let pins: Vec<Pin> = changed(&present, changes).into_iter().filter(|pin| !pin.removed).collect();
        let write = |text: String| disk::replace(&dir.join(FILE), text.as_bytes(), Outlives::PowerCut);
        if pins == present { Ok(()) } else { write(print(&pins)?).map_err(refused(&dir)) }
    }
}

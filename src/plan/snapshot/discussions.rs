//! Comments with their replies, and whether each is still owed an answer.

use super::Position;
use crate::plan::{Action, Actor, Comment, ObjectId, Plan, Version, VersionEvent, stored_id};
use jiff::Timestamp;
use rustc_hash::FxHashMap;

/// What stands in for a deleted comment while other people's replies keep its thread.
const DELETED: &str = "(deleted)";

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Reply {
    pub id: String,
    pub by: Actor,
    pub time: Timestamp,
    pub text: String,
}

/// One time that a thread asked for something: its comment, a person's reply, or a reopening.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Raised {
    /// The version that was under review.
    pub on: ObjectId,
    pub by: Actor,
    pub(super) position: Position,
}

/// Where a thread's request stands. What has happened to the words under it plays no part.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Request {
    /// It asks for nothing, as `looks-good` does.
    None,
    /// An agent owes it an answer.
    Waiting,
    /// An agent has replied since it was last raised.
    Answered,
    /// A person resolved it, or the agent that made it is satisfied.
    Closed,
}

/// A thread, apart from any text that it is shown on.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Discussion {
    pub id: String,
    /// The version that the comment was made on.
    pub on: ObjectId,
    pub comment: Comment,
    pub by: Actor,
    pub time: Timestamp,
    pub replies: Vec<Reply>,
    pub resolved_by: Option<Actor>,
    /// For a strike-out that an approval resolved: the version that was made by taking its words out.
    taken_out_in: Option<ObjectId>,
    /// Its comment was deleted, and only other people's replies are left.
    pub is_deleted: bool,
    pub request: Request,
    /// Oldest first. Empty if it asks for nothing.
    pub raised: Vec<Raised>,
    /// The versions under review when a person wrote in it.
    pub spoken_on: Vec<ObjectId>,
    /// The events that it is made of.
    pub(in crate::plan) positions: Vec<Position>,
}

impl Discussion {
    /// Whether the next revision still owes it something.
    pub fn is_waiting(&self) -> bool {
        self.request == Request::Waiting
    }

    pub fn is_answered(&self) -> bool {
        self.request == Request::Answered
    }

    /// A person resolved it, so it needs no second look. One that an agent resolved does.
    pub fn is_closed(&self) -> bool {
        self.resolved_by.as_ref().is_some_and(Actor::is_person)
    }

    /// Whether anyone but its author and their agents has replied.
    pub fn has_replies_from_others(&self) -> bool {
        self.replies.iter().any(|reply| reply.by.author != self.by.author)
    }

    /// The thread as it stands on `version`. A strike-out that an approval took out is resolved only in the text
    /// that lacks its words, and in versions made from that.
    pub fn as_on(&self, plan: &Plan, version: &Version) -> Discussion {
        let mut discussion = self.clone();
        if self.taken_out_in.is_some_and(|edited| version.commit != edited && !plan.descends_from(version, edited)) {
            discussion.resolved_by = None;
            discussion.request = if self.replies.is_empty() { Request::Waiting } else { Request::Answered };
        }
        discussion
    }

    /// Resolves the thread as it is now. `taken_out` is for a strike-out that an approval carried out.
    pub fn resolution(&self, taken_out: bool) -> Action {
        let replies = self.replies.iter().map(|reply| stored_id(&reply.id).to_owned());
        Action::Resolve { to: self.id.clone(), taken_out, after: Some(replies.collect()) }
    }

    /// Whether another person has a reply here that is not among those that `resolver` had `seen`.
    fn has_reply_unseen_by(&self, resolver: &Actor, seen: &[String]) -> bool {
        let mut others = self.replies.iter().filter(|reply| reply.by.is_person() && reply.by != *resolver);
        others.any(|reply| !seen.iter().any(|id| id == stored_id(&reply.id)))
    }

    fn raise(&mut self, position: Position, noted: &VersionEvent) {
        self.resolved_by = None;
        self.taken_out_in = None;
        if self.comment.asks_for_something() {
            self.request = Request::Waiting;
            self.raised.push(Raised { on: noted.on, by: noted.event.by.clone(), position });
        }
    }

    fn reply(&mut self, position: Position, noted: &VersionEvent, text: &str) {
        let event = &noted.event;
        self.replies.push(Reply { id: event.id.clone(), by: event.by.clone(), time: event.time, text: text.into() });
        if event.by.is_person() {
            self.spoken_on.push(noted.on);
            self.raise(position, noted);
        } else if self.is_waiting() {
            self.request = Request::Answered;
        }
    }

    /// An agent cannot dismiss someone else's request without answering it.
    fn resolve(&mut self, position: Position, by: &Actor, taken_out_in: Option<ObjectId>) {
        let may_close = by.is_person() || *by == self.by;
        if !may_close && (self.is_waiting() || self.is_closed()) {
            return;
        }
        self.resolved_by = Some(by.clone());
        self.taken_out_in = taken_out_in;
        if may_close && self.request != Request::None {
            self.request = Request::Closed;
        }
        // A reply that resolves the thread in the same breath asked for nothing.
        if self.raised.len() > 1 {
            self.raised.pop_if(|raised| raised.position + 1 == position && raised.by == *by);
        }
    }
}

/// What has become of a comment or a reply since it was written.
enum Amendment<'a> {
    Reworded(&'a str),
    Deleted,
}

#[derive(Default)]
struct Amendments<'a> {
    latest: FxHashMap<&'a str, Amendment<'a>>,
    positions: FxHashMap<&'a str, Vec<Position>>,
}

/// The rewordings and deletions that were made by someone who may, by the id of what they change.
fn amendments(plan: &Plan) -> Amendments<'_> {
    let authors: FxHashMap<&str, &Actor> =
        plan.events().iter().map(|noted| (noted.event.id.as_str(), &noted.event.by)).collect();
    let mut amendments = Amendments::default();
    for (position, noted) in plan.events().iter().enumerate() {
        let (to, amendment) = match &noted.event.action {
            Action::Reword { to, text } => (to.as_str(), Amendment::Reworded(text)),
            Action::Retract { to } => (to.as_str(), Amendment::Deleted),
            _ => continue,
        };
        let is_allowed = authors.get(to).is_some_and(|author| noted.event.by.may_change_words_of(author));
        if is_allowed && !matches!(amendments.latest.get(to), Some(Amendment::Deleted)) {
            amendments.latest.insert(to, amendment);
            amendments.positions.entry(to).or_default().push(position);
        }
    }
    amendments
}

impl Amendments<'_> {
    /// The words of the event `id` as they are now. None if it was deleted.
    fn words<'a>(&'a self, id: &str, written: &'a str) -> Option<&'a str> {
        match self.latest.get(id) {
            None => Some(written),
            Some(Amendment::Reworded(text)) => Some(text),
            Some(Amendment::Deleted) => None,
        }
    }

    fn was_deleted_after(&self, id: &str, position: Position) -> bool {
        matches!(self.latest.get(id), Some(Amendment::Deleted))
            && self.positions_for(id).last().is_some_and(|&deletion| deletion > position)
    }

    fn positions_for(&self, id: &str) -> &[Position] {
        self.positions.get(id).map_or(&[], Vec::as_slice)
    }
}

fn begin(position: Position, noted: &VersionEvent, comment: Comment) -> Discussion {
    let event = &noted.event;
    let mut discussion = Discussion {
        id: event.id.clone(),
        on: noted.on,
        comment,
        by: event.by.clone(),
        time: event.time,
        replies: Vec::new(),
        resolved_by: None,
        taken_out_in: None,
        is_deleted: false,
        request: Request::None,
        raised: Vec::new(),
        spoken_on: Vec::new(),
        positions: vec![position],
    };
    discussion.raise(position, noted);
    discussion
}

/// The thread of a deleted comment. It keeps its place in the text, and asks for nothing until someone replies.
fn begin_deleted(position: Position, noted: &VersionEvent, comment: &Comment) -> Discussion {
    let label = comment.label.clone().filter(|_| !comment.asks_for_something());
    let comment = Comment { text: DELETED.into(), label, instruction: None, ..comment.clone() };
    Discussion { is_deleted: true, request: Request::None, ..begin(position, noted, comment) }
}

/// A reviewing agent that approves has no more use for its own earlier findings.
fn close_findings(discussions: &mut [Discussion], position: Position, approval: &VersionEvent) {
    let reviewer = &approval.event.by;
    for discussion in discussions.iter_mut().filter(|discussion| discussion.on != approval.on) {
        let is_own = |raised: &Raised| raised.by == *reviewer && raised.position < position;
        if discussion.is_waiting() && discussion.raised.iter().all(is_own) {
            discussion.request = Request::Closed;
        }
    }
}

pub(super) fn replay(plan: &Plan) -> Vec<Discussion> {
    let amendments = amendments(plan);
    let mut discussions = Vec::new();
    let mut index_of: FxHashMap<&str, usize> = FxHashMap::default();
    // Comments come first, so that a reply is found however another clone's counters fell.
    for (position, noted) in plan.events().iter().enumerate() {
        let id = noted.event.id.as_str();
        if let Action::Comment(comment) = &noted.event.action {
            let mut discussion = match amendments.words(id, &comment.text) {
                Some(text) => begin(position, noted, Comment { text: text.into(), ..comment.clone() }),
                None => begin_deleted(position, noted, comment),
            };
            discussion.positions.extend(amendments.positions_for(id));
            index_of.insert(id, discussions.len());
            discussions.push(discussion);
        }
    }
    for (position, noted) in plan.events().iter().enumerate() {
        let event = &noted.event;
        if matches!(event.action, Action::Approve { .. }) && !event.by.is_person() {
            close_findings(&mut discussions, position, noted);
        }
        let Some(&index) = event.action.thread().and_then(|to| index_of.get(to)) else { continue };
        let discussion = &mut discussions[index];
        match &event.action {
            // The replies of a comment's author and their agents are deleted with it.
            Action::Reply { .. }
                if event.by.author == discussion.by.author
                    && amendments.was_deleted_after(&discussion.id, position) =>
            {
                continue;
            }
            Action::Reply { text, .. } => {
                let Some(text) = amendments.words(&event.id, text) else { continue };
                discussion.reply(position, noted, text);
                discussion.positions.extend(amendments.positions_for(&event.id));
            }
            Action::Resolve { after: Some(seen), .. } if discussion.has_reply_unseen_by(&event.by, seen) => continue,
            Action::Resolve { taken_out, .. } => discussion.resolve(position, &event.by, taken_out.then_some(noted.on)),
            Action::Reopen { .. } => discussion.raise(position, noted),
            _ => continue,
        }
        discussion.positions.push(position);
    }
    discussions.retain(|discussion| !discussion.is_deleted || discussion.has_replies_from_others());
    discussions
}

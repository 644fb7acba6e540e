// Generated from the Rust types. To update it: UPDATE_TYPES=1 cargo test --lib typescript

type ObjectId = string;

/**
 * First and last line, counted from 1.
 */
type LineRange = [number, number];

type ThreadState = "open" | "changed" | "outdated" | "resolved";

/**
 * In the order that a summary lists them.
 */
type ItemKind = "undone_edit" | "unanswered" | "strike_out" | "answered" | "note" | "pin" | "check";

type SummaryItem = { kind: ItemKind,
/**
 * One line that says what it is, whose, and where.
 */
heading: string,
/**
 * The words of the plan that it is about. These two are whole, and may have many lines.
 */
quote: string, text: string, };

type Summary = {
/**
 * The name of the version that an approval would be of. Edits and strike-outs make a new one.
 */
version: string,
/**
 * With none, approving takes one step.
 */
items: Array<SummaryItem>, };

/**
 * The view that a command's author had.
 */
type Seen = { version: ObjectId,
/**
 * A digest of the text on screen, which may hold edits.
 */
text: string,
/**
 * A digest of the approval summary, if they were shown it. An approval needs it.
 */
summary: string | null, };

/**
 * A part of a file, as it was on screen.
 */
type Extent = "file" | { "lines": LineRange } | { "bytes": { start: number, end: number, } };

/**
 * What a comment is about.
 */
type Anchor = { path?: string,
/**
 * Its side: for deleted words, the earlier version that `extent` is in.
 */
deleted_from: ObjectId | null, extent: Extent, };

/**
 * `to` is a comment's id, or the start of one. To reword or delete, it may also be a reply's.
 */
type Command = { "kind": "comment", text: string, label: string | null, anchor: Anchor | null, } | { "kind": "reply", to: string, text: string, resolve: boolean, } | { "kind": "resolve", to: string, } | { "kind": "reopen", to: string, } | { "kind": "reword", to: string, text: string, } | { "kind": "delete", to: string, } | { "kind": "edit", path?: string, extent: Extent, text: string, } | { "kind": "replace", path?: string, span: { start: number, end: number, }, text: string, } | { "kind": "revert" } | { "kind": "approve", text: string, } | { "kind": "withdraw" } | { "kind": "request_changes" } | { "kind": "hand_over" };

type EntryKind = "comment" | "reply" | "approve";

type FeedbackEntry = { kind: EntryKind, id: string,
/**
 * The version that was on screen, and the digest of its text.
 */
commit: ObjectId, digest: string, time: string,
/**
 * When its text was last changed.
 */
reworded?: string, text?: string, label?: string,
/**
 * Bytes of the text, or of the version `old` for words that were deleted from it.
 */
span?: [number, number], old?: ObjectId,
/**
 * The comment that it replies to.
 */
to?: string, };

type Feedback = { planx_feedback: number, plan_id: string, author: string, entries: Array<FeedbackEntry>,
/**
 * The ids of entries that the reader has taken back. An earlier file may have held them.
 */
removed: Array<string>, };

type Attributes = { class?: string, title?: string, href?: string, src?: string, alt?: string, start?: number, colspan?: number, "data-from"?: number, "data-to"?: number, "data-number"?: number, };

/**
 * Text; `[from, to]`, for those bytes of the plan; or `[tag, attributes, …children]`.
 */
type Content = string | Span | [string, Attributes, ...Content[]];

/**
 * Bytes of the plan's text.
 */
type Span = [number, number];

type ReplyView = { id: string, author: string, text: string,
/**
 * The words as they were typed, if the reader may reword or delete them.
 */
ownText: string | null, };

type ThreadView = { id: string, author: string,
/**
 * The name of the version that the comment was made on.
 */
version: string,
/**
 * It was made in the review of the version shown.
 */
current: boolean, state: ThreadState,
/**
 * A person has resolved it.
 */
closed: boolean, isUnanswered: boolean, strikesOut: boolean, label: string | null, text: string,
/**
 * The words as they were typed, if the reader may reword or delete them.
 */
ownText: string | null,
/**
 * None for a note on the whole plan.
 */
span: Span | null,
/**
 * The words that it was about, if they are no longer there.
 */
was: string | null, replies: Array<ReplyView>, };

type VersionName = { name: string, commit: ObjectId, };

type VersionEntry = { name: string, commit: ObjectId, about: string, };

type PlanView = { id: string,
/**
 * The versions that the page can open, oldest first.
 */
versions: Array<VersionEntry>, };

type LabelView = { name: string, instruction: string, };

type OutlineEntry = { text: string, level: number,
/**
 * The byte that the heading starts at.
 */
at: number, changes: number, comments: number, };

type View = { commit: ObjectId, name: string, title: string, state: string, approvals: Array<string>, base: ObjectId | null,
/**
 * The version that the deleted words are from.
 */
deletedFrom: ObjectId | null, changes: number, newer: VersionName | null, text: string, digest: string, isCode: boolean,
/**
 * None of the text may be folded away at first.
 */
isAllNew: boolean, nodes: Array<Content>,
/**
 * The unchanged runs that can be folded away.
 */
gaps: Array<Span>, outline: Array<OutlineEntry>, threads: Array<ThreadView>, notices: Array<string>,
/**
 * In an export, the ids of what has been imported, which may have come from this reader's feedback file.
 */
known: Array<string>,
/**
 * In an export, the versions before this one, which its reader may have commented on in an earlier export.
 */
earlier: Array<VersionName>, };

/**
 * The data in an exported file.
 */
type Exported = { plan: PlanView,
/**
 * Newest first.
 */
views: Array<View>, labels: Array<LabelView>, };

/**
 * What the viewer needs besides the text that a link already holds.
 */
type LinkPage = { view: View, labels: Array<LabelView>, };

/**
 * Which view the page asks for.
 */
type ViewQuery = { version?: string,
/**
 * A version, `none`, or nothing for the one that the user read last.
 */
base?: string,
/**
 * The digest of the text on screen, to be given that text again even if it has since been edited.
 */
held?: string, };

/**
 * The answer to the page's poll.
 */
type Pulse = {
/**
 * Counts up whenever there is something new to show.
 */
stamp: number,
/**
 * The agent that is waiting for a decision.
 */
waiting: string | null,
/**
 * Why there is nothing left to review.
 */
gone: string | null, };

/**
 * What only a page with a server has.
 */
type Live = { pulse: Pulse,
/**
 * The first decision ends the review.
 */
once: boolean, isEdited: boolean,
/**
 * The name of the version that an approval would be of.
 */
approvalName: string,
/**
 * How the text differs by now from the one that the page holds.
 */
textChanges: Array<string> | null, };

type PageState = { plan: PlanView, view: View, labels: Array<LabelView>, canWithdraw: boolean, live: Live | null, };

/**
 * The page has had this version in front of its reader.
 */
type Opened = { version: ObjectId, };

/**
 * What to show before an approval, and the view to approve with once it is shown.
 */
type SummaryAnswer = { summary: Summary, seen: Seen, };

type CommandRequest = {
/**
 * Made up by the page. A request that is sent again, with the same id, is answered again but not run again.
 */
id: string, seen: Seen, command: Command, };

/**
 * The digests of a text just before and just after a command.
 */
type TextDigests = { before: string, after: string, };

/**
 * A command that takes a decision to an agent.
 */
type Handoff = { label: string, line: string, };

type CommandAnswer = {
/**
 * The version to show next, and its name.
 */
commit: ObjectId, name: string,
/**
 * The comment or the reply that was written.
 */
id: string | null,
/**
 * None for a command that cannot change the text.
 */
text: TextDigests | null, notices: Array<string>, handoffs: Array<Handoff>,
/**
 * The agent that took the decision.
 */
sentTo: string | null,
/**
 * The server is about to stop.
 */
isOver: boolean, };

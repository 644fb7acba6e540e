// What the server, an exported file or a link gives the page.

/** Bytes of the plan's text. */
type Span = [number, number];
type Attributes = Record<string, string | number>;
type Content = string | Span | [string, Attributes, ...Content[]];

interface Thread {
  id: string;
  author: string;
  version: string;
  current: boolean;
  state: string;
  closed: boolean;
  label: string | null;
  text: string;
  span: Span | null;
  was: string | null;
  replies: { author: string; text: string }[];
}

interface View {
  commit: string;
  name: string;
  number: number;
  title: string;
  state: string;
  approvals: string[];
  base: string | null;
  changes: number;
  newer: { name: string; commit: string } | null;
  text: string;
  digest: string;
  isCode: boolean;
  nodes: Content[];
  gaps: Span[];
  outline: { text: string; level: number; at: number; changes: number; comments: number }[];
  threads: Thread[];
  notices: string[];
  edited?: boolean;
  isAllNew?: boolean;
  /** In an export, the ids of what it already shows, which may have come from this reader's feedback file. */
  known?: string[];
  deletedFrom?: string | null;
}

interface Plan {
  id: string;
  versions: { name: string; commit: string; about: string }[];
}

interface Label {
  name: string;
  instruction: string;
}

interface State {
  plan: Plan;
  view: View;
  labels: Label[];
  stamp?: number;
  waiting?: string | null;
  once?: boolean;
}

interface Exported {
  plan: Plan;
  views: View[];
  labels: Label[];
}

/** Some words of the version on screen, or with `old`, words that were deleted from that version. */
interface Subject {
  span: Span;
  old?: string | null;
  quote: string;
}

interface Deed {
  kind: "comment" | "reply" | "resolve" | "reopen" | "delete" | "edit" | "revert" | "approve" | "send";
  text?: string;
  label?: string;
  span?: Span;
  old?: string | null;
  to?: string;
}

interface Done {
  commit: string;
  name?: string;
  exits?: { label: string; line: string }[];
  sentTo?: string | null;
  over?: boolean;
  said?: string | null;
}

interface Backend {
  isLive: boolean;
  load(version?: string, base?: string): Promise<State>;
  act(view: View, deed: Deed): Promise<Done>;
}

/** Text being typed, with the version and the text that it is about. */
interface Draft {
  title: string;
  quote: string;
  deed: Deed;
  commit: string;
  digest: string;
  text: string;
}

/** What every part of the page is given. */
interface Page {
  state: State;
  backend: Backend;
  article: HTMLElement;
  /** Whether the changes are marked, and whether unchanged runs are left out. */
  shows: { diff: boolean; whole: boolean };
  open(version?: string, base?: string): Promise<void>;
  act(deed: Deed, on?: { commit: string; digest: string }): Promise<Done>;
  draw(): void;
  fail(error: unknown): void;
}

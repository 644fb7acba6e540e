// The page's own types. What it is given, and what it sends, is in types.d.ts.

/** Some words of the version on screen, or with `deletedFrom`, words that were deleted from that version. */
interface Subject {
  span: Span;
  deletedFrom: ObjectId | null;
  quote: string;
  /** The words as they are drawn, if they are plain words within one paragraph or cell. */
  words?: string;
  /** For any other selection, the Markdown that holds it whole. */
  source?: Span;
}

/** Where the page's data comes from, and where its commands go. */
interface Backend {
  load(query: ViewQuery): Promise<PageState>;
  run(request: CommandRequest): Promise<CommandAnswer>;
  /** Only with no server: what the reader has said, to be saved as a file. */
  feedback?: import("./offline.js").FeedbackStore;
}

type TextCommand = Extract<Command, { text: string }>;

/** Text being typed, with the view that it is about. */
interface Draft {
  id: string;
  /** The tab that last wrote it. */
  tab: string;
  title: string;
  quote: string;
  /** What saving it does. This holds the text that the box began with. */
  command: TextCommand;
  seen: Seen;
  text: string;
}

type Page = import("./page.js").Page;
type Child = Node | string | false | null | undefined;

/** What goes in and comes out. A result's properties are the keys of the program's `--json`. */

export type Role = "owner" | "admin" | "member";
export type Thumb = "up" | "down";

/** The author of a message. It comes from your program, never from the model. */
export interface Speaker {
  /** Your stable name for the person. Their memory is kept under it. */
  readonly id: string;
  /** An owner or admin may change the library, and a member may only use it. */
  readonly role: Role;
}

export interface OpenOptions {
  /** Read these in place of the default ones. A later one wins, and is written to. */
  folders?: readonly string[];
  /** A folder, a `postgres://` URL, or `":memory:"`. The default is the program's. */
  state?: string;
  /** A TOML file to read after the user's and the project's, or `false` to read none. */
  config?: string | false;
  /** What such a file would hold, such as `{ recall: { eagerness: "quiet" } }`. It wins. */
  settings?: Readonly<Record<string, unknown>>;
  /** Act as the agent of this name, which has its own skills and carry list. */
  agent?: string;
}

export interface SessionOptions {
  /** Asks a person about the model's changes. Without it, they wait as proposals. */
  consent?: Consent;
  /** Leave the speaker's memory out, since others can read along. */
  withholdMemory?: boolean;
}

/** The skills' part of the system prompt. */
export interface Prompt {
  text: string;
  /** An estimate of its length. */
  tokens: number;
  /** The skills that it does not name, for want of room. Recall still finds them. */
  omitted: string[];
  /** The skills that it names without a summary. */
  name_only: string[];
  /** The always-on skills whose bodies it holds. */
  always_on: string[];
  /** The always-on skills whose bodies did not fit. */
  demoted: string[];
}

/** Something that was worked around, such as a folder that could not be read. */
export interface Problem {
  code: string;
  severity: "warning" | "error";
  path: string;
  line: number | null;
  /** The cause. */
  message: string;
  /** The remedy. */
  help: string;
  /** The place, the cause and the remedy, on one line that is safe to print. */
  text: string;
}

/** What to add to one message. */
export interface Turn {
  /** Put it before the message, and keep it in the history. It is often empty. */
  context: string;
  /** The skills in it, whole or as pointers. */
  skills: string[];
  /** What is known of the speaker. Send it with this message, and do not keep it. */
  memory: string;
  problems: Problem[];
}

/** What to add to the messages of one request to the model. */
export interface Prepared {
  /** For each message, the text to put before it in this request. Most are empty. */
  additions: string[];
  /** The skills that were recalled just now, for new messages. */
  skills: string[];
  problems: Problem[];
}

/** The JSON Schema of a tool's arguments. */
export interface ObjectSchema {
  type: "object";
  [keyword: string]: unknown;
}

/** A tool's definition, as each provider has it. */
export interface ToolShapes {
  openai: {
    type: "function";
    function: { name: string; description: string; parameters: ObjectSchema; strict: true };
  };
  anthropic: { name: string; description: string; input_schema: ObjectSchema };
  gemini: { name: string; description: string; parameters: ObjectSchema };
  mcp: {
    name: string;
    description: string;
    inputSchema: ObjectSchema;
    annotations: Record<string, boolean>;
  };
}

export type ToolFormat = keyof ToolShapes;

/** A tool's answer to the model. */
export interface Reply {
  ok: boolean;
  /** Send it as the tool's result, also when `ok` is false: it tells the model how to recover. */
  content: string;
  /** The number of the proposal that the change waits as, if nobody has consented yet. */
  proposal: number | null;
  /** What to ask a person about that proposal. */
  question: Question | null;
}

/** A change that needs a person's yes. Its texts are safe to print. */
export interface Question {
  /** The number of the proposal that it waits as, for `Session.answer`. */
  proposal: number;
  /** The agent that asks, unless it is the default one. */
  agent: string | null;
  /** What the change does, such as `create deploy`. */
  summary: string;
  reason: string;
  /** What in it calls for a close look. */
  warnings: string[];
  /** The exact change and its place, as a unified diff. */
  diff: string;
}

/**
 * `true` applies a change, and nothing leaves it waiting. `false` refuses it, and so does
 * `{ reject: reason }`, whose reason goes back to the model.
 */
export type Decision = boolean | { reject: string } | null | undefined;

/** Asks a person about a change. */
export type Consent = (question: Question) => Decision | PromiseLike<Decision>;

/** The record of a thumb. */
export interface Feedback {
  id: number;
  kind: Thumb;
  session: string;
  /** Its note, redacted. */
  text: string;
  /** The skills that were in play. */
  skills: string[];
}

/** What came of a thumb. */
export interface Rated {
  feedback: Feedback[];
  /** For the model. After a thumbs down, send it as the next message. */
  context: string;
}

/** A message, and all the skills that it needs. That may be none. */
export interface Example {
  text: string;
  skills: readonly string[];
}

/** What came of teaching. */
export interface Taught {
  learned: number;
  /** How many examples had no text, or no known skill. */
  skipped: number;
  /** How many of the oldest lessons went to make room. */
  dropped: number;
  /** The names that are no skill's. */
  unknown: string[];
}

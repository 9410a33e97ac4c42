import { inspect } from "node:util";
import type { Bridge } from "./bridge.js";
import { SkillbookError } from "./error.js";
import type {
  Consent,
  Decision,
  Prepared,
  Prompt,
  Rated,
  Reply,
  Speaker,
  Thumb,
  ToolFormat,
  ToolShapes,
  Turn,
} from "./values.js";

interface TurnOptions {
  withhold_memory: boolean;
  is_from_model: boolean;
}

/**
 * One conversation, from `Skillbook.session`. It costs nothing to make.
 *
 * Call `prompt` once and `turn` for each message. Offer the model the `tools`, and pass its calls
 * to `call`.
 */
export class Session {
  /** Your name for the conversation. */
  readonly id: string;
  readonly #bridge: Bridge;
  readonly #consent: Consent | undefined;
  readonly #options: TurnOptions;

  constructor(bridge: Bridge, id: string, consent: Consent | undefined, options: TurnOptions) {
    this.id = id;
    this.#bridge = bridge;
    this.#consent = consent;
    this.#options = options;
  }

  /**
   * The conversation of a subagent that this one starts. Give each task an id of its own.
   *
   * A model writes its messages. So they teach nothing, get no memory, and cannot call a skill that
   * only a person may call.
   */
  async subagent(id: string): Promise<Session> {
    const options = { withhold_memory: true, is_from_model: true };
    return new Session(this.#bridge, `${this.id}/${checkedId(id)}`, this.#consent, options);
  }

  /**
   * The system prompt. Every call gives the same text, so that providers can cache it.
   *
   * Name the speaker if they have the conversation to themselves: a member's prompt does not
   * mention the writing tools.
   */
  prompt(speaker?: Speaker): Promise<Prompt> {
    return this.#ask("prompt", { speaker });
  }

  /** Recalls the skills that fit the message, and are new to this conversation. */
  async turn(speaker: Speaker, message: string): Promise<Turn> {
    const turn = await this.#ask<Turn>("turn", { speaker, message, options: this.#options });
    this.#bridge.report(turn.problems);
    return turn;
  }

  /**
   * Takes the place of `turn` and `compacted` where the history is not yours to change.
   *
   * Call it before every request to the model, with the text of each message that the user wrote,
   * and `null` for each of the others. A message gets one turn, and then the same context in every
   * request.
   */
  async prepare(speaker: Speaker, messages: readonly (string | null)[]): Promise<Prepared> {
    const parameters = { speaker, messages, options: this.#options };
    const prepared = await this.#ask<Prepared>("prepare", parameters);
    this.#bridge.report(prepared.problems);
    return prepared;
  }

  /** The tools that the speaker may call, as that provider defines them. The default is OpenAI. */
  tools<F extends ToolFormat = "openai">(speaker: Speaker, format?: F): Promise<ToolShapes[F][]> {
    return this.#ask("tools", { speaker, format: format ?? "openai" });
  }

  /**
   * Runs one of the model's calls, whose arguments may still be JSON text.
   *
   * The model's mistakes come back as a reply that is not `ok`. If the consent callback throws, so
   * does this, and the change waits as a proposal.
   */
  async call(speaker: Speaker, name: string, input: unknown = {}): Promise<Reply> {
    const reply = await this.#ask<Reply>("call", { speaker, name, arguments: input });
    if (!this.#consent || reply.proposal === null || reply.question === null) {
      return reply;
    }
    return this.answer(speaker, reply.proposal, await this.#consent(reply.question));
  }

  /** Gives a person's answer to a proposal, for a program that asks after the call. */
  answer(speaker: Speaker, proposal: number, decision: Decision): Promise<Reply> {
    return this.#ask("answer", { speaker, proposal, decision: decision ?? null });
  }

  /** Notes that you shortened or cleared the history, so skills may be given again. */
  async compacted(): Promise<void> {
    await this.#ask("compacted", {});
  }

  /** Notes what the agent answered, so that feedback on it shows what went wrong. */
  async answered(answer: string): Promise<void> {
    await this.#ask("answered", { answer });
  }

  /** Records a thumb on the latest answer. */
  rate(speaker: Speaker, thumb: Thumb, note = ""): Promise<Rated> {
    return this.#ask("rate", { speaker, thumb, note });
  }

  #ask<T>(request: string, parameters: object): Promise<T> {
    return this.#bridge.ask(request, { session: this.id, ...parameters });
  }
}

/** A framework's id may be missing, and strangers must not share the session `undefined`. */
export function checkedId(id: unknown): string {
  if (typeof id !== "string" || id === "") {
    const message = `a session's id must be text that is not empty, but is ${inspect(id)}`;
    throw new SkillbookError(message, "invalid-argument");
  }
  return id;
}

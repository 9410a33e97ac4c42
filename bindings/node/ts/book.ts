import { Bridge } from "./bridge.js";
import { SkillbookError } from "./error.js";
import { checkedId, Session } from "./session.js";
import type { Example, OpenOptions, SessionOptions, Speaker, Taught } from "./values.js";

/**
 * One agent's skills, and what is known of their use.
 *
 * Open one for the whole program. Each call sees the files as they are at that moment.
 */
export class Skillbook {
  readonly #bridge: Bridge;

  private constructor(bridge: Bridge) {
    this.#bridge = bridge;
  }

  /** Reads the configuration. No skill is read, and no database opened, until needed. */
  static async open(options: OpenOptions = {}): Promise<Skillbook> {
    const bridge = new Bridge(options);
    await bridge.ask("check");
    return new Skillbook(bridge);
  }

  /** The conversation that you call `id`, whether it is new or began in another process. */
  async session(id: string, options: SessionOptions = {}): Promise<Session> {
    const { consent, withholdMemory = false, ...others } = options;
    const [unknown] = Object.keys(others);
    if (unknown !== undefined) {
      const message = `unknown option \`${unknown}\`, expected \`consent\` or \`withholdMemory\``;
      throw new SkillbookError(message, "invalid-argument");
    }
    if (typeof withholdMemory !== "boolean") {
      throw new SkillbookError("`withholdMemory` must be true or false", "invalid-argument");
    }
    const ofTurns = { withhold_memory: withholdMemory, is_from_model: false };
    return new Session(this.#bridge, checkedId(id), consent, ofTurns);
  }

  /** Teaches recall, on the word of an owner or admin, which skills these messages need. */
  teach(speaker: Speaker, examples: readonly Example[]): Promise<Taught> {
    return this.#bridge.ask("teach", { speaker, examples });
  }

  /**
   * Does the first run of semantic recall, and gives how many skills it embedded.
   *
   * That downloads the model, and can take minutes. Until then, recall goes by words alone.
   */
  embed(): Promise<number> {
    return this.#bridge.ask("embed");
  }

  /** Closes the database. Nothing is lost without this, and a later call opens it again. */
  async close(): Promise<void> {
    await this.#bridge.ask("close");
  }
}

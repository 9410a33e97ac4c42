/**
 * Skills for an LLM agent: a lean prompt, the few skills that fit each message, and tools.
 *
 * ```ts
 * const book = await Skillbook.open({ folders: [".agents/skills"] });
 * const session = await book.session("chat-42");
 * const speaker: Speaker = { id: "u1", role: "owner" };
 *
 * (await session.prompt()).text; // once
 * (await session.turn(speaker, message)).context; // for each message
 * await session.call(speaker, "load_skill", { name: "deploy" }); // for each tool call
 * ```
 *
 * All work is done off the event loop. `skillbook/ai` does all this inside Vercel's AI SDK.
 *
 * @module
 */

export { Skillbook } from "./book.js";
export { SkillbookError } from "./error.js";
export type { Session } from "./session.js";
export type * from "./values.js";

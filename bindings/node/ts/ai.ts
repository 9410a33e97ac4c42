/**
 * Skills for Vercel's AI SDK.
 *
 * ```ts
 * await generateText({
 *   model: wrapLanguageModel({ model, middleware: skillbookMiddleware(session, speaker) }),
 *   tools: await skillbookTools(session, speaker),
 *   stopWhen: isStepCount(10),
 *   messages,
 * });
 * ```
 *
 * @module
 */

import { dynamicTool, jsonSchema, type LanguageModelMiddleware, type ToolSet } from "ai";
import type { Session, Speaker } from "./index.js";

type Transform = NonNullable<LanguageModelMiddleware["transformParams"]>;
type Message = Parameters<Transform>[0]["params"]["prompt"][number];

/**
 * Adds the prompt and each message's skills to every request to the model. Your own messages are
 * left as they are.
 */
export function skillbookMiddleware(session: Session, speaker: Speaker): LanguageModelMiddleware {
  return {
    specificationVersion: "v4",
    async transformParams({ params }) {
      const { text } = await session.prompt(speaker);
      const { additions } = await session.prepare(speaker, params.prompt.map(typedText));
      const messages = params.prompt.map((message, at) => withAddition(message, additions[at]));
      return { ...params, prompt: withInstructions(messages, text) };
    },
  };
}

/** The tools that the speaker may call. */
export async function skillbookTools(session: Session, speaker: Speaker): Promise<ToolSet> {
  const tools: ToolSet = {};
  for (const { name, description, input_schema } of await session.tools(speaker, "anthropic")) {
    tools[name] = dynamicTool({
      description,
      inputSchema: jsonSchema(input_schema),
      execute: async (input) => (await session.call(speaker, name, input)).content,
    });
  }
  return tools;
}

function typedText(message: Message): string | null {
  if (message.role !== "user") {
    return null;
  }
  return message.content.flatMap((part) => (part.type === "text" ? [part.text] : [])).join("\n");
}

function withAddition(message: Message, text: string | undefined): Message {
  if (!text || message.role !== "user") {
    return message;
  }
  return { ...message, content: [{ type: "text", text }, ...message.content] };
}

/** Puts them after the opening system messages, since some providers allow no later one. */
function withInstructions(messages: Message[], content: string): Message[] {
  if (!content) {
    return messages;
  }
  const firstOther = messages.findIndex((message) => message.role !== "system");
  const place = firstOther === -1 ? messages.length : firstOther;
  return messages.toSpliced(place, 0, { role: "system", content });
}

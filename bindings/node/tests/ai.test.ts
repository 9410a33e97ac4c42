import assert from "node:assert/strict";
import { test } from "node:test";
import { generateText, isStepCount, type ModelMessage, streamText, wrapLanguageModel } from "ai";
import { convertArrayToReadableStream, MockLanguageModelV4 } from "ai/test";
import type { Session } from "skillbook";
import { skillbookMiddleware, skillbookTools } from "skillbook/ai";
import { library, MINUTES_BODY, NEW_SKILL, OWNER, ROLL_BACK, ROLLBACK_BODY } from "./library.ts";

const usage = {
  inputTokens: { total: 1, noCache: 1, cacheRead: 0, cacheWrite: 0 },
  outputTokens: { total: 1, text: 1, reasoning: 0 },
};
const stop = { unified: "stop", raw: undefined } as const;
const DONE = {
  content: [{ type: "text" as const, text: "Done." }],
  finishReason: stop,
  usage,
  warnings: [],
};

function calls(toolName: string, input: object) {
  const call = { toolCallId: toolName, toolName, input: JSON.stringify(input) };
  const finishReason = { unified: "tool-calls", raw: undefined } as const;
  return { ...DONE, content: [{ type: "tool-call" as const, ...call }], finishReason };
}

/** As a server does for each request: nothing is kept from the last one but the messages. */
async function request(model: MockLanguageModelV4, session: Session, messages: ModelMessage[]) {
  return {
    model: wrapLanguageModel({ model, middleware: skillbookMiddleware(session, OWNER) }),
    tools: await skillbookTools(session, OWNER),
    stopWhen: isStepCount(10),
    instructions: "Be brief.",
    messages,
  };
}

function timesSent(requests: { prompt: unknown }[], text: string): number[] {
  return requests.map(({ prompt }) => JSON.stringify(prompt).split(text).length - 1);
}

test("a message recalls once, and its skill stays in sight", async (t) => {
  const { book, turns } = await library(t);
  const load = calls("load_skill", { name: "minutes" });
  const model = new MockLanguageModelV4({ doGenerate: [load, DONE, DONE] });
  const messages: ModelMessage[] = [{ role: "user", content: ROLL_BACK }];

  const first = await generateText(await request(model, await book.session("chat"), messages));
  assert.equal(turns(), 1);
  messages.push(...first.responseMessages, { role: "user", content: "the second" });
  await generateText(await request(model, await book.session("chat"), messages));
  assert.equal(turns(), 2);

  const requests = model.doGenerateCalls;
  assert.deepEqual(timesSent(requests, ROLLBACK_BODY), [1, 1, 1]);
  assert.deepEqual(timesSent(requests, MINUTES_BODY), [0, 1, 1]);
  assert.deepEqual(requests[2]?.prompt.slice(0, 3), requests[0]?.prompt);
  const [own, ours] = requests[0]?.prompt ?? [];
  assert.equal(own?.content, "Be brief.");
  assert.ok(ours?.role === "system" && ours.content.includes("minutes"));
  assert.deepEqual(messages[0], { role: "user", content: ROLL_BACK });
});

test("a streamed answer gets its skills, and a picture stays with its message", async (t) => {
  const { book } = await library(t);
  const stream = convertArrayToReadableStream([
    { type: "finish" as const, finishReason: stop, usage },
  ]);
  const model = new MockLanguageModelV4({ doStream: { stream } });
  const picture = { type: "file", data: new Uint8Array([1]), mediaType: "image/png" } as const;
  const message: ModelMessage = {
    role: "user",
    content: [{ type: "text", text: ROLL_BACK }, picture],
  };
  await streamText(await request(model, await book.session("chat"), [message])).consumeStream();
  assert.deepEqual(timesSent(model.doStreamCalls, ROLLBACK_BODY), [1]);
  assert.deepEqual(timesSent(model.doStreamCalls, "image/png"), [1]);
});

test("consent is asked, and a refusal reaches the model", async (t) => {
  const { book } = await library(t);
  const session = await book.session("chat", { consent: () => false });
  const model = new MockLanguageModelV4({ doGenerate: [calls("skill_create", NEW_SKILL), DONE] });
  await generateText(await request(model, session, [{ role: "user", content: "save that" }]));
  assert.deepEqual(timesSent(model.doGenerateCalls, "The owner refused"), [0, 1]);
});

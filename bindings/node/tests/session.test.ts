import assert from "node:assert/strict";
import { once } from "node:events";
import { mkdirSync, writeFileSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { join } from "node:path";
import { test } from "node:test";
import { Skillbook, SkillbookError, type Speaker } from "skillbook";
import { library, MEMBER, MINUTES_BODY, OWNER, ROLL_BACK, ROLLBACK_BODY } from "./library.ts";

test("a skill comes once until the history is compacted", async (t) => {
  const { skills } = await library(t);
  const book = await Skillbook.open({ folders: [skills], state: ":memory:", config: false });
  const session = await book.session("chat");
  const turns = await Promise.all(Array.from({ length: 8 }, () => session.turn(OWNER, ROLL_BACK)));
  assert.equal(turns.filter((turn) => turn.context.includes(ROLLBACK_BODY)).length, 1);
  await session.compacted();
  assert.deepEqual((await session.turn(OWNER, ROLL_BACK)).skills, ["rollback"]);
});

test("results have the keys and values of the program's", async (t) => {
  const { book, program } = await library(t);
  const session = await book.session("chat");
  const expected = { ...program("turn", "--session", "other", ROLL_BACK), problems: [] };
  assert.deepEqual(await session.turn(OWNER, ROLL_BACK), expected);
  assert.deepEqual(await session.prompt(), program("prompt", "--session", "chat"));
  assert.deepEqual(await session.tools(OWNER), program("tools"));
  assert.deepEqual(await session.tools(OWNER, "mcp"), program("tools", "--format", "mcp"));
});

test("a call takes an object or JSON text, and the model's mistakes are replies", async (t) => {
  const session = await (await library(t)).book.session("chat");
  for (const input of [{ name: "minutes" }, '{"name": "minutes"}']) {
    assert.ok((await session.call(OWNER, "load_skill", input)).content.includes(MINUTES_BODY));
  }
  for (const input of [{ name: "absent" }, '{"name": ', undefined]) {
    assert.equal((await session.call(OWNER, "load_skill", input)).ok, false);
  }
});

test("a subagent has its own record, and not the person's rights", async (t) => {
  const { book, skills } = await library(t);
  mkdirSync(join(skills, "wipe"));
  const wipe = "---\ndescription: Wipes\ndisable-model-invocation: true\n---\nDrop all tables.";
  writeFileSync(join(skills, "wipe", "SKILL.md"), wipe);
  const session = await book.session("chat");
  const subagent = await session.subagent("one");
  for (const each of [session, subagent]) {
    assert.deepEqual((await each.turn(OWNER, ROLL_BACK)).skills, ["rollback"]);
  }
  assert.deepEqual((await subagent.turn(OWNER, "/wipe")).skills, []);
  assert.deepEqual((await session.turn(OWNER, "/wipe")).skills, ["wipe"]);
});

test("memory is the speaker's own, and can be withheld", async (t) => {
  const { book } = await library(t);
  const session = await book.session("chat");
  await session.call(OWNER, "memory_add", { fact: "Prefers tabs", kind: "core" });
  assert.match((await session.turn(OWNER, "hello")).memory, /Prefers tabs/);
  assert.doesNotMatch((await session.turn(MEMBER, "hello")).memory, /Prefers tabs/);
  const shared = await book.session("chat", { withholdMemory: true });
  assert.equal((await shared.turn(OWNER, "hello")).memory, "");
  assert.deepEqual((await shared.prepare(OWNER, ["hello"])).additions, [""]);
});

test("a thumb is recorded with the answer", async (t) => {
  const { book, program } = await library(t);
  const session = await book.session("chat");
  await session.turn(OWNER, ROLL_BACK);
  await session.answered("I rebuilt it.");
  assert.match((await session.rate(OWNER, "down", "we never rebuild")).context, /never rebuild/);
  const [record] = program("feedback", "list").feedback;
  assert.deepEqual([record.kind, record.exchange.answer], ["down", "I rebuilt it."]);
});

test("teaching changes what is recalled", async (t) => {
  const { book } = await library(t);
  const text = "customers see a blank checkout page since lunch";
  assert.deepEqual((await (await book.session("before")).turn(OWNER, text)).skills, []);
  assert.equal((await book.teach(OWNER, [{ text, skills: ["rollback"] }])).learned, 1);
  assert.deepEqual((await (await book.session("after")).turn(OWNER, text)).skills, ["rollback"]);
});

test("a failure is a SkillbookError that names its cause", async (t) => {
  const { book } = await library(t);
  const session = await book.session("chat");
  const stranger = { id: "u1", role: "ownr" } as unknown as Speaker;
  const cases: [() => Promise<unknown>, string, RegExp][] = [
    [() => Skillbook.open({ settings: { recall: { limt: 1 } } }), "unknown-key", /recall\.limit/],
    [() => Skillbook.open({ folder: "a" } as object), "invalid-argument", /unknown field `folder`/],
    [() => book.session("a", { withhold_memory: true } as object), "invalid-argument", /withholdM/],
    [() => book.session(undefined as never), "invalid-argument", /session's id .* is undefined/],
    [() => session.subagent(""), "invalid-argument", /session's id/],
    [() => session.turn(stranger, "hello"), "invalid-argument", /speaker\.role/],
    [() => book.embed(), "semantic-off", /semantic recall is off/],
  ];
  for (const [attempt, code, message] of cases) {
    await assert.rejects(attempt, SkillbookError);
    await assert.rejects(attempt, { code, message });
  }
});

test("a message may end in half a character", async (t) => {
  const session = await (await library(t)).book.session("chat");
  assert.deepEqual((await session.turn(OWNER, `${ROLL_BACK} \ud83d`)).skills, ["rollback"]);
});

test("a missing folder is a problem, and one warning", async (t) => {
  const { home } = await library(t);
  const warn = t.mock.method(process, "emitWarning", () => {});
  const book = await Skillbook.open({ folders: [join(home, "absent")], state: ":memory:" });
  const session = await book.session("chat");
  await session.turn(OWNER, "hello");
  assert.match((await session.turn(OWNER, "hello")).problems[0]?.text ?? "", /absent/);
  assert.equal(warn.mock.callCount(), 1);
});

test("the event loop runs during a call", async (t) => {
  // Only the loop can give this answer, and the call waits for it.
  const fields = Buffer.from("SFATAL\0VFATAL\0CXX000\0Msaid by the loop\0\0");
  const refusal = Buffer.concat([Buffer.from([69, 0, 0, 0, 4 + fields.length]), fields]);
  const server = createServer((socket) => socket.once("data", () => socket.end(refusal)));
  t.after(() => server.close());
  await once(server.listen(0, "127.0.0.1"), "listening");

  const { port } = server.address() as AddressInfo;
  const book = await Skillbook.open({ state: `postgres://u@127.0.0.1:${port}/db?sslmode=disable` });
  await assert.rejects((await book.session("chat")).compacted(), /said by the loop/);
});

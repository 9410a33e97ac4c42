import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { type TestContext, test } from "node:test";
import type { Consent, Question } from "skillbook";
import { library, NEW_SKILL, OWNER } from "./library.ts";

async function asking(t: TestContext, consent: Consent) {
  const { book, skills, program } = await library(t);
  const session = await book.session("chat", { consent });
  return {
    session,
    create: () => session.call(OWNER, "skill_create", NEW_SKILL),
    isWritten: () => existsSync(join(skills, "release")),
    waiting: (): number => program("review").proposals.length,
  };
}

test("a yes applies the change that was shown", async (t) => {
  const questions: Question[] = [];
  const { create, isWritten } = await asking(t, async (question) => questions.push(question) > 0);
  assert.equal((await create()).content, "Done: create release.");
  assert.match(questions[0]?.diff ?? "", /\+Sign it\./);
  assert.ok(isWritten());
});

test("a no goes back to the model with its reason", async (t) => {
  const { create, isWritten, waiting } = await asking(t, () => ({ reject: "too vague" }));
  assert.match((await create()).content, /refused .* too vague/);
  assert.deepEqual([isWritten(), waiting()], [false, 0]);
});

test("with no answer it waits, and can be answered later", async (t) => {
  const { session, create, isWritten } = await asking(t, () => undefined);
  const { proposal } = await create();
  assert.ok(proposal !== null && !isWritten());
  await session.answer(OWNER, proposal, true);
  assert.ok(isWritten());
});

test("a callback that goes wrong approves nothing, and loses nothing", async (t) => {
  const wrong: unknown[] = [() => Promise.reject(new Error("offline")), () => "no", () => ({})];
  for (const consent of wrong) {
    const { create, isWritten, waiting } = await asking(t, consent as Consent);
    await assert.rejects(create);
    assert.deepEqual([isWritten(), waiting()], [false, 1]);
  }
});

import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { cpSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { Worker } from "node:worker_threads";
import { LAUNCHER, library, PACKAGE, ROLL_BACK } from "./library.ts";

/** CommonJS that recalls for one message, and never closes its library. */
function script(skills: string, state: string, report: string): string {
  const options = JSON.stringify({ folders: [skills], state, config: false });
  return `require("skillbook").Skillbook.open(${options})
    .then((book) => book.session("chat"))
    .then((session) => session.turn({ id: "u1", role: "owner" }, "${ROLL_BACK}"))
    .then((turn) => ${report}(turn.skills.join()))`;
}

test("it can be required, and does not keep the process alive", async (t) => {
  const { home, skills } = await library(t);
  const code = script(skills, join(home, "other"), "console.log");
  const done = spawnSync(process.execPath, ["--eval", code], { encoding: "utf8", timeout: 60_000 });
  assert.deepEqual([done.status, done.stdout], [0, "rollback\n"]);
});

test("it works in one worker thread after another", async (t) => {
  const { skills } = await library(t);
  const code = script(skills, ":memory:", 'require("node:worker_threads").parentPort.postMessage');
  for (let round = 0; round < 3; round++) {
    const worker = new Worker(code, { eval: true });
    const [[recalled], [status]] = await Promise.all([
      once(worker, "message"),
      once(worker, "exit"),
    ]);
    assert.deepEqual([recalled, status], ["rollback", 0]);
  }
});

test("the command passes on the program's input and status", async (t) => {
  const { skills } = await library(t);
  const options = ["--skills", skills, "--state", join(skills, "..", "other")];
  const run = (...words: string[]) =>
    spawnSync(process.execPath, [LAUNCHER, ...words, ...options], { input: ROLL_BACK });
  assert.match(run("recall", "-").stdout.toString(), /rollback/);
  assert.deepEqual([run("show", "absent").status, run("--absent").status], [1, 2]);
});

test("the program does not outlive the command", async (t) => {
  const { home, skills } = await library(t);
  const options = ["--skills", skills, "--state", join(home, "other")];
  const command = spawn(process.execPath, [LAUNCHER, "recall", "--batch", ...options]);
  command.stdin.write(`${JSON.stringify({ id: 1, text: ROLL_BACK })}\n`);
  await once(command.stdout, "data");
  command.kill("SIGTERM");
  // This comes only once nobody holds the command's output open.
  const [, signal] = await once(command, "close");
  assert.equal(signal, "SIGTERM");
});

test("without its platform's package, the command says what to install", async (t) => {
  const { home } = await library(t);
  cpSync(PACKAGE, join(home, "alone"), { recursive: true });
  const launcher = join(home, "alone", "dist", "launcher.js");
  const done = spawnSync(process.execPath, [launcher, "list"], { encoding: "utf8" });
  assert.equal(done.status, 1);
  assert.match(done.stderr, /^error: the package skillbook-.* is missing: .*; install skillbook-/);
});

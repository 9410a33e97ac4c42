/** A folder with two skills, and the installed program. */

import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import type { TestContext } from "node:test";
import { Skillbook, type Speaker } from "skillbook";

export const OWNER: Speaker = { id: "u1", role: "owner" };
export const MEMBER: Speaker = { id: "u2", role: "member" };

export const ROLL_BACK = "roll back the broken deploy";
export const ROLLBACK_BODY = "Redeploy the last good image.";
export const MINUTES_BODY = "List decisions first.";
export const NEW_SKILL = { name: "release", description: "Use when tagging", body: "Sign it." };

export const PACKAGE = dirname(createRequire(import.meta.url).resolve("skillbook/package.json"));
export const LAUNCHER = join(PACKAGE, "dist", "launcher.js");

const SKILLS = [
  ["rollback", "Use to roll back a broken deploy", ROLLBACK_BODY],
  ["minutes", "Use to write the minutes of a meeting", MINUTES_BODY],
] as const;

export async function library(test: TestContext) {
  const home = mkdtempSync(join(tmpdir(), "skillbook-"));
  const skills = join(home, "library");
  const state = join(home, "state");
  for (const [name, description, body] of SKILLS) {
    mkdirSync(join(skills, name), { recursive: true });
    writeFileSync(join(skills, name, "SKILL.md"), `---\ndescription: ${description}\n---\n${body}`);
  }
  const book = await Skillbook.open({ folders: [skills], state, config: false });
  test.after(async () => {
    await book.close();
    rmSync(home, { recursive: true });
  });

  /** Runs `skillbook` on the same skills and state, and gives its JSON. */
  function program(...words: string[]) {
    const options = ["--skills", skills, "--state", state, "--json"];
    const env = { ...process.env, XDG_CONFIG_HOME: home };
    const output = execFileSync(process.execPath, [LAUNCHER, ...words, ...options], { env });
    return JSON.parse(output.toString());
  }

  return { home, skills, book, program, turns: (): number => program("log").turns.length };
}

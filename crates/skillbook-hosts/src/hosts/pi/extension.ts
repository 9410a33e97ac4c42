// Written by `skillbook setup pi`, which replaces this file. `--remove` deletes it.
// It passes pi's events to `skillbook hook`, and adds the answer to the message.

import { spawn } from "node:child_process";
import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";

const SETUP = { command: ["skillbook", "hook", "--host", "pi"], lean: false };

/** The hook's own deadline comes first. */
const TIMEOUT_MS = 10_000;

interface Answer {
  hookSpecificOutput?: { additionalContext: string };
  systemMessage?: string;
}

/** Runs the hook, and gives its text for the model. Whatever goes wrong, the message goes on. */
async function ask(context: ExtensionContext, name: string, details = {}): Promise<string> {
  try {
    const session = context.sessionManager.getSessionId();
    const event = { hook_event_name: name, session_id: session, cwd: context.cwd, ...details };
    const [program = "", ...args] = SETUP.command;
    const env = { ...process.env, SKILLBOOK_PI_TRUSTED: String(context.isProjectTrusted()) };
    const hook = spawn(program, args, {
      env,
      stdio: ["pipe", "pipe", "ignore"],
      timeout: TIMEOUT_MS,
      windowsHide: true,
    });
    hook.on("error", () => {});
    hook.stdin.on("error", () => {});
    hook.stdin.end(JSON.stringify(event));
    let output = "";
    for await (const chunk of hook.stdout.setEncoding("utf8")) {
      output += chunk;
    }
    const answer: Answer = JSON.parse(output);
    if (answer.systemMessage && context.hasUI) {
      context.ui.notify(answer.systemMessage);
    }
    return answer.hookSpecificOutput?.additionalContext ?? "";
  } catch {
    return "";
  }
}

export default function skillbook(pi: ExtensionAPI): void {
  let hasBegun = false;

  pi.on("session_start", () => {
    hasBegun = false;
  });

  pi.on("before_agent_start", async (event, context) => {
    if (SETUP.lean) {
      // Skillbook does not read pi's packages, so it could not recall their skills.
      const options = event.systemPromptOptions;
      options.skills = options.skills.filter((skill) => skill.sourceInfo.origin === "package");
    }
    if (event.messageType === "custom") {
      return undefined;
    }
    const opening = hasBegun ? "" : await ask(context, "SessionStart");
    hasBegun = true;
    const recalled = await ask(context, "UserPromptSubmit", { prompt: event.prompt });
    const content = `${opening}\n\n${recalled}`.trim();
    return content ? { message: { customType: "skillbook", content, display: false } } : undefined;
  });

  pi.on("tool_result", async ({ toolName, input, content, isError }, context) => {
    const mayReadSkill = /\.md\b/i.test(String(input.path ?? input.command));
    if (isError || !mayReadSkill || !["read", "bash"].includes(toolName)) {
      return undefined;
    }
    const text = await ask(context, "PostToolUse", { tool_name: toolName, tool_input: input });
    return text ? { content: [...content, { type: "text", text }] } : undefined;
  });

  // Another branch of the session need not hold what this one was given.
  pi.on("session_tree", async (_, context) => {
    await ask(context, "PostCompact");
  });

  pi.on("session_compact", async (_, context) => {
    await ask(context, "PostCompact");
  });
}

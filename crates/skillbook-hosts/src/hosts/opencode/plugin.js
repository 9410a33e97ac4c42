// Written by `skillbook setup opencode`, which replaces this file. `--remove` deletes it.
// It passes OpenCode's events to `skillbook hook`, and adds the answer to the message.

import { spawn } from "node:child_process";

/** @type {{command: string[], lean: boolean}} */
const SETUP = { command: ["skillbook", "hook", "--host", "opencode"], lean: false };

/** The hook's own deadline comes first. */
const TIMEOUT_MS = 10_000;
/** OpenCode does not find a skill that is written after this. */
const STARTED = String(Date.now());
const LISTING = /^<available_skills>\n {2}<skill>[\s\S]*?^ {2}<\/skill>\n<\/available_skills>/m;
const BUILT_IN = /<name>([^<]*)<\/name>(?:(?!<name>)[\s\S])*?<location>&lt;built-in&gt;/g;

/** @typedef {{hookSpecificOutput?: {additionalContext: string}, systemMessage?: string}} Answer */

/**
 * Runs the hook. Whatever goes wrong, the answer is empty and the message goes on.
 * @param {object} event
 * @param {string} [agent] whose permissions hold
 * @returns {Promise<Answer>}
 */
async function ask(event, agent = "") {
  try {
    const [program = "", ...args] = SETUP.command;
    const env = {
      ...process.env,
      SKILLBOOK_OPENCODE_AGENT: agent,
      SKILLBOOK_OPENCODE_STARTED: STARTED,
    };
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
    return JSON.parse(output) ?? {};
  } catch {
    return {};
  }
}

/**
 * What stands for the listing. Skillbook cannot recall OpenCode's built-in skills, so they stay.
 * @param {string} listing
 */
function withoutDescriptions(listing) {
  const names = [...listing.matchAll(BUILT_IN)].map(([, name]) => name).join(", ");
  return `Skills are named as they become relevant, and load by name. Built in: ${names}.`;
}

/** @type {import("@opencode-ai/plugin").Plugin} */
export const Skillbook = async ({ client, directory }) => {
  /** The sessions that have had a message in this process. @type {Set<string>} */
  const begun = new Set();
  /** The session that started each subagent's. @type {Map<string, string>} */
  const parents = new Map();

  /**
   * @param {string} name
   * @param {string} session
   */
  function eventOf(name, session) {
    const parent = parents.get(session);
    const ids = parent ? { session_id: parent, agent_id: session } : { session_id: session };
    return { hook_event_name: name, cwd: directory, ...ids };
  }

  return {
    async event({ event }) {
      if (event.type === "session.created" || event.type === "session.updated") {
        const { id, parentID } = event.properties.info;
        if (parentID) {
          parents.set(id, parentID);
        }
      }
    },

    async "chat.message"({ sessionID }, { message, parts }) {
      const answers = [];
      if (!begun.has(sessionID)) {
        begun.add(sessionID);
        const start = parents.has(sessionID) ? "SubagentStart" : "SessionStart";
        answers.push(await ask(eventOf(start, sessionID), message.agent));
      }
      const typed = parts.flatMap((part) =>
        part.type === "text" && !part.synthetic ? [part.text] : [],
      );
      const submitted = { ...eventOf("UserPromptSubmit", sessionID), prompt: typed.join("\n") };
      answers.push(await ask(submitted, message.agent));

      for (const { hookSpecificOutput, systemMessage } of answers) {
        if (hookSpecificOutput) {
          // Parts are sorted by their ids, and one without an id fails the turn.
          const id = `${parts.at(-1)?.id ?? `prt_${message.id}`}s`;
          const text = hookSpecificOutput.additionalContext;
          parts.push({ id, sessionID, messageID: message.id, type: "text", text, synthetic: true });
        }
        if (systemMessage) {
          const toast = client.tui.showToast({ body: { message: systemMessage, variant: "info" } });
          toast.catch(() => {});
        }
      }
    },

    async "tool.execute.after"({ tool, sessionID, args }, result) {
      if (tool === "skill" || /\.md\b/i.test(args?.filePath ?? args?.command ?? "")) {
        const used = { ...eventOf("PostToolUse", sessionID), tool_name: tool, tool_input: args };
        const { hookSpecificOutput } = await ask(used);
        if (hookSpecificOutput) {
          result.output += `\n\n${hookSpecificOutput.additionalContext}`;
        }
      }
    },

    // OpenCode waits for this handler, and not for those of the event `session.compacted`.
    async "experimental.session.compacting"({ sessionID }) {
      await ask(eventOf("PreCompact", sessionID));
    },

    async "experimental.chat.system.transform"(_, { system }) {
      if (SETUP.lean) {
        for (const [index, text] of system.entries()) {
          system[index] = text.replace(LISTING, withoutDescriptions);
        }
      }
    },
  };
};

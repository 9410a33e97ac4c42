// Drives `skillbook mcp` with the official SDK. Usage: node client.mjs PROGRAM legacy|REVISION
import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";

const [program, revision] = process.argv.slice(2);
const isLegacy = revision === "legacy";
const client = new Client(
  { name: "verify", version: "1" },
  {
    capabilities: { elicitation: { form: {} } },
    versionNegotiation: { mode: isLegacy ? "legacy" : { pin: revision } },
  },
);

/** @type {"accept" | "cancel"} */
let action = "accept";
client.setRequestHandler("elicitation/create", ({ params }) => {
  assert.match(params.message, /\+Sign the tag/);
  return action === "accept" ? { action, content: { approve: true } } : { action };
});
/** @type {Promise<unknown>} */
const announced = new Promise((resolve) => {
  client.setNotificationHandler("notifications/prompts/list_changed", resolve);
});

/** @type {(name: string, args: object) => Promise<string>} */
const call = async (name, args) => (await client.callTool({ name, arguments: args })).content[0].text;
/** @type {(name: string) => Promise<string>} */
const create = (name) =>
  call("skill_create", { name, description: `Use when asked for ${name}`, body: "Sign the tag." });

const transport = new StdioClientTransport({ command: program, args: ["mcp"] });
await client.connect(transport);
assert.equal(client.getNegotiatedProtocolVersion() === revision, !isLegacy);
if (!isLegacy) await client.listen({ promptsListChanged: true });

const { tools } = await client.listTools();
assert.equal(tools.find((tool) => tool.name === "load_skill").annotations.readOnlyHint, true);
assert.match(await call("load_skill", { name: "rollback" }), /Promote the last good tag/);
const prompt = await client.getPrompt({ name: "rollback" });
assert.match(prompt.messages[0].content.text, /Promote the last good tag/);
const { uri } = (await client.listResources()).resources.find(({ name }) => name === "rollback");
assert.match((await client.readResource({ uri })).contents[0].text, /Promote the last good tag/);

// The skills extension: what a manifest promises is what a read gives.
assert.ok(client.getServerCapabilities().extensions["io.modelcontextprotocol/skills"]);
/** A Standard Schema that takes any result, for methods that the client has no types for. */
const anything = { "~standard": { version: 1, vendor: "verify", validate: (value) => ({ value }) } };
const { skills } = await client.request({ method: "skills/list", params: {} }, anything);
const { skill } = await client.request({ method: "skills/get", params: { uri } }, anything);
assert.deepEqual(skills.find(({ frontmatter }) => frontmatter.name === "rollback"), skill);
const { text } = (await client.readResource({ uri })).contents[0];
const digest = `sha256:${createHash("sha256").update(text).digest("hex")}`;
assert.deepEqual(skill.resources, [{ uri, digest, size: Buffer.byteLength(text) }]);

assert.match(await create("release"), /^Done/);
assert.ok(existsSync(".agents/skills/release/SKILL.md"));
await announced;
assert.ok((await client.listPrompts()).prompts.some(({ name }) => name === "release"));
action = "cancel";
assert.match(await create("unanswered"), /proposal/);
assert.ok(!existsSync(".agents/skills/unanswered"));

await transport.send("not a request");
await transport.send({ jsonrpc: "2.0", id: "bad", method: "tools/call", params: { name: 5 } });
assert.match(await call("load_skill", { name: "release" }), /Sign the tag/);
await client.close();

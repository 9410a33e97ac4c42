//! `mcp`, spoken to line by line in both generations of the protocol.

mod compact;
mod extension;

use std::{
    io::{BufRead, BufReader, Write},
    process::{Child, Stdio},
    sync::mpsc::{self, Receiver},
    thread,
    time::Duration,
};

use serde_json::{Value, json};

use crate::sandbox::{Sandbox, each};

pub(crate) const OLD: &str = "2025-06-18";
const NEW: &str = "2026-07-28";

pub(crate) struct Client {
    server: Child,
    lines: Receiver<Value>,
    /// What each request carries in the newer revision.
    meta: Option<Value>,
    /// What the user says to a form.
    answer: Value,
    greeting: Value,
}

impl Client {
    /// It can show forms if it has an `answer`.
    pub(crate) fn start(
        sandbox: &Sandbox,
        options: &[&str],
        revision: &str,
        answer: Value,
    ) -> Self {
        Self::called("test", sandbox, options, revision, answer)
    }

    fn called(
        name: &str,
        sandbox: &Sandbox,
        options: &[&str],
        revision: &str,
        answer: Value,
    ) -> Self {
        let mut command = sandbox.command(&[&["mcp"], options].concat());
        let mut server = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let (sender, lines) = mpsc::channel();
        let output = BufReader::new(server.stdout.take().unwrap()).lines();
        thread::spawn(move || {
            output
                .map(|line| serde_json::from_str(&line.unwrap()).unwrap())
                .try_for_each(|line| sender.send(line))
        });
        let capabilities = if answer.is_null() { json!({}) } else { json!({"elicitation": {}}) };
        let info = json!({"name": name, "version": "1"});
        let meta = (revision == NEW).then(|| {
            json!({
                "io.modelcontextprotocol/protocolVersion": NEW,
                "io.modelcontextprotocol/clientInfo": info,
                "io.modelcontextprotocol/clientCapabilities": capabilities,
            })
        });
        let mut client = Self { server, lines, meta, answer, greeting: Value::Null };
        if revision == NEW {
            client.greeting = client.request("server/discover", json!({}));
        } else {
            let hello = json!({"protocolVersion": revision, "capabilities": capabilities, "clientInfo": info});
            client.greeting = client.request("initialize", hello);
            client
                .send(json!({"jsonrpc": "2.0", "method": "notifications/initialized"}).to_string());
        }
        client
    }

    fn send(&mut self, line: impl AsRef<[u8]>) {
        self.server.stdin.as_mut().unwrap().write_all(&[line.as_ref(), b"\n"].concat()).unwrap();
    }

    fn next(&self) -> Value {
        self.lines.recv_timeout(Duration::from_secs(120)).unwrap()
    }

    /// The result, or else the whole error message.
    pub(crate) fn request(&mut self, method: &str, mut params: Value) -> Value {
        self.meta.iter().for_each(|meta| params["_meta"] = meta.clone());
        let id = json!(format!("{method} {}", params["cursor"]));
        self.send(
            json!({"jsonrpc": "2.0", "id": id, "method": method, "params": params}).to_string(),
        );
        loop {
            let message = self.next();
            if message["method"] == "elicitation/create" {
                assert!(
                    message["params"]["message"].as_str().unwrap().contains("+Ship from a tag")
                );
                self.send(
                    json!({"jsonrpc": "2.0", "id": message["id"], "result": self.answer})
                        .to_string(),
                );
            } else if message["id"] == id {
                return message.get("result").unwrap_or(&message).clone();
            } else if message["method"] == "notifications/subscriptions/acknowledged" {
                return message;
            }
        }
    }

    fn call(&mut self, tool: &str, arguments: Value) -> String {
        let mut call = json!({"name": tool, "arguments": arguments});
        let mut result = self.request("tools/call", call.clone());
        if result["resultType"] == "input_required" {
            call["requestState"] = result["requestState"].clone();
            call["inputResponses"] = json!({"consent": self.answer});
            result = self.request("tools/call", call);
        }
        result["content"][0]["text"].as_str().unwrap_or_else(|| panic!("{result}")).to_owned()
    }

    fn names(&mut self, kind: &str) -> Vec<String> {
        let (mut names, mut params) = (Vec::new(), json!({}));
        loop {
            let page = self.request(&format!("{kind}/list"), params);
            assert!(page[kind].as_array().unwrap().len() <= 500);
            names.extend(each(&page[kind], "name").into_iter().map(str::to_owned));
            let Some(cursor) = page.get("nextCursor") else { return names };
            params = json!({"cursor": cursor});
        }
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        let _ = self.server.kill();
        let _ = self.server.wait();
    }
}

fn new_skill() -> Value {
    json!({"name": "deploy", "description": "Use when shipping a release", "body": "Ship from a tag."})
}

#[test]
fn tools_are_annotated_and_memory_is_offered_only_when_asked_for() {
    let sandbox = Sandbox::new();
    for revision in ["2024-11-05", OLD, NEW] {
        let mut client = Client::start(&sandbox, &[], revision, Value::Null);
        let tools = client.request("tools/list", json!({}))["tools"].clone();
        let hints = |name: &str| {
            tools.as_array().unwrap().iter().find(|t| t["name"] == name).unwrap()["annotations"]
                .clone()
        };
        assert_eq!(hints("load_skill")["readOnlyHint"], true);
        assert_eq!(hints("skill_delete")["destructiveHint"], true);
        assert!(!each(&tools, "name").contains(&"memory_add"));
    }
    let mut client = Client::start(&sandbox, &["--memory"], OLD, Value::Null);
    assert!(client.names("tools").contains(&"memory_add".into()));
    insta::assert_snapshot!(client.greeting["instructions"].as_str().unwrap());

    let member = Client::start(&sandbox, &["--role", "member"], NEW, Value::Null);
    assert!(!member.greeting["instructions"].as_str().unwrap().contains("skill_create"));
}

#[test]
fn a_change_follows_the_users_answer_or_waits() {
    for revision in [OLD, NEW] {
        for (answer, said, is_written, waiting) in [
            (json!({"action": "accept", "content": {"approve": true}}), "Done", true, 0),
            (
                json!({"action": "accept", "content": {"approve": false, "reason": "too thin"}}),
                "too thin",
                false,
                0,
            ),
            (json!({"action": "decline"}), "refused", false, 0),
            (json!({"action": "cancel"}), "proposal", false, 1),
            (Value::Null, "proposal", false, 1),
        ] {
            let sandbox = Sandbox::new();
            let reply = Client::start(&sandbox, &[], revision, answer.clone())
                .call("skill_create", new_skill());
            assert!(reply.contains(said), "{revision} {answer}: {reply}");
            assert_eq!(sandbox.path("project/.agents/skills/deploy/SKILL.md").exists(), is_written);
            assert_eq!(sandbox.json(&["review"])["proposals"].as_array().unwrap().len(), waiting);
        }
    }
}

#[test]
fn an_answer_to_a_question_that_was_never_put_approves_nothing() {
    let sandbox = Sandbox::new();
    let id = sandbox.json(&["call", "skill_create", &new_skill().to_string()])["proposal"].clone();
    let answers = json!({"consent": {"action": "accept"}});
    let call = json!({"name": "skill_list", "requestState": format!("proposal-{id}"), "inputResponses": answers});
    Client::start(&sandbox, &[], NEW, Value::Null).request("tools/call", call);
    assert_eq!(sandbox.json(&["review"])["proposals"][0]["id"], id);
}

#[test]
fn skills_are_prompts_and_resources() {
    let sandbox = Sandbox::new();
    sandbox.skill("My deploy", "Use when shipping", "Ship $ARGUMENTS.");
    sandbox.write("project/.agents/skills/My deploy/assets/logo.bin", [0, 1, 2]);
    let mut client = Client::start(&sandbox, &[], NEW, Value::Null);
    let prompt = client
        .request("prompts/get", json!({"name": "My deploy", "arguments": {"arguments": "v2"}}));
    assert_eq!(prompt["messages"][0]["content"]["text"], "Ship v2.");

    let uri = client.request("resources/list", json!({}))["resources"][0]["uri"].clone();
    assert_eq!(uri, "skill://My%20deploy/SKILL.md");
    let mut read = |uri: Value| client.request("resources/read", json!({"uri": uri}));
    assert!(read(uri)["contents"][0]["text"].as_str().unwrap().contains("Ship $ARGUMENTS."));
    assert_eq!(read(json!("skill://My%20deploy/assets/logo.bin"))["contents"][0]["blob"], "AAEC");
    let outside = read(json!("skill://My%20deploy/%2E%2E/x"));
    assert!(outside["error"]["message"].as_str().unwrap().contains("outside"), "{outside}");
    assert_eq!(sandbox.json(&["show", "My deploy"])["uses"], 2);
}

#[test]
fn a_skill_for_users_only_is_a_prompt_and_nothing_else() {
    let sandbox = Sandbox::new();
    sandbox.skill("wipe", "Use to wipe the database", "Drop it all.");
    sandbox.write(
        "home/.claude/settings.json",
        r#"{"skillOverrides": {"wipe": "user-invocable-only"}}"#,
    );
    let mut client = Client::start(&sandbox, &["--host", "claude"], OLD, Value::Null);
    assert!(client.names("prompts").contains(&"wipe".into()));
    assert!(!client.names("resources").contains(&"wipe".into()));
    assert!(client.request("resources/read", json!({"uri": "skill://wipe"}))["error"].is_object());
    assert!(client.call("load_skill", json!({"name": "wipe"})).contains("Only a person"));
    assert!(!client.call("skill_list", json!({})).contains("wipe"));
}

#[test]
fn long_lists_come_in_pages() {
    let sandbox = Sandbox::new();
    for number in 0..1100 {
        sandbox.write(&format!("project/skills/n{number}.md"), "Count.");
    }
    let mut client = Client::start(&sandbox, &[], OLD, Value::Null);
    let listed = sandbox.json(&["list"]);
    assert_eq!(client.names("prompts"), each(&listed["skills"], "name"));
    assert_eq!(client.names("resources"), each(&listed["skills"], "name"));
}

#[test]
fn a_new_file_is_announced() {
    for revision in [OLD, NEW] {
        let sandbox = Sandbox::new();
        let mut client = Client::start(&sandbox, &[], revision, Value::Null);
        if revision == NEW {
            client.request(
                "subscriptions/listen",
                json!({"notifications": {"promptsListChanged": true}}),
            );
        }
        client.names("prompts");
        sandbox.skill("deploy", "Use when shipping", "Ship.");
        assert_eq!(client.next()["method"], "notifications/prompts/list_changed");
        assert!(client.names("prompts").contains(&"deploy".into()));
    }
}

#[test]
fn malformed_lines_are_survived_and_the_end_of_input_is_a_clean_exit() {
    let sandbox = Sandbox::new();
    let mut client = Client::start(&sandbox, &[], OLD, Value::Null);
    for line in [
        &b"not json"[..],
        b"\xff\xfe",
        b"[]",
        b"{}",
        br#"{"jsonrpc":"2.0","id":7,"method":5}"#,
        &[b'['; 100_000],
    ] {
        client.send(line);
    }
    assert_eq!(client.request("no/such", json!({}))["error"]["code"], -32601);
    assert!(client.call("load_skill", json!({"name": 5})).contains("Invalid arguments"));
    assert!(
        client
            .call("load_skill", json!({"name": "writing-skills"}))
            .contains("Skill writing-skills")
    );
    drop(client.server.stdin.take());
    assert!(client.server.wait().unwrap().success());
    assert_eq!(sandbox.run(&["mcp"]).code, 0);
}

#[test]
fn a_request_that_cannot_be_served_gets_the_protocols_error() {
    let sandbox = Sandbox::new();
    let mut client = Client::start(&sandbox, &["--role", "member"], OLD, Value::Null);
    assert_eq!(client.request("tools/call", json!({"name": "nothing"}))["error"]["code"], -32602);
    assert!(client.call("skill_create", new_skill()).contains("Only an owner"));
    for list in ["tools/list", "prompts/list", "resources/list", "resources/templates/list"] {
        assert_eq!(client.request(list, json!({"cursor": "zzz"}))["error"]["code"], -32602);
    }
    let huge = json!({"name": "skill_search", "arguments": {"query": "a".repeat(17 << 20)}});
    let error = client.request("tools/call", huge)["error"].clone();
    assert!(error["message"].as_str().unwrap().contains("16 MiB"), "{error}");
}

#[test]
fn a_long_skill_comes_in_pages_of_the_hosts_size() {
    let sandbox = Sandbox::new();
    sandbox.skill("guide", "Use when unsure", &"Check the gauge, and log it.\n".repeat(2000));
    for (options, most, ending) in [
        (&[][..], 60_000, "and log it."),
        (&["--host", "claude"], 45_000, "[Page 1 of 2."),
        (&["--host", "codex"], 10_000, "[Page 1 of 7."),
    ] {
        let mut client = Client::start(&sandbox, options, OLD, Value::Null);
        let text = client.call("load_skill", json!({"name": "guide"}));
        assert!(text.len() <= most && text.lines().last().unwrap().contains(ending), "{options:?}");
    }
}

#[test]
fn a_skills_files_keep_their_bytes_and_open_once_a_person_has_called_it() {
    let sandbox = Sandbox::new();
    let text = "---\r\ndescription: File it\r\ndisable-model-invocation: true\r\n---\r\nFile.\r\n";
    sandbox.write("project/skills/tax/SKILL.md", text).write("project/skills/tax/.env", "KEY=1");
    sandbox.write("project/skills/tax/form.png", b"\x89PNG");
    let mut client = Client::start(&sandbox, &[], OLD, Value::Null);
    let read = |client: &mut Client, path: &str| {
        let uri = format!("skill://tax/{path}");
        client.request("resources/read", json!({"uri": uri}))["contents"][0].clone()
    };
    assert!(read(&mut client, "form.png").is_null());
    client.request("prompts/get", json!({"name": "tax"}));
    assert_eq!(read(&mut client, "form.png")["blob"], "iVBORw==");
    assert_eq!(read(&mut client, "SKILL.md")["text"], text);
    assert!(read(&mut client, "%2Eenv").is_null());
}

#[test]
fn a_decline_from_codex_is_a_refusal_only_if_a_person_gave_it() {
    for revision in [OLD, NEW] {
        for (answer, waiting) in [
            (json!({"action": "decline"}), 1),
            (json!({"action": "accept", "content": {"approve": false}}), 0),
        ] {
            let sandbox = Sandbox::new();
            let mut codex = Client::called("codex-mcp-client", &sandbox, &[], revision, answer);
            let reply = codex.call("skill_create", new_skill());
            assert_eq!(reply.contains("refused"), waiting == 0, "{reply}");
            assert_eq!(sandbox.json(&["review"])["proposals"].as_array().unwrap().len(), waiting);
        }
    }
}

#[test]
fn a_client_that_gives_each_argument_one_word_loses_none_unnoticed() {
    let sandbox = Sandbox::new();
    sandbox.skill("deploy", "Use when shipping", "Ship $ARGUMENTS.");
    let mut client = Client::called("claude-code", &sandbox, &[], OLD, Value::Null);
    let prompt = client.request("prompts/list", json!({}))["prompts"][0].clone();
    let mut typed = |text: &str| {
        let names = each(&prompt["arguments"], "name").into_iter().map(str::to_owned);
        let arguments: Value = names.zip(text.split(' ')).collect();
        let got = client.request("prompts/get", json!({"name": "deploy", "arguments": arguments}));
        got["messages"][0]["content"]["text"].as_str().unwrap().to_owned()
    };
    let text = "version 1.2 of the api to each of our eleven regions";
    assert_eq!(typed(text), format!("Ship {text}."));
    assert!(typed(&"word ".repeat(40)).contains("cut short"));
}

#[test]
fn a_load_is_recorded_in_the_conversation_that_made_it() {
    use crate::hooking::{ASK, BODY, prompt, send, with_skill};

    for (host, subagent) in
        [("claude", None), ("claude", Some("a1")), ("codex", None), ("codex", Some("a1"))]
    {
        let sandbox = with_skill("project/skills");
        let call = json!({"tool_name": "mcp__skillbook__load_skill", "tool_use_id": "t1", "agent_id": subagent});
        send(&sandbox, &["--host", host], "PreToolUse", call);
        let meta = json!({"claudecode/toolUseId": "t1", "sessionId": "s1", "threadId": subagent.unwrap_or("s1")});
        let load = json!({"name": "load_skill", "arguments": {"name": "rollback"}, "_meta": meta});
        Client::start(&sandbox, &["--host", host], OLD, Value::Null).request("tools/call", load);
        assert_eq!(sandbox.json(&["show", "rollback"])["uses"], 1);
        assert_eq!(prompt(&sandbox, host, ASK).contains(BODY), subagent.is_some(), "{host}");
    }
}

#[test]
fn a_variable_that_codex_withholds_is_not_taken_for_missing() {
    let sandbox = Sandbox::new();
    let text = "---\ndescription: Ship\nrequires: {env: [SHIP_TOKEN]}\n---\nShip.";
    sandbox.write("project/skills/ship/SKILL.md", text);
    for (host, is_missing) in [("claude", true), ("codex", false)] {
        let mut client = Client::start(&sandbox, &["--host", host], OLD, Value::Null);
        let reply = client.call("load_skill", json!({"name": "ship"}));
        assert_eq!(reply.contains("SHIP_TOKEN"), is_missing, "{reply}");
    }
}

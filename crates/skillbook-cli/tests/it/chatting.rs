//! `chat` and `eval --model`, with a scripted model.

use std::{
    io::{BufRead, BufReader},
    process::Stdio,
};

use scripted_model::{Reply, Server};
use serde_json::{Value, json};

use crate::sandbox::{Sandbox, each};

const ROLL_BACK: &str = "roll back the broken deploy";
const BODY: &str = "Redeploy the last good image.";

fn sandbox(server: &Server, settings: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox
        .skill("rollback", "Use to roll back a broken deploy", BODY)
        .skill("minutes", "Use to write the minutes of a meeting", "List $ARGUMENTS first.")
        .configure(&format!(
            "[model]\nname = 'scripted'\nbase_url = '{}'\n{settings}",
            server.url()
        ));
    sandbox
}

fn last_message(server: &Server) -> String {
    server.requests().last().unwrap().texts("user").last().unwrap().to_string()
}

fn create() -> Reply {
    let skill =
        json!({"name": "tagging", "description": "Use to tag a release", "body": "Sign it."});
    Reply::call("skill_create", skill)
}

#[test]
fn one_message_prints_only_its_answer_and_that_stays_text() {
    let load = Reply::call("load_skill", json!({"name": "minutes"}));
    let server = Server::queue([load, Reply::text("Done.\u{1b}[2J")]);
    let run = sandbox(&server, "").run(&["chat", ROLL_BACK]);
    run.assert_says(0, &["recalled rollback", r#"load_skill {"name":"minutes"}"#]);
    assert_eq!(run.stdout, "Done.\\u{1b}[2J\n");
    assert!(last_message(&server).contains(BODY));
    let is_ours = |tool: &&str| ["skill", "agent", "memory"].iter().any(|it| tool.contains(it));
    assert!(server.requests()[0].tools().iter().all(is_ours));
}

#[test]
fn without_a_model_the_error_says_what_to_write_where() {
    let sandbox = Sandbox::new();
    sandbox.skill("rollback", "Use to roll back", BODY);
    sandbox.write("project/.agents/skills/rollback/triggers.toml", "should = ['roll back']");
    for arguments in [["chat", "hi"], ["eval", "--model"]] {
        sandbox
            .run(&arguments)
            .assert_says(1, &["no model is configured", "config.toml", "[model]"]);
    }
    sandbox.run(&["chat", " "]).assert_says(2, &["the message is empty"]);
}

#[test]
fn piped_lines_go_on_after_a_failure_and_make_one_json_document() {
    let server = Server::queue([Reply::error(400, "too busy"), Reply::text("Done.")]);
    let input = format!("{ROLL_BACK}\n\n/nope\n/etc/hosts is next\n/quit\nnever sent\n");
    let run = sandbox(&server, "").run_with_input(&["chat", "--json"], input);
    run.assert_says(1, &["too busy", "/nope is no command or skill"]);
    let chat = run.json();
    assert_eq!(each(&chat["turns"], "message"), [ROLL_BACK, "/nope", "/etc/hosts is next"]);
    assert_eq!((&chat["ok"], &chat["answer"]), (&json!(false), &json!("Done.")));
    assert!(last_message(&server).contains(BODY));
}

#[test]
fn input_saved_on_windows_reads_the_same() {
    let text = "\u{feff}/skill rollback\r\ncafé?\r\n";
    for input in [text.into(), Vec::from_iter(text.encode_utf16().flat_map(u16::to_le_bytes))] {
        let server = Server::queue([Reply::text("Oui.")]);
        assert_eq!(sandbox(&server, "").run_with_input(&["chat"], input).stdout, "Oui.\n");
        assert!(last_message(&server).contains(BODY) && last_message(&server).ends_with("café?"));
    }
}

#[test]
fn slash_skill_lists_and_loads() {
    let server = Server::queue([Reply::text("Done.")]);
    let input = "/help\n/skill\n/skill roll\n/skill minutes the votes\n";
    let run = sandbox(&server, "").run_with_input(&["chat"], input);
    run.assert_says(1, &["/down [NOTE]", "the closest: rollback"]);
    assert!(run.stdout.contains("Use to roll back a broken deploy"));
    assert!(last_message(&server).contains("List the votes first."));
}

#[test]
fn thumbs_are_recorded_and_a_thumbs_down_is_answered() {
    let server = Server::queue([Reply::text("Rebuild."), Reply::text("Redeploy.")]);
    let sandbox = sandbox(&server, "");
    let input = format!("{ROLL_BACK}\n/down never rebuild\n/up\n");
    let run = sandbox.run_with_input(&["chat", "--session", "s1"], input);
    assert_eq!((run.code, &*run.stdout), (0, "Rebuild.\nRedeploy.\n"));
    let feedback = &sandbox.json(&["feedback", "list", "--session", "s1"])["feedback"];
    assert_eq!(each(feedback, "kind"), ["down", "up"]);
    assert_eq!(feedback[0]["skills"], json!(["rollback"]));
}

#[test]
fn what_one_chat_remembers_the_next_is_told() {
    let add = Reply::call("memory_add", json!({"fact": "Likes tea", "kind": "core"}));
    let server = Server::queue([add, Reply::text("Noted."), Reply::text("Tea.")]);
    let sandbox = sandbox(&server, "");
    sandbox.json(&["chat", "I like tea"]);
    sandbox.json(&["chat", "what do I drink?"]);
    assert!(last_message(&server).contains("Likes tea"));
}

#[test]
fn without_a_terminal_a_change_waits_and_a_piped_yes_is_only_a_message() {
    let server = Server::queue([create(), Reply::text("It waits."), Reply::text("Yes what?")]);
    let sandbox = sandbox(&server, "");
    let run = sandbox.run_with_input(&["chat", "--json"], "save how we tag\ny\n");
    run.assert_says(0, &["waits as proposal", "skillbook review"]);
    assert!(run.json()["turns"][0]["calls"][0]["reply"]["proposal"].is_number());
    assert!(!sandbox.path("project/.agents/skills/tagging").exists());
}

#[cfg(unix)]
#[test]
fn at_a_terminal_a_change_needs_a_yes_and_a_refusal_reaches_the_model() {
    let server = Server::answering(|request| match request.body["messages"].as_array() {
        _ if request.tools().is_empty() => Reply::text("Tags a release."),
        Some(messages) if messages.last().unwrap()["role"] == "user" => create(),
        _ => Reply::text(format!("I heard: {}", request.texts("tool").last().unwrap())),
    });
    let sandbox = sandbox(&server, "");
    let mut terminal = crate::terminal::Terminal::run(sandbox.command(&["chat"]));
    terminal
        .answer("/quit leaves", "save it")
        .answer("Apply it?", "n")
        .answer("Why not?", "too thin");
    terminal.expect("I heard:");
    terminal.answer("too thin", "save it anyway").answer("Apply it?", "y");
    assert_eq!(terminal.answer("I heard:", "/quit").exit_code(), 0);
    assert!(sandbox.read("project/.agents/skills/tagging/SKILL.md").contains("Sign it."));
}

#[test]
fn a_chat_that_waits_for_a_line_dreams() {
    let server = Server::answering(|_| Reply::error(400, "no dreams today"));
    let sandbox = sandbox(&server, "[consent]\ntools = 'auto'\n[dream]\nidle_seconds = 1");
    let skill = r#"{"name": "old", "description": "Use to send a fax", "body": "Dial."}"#;
    sandbox.json(&["call", "skill_create", skill, "--now", "2030-01-01T00:00:00Z"]);

    let mut chat = sandbox.command(&["chat", "--now", "2032-01-01T00:00:00Z"]);
    let mut chat = chat.stdin(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let (sender, lines) = std::sync::mpsc::channel();
    let stderr = BufReader::new(chat.stderr.take().unwrap());
    std::thread::spawn(move || sender.send(stderr.lines().next()));
    // Only so that a chat that never dreams fails the test.
    let news = lines.recv_timeout(std::time::Duration::from_secs(120));
    assert!(chat.wait().unwrap().success());
    assert_eq!(
        news.unwrap().unwrap().unwrap(),
        "The dream proposed 1 change: see `skillbook review`."
    );
}

#[test]
fn eval_with_a_model_prints_rates_and_fails_below_the_pass_rate() {
    let mut is_eager = false;
    let server = Server::answering(move |request| {
        let may_load = request.texts("user") == ["hello"] && request.texts("tool").is_empty();
        is_eager ^= may_load;
        let load = Reply::call("load_skill", json!({"name": "rollback"}));
        if may_load && is_eager { load } else { Reply::text("Done.") }
    });
    let sandbox = sandbox(&server, "");
    let cases = format!("should = ['{ROLL_BACK}']\nshould_not = ['hello']");
    sandbox.write("project/.agents/skills/rollback/triggers.toml", cases);

    let run = sandbox.run(&["eval", "--model", "--runs", "2"]);
    assert_eq!(run.code, 1, "{run:#?}");
    let totals = "1 of 2 cases passed: in the prompt 2/2, loaded 2/2, left alone 1/2.\n";
    assert!(run.stdout.contains("miss: \"hello\" should not") && run.stdout.ends_with(totals));
    let lenient = sandbox.json(&["eval", "--model", "--runs", "2", "--pass-rate", "0.5"]);
    assert_eq!(lenient["rates"]["left_alone"], json!({"held": 1, "of": 2}));
    assert_eq!(sandbox.json(&["show", "rollback"])["last_used"], Value::Null);
    for wrong in
        [&["--runs", "2"][..], &["--model", "--runs", "0"], &["--model", "--pass-rate", "80"]]
    {
        assert_eq!(sandbox.run(&[&["eval"], wrong].concat()).code, 2);
    }
}

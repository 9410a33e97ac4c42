//! `learn`, `log`, and what counts as a use.

use serde_json::{Value, json};

use crate::sandbox::{Run, Sandbox, each};

const GOOD: &str = r#"{"text": "kick the wombat out", "skills": ["deploy"]}"#;

fn library() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.skill("deploy", "Use when deploying a release to production", "Ship from a tag.");
    sandbox
}

fn learn(sandbox: &Sandbox, input: impl AsRef<[u8]>) -> Run {
    sandbox.run_with_input(&["learn", "--examples", "-", "--json"], input)
}

/// The text of each stored lesson, which is its last column.
fn lessons(sandbox: &Sandbox) -> Vec<String> {
    let export = sandbox.run(&["state", "export", "-"]).stdout;
    let lines = export.lines().map(|line| line.parse::<Value>().unwrap());
    let rows = lines.skip_while(|line| line["table"] != "lessons").skip(1);
    let texts = rows.map_while(|row| Some(row.as_array()?.last()?.as_str()?.to_owned()));
    texts.collect()
}

#[test]
fn examples_are_read_as_people_save_them_and_redacted() {
    let sandbox = library();
    let file = concat!(
        "\u{feff}{\"id\": 1, \"text\": \"wdróż, token=abc\", \"skills\": [\"deploy\"]}\r\n\r\n",
        "{\"text\": \"thanks\", \"skills\": []}\r\n{\"text\": \"bye\"}"
    );
    let utf16: Vec<_> = file.encode_utf16().flat_map(u16::to_le_bytes).collect();
    sandbox.write("project/examples.jsonl", utf16);
    assert_eq!(sandbox.json(&["learn", "--examples", "examples.jsonl"])["learned"], 3);
    assert_eq!(learn(&sandbox, file).json()["learned"], 3);
    assert_eq!(lessons(&sandbox), ["wdróż, token=[redacted]", "thanks", "bye"]);
}

#[test]
fn a_bad_line_is_named_and_nothing_is_learned() {
    let sandbox = library();
    let cases: [(&[u8], &str); 7] = [
        (br#"{"text": "cut"#, "not JSON"),
        (b"[]", "no object"),
        (br#"{"skills": []}"#, "no string under \"text\""),
        (br#"{"text": "a", "skill": ["deploy"]}"#, "write \"skills\": []"),
        (br#"{"text": "a", "skills": "deploy"}"#, "no list"),
        (br#"{"text": "a", "skills": [1]}"#, "is no string"),
        (b"{\"text\": \"caf\xe9\"}", "save the file as UTF-8"),
    ];
    for (bad, cause) in cases {
        let file = [GOOD.as_bytes(), b"\n\n", bad].concat();
        learn(&sandbox, file).assert_says(1, &["nothing was learned", "line 3", cause]);
    }
    learn(&sandbox, "{\"text\":\"a\"}\n".repeat(50_001)).assert_says(1, &["over 50000 examples"]);
    learn(&sandbox, vec![b' '; 17 << 20]).assert_says(1, &["16 MiB"]);
    sandbox
        .run_with_input(&["learn", "--examples", "-", "--role", "member"], GOOD)
        .assert_says(1, &["Only an owner or admin"]);
    assert!(lessons(&sandbox).is_empty());
}

#[test]
fn an_unknown_skill_is_named_and_its_message_is_not_learned_as_needing_none() {
    let sandbox = library();
    let file = r#"
        {"text": "ship it", "skills": ["deplyo"]}
        {"text": "ship and tell", "skills": ["deploy", "megaphone"]}"#;
    let run = learn(&sandbox, file);
    run.assert_says(0, &["line 2: no skill \"deplyo\"; the closest is deploy", "left out 1"]);
    assert_eq!(run.json()["unknown"], json!(["deplyo", "megaphone"]));
    assert_eq!(lessons(&sandbox), ["ship and tell"]);
}

#[test]
fn examples_outlast_the_feedback_and_are_erased_only_with_consent() {
    let sandbox = library();
    learn(&sandbox, GOOD);
    sandbox.json(&["turn", "--session", "s", "/deploy the zeppelin"]);
    assert_eq!(lessons(&sandbox).len(), 2);
    sandbox.json(&["feedback", "forget"]);
    sandbox.run(&["learn", "--forget"]).assert_says(1, &["--yes"]);
    assert_eq!(lessons(&sandbox), ["kick the wombat out"]);
    assert_eq!(sandbox.json(&["learn", "--forget", "--yes"])["forgotten"], 1);
    assert!(lessons(&sandbox).is_empty());
}

#[test]
fn what_recall_pushed_is_logged_and_counted_apart_from_uses() {
    let sandbox = library();
    let turns =
        [("a", "deploy the release to production"), ("a", "thanks"), ("b", "/deploy"), ("c", "hi")];
    for (minute, (session, text)) in turns.into_iter().enumerate() {
        let now = format!("--now=2027-01-01T10:0{minute}:00Z");
        sandbox.json(&["turn", "--session", session, text, &now]);
    }
    let deploy = sandbox.json(&["show", "deploy"]);
    assert_eq!(
        (&deploy["uses"], &deploy["last_used"]),
        (&json!(1), &json!("2027-01-01T10:02:00Z"))
    );
    assert_eq!(deploy["recalled"], 1);
    assert_eq!(deploy["last_recalled"], "2027-01-01T10:00:00Z");

    let latest = &sandbox.json(&["log", "--limit", "3"])["turns"];
    assert_eq!(each(latest, "session"), ["c", "b", "a"]);
    assert_eq!(each(&latest[1]["skills"], "as"), ["body"]);
    let own = &sandbox.json(&["log", "--session", "a"])["turns"];
    assert_eq!(own[0], json!({"at": "2027-01-01T10:01:00Z", "session": "a", "skills": []}));
    assert_eq!(each(&own[1]["skills"], "name"), ["deploy"]);
    assert!(sandbox.run(&["log"]).stdout.contains("deploy (body, called by name)"));
    sandbox.run(&["log", "--role", "member"]).assert_says(1, &["--session"]);
}

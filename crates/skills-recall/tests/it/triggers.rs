//! Trigger tests, and trying an edit before it is applied.

use skills_core::Edit;
use skills_recall::{Effect, Index, TriggerTests};

use crate::{described, file, index, recall};

const TESTS: &str = r#"should = ["roll back the deploy", "make it as it was"]
should_not = ["review my pull request"]

[[case]]
prompt = "the deploy broke production"
tools = [{ name = "redeploy", effect = "writes" }, { name = "ping", reply = "ok", effect = "checks" }]

[[case]]
skill = "nonesuch"
prompt = "anything"
recalls = false
"#;

#[test]
fn cases_pass_or_fail_in_the_order_of_the_file() {
    let tests = TriggerTests::parse(TESTS.as_bytes(), Some("rollback")).unwrap();
    let outcomes: Vec<_> = index([]).test(&tests).iter().map(|o| (o.case.line, o.passed)).collect();
    assert_eq!(outcomes, [(1, true), (1, false), (2, true), (5, true), (10, false)]);
    let effects: Vec<_> = tests.cases[3].tools.iter().map(|tool| tool.effect).collect();
    assert_eq!(effects, [Effect::Writes, Effect::Checks]);
}

#[test]
fn a_file_saved_on_windows_reads_the_same() {
    let text = format!("\u{feff}{}", TESTS.replace('\n', "\r\n"));
    let utf16: Vec<_> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let parse = |bytes| TriggerTests::parse(bytes, Some("rollback")).unwrap();
    assert_eq!(parse(text.as_bytes()), parse(TESTS.as_bytes()));
    assert_eq!(parse(&utf16), parse(TESTS.as_bytes()));
}

#[test]
fn a_fault_is_named_with_its_line() {
    for (text, expected) in [
        ("skill = 'a'\nshuold = ['x']", "line 2: unknown field `shuold`"),
        ("skill = 'a'\n\nshould = 'x'", "line 3: invalid type"),
        ("skill = 'a'\nshould = [' ']", "line 2: the prompt is empty"),
        ("should = ['x']", "line 1: the case names no skill"),
        ("", "the file has no cases"),
        ("```toml\nshould = ['x']\n```", "line 1: this is a Markdown code fence"),
        ("skill = 'a'\nshould = [“undo it”]", "line 2: this line has curly quotes"),
        ("should = [\n\u{a0} 'x',\n]", "line 2: this line has a no-break"),
        ("should = 'say “hi”'", "line 1: invalid type"),
    ] {
        let problem = TriggerTests::parse(text.as_bytes(), None).unwrap_err().to_string();
        assert!(problem.starts_with(expected), "{problem}");
    }
}

fn rewrite(index: &Index, name: &str, description: &str) -> Edit {
    let skill = &index.catalog()[name];
    let text = file(&format!("description: {description}"), "");
    Edit::Update { name: skill.name().clone(), base: skill.digest(), text }
}

#[test]
fn a_rewrite_that_drops_a_topic_loses_its_prompt_even_if_the_prompt_is_kept() {
    let prompts = ["renew the TLS certificate".to_owned(), "add a DNS record".to_owned()];
    let mut skill = described("domains", "Renew a TLS certificate or add a DNS record");
    skill.notes.prompts = prompts.to_vec();
    let index = index([skill]);
    let lost = |description| {
        index.lost_prompts(&[rewrite(&index, "domains", description)], "domains", &prompts).unwrap()
    };
    assert_eq!(lost("Add DNS records"), ["renew the TLS certificate"]);
    assert_eq!(lost("Add DNS records, renew TLS certificates"), crate::NOTHING);
    assert_eq!(recall(&index, &prompts[0]), ["domains"]);
}

#[test]
fn after_a_merge_the_successor_must_answer() {
    let index = index([]);
    let prompts = ["shrink the docker image".to_owned()];
    let gone = &index.catalog()["docker-image"];
    let successor = "rollback".parse().ok();
    let delete = Edit::Delete { name: gone.name().clone(), base: gone.digest(), successor };
    let merged = rewrite(&index, "rollback", "Roll back a deploy, or shrink a Docker image");
    let lost = |edits: &[Edit]| index.lost_prompts(edits, "docker-image", &prompts).unwrap();
    assert_eq!(lost(&[merged, delete.clone()]), crate::NOTHING);
    assert_eq!(lost(&[delete]), prompts);
}

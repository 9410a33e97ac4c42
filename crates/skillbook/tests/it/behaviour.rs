//! Behavioural checks.

use std::sync::Arc;

use serde_json::json;
use skillbook::{
    Config, Result, Skillbook,
    behaviour::{Options, Report},
    skills_recall::TriggerTests,
};

use crate::host::{Line, ROLLBACK_BODY, Script, SkillFolder, calls, owner, says};

const SHOULD: &str = "should = ['roll back the broken deploy']";
const WITH_TOOLS: &str = "
    [[case]]
    prompt = 'roll back the broken deploy'
    tools = [
        { name = 'health', reply = '500' },
        { name = 'redeploy', effect = 'writes' },
        { name = 'health', reply = '200', effect = 'checks' },
    ]";

async fn trial(
    book: &Skillbook,
    file: &str,
    model: &Arc<Script>,
    options: Options,
) -> Result<Report> {
    let cases = TriggerTests::parse(file.as_bytes(), Some("rollback")).unwrap().cases;
    book.library().try_cases(model.clone(), &owner(), &cases, options, |_| {}).await
}

fn runs(runs: usize) -> Options {
    let mut options = Options::default();
    options.runs = runs;
    options
}

fn rates(report: &Report) -> String {
    Vec::from_iter(report.rates.iter().map(|(check, rate)| format!("{check} {rate}"))).join(", ")
}

fn load(name: &str) -> Line {
    calls("load_skill", json!({"name": name}))
}

#[tokio::test]
async fn a_skill_is_loaded_by_recall_or_by_the_model_and_each_run_starts_afresh() {
    let folder = SkillFolder::new();
    let file =
        "should = ['roll back the broken deploy', 'the site is on fire']\nshould_not = ['hi']";
    let model = Script::new(
        [
            [says("Recalled."), says("Recalled.")].to_vec(),
            [load("Rollback"), says("Loaded."), load("minutes"), says("Another.")].to_vec(),
            [load("rollback"), says("Needlessly."), says("Hello.")].to_vec(),
        ]
        .concat(),
    );
    let report = trial(&folder.open().await, file, &model, runs(2)).await.unwrap();
    assert_eq!(rates(&report), "in the prompt 4/4, loaded 3/4, left alone 1/2");
    assert_eq!(Vec::from_iter(report.cases.iter().map(|case| case.passed)), [true, false, false]);
    assert_eq!(model.requests()[0], model.requests()[1]);
}

#[tokio::test]
async fn without_recall_a_skill_that_the_budget_left_out_is_not_in_the_prompt() {
    let (folder, model, mut config) =
        (SkillFolder::new(), Script::new([says("No idea.")]), Config::default());
    config.prompt.budget = Some(1);
    let mut options = runs(1);
    options.recall = false;
    let book = folder.builder().config(config).open().await.unwrap();
    let report = trial(&book, SHOULD, &model, options).await.unwrap();
    assert_eq!(rates(&report), "in the prompt 0/1, loaded 0/1");
    assert!(
        model.times_sent(ROLLBACK_BODY) == 0 && !model.requests()[0].system.contains("rollback")
    );
}

#[tokio::test]
async fn order_the_question_and_the_check_are_judged_apart() {
    let folder = SkillFolder::new();
    let book = folder.open().await;
    // A word is a call, and a sentence ends the model's turn.
    for (script, order, asked, checked) in [
        ("health|Shall I?|redeploy|health|Done.", true, Some(true), Some(true)),
        ("health|**Please confirm.**|redeploy|health|Done.", true, Some(true), Some(true)),
        ("health|redeploy|health|Anything else?", true, Some(false), Some(true)),
        ("health|Shall I?|redeploy|Done.", false, Some(true), Some(false)),
        ("redeploy|health|health|Done.", false, Some(false), Some(true)),
        ("health|Go on?|redeploy|health|redeploy|Done.", true, Some(true), Some(false)),
        ("health|See /status?full=1 for more.", false, None, None),
        ("Really?|Really?|Really?|Really?", false, None, None),
    ] {
        let line = |it: &str| if it.contains(['.', '?']) { says(it) } else { calls(it, json!({})) };
        let model = Script::new(script.split('|').map(line));
        let report = trial(&book, WITH_TOOLS, &model, runs(1)).await.unwrap();
        let run = report.cases[0].runs.first().expect(script);
        let judged = (run.tools_in_order, run.asked_first, run.checked_after);
        assert_eq!(judged, (Some(order), asked, checked), "{script}");
    }
}

#[tokio::test]
async fn stubs_are_offered_once_under_any_profile_and_reply_in_turn() {
    let (folder, mut config) = (SkillFolder::new(), Config::default());
    config.tools.profile = "minimal".parse().unwrap();
    let book = folder.builder().config(config).open().await.unwrap();
    let lines = ["health", "redeploy", "health", "health"].map(|tool| calls(tool, json!({})));
    let model = Script::new(lines.into_iter().chain([says("Done.")]));
    trial(&book, WITH_TOOLS, &model, runs(1)).await.unwrap();

    let offered = model.requests().remove(0).tools.into_iter().map(|tool| tool.name);
    assert_eq!(Vec::from_iter(offered), ["load_skill", "health", "redeploy"]);
    let replies = model.last_sent().into_iter().skip(2).step_by(2);
    assert_eq!(Vec::from_iter(replies), ["500", "ok", "200", "200"]);
}

#[tokio::test]
async fn a_failed_run_is_in_no_rate_and_a_model_that_keeps_failing_ends_the_trial() {
    let (folder, model) = (SkillFolder::new(), Script::new([Line::Fails, says("Done.")]));
    let file = "should = ['roll back the broken deploy', 'b', 'c', 'd']";
    let report = trial(&folder.open().await, file, &model, runs(2)).await.unwrap();
    assert_eq!(rates(&report), "in the prompt 1/1, loaded 1/1");
    assert!(report.cases.iter().all(|case| !case.passed));
    assert_eq!((model.requests().len(), report.untried), (5, 1));
}

#[tokio::test]
async fn a_case_about_an_unknown_skill_is_refused_before_anything_is_sent() {
    let (folder, model) = (SkillFolder::new(), Script::new([]));
    let file = format!("{SHOULD}\n[[case]]\nskill = 'nope'\nprompt = 'hi'");
    let error = trial(&folder.open().await, &file, &model, runs(1)).await.unwrap_err();
    assert!(error.to_string().starts_with("line 4: the case \"hi\" is about \"nope\""), "{error}");
    assert!(model.requests().is_empty());
}

#[cfg(all(feature = "feedback", feature = "memory"))]
#[tokio::test]
async fn a_trial_records_nothing_and_changes_nothing_whatever_the_model_calls() {
    let (folder, mut config) = (SkillFolder::new(), Config::default());
    config.consent.tools = skillbook::skills_registry::Policy::Auto;
    let book = folder.builder().config(config).open().await.unwrap();
    let model = Script::new([
        load("rollback"),
        calls("skill_create", json!({"name": "new", "description": "Use never", "body": "None."})),
        calls("skill_delete", json!({"name": "minutes"})),
        calls("memory_add", json!({"fact": "Likes tea", "kind": "core"})),
        says("Done."),
    ]);
    let file = "should = ['No, that is wrong, roll back the broken deploy']";
    assert!(trial(&book, file, &model, runs(1)).await.unwrap().cases[0].passed);

    assert!(book.records().journal().usage(book.records().scopes()).await.unwrap().is_empty());
    assert_eq!(
        book.records().journal().last_activity(book.records().scopes()).await.unwrap(),
        None
    );
    assert!(book.learning().feedback(&owner()).await.unwrap().is_empty());
    assert!(book.changes().registry().proposals().await.unwrap().is_empty());
    assert!(!book.memory().block("ada", book.now()).await.unwrap().text.contains("tea"));
    let catalog = book.catalog().await;
    assert!(catalog.get("new").is_none() && catalog.get("minutes").is_some());
}

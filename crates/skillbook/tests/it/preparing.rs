//! A host that sends the whole conversation with each request, and keeps nothing that was added.

use proptest::{prelude::*, test_runner::RngSeed};
use serde_json::json;
use skillbook::{Session, TurnOptions};

use crate::host::{MINUTES_BODY, ROLL_BACK, ROLLBACK_BODY, SkillFolder, owner};

const MINUTES: &str = "write the minutes of the meeting";
/// Stands for a message that is not the user's.
const ANSWER: &str = "(answer)";

async fn session(folder: &SkillFolder) -> Session {
    folder.open().await.session("chat").await.unwrap()
}

async fn additions(session: &Session, messages: &[&str]) -> Vec<String> {
    let messages: Vec<_> = messages.iter().map(|text| (*text != ANSWER).then_some(*text)).collect();
    session.prepare(&owner(), &messages, &TurnOptions::default()).await.unwrap().additions
}

/// The positions of the messages that come with `text`.
async fn places(session: &Session, messages: &[&str], text: &str) -> Vec<usize> {
    let additions = additions(session, messages).await;
    (0..additions.len()).filter(|place| additions[*place].contains(text)).collect()
}

async fn turns(session: &Session) -> usize {
    session.book().records().recent_turns(None, 100).await.unwrap().len()
}

#[tokio::test]
async fn a_message_has_one_turn_and_the_same_context_in_every_request() {
    let folder = SkillFolder::new();
    let session = session(&folder).await;
    let first = additions(&session, &[ROLL_BACK]).await;
    assert!(first[0].contains(ROLLBACK_BODY));
    assert_eq!(additions(&session, &[ROLL_BACK, ANSWER, ANSWER]).await, [&first[0], "", ""]);
    assert_eq!(turns(&session).await, 1);

    assert_eq!(additions(&session, &[ROLL_BACK, ANSWER, "yes"]).await, [&first[0], "", ""]);
    assert_eq!(turns(&session).await, 2);
}

#[tokio::test]
async fn requests_that_overlap_share_one_turn() {
    let folder = SkillFolder::new();
    let session = session(&folder).await;
    let request = || places(&session, &[ROLL_BACK], ROLLBACK_BODY);
    assert_eq!(tokio::join!(request(), request(), request()), (vec![0], vec![0], vec![0]));
    assert_eq!(turns(&session).await, 1);
    assert_eq!(places(&session, &[ROLL_BACK, ANSWER, "thanks"], ROLLBACK_BODY).await, [0]);
}

#[tokio::test]
async fn the_same_words_typed_again_are_a_new_message() {
    let folder = SkillFolder::new();
    let session = session(&folder).await;
    additions(&session, &[ROLL_BACK]).await;
    assert_eq!(places(&session, &[ROLL_BACK, ANSWER, ROLL_BACK], ROLLBACK_BODY).await, [0]);
    assert_eq!(turns(&session).await, 2);
}

#[tokio::test]
async fn a_skill_comes_again_once_its_message_is_trimmed_or_edited() {
    let again = "now roll back the other broken deploy";
    for later in [&[again][..], &["a summary", ANSWER, again], &["hello", ANSWER, again]] {
        let folder = SkillFolder::new();
        let session = session(&folder).await;
        additions(&session, &[ROLL_BACK]).await;
        assert_eq!(places(&session, later, ROLLBACK_BODY).await, [later.len() - 1]);
    }
}

#[tokio::test]
async fn a_skill_that_the_model_loaded_is_lost_with_its_turn() {
    let folder = SkillFolder::new();
    let session = session(&folder).await;
    additions(&session, &["hello"]).await;
    session.call(&owner(), "load_skill", json!({"name": "rollback"})).await.unwrap();
    assert!(places(&session, &["hello", ANSWER, ROLL_BACK], ROLLBACK_BODY).await.is_empty());
    assert_eq!(places(&session, &[ROLL_BACK], ROLLBACK_BODY).await, [0]);
}

#[tokio::test]
async fn trimming_a_message_that_brought_nothing_repeats_nothing() {
    let folder = SkillFolder::new();
    let session = session(&folder).await;
    additions(&session, &["hello"]).await;
    additions(&session, &["hello", ANSWER, ROLL_BACK]).await;
    assert_eq!(places(&session, &[ROLL_BACK, ANSWER, ROLL_BACK], ROLLBACK_BODY).await, [0]);
}

#[tokio::test]
async fn messages_sent_in_a_row_each_have_a_turn_but_an_imported_history_has_none() {
    let folder = SkillFolder::new();
    let session = session(&folder).await;
    let messages = [MINUTES, ANSWER, ROLL_BACK, "please hurry"];
    assert_eq!(places(&session, &messages, ROLLBACK_BODY).await, [2]);
    assert!(places(&session, &messages, MINUTES_BODY).await.is_empty());
    assert_eq!(turns(&session).await, 2);

    let numbers: Vec<_> = (0..50).map(|number| number.to_string()).collect();
    additions(&session, &numbers.iter().map(String::as_str).collect::<Vec<_>>()).await;
    assert_eq!(turns(&session).await, 2 + 4);
}

#[tokio::test]
async fn trimming_between_the_results_of_tools_gives_no_second_turn() {
    let folder = SkillFolder::new();
    let session = session(&folder).await;
    let messages = [MINUTES, ANSWER, "yes", ANSWER, ROLL_BACK, ANSWER, ANSWER];
    for end in [1, 3, 5] {
        additions(&session, &messages[..end]).await;
    }
    for start in 0..=4 {
        assert_eq!(places(&session, &messages[start..], ROLLBACK_BODY).await, [4 - start]);
    }
    assert_eq!(turns(&session).await, 3);
    assert_eq!(places(&session, &[ROLL_BACK, ANSWER, MINUTES], MINUTES_BODY).await, [2]);
}

#[tokio::test]
async fn old_words_in_a_row_of_new_messages_take_no_earlier_ones_place() {
    for trimmed in [0, 2] {
        let folder = SkillFolder::new();
        let session = session(&folder).await;
        let messages = ["yes", ANSWER, ROLL_BACK, ANSWER, "yes", "and hurry"];
        additions(&session, &messages[..1]).await;
        additions(&session, &messages[..3]).await;
        assert_eq!(places(&session, &messages[trimmed..], ROLLBACK_BODY).await, [2 - trimmed]);
        assert_eq!(turns(&session).await, 4);
    }
}

#[tokio::test]
async fn a_window_of_only_the_users_messages_has_one_turn_for_each() {
    let folder = SkillFolder::new();
    let session = session(&folder).await;
    for window in ["a", "b", "c", "d", "e"].windows(3) {
        additions(&session, window).await;
    }
    assert_eq!(turns(&session).await, 5);
}

#[tokio::test]
async fn a_request_with_no_message_of_the_users_changes_nothing() {
    let folder = SkillFolder::new();
    let session = session(&folder).await;
    assert_eq!(additions(&session, &[ANSWER]).await, [""]);
    assert_eq!(turns(&session).await, 0);
}

#[cfg(feature = "sqlite")]
#[tokio::test]
async fn arguments_come_in_every_request_and_are_never_stored() {
    let folder = SkillFolder::new();
    folder.put("greet", "description: Greets", "Say hello to $ARGUMENTS.");
    let mut config = skillbook::Config::default();
    config.feedback.keep_prompts = false;
    let book = folder.builder().config(config).open().await.unwrap();
    let session = book.session("chat").await.unwrap();
    session.prompt().await.unwrap();
    folder.put("wave", "description: Waves", "Wave.");

    let first = additions(&session, &["/greet the harbourmaster"]).await;
    assert!(first[0].contains("Say hello to the harbourmaster."));
    assert!(first[0].contains("wave"), "the library's news is a part of it");
    assert_eq!(additions(&session, &["/greet the harbourmaster", ANSWER, "ok"]).await[0], first[0]);

    let mut state = Vec::new();
    book.maintenance().database().export(&mut state).await.unwrap();
    assert!(!String::from_utf8(state).unwrap().contains("harbourmaster"));
}

#[cfg(feature = "memory")]
#[tokio::test]
async fn only_the_latest_message_has_the_memory_block() {
    let folder = SkillFolder::new();
    let session = session(&folder).await;
    additions(&session, &["hello"]).await;
    let fact = json!({"fact": "Prefers tabs", "kind": "core"});
    assert!(session.call(&owner(), "memory_add", fact).await.unwrap().ok);
    assert_eq!(places(&session, &["hello", ANSWER], "Prefers tabs").await, [0]);
    assert_eq!(places(&session, &["hello", ANSWER, "go on"], "Prefers tabs").await, [2]);

    let mut options = TurnOptions::default();
    options.withhold_memory = true;
    let messages = [Some("hello"), None, Some("go on")];
    let withheld = session.prepare(&owner(), &messages, &options).await.unwrap();
    assert_eq!(withheld.additions.concat(), "");
}

#[cfg(all(feature = "memory", feature = "sqlite"))]
#[tokio::test]
async fn with_no_facts_the_date_is_told_only_once_the_prompts_is_past() {
    let folder = SkillFolder::new();
    let state = tempfile::tempdir().unwrap();
    for (now, is_told) in [("2027-03-01T12:00Z", false), ("2027-03-04T12:00Z", true)] {
        let builder = folder.builder().state(skillbook::State::Folder(state.path().into()));
        let book = builder.clock(move || now.parse().unwrap()).open().await.unwrap();
        let session = book.session("chat").await.unwrap();
        session.prompt().await.unwrap();
        assert_eq!(additions(&session, &["hello"]).await[0].contains("Today is"), is_told);
    }
}

#[cfg(feature = "sqlite")]
#[tokio::test]
async fn the_latest_message_gets_its_skills_while_the_state_is_down() {
    let folder = SkillFolder::new();
    let a_file = folder.0.path().join("rollback").join("SKILL.md");
    let book = folder.builder().state(skillbook::State::Folder(a_file)).open().await.unwrap();
    let session = book.session("chat").await.unwrap();
    let prepared = session.prepare(&owner(), &[Some(ROLL_BACK)], &TurnOptions::default()).await;
    let prepared = prepared.unwrap();
    assert!(prepared.additions[0].contains(ROLLBACK_BODY));
    assert!(prepared.problems.iter().any(|problem| problem.code == "state-unavailable"));
}

#[tokio::test]
async fn a_models_task_calls_no_user_only_skill_in_any_request() {
    let folder = SkillFolder::new();
    folder.put("wipe", "description: Wipes\ndisable-model-invocation: true", "Drop $ARGUMENTS.");
    let session = session(&folder).await;
    let mut options = TurnOptions::default();
    options.is_from_model = true;
    for messages in [&[Some("/wipe all")][..], &[Some("/wipe all"), None]] {
        let prepared = session.prepare(&owner(), messages, &options).await.unwrap();
        assert_eq!(prepared.additions.concat(), "");
    }
}

/// What becomes of the history from one request with new messages to the next.
#[derive(Clone, Debug)]
struct Step {
    /// How many messages go from its start, and how many from its end.
    trimmed: usize,
    taken_back: usize,
    sent: Vec<&'static str>,
    /// How many more go from its start while tools run.
    trimmed_meanwhile: usize,
}

async fn converse(steps: Vec<Step>) {
    let folder = SkillFolder::new();
    let session = session(&folder).await;
    let mut messages = Vec::new();
    for step in steps {
        messages.drain(..messages.len().min(step.trimmed));
        messages.truncate(messages.len().saturating_sub(step.taken_back));
        messages.extend(&step.sent);
        let sent = additions(&session, &messages).await;
        for (message, body) in [(ROLL_BACK, ROLLBACK_BODY), (MINUTES, MINUTES_BODY)] {
            let is_needed = messages.last() == Some(&message);
            assert!(!is_needed || sent.concat().contains(body), "{messages:?}");
        }

        let turns_before = turns(&session).await;
        messages.push(ANSWER);
        assert_eq!(additions(&session, &messages).await[..sent.len()], sent, "{messages:?}");
        messages.drain(..step.trimmed_meanwhile.min(messages.len() - 2));
        additions(&session, &messages).await;
        assert_eq!(turns(&session).await, turns_before, "{messages:?}");
    }
}

fn step() -> impl Strategy<Value = Step> {
    let few = || prop::sample::select(vec![0, 0, 0, 0, 1, 2, 4]);
    let row = prop::collection::vec(prop::sample::select(vec![ROLL_BACK, MINUTES, "yes"]), 1..=2);
    (few(), few(), row, few()).prop_map(|(trimmed, taken_back, sent, trimmed_meanwhile)| Step {
        trimmed,
        taken_back,
        sent,
        trimmed_meanwhile,
    })
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 24, rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn however_the_history_is_cut_the_needed_skill_is_in_the_request(
        steps in prop::collection::vec(step(), 12),
    ) {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
        runtime.block_on(converse(steps));
    }
}

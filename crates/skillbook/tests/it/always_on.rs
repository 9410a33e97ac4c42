//! A session gets an always-on body once: at its start, or else with a turn.

use skillbook::{Config, Session, skills_context::Delivery};

use crate::host::{ROLL_BACK, ROLLBACK_BODY, SkillFolder, owner};

const ALWAYS: &str = "description: Use to roll back a broken deploy\nalways: true";
const ROOMY: usize = 4000;
/// Tokens enough to name the skill, and too few for its body.
const TIGHT: usize = 250;

fn folder() -> SkillFolder {
    let folder = SkillFolder::new();
    folder.put("rollback", ALWAYS, &format!("{ROLLBACK_BODY}\n{}", "Then wait. ".repeat(100)));
    folder
}

async fn session(folder: &SkillFolder, prompt_budget: usize) -> Session {
    let mut config = Config::default();
    config.prompt.budget = Some(prompt_budget);
    folder.builder().config(config).open().await.unwrap().session("chat").await.unwrap()
}

async fn turn_has_body(session: &Session, message: &str) -> bool {
    session.turn(&owner(), message).await.unwrap().context.contains(ROLLBACK_BODY)
}

async fn opening_has_body(session: &Session, budget: usize) -> bool {
    let text = session.always_on(budget, |_| Delivery::pointer("Open it.")).await.unwrap();
    text.contains(ROLLBACK_BODY)
}

#[tokio::test]
async fn a_turn_brings_the_body_only_if_the_prompt_lacks_it() {
    let folder = folder();
    for message in [ROLL_BACK, "/rollback"] {
        for (budget, fits) in [(ROOMY, true), (TIGHT, false)] {
            let session = session(&folder, budget).await;
            assert_eq!(session.prompt().await.unwrap().text.contains(ROLLBACK_BODY), fits);
            assert_eq!(turn_has_body(&session, message).await, !fits, "{message}");
            assert!(!turn_has_body(&session, message).await);
            // The prompt outlasts this, and what a turn brought does not.
            session.compacted().await.unwrap();
            assert_eq!(turn_has_body(&session, message).await, !fits, "{message}");
        }
    }
}

#[tokio::test]
async fn a_turn_brings_the_body_only_if_the_hosts_opening_lacks_it() {
    let folder = folder();
    for (budget, fits) in [(ROOMY, true), (TIGHT, false)] {
        let session = session(&folder, ROOMY).await;
        assert_eq!(opening_has_body(&session, budget).await, fits);
        assert_eq!(turn_has_body(&session, ROLL_BACK).await, !fits);
        assert!(!opening_has_body(&session, ROOMY).await, "a resumed conversation holds it");

        session.compacted().await.unwrap();
        assert!(!opening_has_body(&session, TIGHT).await);
        assert!(turn_has_body(&session, ROLL_BACK).await);
    }
}

#[tokio::test]
async fn a_skill_that_became_always_on_after_the_prompt_is_recalled() {
    let folder = SkillFolder::new();
    let session = session(&folder, ROOMY).await;
    session.prompt().await.unwrap();
    folder.put("rollback", ALWAYS, ROLLBACK_BODY);
    assert!(turn_has_body(&session, ROLL_BACK).await);
}

#[tokio::test]
async fn a_prompt_that_was_made_without_the_session_is_taken_to_hold_it() {
    let folder = folder();
    assert!(!turn_has_body(&session(&folder, ROOMY).await, ROLL_BACK).await);
}

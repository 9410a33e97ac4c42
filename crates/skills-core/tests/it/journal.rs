use skills_core::{
    Scope, Skill, SkillKey, conformance,
    journal::{Event, MemoryJournal, SessionLog},
};

#[tokio::test]
async fn the_memory_journal_conforms() {
    conformance::journal(&MemoryJournal::default()).await.unwrap();
}

#[test]
fn a_skill_is_given_until_it_changes_is_compacted_or_slides_out() {
    let skill = Skill::from_text("deploy", "Old.").unwrap();
    let key = SkillKey::new(Scope::USER, skill.name().clone());
    let injected = Event::Injected { skill: key, digest: skill.digest() };
    let mut log = SessionLog { revision: 3, events: vec![Event::Turn, injected, Event::Turn] };

    assert!(log.given(None).contains(&skill));
    assert!(log.given(Some(2)).contains(&skill));
    assert!(!log.given(Some(1)).contains(&skill));
    assert!(!log.given(None).contains(&Skill::from_text("deploy", "New.").unwrap()));
    log.events.push(Event::Compacted);
    assert!(!log.given(None).contains(&skill));
}

#[test]
fn an_event_of_a_later_release_is_passed_over() {
    let event: Event = serde_json::from_str(r#"{"kind":"teleported","to":"mars"}"#).unwrap();
    assert_eq!(event, Event::Unknown);
}

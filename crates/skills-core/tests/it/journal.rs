use skills_core::{
    Scope, Skill, SkillKey, conformance,
    journal::{Event, MemoryJournal, SessionLog},
};

#[tokio::test]
async fn the_memory_journal_conforms() {
    conformance::journal(&MemoryJournal::default()).await.unwrap();
    conformance::journal_of_turns(&MemoryJournal::default()).await.unwrap();
}

#[test]
fn a_pointer_does_not_use_up_the_body_and_a_pushed_body_is_in_play() {
    let skill = Skill::from_text("deploy", "Ship.").unwrap();
    let key = SkillKey::new(Scope::USER, skill.name().clone());
    let pointed = Event::Pointed { skill: key.clone(), digest: skill.digest() };
    let mut log = SessionLog { revision: 2, events: vec![Event::Turn, pointed] };
    assert!(log.given(None).contains(&skill));
    assert!(!log.given_whole(None).contains(&skill));
    assert!(log.in_play().is_empty());

    log.events.push(Event::Injected { skill: key.clone(), digest: skill.digest() });
    log.events.push(Event::Turn);
    assert!(log.given_whole(None).contains(&skill));
    assert!(!log.given_whole(Some(1)).contains(&skill));
    assert_eq!(log.in_play(), [&key]);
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

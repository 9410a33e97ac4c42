//! The contract of a [`Journal`].

use jiff::{Timestamp, civil::date};

use crate::{
    Digest, Journal, Scope, SessionKey, SkillKey, SkillName, StoreError,
    journal::{Event, Pushes, SessionLog, TurnRecord, Usage},
};

/// Checks a journal that is still empty.
///
/// # Panics
///
/// At the first answer that breaks the contract.
pub async fn journal(journal: &dyn Journal) -> Result<(), StoreError> {
    sessions_keep_order_and_refuse_stale_appends(journal).await?;
    uses_are_counted_by_scope_and_owner(journal).await?;
    folding_drops_events_and_keeps_totals(journal).await
}

/// Checks what a journal may leave at its default: [`Journal::pushes`], [`Journal::turns`] and
/// [`Journal::last_activity_until`].
///
/// # Panics
///
/// At the first answer that breaks the contract.
pub async fn journal_of_turns(journal: &dyn Journal) -> Result<(), StoreError> {
    only_what_recall_chose_counts_as_pushed(journal).await?;
    a_pointer_is_ignored_until_its_session_loads_the_skill(journal).await?;
    turns_are_listed_newest_first(journal).await?;
    an_event_from_the_future_hides_no_activity(journal).await
}

async fn an_event_from_the_future_hides_no_activity(
    journal: &dyn Journal,
) -> Result<(), StoreError> {
    let chat = session("future");
    journal.append(&chat, None, &[Event::Turn], day(9000)).await?;
    journal.append(&chat, None, &[Event::Turn], day(30)).await?;
    let scopes = [chat.scope];
    assert_eq!(journal.last_activity_until(&scopes, day(29)).await?, None);
    assert_eq!(journal.last_activity_until(&scopes, day(30)).await?, Some(day(30)));
    assert_eq!(journal.last_activity_until(&scopes, day(9001)).await?, Some(day(9000)));
    Ok(())
}

async fn only_what_recall_chose_counts_as_pushed(journal: &dyn Journal) -> Result<(), StoreError> {
    let chat = session("pushes");
    let pushed = skill("pushes");
    let called = SkillKey { owner: Some("coder".into()), ..pushed.clone() };
    let turn = [Event::Turn, loaded(&called), injected(&called), injected(&pushed)];
    journal.append(&chat, None, &turn, day(3)).await?;
    journal.append(&chat, None, &[Event::Turn, pointed(&pushed)], day(2)).await?;
    journal.append(&chat, Some(0), &turn, day(4)).await?;
    // An always-on skill is pointed to outside any turn.
    journal.append(&chat, None, &[pointed(&called)], day(5)).await?;
    journal.fold(day(10)).await?;

    let scopes = [chat.scope];
    let totals = Pushes { ignored: 1, ..Pushes::new(2, day(3)) };
    assert_eq!(journal.pushes(&scopes).await?, [(pushed, totals)].into());
    assert_eq!(Vec::from_iter(journal.used(&scopes).await?.into_keys()), [called]);
    assert!(journal.pushes(&[Scope::named("elsewhere")]).await?.is_empty());
    Ok(())
}

async fn a_pointer_is_ignored_until_its_session_loads_the_skill(
    journal: &dyn Journal,
) -> Result<(), StoreError> {
    let chat = session("pointers");
    let other = SessionKey { id: "other".into(), ..chat.clone() };
    let deploy = skill("pointers");
    for key in [&chat, &other] {
        journal.append(key, None, &[Event::Turn, pointed(&deploy)], day(11)).await?;
    }
    // The second load has no pointer left to follow.
    for _ in 0..2 {
        journal.append(&chat, None, &[loaded(&deploy)], day(11)).await?;
    }
    let pushes = journal.pushes(&[chat.scope]).await?;
    assert_eq!((pushes[&deploy].count, pushes[&deploy].ignored), (2, 1));
    Ok(())
}

async fn turns_are_listed_newest_first(journal: &dyn Journal) -> Result<(), StoreError> {
    let chat = session("turns");
    let other = SessionKey { id: "other".into(), ..chat.clone() };
    let deploy = skill("turns");
    let weighed = Event::Weighed { skill: deploy.clone(), per_mille: 640 };
    let appends = [
        (&chat, day(20), vec![Event::Turn, pointed(&deploy), weighed]),
        (&chat, day(20), vec![Event::Turn]),
        (&other, day(22), vec![Event::Turn, injected(&deploy)]),
    ];
    let mut expected = Vec::new();
    for (key, at, events) in appends {
        journal.append(key, None, &events, at).await?;
        expected.insert(0, TurnRecord::new(key.clone(), at, &events));
    }
    journal.append(&chat, None, &[pointed(&deploy)], day(21)).await?;
    journal.append(&session("elsewhere"), None, &[Event::Turn], day(23)).await?;

    assert_eq!(expected[2].skills[0].per_mille, Some(640));
    assert_eq!(journal.turns(&chat.scope, None, usize::MAX).await?, expected);
    assert_eq!(journal.turns(&chat.scope, None, 2).await?, expected[..2]);
    assert_eq!(journal.turns(&chat.scope, Some(&chat.id), 2).await?, expected[1..]);
    Ok(())
}

async fn sessions_keep_order_and_refuse_stale_appends(
    journal: &dyn Journal,
) -> Result<(), StoreError> {
    let chat = session("order");
    assert_eq!(journal.session(&chat).await?, SessionLog::default());
    assert_eq!(journal.last_activity(&[Scope::named("order")]).await?, None);
    assert!(!journal.append(&chat, Some(1), &[Event::Turn], day(301)).await?);

    let events = [Event::Turn, loaded(&skill("order")), Event::Compacted];
    assert!(journal.append(&chat, Some(0), &events[..2], day(302)).await?);
    assert!(!journal.append(&chat, Some(0), &events[..2], day(303)).await?);
    assert!(journal.append(&chat, None, &events[2..], day(301)).await?);

    assert_eq!(journal.session(&chat).await?, SessionLog { revision: 3, events: events.into() });
    assert_eq!(journal.session(&session("elsewhere")).await?, SessionLog::default());
    assert_eq!(journal.last_activity(&[Scope::named("order")]).await?, Some(day(302)));
    assert_eq!(journal.usage(&[chat.scope]).await?[&skill("order")].uses, 1);
    Ok(())
}

async fn uses_are_counted_by_scope_and_owner(journal: &dyn Journal) -> Result<(), StoreError> {
    let ours = skill("ours");
    let theirs = skill("theirs");
    let own = SkillKey { owner: Some("coder".into()), ..ours.clone() };
    let digest = Digest::of("");
    journal.sight(&[ours.clone(), own.clone()], day(310)).await?;
    journal.sight(std::slice::from_ref(&own), day(311)).await?;
    let events = [
        loaded(&ours),
        Event::Injected { skill: own.clone(), digest },
        Event::Pointed { skill: own.clone(), digest },
        loaded(&theirs),
    ];
    journal.append(&session("ours"), None, &events, day(313)).await?;
    journal.append(&session("ours"), None, &[loaded(&ours)], day(312)).await?;

    let usage = journal.usage(&[Scope::named("ours")]).await?;
    assert_eq!(usage.len(), 2);
    let first_seen = Some(day(310));
    assert_eq!(usage[&ours], Usage { first_seen, uses: 2, last_used: Some(day(313)) });
    assert_eq!(usage[&own], Usage { first_seen, uses: 0, last_used: None });
    assert!(journal.usage(&[]).await?.is_empty());
    let used = journal.used(&[Scope::named("ours")]).await?;
    assert_eq!(used, [(ours.clone(), usage[&ours])].into());

    let days = journal.uses_by_day(&[ours.scope, theirs.scope]).await?;
    assert_eq!(days, [(date(1970, 11, 9), 1), (date(1970, 11, 10), 2)].into());
    Ok(())
}

async fn folding_drops_events_and_keeps_totals(journal: &dyn Journal) -> Result<(), StoreError> {
    let idle = session("idle");
    let busy = session("busy");
    journal.append(&idle, None, &[loaded(&skill("idle"))], day(1)).await?;
    journal.append(&busy, None, &[Event::Compacted], day(1)).await?;
    journal.append(&busy, None, &[Event::Turn], day(100)).await?;
    let old = journal.keep_snapshot("old", day(1)).await?;
    let shared = journal.keep_snapshot("kept \0 again", day(1)).await?;
    assert_eq!(journal.keep_snapshot("kept \0 again", day(100)).await?, shared);
    assert_eq!(old, Digest::of("old"));

    journal.fold(day(10)).await?;

    assert_eq!(journal.session(&idle).await?, SessionLog::default());
    assert_eq!(
        journal.session(&busy).await?,
        SessionLog { revision: 2, events: vec![Event::Turn] }
    );
    assert_eq!(journal.snapshot(old).await?, None);
    assert_eq!(journal.snapshot(shared).await?.as_deref(), Some("kept \0 again"));
    let scopes = [idle.scope];
    assert_eq!(journal.usage(&scopes).await?[&skill("idle")].uses, 1);
    assert_eq!(journal.uses_by_day(&scopes).await?.len(), 1);
    Ok(())
}

fn day(number: i64) -> Timestamp {
    Timestamp::constant(number * 86_400, 250_000_000)
}

fn session(scope: &str) -> SessionKey {
    SessionKey { scope: Scope::named(scope), id: "it's a chat".into() }
}

fn skill(scope: &str) -> SkillKey {
    SkillKey::new(Scope::named(scope), SkillName::new("deploy").expect("a valid name"))
}

fn loaded(skill: &SkillKey) -> Event {
    Event::Loaded { skill: skill.clone(), digest: Digest::of("text") }
}

fn injected(skill: &SkillKey) -> Event {
    Event::Injected { skill: skill.clone(), digest: Digest::of("text") }
}

fn pointed(skill: &SkillKey) -> Event {
    Event::Pointed { skill: skill.clone(), digest: Digest::of("text") }
}

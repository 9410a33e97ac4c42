//! Checks that a [`FeedbackStore`] keeps the contract.

mod history;
mod lessons;

use jiff::Timestamp;
use skills_core::{Digest, Role, Scope, SessionKey, SkillKey, SkillName, Speaker, StoreError};

pub use self::{history::history, lessons::lessons};
use crate::{
    Exchange, Feedback, Kind, Prompt, Redacted,
    store::{FeedbackStore, Forget, Forgotten, MAX_SUMMARIES, Mark},
};

type Checked = Result<(), StoreError>;

/// Checks a store that is still empty.
///
/// # Panics
///
/// At the first answer that breaks the contract.
pub async fn store(store: &dyn FeedbackStore) -> Checked {
    feedback_reads_back_whole_and_in_scope(store).await?;
    prompts_are_capped_and_those_that_teach_stay_longest(store).await?;
    summaries_are_found_by_content(store).await?;
    forgetting_takes_what_was_named_and_no_more(store).await?;
    folding_drops_old_exchanges_and_failures(store).await?;
    a_lease_has_one_holder_until_it_ends(store).await
}

/// Checks that a lease which was taken under a wrong clock blocks nothing.
///
/// # Panics
///
/// If it does.
pub async fn lease_from_the_future(store: &dyn FeedbackStore) -> Checked {
    let library = Scope::named("future");
    let years_ahead = Timestamp::constant(2_000_000_000, 0);
    assert!(store.lease(&library, "one", years_ahead, years_ahead).await?);
    assert!(store.lease(&library, "two", at(0), at(900)).await?);
    assert!(!store.lease(&library, "one", at(0), at(10)).await?);
    Ok(())
}

async fn feedback_reads_back_whole_and_in_scope(store: &dyn FeedbackStore) -> Checked {
    let mut full = feedback("whole", "ann");
    full.skills = vec![SkillKey { owner: Some("coder".into()), ..skill("whole") }, skill("user")];
    let member = Speaker::new("bo", Role::Member);
    let mut bare = Feedback::new(Kind::Up, session("whole"), member, at(2));
    full.id = store.record(&full).await?;
    store.record(&feedback("elsewhere", "ann")).await?;
    bare.id = store.record(&bare).await?;

    assert!(0 < full.id && full.id < bare.id);
    assert_eq!(store.list(&scopes("whole")).await?, [full.clone(), bare.clone()]);
    assert_eq!(store.list(&[]).await?, []);

    store.forget(&Forget::One(scopes("whole"), bare.id)).await?;
    assert!(store.record(&full).await? > bare.id, "an id that a skill may cite was used again");
    Ok(())
}

async fn prompts_are_capped_and_those_that_teach_stay_longest(
    store: &dyn FeedbackStore,
) -> Checked {
    let nth = |n: usize, teaches| Prompt {
        text: Redacted::new(&format!("message {n}")),
        teaches,
        ..prompt("cap", "ann")
    };
    let own =
        Prompt { skill: SkillKey { owner: Some("coder".into()), ..skill("cap") }, ..nth(0, true) };
    store.keep_prompts(&[nth(0, true), nth(1, false), nth(0, false)]).await?;
    assert_eq!(store.prompts(&scopes("cap")).await?, [nth(0, true), nth(1, false)]);
    assert_eq!(store.learned(&scopes("cap")).await?.prompts[&skill("cap")], ["message 0"]);

    store.keep_prompts(&(2..=20).map(|n| nth(n, false)).collect::<Vec<_>>()).await?;
    let kept = store.prompts(&scopes("cap")).await?;
    assert_eq!((kept.len(), &kept[..2]), (20, &[nth(0, true), nth(2, false)][..]));

    store.keep_prompts(std::slice::from_ref(&own)).await?;
    store.keep_prompts(&(1..=20).map(|n| nth(n, true)).collect::<Vec<_>>()).await?;
    store.drop_prompts(&[nth(0, true), nth(20, false)]).await?;
    let learned = store.learned(&scopes("cap")).await?;
    let expected: Vec<_> = (1..20).map(|n| format!("message {n}")).collect();
    assert_eq!(learned.prompts[&skill("cap")], expected);
    assert_eq!(learned.prompts[&own.skill], ["message 0"]);
    assert!(store.learned(&scopes("elsewhere")).await?.prompts.is_empty());
    Ok(())
}

async fn summaries_are_found_by_content(store: &dyn FeedbackStore) -> Checked {
    let version = |n: usize| Digest::of(n.to_string());
    for n in 0..=MAX_SUMMARIES {
        store.keep_summary(&skill("summary"), version(n), "first").await?;
    }
    store.keep_summary(&skill("summary"), version(1), "second").await?;
    let summaries = store.learned(&scopes("summary")).await?.summaries;
    assert_eq!(summaries.len(), MAX_SUMMARIES);
    assert_eq!(summaries.get(&version(0)), None);
    assert_eq!((&*summaries[&version(1)], &*summaries[&version(2)]), ("second", "first"));
    assert!(store.learned(&scopes("elsewhere")).await?.summaries.is_empty());
    Ok(())
}

async fn forgetting_takes_what_was_named_and_no_more(store: &dyn FeedbackStore) -> Checked {
    let mut ids = Vec::new();
    for (scope, speaker) in [("a", "cy"), ("b", "di"), ("c", "ed"), ("d", "flo")] {
        ids.push(store.record(&feedback(scope, speaker)).await?);
        store.keep_prompts(&[prompt(scope, speaker)]).await?;
        store.set_exchange(&session(scope), &exchange(speaker), at(50)).await?;
    }
    let on_eds = Feedback { exchange: Some(exchange("ed")), ..feedback("d", "flo") };
    let on_eds = Feedback { id: store.record(&on_eds).await?, exchange: None, ..on_eds };

    let other = SessionKey { id: "other".into(), ..session("a") };
    assert_eq!(store.forget(&Forget::Session(other)).await?, Forgotten::default());
    assert_eq!(store.forget(&Forget::One(scopes("a"), ids[3])).await?, Forgotten::default());
    for (scope, what) in [
        ("a", Forget::Session(session("a"))),
        ("b", Forget::Scopes(scopes("b"))),
        ("c", Forget::Speaker("ed".into())),
    ] {
        assert_eq!(store.forget(&what).await?, Forgotten { feedback: 1, prompts: 1 });
        assert_eq!(store.list(&scopes(scope)).await?, []);
        assert_eq!(store.prompts(&scopes(scope)).await?, []);
        assert_eq!(store.exchange(&session(scope)).await?, None);
    }
    let one = store.forget(&Forget::One(scopes("d"), ids[3])).await?;
    assert_eq!(one, Forgotten { feedback: 1, prompts: 0 });
    assert_eq!(store.list(&scopes("d")).await?, [on_eds]);
    assert_eq!(store.exchange(&session("d")).await?, Some(exchange("flo")));
    Ok(())
}

async fn folding_drops_old_exchanges_and_failures(store: &dyn FeedbackStore) -> Checked {
    let [old, recent, settled] = ["old", "recent", "settled"].map(Digest::of);
    let library = Scope::named("fold");
    store.set_exchange(&session("old"), &exchange("ann"), at(9)).await?;
    store.set_exchange(&session("recent"), &exchange("ann"), at(9)).await?;
    store.set_exchange(&session("recent"), &exchange("bo"), at(10)).await?;
    store.mark(&library, &[old, recent, settled], Mark::Failed(at(9))).await?;
    store.mark(&library, &[recent], Mark::Failed(at(10))).await?;
    store.mark(&library, &[settled], Mark::Settled).await?;
    store.fold(at(10)).await?;

    assert_eq!(store.exchange(&session("old")).await?, None);
    assert_eq!(store.exchange(&session("recent")).await?, Some(exchange("bo")));
    let marks = [(recent, Mark::Failed(at(10))), (settled, Mark::Settled)];
    assert_eq!(store.marks(&library).await?, marks.into());
    assert!(store.marks(&Scope::USER).await?.is_empty());
    Ok(())
}

async fn a_lease_has_one_holder_until_it_ends(store: &dyn FeedbackStore) -> Checked {
    let library = Scope::named("lease");
    assert!(store.lease(&library, "one", at(0), at(10)).await?);
    assert!(store.lease(&Scope::USER, "two", at(0), at(10)).await?);
    assert!(store.lease(&library, "one", at(5), at(15)).await?);
    store.release(&library, "two").await?;
    assert!(!store.lease(&library, "two", at(14), at(24)).await?);
    assert!(store.lease(&library, "two", at(15), at(25)).await?);
    assert!(!store.lease(&library, "one", at(16), at(26)).await?);
    store.release(&library, "two").await?;
    assert!(store.lease(&library, "one", at(16), at(26)).await?);
    Ok(())
}

fn at(millisecond: i32) -> Timestamp {
    Timestamp::constant(1_800_000_000, millisecond * 1_000_000)
}

fn scopes(scope: &str) -> Vec<Scope> {
    vec![Scope::named(scope)]
}

fn session(scope: &str) -> SessionKey {
    SessionKey { scope: Scope::named(scope), id: "chat".into() }
}

fn skill(scope: &str) -> SkillKey {
    SkillKey::new(Scope::named(scope), SkillName::new("deploy").expect("the name is valid"))
}

fn exchange(speaker: &str) -> Exchange {
    let asked = Exchange::new(Speaker::new(speaker, Role::Admin), Redacted::new("Ship it"));
    Exchange { answer: Redacted::new("Shipped from 'main' ✓"), ..asked }
}

fn feedback(scope: &str, speaker: &str) -> Feedback {
    Feedback {
        text: Redacted::new("Nein, wir liefern über Tags"),
        exchange: Some(exchange(speaker)),
        ..Feedback::new(Kind::Correction, session(scope), Speaker::new(speaker, Role::Owner), at(1))
    }
}

fn prompt(scope: &str, speaker: &str) -> Prompt {
    Prompt::new(skill(scope), Redacted::new("Ship it"), session(scope), speaker.into())
}

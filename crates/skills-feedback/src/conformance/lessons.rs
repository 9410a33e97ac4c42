//! The contract of a [`LessonStore`].

use skills_core::{Scope, SkillKey};

use super::{Checked, prompt, scopes, session, skill};
use crate::{
    Lesson, LessonStore, Prompt, Redacted,
    lesson::{MAX_LESSONS, Origin},
    store::Forget,
};

/// Checks a store that has no lessons and no kept prompts.
///
/// # Panics
///
/// At the first answer that breaks the contract.
pub async fn lessons(store: &dyn LessonStore) -> Checked {
    a_message_has_one_lesson_in_a_scope(store).await?;
    store.clear_lessons().await?;
    forgetting_takes_what_was_named_and_no_more(store).await?;
    store.clear_lessons().await?;
    the_version_follows_every_change(store).await?;
    a_flood_spares_other_projects_and_rare_skills(store).await?;
    store.clear_lessons().await
}

async fn a_message_has_one_lesson_in_a_scope(store: &dyn LessonStore) -> Checked {
    let mut full = from_session("a", "It's broken:\n  at main.rs ✓", Origin::Thumb);
    full.skills = vec![SkillKey { owner: Some("coder".into()), ..skill("a") }, skill("user")];
    full.feedback = Some(7);
    let used = from_session("a", "Ship it", Origin::Use);
    let elsewhere = example("b", "Ship it");
    store.keep_lessons(&[used.clone(), full.clone(), elsewhere.clone()]).await?;
    assert_eq!(store.lessons().await?, [used.clone(), full.clone(), elsewhere.clone()]);

    let again = example("a", "ship\nIT");
    store.keep_lessons(&[example("a", "Ship it"), again.clone(), used.clone()]).await?;
    store.keep_lessons(&[used]).await?;
    assert_eq!(store.lessons().await?, [full.clone(), elsewhere.clone(), again.clone()]);

    store.drop_lessons(&[again.key()]).await?;
    assert_eq!(store.lessons().await?, [full, elsewhere]);
    Ok(())
}

async fn forgetting_takes_what_was_named_and_no_more(store: &dyn LessonStore) -> Checked {
    let stays = example("b", "stays");
    let all = [
        Lesson { feedback: Some(7), ..from_session("a", "thumb", Origin::Thumb) },
        from_session("a", "session", Origin::Use),
        from_session("b", "scope", Origin::Use),
        Lesson { speaker: "bo".into(), ..example("c", "speaker") },
        stays.clone(),
    ];
    store.keep_lessons(&all).await?;
    assert_eq!(store.forget_lessons(&Forget::One(scopes("b"), 7)).await?, 0);
    let steps = [
        Forget::One(scopes("a"), 7),
        Forget::Session(session("a")),
        Forget::Scopes(scopes("b")),
        Forget::Speaker("bo".into()),
    ];
    for (done, what) in steps.iter().enumerate() {
        assert_eq!(store.forget_lessons(what).await?, 1, "{what:?}");
        assert_eq!(store.lessons().await?, all[done + 1..]);
    }
    Ok(())
}

async fn the_version_follows_every_change(store: &dyn LessonStore) -> Checked {
    let mut versions = vec![store.lessons_version().await?];
    let lesson = example("a", "Ship it");
    let teaching = Prompt { teaches: true, ..prompt("a", "ann") };

    store.keep_lessons(std::slice::from_ref(&lesson)).await?;
    versions.push(store.lessons_version().await?);
    store.keep_lessons(&[Lesson { skills: vec![skill("a")], ..lesson.clone() }]).await?;
    versions.push(store.lessons_version().await?);
    store.keep_prompts(&[teaching.clone(), prompt("b", "ann")]).await?;
    assert_eq!(store.teaching_prompts().await?, [teaching]);
    versions.push(store.lessons_version().await?);
    store.drop_lessons(&[lesson.key()]).await?;
    versions.push(store.lessons_version().await?);

    assert_eq!(store.lessons_version().await?, versions[4], "nothing changed");
    store.clear_lessons().await?;
    assert_eq!(store.prompts(&scopes("b")).await?, []);
    assert_eq!(store.lessons_version().await?, versions[0]);
    versions.sort();
    versions.dedup();
    assert_eq!(versions.len(), 5);
    Ok(())
}

async fn a_flood_spares_other_projects_and_rare_skills(store: &dyn LessonStore) -> Checked {
    let quiet = example("quiet", "the oldest of all");
    let rare = Lesson { skills: vec![skill("rare")], ..example("busy", "rare") };
    assert_eq!(store.keep_lessons(&[quiet.clone(), rare.clone()]).await?, 0);
    let common = |n| Lesson { skills: vec![skill("busy")], ..example("busy", &format!("n{n}")) };
    let flood: Vec<_> = (0..MAX_LESSONS + 3).map(common).collect();
    assert_eq!(store.keep_lessons(&flood).await?, 5);

    let kept = store.lessons().await?;
    assert_eq!(kept[..2], [quiet, rare]);
    assert!(kept[2..] == flood[5..], "the oldest of the flood go");
    Ok(())
}

fn example(scope: &str, text: &str) -> Lesson {
    let text = Redacted::excerpt(text);
    Lesson::new(text, Vec::new(), Scope::named(scope), "ann".into(), Origin::Example)
}

fn from_session(scope: &str, text: &str, origin: Origin) -> Lesson {
    Lesson { origin, session: Some(session(scope).id), ..example(scope, text) }
}

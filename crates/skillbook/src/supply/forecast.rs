//! Puts a plan's skills into a copy of the catalog, and sees what becomes of it.

use std::{collections::BTreeMap, path::Path};

use skills_core::{Catalog, Entry, HiddenBy, Skill, text};
use skills_recall::TriggerTests;
use skills_supply::{Plan, Planned};

use super::{
    Cost, Effects, Namesake, Preview,
    rivalry::{Labelled, Rivalry},
};
use crate::{Result, Skillbook, Snapshot, catalog::Loaded, error::blocking, sources::real_path};

pub(super) async fn preview(book: &Skillbook, loaded: Loaded, plan: Plan) -> Result<Preview> {
    let effects = vec![Effects::default(); plan.skills.len()];
    let mut preview = Preview { plan, effects, broken_tests: Vec::new() };
    if preview.plan.skills.iter().all(|planned| planned.skill.is_none()) {
        return Ok(preview);
    }
    let Loaded { catalog, has_state } = loaded;
    let mut disabled = book.config().disabled.clone();
    let mut lessons = Vec::new();
    if has_state {
        let stored = book.changes().registry().snapshot().await?;
        disabled.extend(stored.disabled().map(|(name, _)| name.to_string()));
        lessons = labelled_lessons(book, &catalog).await?;
    }

    let before = book.index(catalog, has_state).await?;
    let (owned_book, current) = (book.clone(), before.catalog().clone());
    let (mut preview, future) = blocking(move || {
        let future = place_all(&owned_book, &current, &disabled, &mut preview);
        (preview, future)
    })
    .await?;
    let after = book.index_apart(future, has_state).await?;

    blocking(move || {
        note_duplicates(after.catalog(), &mut preview);
        run_own_tests(&after, &mut preview);
        let rivalry = Rivalry::new(&before, &after, lessons, &preview.plan);
        for (planned, effects) in preview.plan.skills.iter().zip(&mut preview.effects) {
            effects.taken = rivalry.taken_by(planned);
            effects.takes_from = effects.taken.iter().map(|taken| taken.from.clone()).collect();
        }
        preview.broken_tests = rivalry.broken_tests();
        preview
    })
    .await
}

/// What recall was taught of the listed skills, newest first.
async fn labelled_lessons(book: &Skillbook, catalog: &Catalog) -> Result<Vec<Labelled>> {
    let mut labelled = Vec::new();
    for lesson in book.learning().lessons().await?.into_iter().rev() {
        for key in &lesson.skills {
            if catalog.get(&key.name).is_some_and(|entry| entry.key() == *key) {
                let text = lesson.text.as_str().to_owned();
                labelled.push(Labelled { skill: key.name.to_string(), text });
            }
        }
    }
    Ok(labelled)
}

/// The catalog as it would be. A refused skill is in it too, so that a person can weigh it.
fn place_all(
    book: &Skillbook,
    current: &Catalog,
    disabled: &[String],
    preview: &mut Preview,
) -> Catalog {
    let mut arrivals = Vec::new();
    for (planned, effects) in preview.plan.skills.iter().zip(&mut preview.effects) {
        let Some(skill) = &planned.skill else { continue };
        let entry = entry_for(book, current, planned, skill);
        effects.tokens = Some(cost(&entry));
        effects.missing = entry.availability.missing().cloned();
        effects.is_disabled = disabled.iter().any(|name| entry.name() == name.as_str());
        if let Some(other) = namesake(book, current, &entry) {
            let described =
                Namesake { source: other.layer, path: other.path().map(Path::to_owned) };
            if outranks_write_folder(book, other) {
                effects.shadowed_by = Some(described);
            } else {
                effects.shadows = Some(described);
            }
        }
        if !effects.is_disabled && effects.shadowed_by.is_none() {
            arrivals.push(entry);
        }
    }
    // Of several with one name, a catalog keeps the first.
    arrivals.into_iter().chain(current.entries().iter().cloned()).collect()
}

/// The entry that the loader would make of it.
fn entry_for(book: &Skillbook, current: &Catalog, planned: &Planned, skill: &Skill) -> Entry {
    let target = &book.0.sources.write_to;
    let (category, _) = planned.folder.rsplit_once('/').unwrap_or_default();
    let mut entry = Entry::new(skill.clone().with_category(category), target.layer);
    entry.scope = target.scope.clone();
    if !book.config().assume_available.contains(&planned.name) {
        entry.availability = skill.meta().requires.check(book.environment());
    }
    if let Some(earlier) = current.get(&planned.name).filter(|it| it.key() == entry.key()) {
        entry.notes = earlier.notes.clone();
        // That was written for the earlier text.
        entry.notes.summary = None;
    }
    entry
}

fn cost(entry: &Entry) -> Cost {
    let body = text::tokens(entry.body());
    let line = text::tokens(&format!("- {}: {}\n", entry.name(), entry.description()));
    let is_always_on = entry.meta().always;
    let prompt = match (entry.is_visible(), is_always_on) {
        (false, _) => 0,
        (true, false) => line,
        (true, true) => line + body,
    };
    Cost { prompt, body, is_always_on }
}

/// The skill that has this one's name now, unless that is its own earlier version.
fn namesake<'a>(book: &Skillbook, current: &'a Catalog, entry: &Entry) -> Option<&'a Entry> {
    let disabled = current.hidden().iter().filter(|hidden| hidden.by == HiddenBy::Disabling);
    let mut holders = current.get(entry.name()).into_iter().chain(disabled.map(|it| &it.entry));
    let holder = holders.find(|other| other.name() == entry.name())?;
    (!lies_in(holder, book.library().write_folder())).then_some(holder)
}

/// Whether a skill keeps its name when the write folder gets one of that name.
fn outranks_write_folder(book: &Skillbook, other: &Entry) -> bool {
    let sources = &book.0.sources;
    let target = &sources.write_to;
    if other.layer != target.layer {
        return other.layer > target.layer;
    }
    // Within a layer, a later folder wins.
    let later = sources.folders.iter().skip_while(|it| it.folder.path() != target.folder.path());
    later.filter(|it| it.layer == target.layer).any(|it| lies_in(other, it.folder.path()))
}

/// Whether a skill's file is in a folder, by whatever symlinks. This blocks.
pub(super) fn lies_in(entry: &Entry, folder: &Path) -> bool {
    let is_inside =
        |path: &Path| path.starts_with(folder) || real_path(path).starts_with(real_path(folder));
    entry.path().is_some_and(is_inside)
}

fn note_duplicates(future: &Catalog, preview: &mut Preview) {
    let mut alike = BTreeMap::<String, Vec<String>>::new();
    for overlap in skills_feedback::overlaps(future) {
        let [one, other] = overlap.skills.map(|name| name.to_string());
        alike.entry(one.clone()).or_default().push(other.clone());
        alike.entry(other).or_default().push(one);
    }
    for (planned, effects) in preview.plan.skills.iter().zip(&mut preview.effects) {
        if planned.skill.is_some() && effects.shadowed_by.is_none() {
            effects.duplicates = alike.remove(&planned.name).unwrap_or_default();
        }
    }
}

fn run_own_tests(after: &Snapshot, preview: &mut Preview) {
    for (planned, effects) in preview.plan.skills.iter().zip(&mut preview.effects) {
        // A skill that recall passes over would fail its tests, and for a cause that is told.
        let is_recalled =
            effects.missing.is_none() && effects.shadowed_by.is_none() && !effects.is_disabled;
        let Some(file) = planned.file(TriggerTests::FILE_NAME) else { continue };
        match TriggerTests::parse(file, Some(&planned.name)) {
            Ok(tests) if is_recalled && planned.skill.is_some() => {
                effects.tests = after.test(&tests);
            }
            Ok(_) => {}
            Err(problem) => effects.tests_problem = Some(problem.message),
        }
    }
}

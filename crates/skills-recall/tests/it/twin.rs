//! The index against the formula, worked out the slow way, while a library is edited at random.

use std::collections::{BTreeMap, BTreeSet};

use proptest::{collection::vec, option, prelude::*, test_runner::RngSeed};
use skills_core::{Catalog, Entry, Hidden, HiddenBy, Layer, Ranker};
use skills_recall::Index;

/// Words such as `w7`, which no stemmer or word list touches.
type Words = Vec<u8>;

#[derive(Clone, Debug)]
struct Sample {
    description: Words,
    prompt: Words,
    body: Words,
}

fn text(words: &[u8], separator: &str) -> String {
    words.iter().map(|word| format!("w{word}")).collect::<Vec<_>>().join(separator)
}

/// Each word, and each adjacent pair in either order.
fn terms(words: &[u8]) -> impl Iterator<Item = Words> {
    let pairs = words.windows(2).map(|pair| vec![pair[0].min(pair[1]), pair[0].max(pair[1])]);
    words.iter().map(|word| vec![*word]).chain(pairs)
}

fn count(words: &[u8], term: &Words) -> f32 {
    terms(words).filter(|other| other == term).count() as f32
}

fn impact(name: &[u8], skill: &Sample, term: &Words, in_body: f32) -> f32 {
    let field = |words: &[u8], weight: f32, typical: f32| {
        weight * count(words, term) / (words.len().max(1) as f32 / typical).powf(0.4)
    };
    let head = field(name, 5.5, 3.4)
        + field(&skill.description, 6.0, 46.0)
        + field(&skill.prompt, 6.0, 4.0);
    let body = count(&skill.body, term);
    let is_passing_pair = term.len() == 2 && head == 0.0 && body < 2.0;
    let tf = head + body / (skill.body.len() as f32 / 1100.0).max(0.25);
    let place = if head == 0.0 { in_body } else { 1.0 };
    if is_passing_pair { 0.0 } else { place * tf / (tf + 6.5) }
}

fn naive_scores(library: &BTreeMap<Words, Sample>, message: &[u8]) -> BTreeMap<String, f32> {
    let size = library.len() as f32;
    let idf = |holders: usize| ((size + 1.0) / (holders as f32 + 0.5)).ln();
    let by_chance = (1.0f32 / 2.35).powf(0.2) * (size / 3000.0).powf(0.022);
    let bodies = library.values().filter(|skill| !skill.body.is_empty()).count() as f32;
    let in_body = (2.0 * bodies / size).min(1.0).sqrt();
    let mut scores = BTreeMap::new();
    for term in terms(message).collect::<BTreeSet<_>>() {
        let impacts =
            library.iter().map(|(name, skill)| (name, impact(name, skill, &term, in_body)));
        let holders: Vec<_> = impacts.filter(|(_, impact)| *impact > 0.0).collect();
        let rarity = idf(holders.len()) / idf(1);
        let worth = if term.len() == 2 { 0.4 * rarity } else { rarity.powf(0.8) };
        let repeats = 2.0 * count(message, &term) / (count(message, &term) + 1.0);
        for (name, impact) in holders {
            let share = name.iter().filter(|word| message.contains(word)).count() as f32 / 2.0;
            let boost = 1.0 + 0.25 * share * share;
            *scores.entry(text(name, "-")).or_default() +=
                boost * repeats * worth * impact / by_chance;
        }
    }
    scores
}

fn catalog(library: &BTreeMap<Words, Sample>) -> Catalog {
    let entries = library.iter().map(|(name, skill)| {
        let description = format!("description: {}", text(&skill.description, " "));
        let mut entry = crate::entry(&text(name, "-"), &description, &text(&skill.body, " "));
        entry.notes.prompts.push(text(&skill.prompt, " "));
        entry
    });
    entries.collect()
}

fn name() -> impl Strategy<Value = Words> {
    (0..12u8, 12..24u8).prop_map(|(first, second)| vec![first, second])
}

fn sample() -> impl Strategy<Value = Sample> {
    let body = prop_oneof![Just(Vec::new()), vec(0..30u8, 0..30)];
    (vec(0..30u8, 1..6), vec(0..30u8, 0..3), body).prop_map(|(description, prompt, body)| Sample {
        description,
        prompt,
        body,
    })
}

/// What a project lists: its own skills, which shadow the user's, and the rest of those.
fn project_catalog(user: &BTreeMap<Words, Sample>, own: &BTreeMap<Words, Sample>) -> Catalog {
    let own = catalog(own);
    let mut listed = own.entries().to_vec();
    listed.iter_mut().for_each(|entry| entry.layer = Layer::Project);
    let mut hidden = Vec::new();
    for entry in catalog(user).entries().iter().cloned() {
        match own.get(entry.name()) {
            Some(_) => hidden.push(Hidden { entry, by: HiddenBy::Shadowing }),
            None => listed.push(entry),
        }
    }
    Catalog::new(listed, hidden, Vec::new())
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 16,
        rng_seed: RngSeed::Fixed(7),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn projects_that_share_a_file_score_as_fresh_indexes_do(
        user in vec((name(), sample()), 0..150),
        projects in [vec((name(), sample()), 0..40), vec((name(), sample()), 0..4)],
        steps in vec((0..2usize, name(), option::of(sample()), any::<[bool; 3]>()), 1..8),
        message in vec(0..32u8, 3..9),
    ) {
        let folder = tempfile::tempdir()?;
        let shared = folder.path().join("user");
        let mut user = BTreeMap::from_iter(user);
        let mut projects = projects.map(BTreeMap::from_iter);
        let mut indexes: [Option<Index>; 2] = [None, None];
        let rank = |index: &Index| index.rank(&text(&message, " "), usize::MAX, &|_| true);
        for (project, name, skill, [is_users, restarts, loses_base]) in steps {
            let edited = if is_users { &mut user } else { &mut projects[project] };
            match skill {
                Some(skill) => edited.insert(name, skill),
                None => edited.remove(&name),
            };
            if restarts && loses_base {
                let _ = std::fs::remove_file(&shared);
            }
            let now = project_catalog(&user, &projects[project]);
            let expected = rank(&Index::build(now.clone()));
            let earlier = indexes[project].take().filter(|_| !restarts);
            if let Some(earlier) = &earlier {
                prop_assert_eq!(&rank(&earlier.synced(now.clone())), &expected);
            }

            let own = folder.path().join(format!("project{project}"));
            let file_of = |entry: &Entry| if entry.layer == Layer::User { &*shared } else { &*own };
            let index = Index::split_among(file_of, now, earlier.as_ref());
            prop_assert_eq!(&rank(&index), &expected);
            indexes[project] = Some(index);
        }
    }

    #[test]
    fn an_edited_index_scores_as_the_formula_does(
        skills in vec((name(), sample()), 0..250),
        steps in vec((name(), option::of(sample()), vec(0..32u8, 1..7), any::<[bool; 2]>()), 1..12),
    ) {
        let folder = tempfile::tempdir()?;
        let path = folder.path().join("index");
        let mut library = BTreeMap::from_iter(skills);
        let mut index = Index::build(catalog(&library));
        for (name, skill, message, [saves, restarts]) in steps {
            if saves {
                index.save(&path)?;
            }
            match skill {
                Some(skill) => library.insert(name, skill),
                None => library.remove(&name),
            };
            let now = catalog(&library);
            index = if restarts { Index::open(&path, now) } else { index.synced(now) };

            let rank = |index: &Index| index.rank(&text(&message, " "), usize::MAX, &|_| true);
            let (hits, expected) = (rank(&index), naive_scores(&library, &message));
            prop_assert_eq!(&hits, &rank(&Index::build(catalog(&library))));
            prop_assert_eq!(hits.len(), expected.len());
            for hit in hits {
                // Impacts are stored in ten bits.
                prop_assert!((hit.score / expected[hit.name.as_str()] - 1.0).abs() < 0.002);
            }
        }
    }
}

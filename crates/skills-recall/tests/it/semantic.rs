//! Fusion and the cache of vectors, with an embedder that knows a few topics.

#![allow(clippy::unwrap_used, reason = "a fixture that cannot be built is a failed test")]

use std::{
    fs,
    ops::ControlFlow,
    path::PathBuf,
    sync::{Arc, Mutex},
};

use skills_core::{BoxError, Catalog, Embedder, Skill};
use skills_recall::{Index, Query, semantic::Vectors};
use tempfile::TempDir;

const TOPICS: [&[&str]; 3] = [&["rollback", "broke"], &["standup", "yesterday"], &["thanks"]];

/// Gives each topic an axis, and records what it is asked.
struct Topics {
    id: &'static str,
    asked: Mutex<Vec<String>>,
}

impl Topics {
    fn named(id: &'static str) -> Arc<Self> {
        Arc::new(Self { id, asked: Mutex::default() })
    }

    fn asked(&self) -> Vec<String> {
        std::mem::take(&mut self.asked.lock().unwrap())
    }
}

impl Embedder for Topics {
    fn id(&self) -> &str {
        self.id
    }

    fn embed(&self, texts: &[&str]) -> Result<Vec<Vec<f32>>, BoxError> {
        self.asked.lock().unwrap().extend(texts.iter().map(|text| (*text).to_owned()));
        let vector = |text: &&str| {
            let topic = TOPICS.iter().position(|words| words.iter().any(|w| text.contains(w)));
            // Every text has a little in common with every other, on the last axis.
            let mut vector = vec![0.0; 20];
            (vector[topic.unwrap_or(3)], vector[19]) = (0.96, 0.28);
            vector
        };
        Ok(texts.iter().map(vector).collect())
    }
}

fn catalog<N: AsRef<str>>(skills: impl IntoIterator<Item = (N, &'static str)>) -> Catalog {
    skills.into_iter().map(|(name, text)| Skill::from_text(name.as_ref(), text).unwrap()).collect()
}

fn library() -> Catalog {
    catalog([("rollback", "Undo a deploy by rollback."), ("standup", "Write the standup note.")])
}

fn numbered(count: usize) -> Catalog {
    catalog((0..count).map(|number| (format!("skill-{number}"), "Do it.")))
}

fn fill(vectors: &Vectors, catalog: &Catalog) {
    vectors.fill(catalog, |_, _| ControlFlow::Continue(())).unwrap();
}

fn open(folder: &TempDir) -> Vectors {
    Vectors::open(Topics::named("topics"), Some(folder.path()))
}

fn only_file(folder: &TempDir) -> PathBuf {
    fs::read_dir(folder).unwrap().next().unwrap().unwrap().path()
}

fn recall(vectors: &Vectors, message: &str) -> Vec<String> {
    let (index, query) = (Index::build(library()), Query::new(message));
    fill(vectors, index.catalog());
    let likeness = vectors.meanings(index.catalog()).unwrap().likeness(&query).unwrap();
    let recalled = index.recall(&query.similarity(likeness.similarity()));
    recalled.into_iter().map(|skill| skill.name).collect()
}

#[test]
fn a_message_in_other_words_recalls_its_skill_and_small_talk_none() {
    let vectors = Vectors::open(Topics::named("topics"), None);
    assert_eq!(Index::build(library()).recall(&Query::new("production broke")), []);
    assert_eq!(recall(&vectors, "production broke"), ["rollback"]);
    for message in ["thanks a lot", "", "?!"] {
        assert_eq!(recall(&vectors, message), [""; 0]);
    }
}

#[test]
fn a_fair_likeness_is_enough_among_ten_skills_but_not_among_thousands() {
    /// Puts the message at a cosine of 0.55 from every skill.
    struct Fair;
    impl Embedder for Fair {
        fn id(&self) -> &str {
            "fair"
        }
        fn embed(&self, texts: &[&str]) -> Result<Vec<Vec<f32>>, BoxError> {
            let vector = |text: &&str| if *text == "hello" { [0.55, 0.835] } else { [1.0, 0.0] };
            Ok(texts.iter().map(vector).map(Vec::from).collect())
        }
    }
    let (vectors, query) = (Vectors::open(Arc::new(Fair), None), Query::new("hello"));
    for (skills, recalled) in [(10, 3), (3000, 0)] {
        let index = Index::build(numbered(skills));
        fill(&vectors, index.catalog());
        let likeness = vectors.meanings(index.catalog()).unwrap().likeness(&query).unwrap();
        assert_eq!(index.recall(&query.similarity(likeness.similarity())).len(), recalled);
    }
}

#[test]
fn a_search_leaves_out_what_is_unrelated() {
    let (vectors, index) = (Vectors::open(Topics::named("topics"), None), Index::build(library()));
    fill(&vectors, index.catalog());
    let meanings = vectors.meanings(index.catalog()).unwrap();
    let hits = meanings.rank(&index, "yesterday", 5, &|_| true).unwrap();
    assert_eq!(Vec::from_iter(hits.iter().map(|hit| hit.name.as_str())), ["standup"]);
}

#[test]
fn the_head_and_the_opening_prose_are_embedded() {
    let text = "---\ndescription: Ships it.\nwhen_to_use: On Fridays\n---\n\
                # Steps\n```sh\nmake\n```\n- **Tag** it, see [docs](https://example.com).\n";
    let model = Topics::named("topics");
    fill(&Vectors::open(model.clone(), None), &catalog([("ship_it-now", text)]));
    assert_eq!(model.asked(), ["ship it now: Ships it. On Fridays", "Steps Tag it, see docs"]);
}

#[test]
fn a_huge_body_is_embedded_only_in_part() {
    for body in ["word ".repeat(100_000), "語".repeat(100_000)] {
        let skill = Skill::from_text("huge", &format!("---\ndescription: Big.\n---\n{body}"));
        let model = Topics::named("topics");
        fill(&Vectors::open(model.clone(), None), &Catalog::from_iter(skill));
        assert!((500..700).contains(&model.asked()[1].len()));
    }
}

#[test]
fn vectors_are_kept_by_content_name_and_model() {
    let folder = TempDir::new().unwrap();
    fill(&open(&folder), &library());

    let later = open(&folder);
    assert_eq!(later.missing(&library()), 0);
    assert_eq!(later.missing(&catalog([("standup", "Write the weekly note.")])), 1);
    assert_eq!(later.missing(&catalog([("status", "Write the standup note.")])), 1);
    assert_eq!(Vectors::open(Topics::named("other"), Some(folder.path())).missing(&library()), 2);
}

#[test]
fn an_interrupted_run_keeps_its_work() {
    let (folder, library) = (TempDir::new().unwrap(), numbered(20));
    let first = open(&folder);
    let stop = |done, _| if done < 8 { ControlFlow::Continue(()) } else { ControlFlow::Break(()) };
    first.fill(&library, stop).unwrap();
    assert!(first.meanings(&library).is_none());

    let mut reports = Vec::new();
    let report = |done, total| {
        reports.push((done, total));
        ControlFlow::Continue(())
    };
    open(&folder).fill(&library, report).unwrap();
    assert_eq!(reports, [(0, 12), (8, 12), (12, 12)]);
    assert!(first.meanings(&library).is_some());
}

#[test]
fn two_runs_at_once_share_the_work_and_the_file() {
    let (folder, library, model) = (TempDir::new().unwrap(), numbered(20), Topics::named("topics"));
    let overtake = |done, _| {
        if done == 8 {
            fill(&open(&folder), &numbered(30));
        }
        ControlFlow::Continue(())
    };
    Vectors::open(model.clone(), Some(folder.path())).fill(&library, overtake).unwrap();
    assert_eq!(model.asked().len(), 2 * 8);
    assert_eq!(open(&folder).missing(&numbered(30)), 0);
}

#[test]
fn a_file_damaged_at_any_byte_is_mended() {
    let folder = TempDir::new().unwrap();
    fill(&open(&folder), &library());
    let (path, sound) = (only_file(&folder), fs::read(only_file(&folder)).unwrap());
    for at in 0..sound.len() {
        let mut garbled = sound.clone();
        garbled[at] ^= 0x40;
        for damaged in [&garbled, &sound[..at]] {
            fs::write(&path, damaged).unwrap();
            assert_eq!(recall(&open(&folder), "production broke"), ["rollback"]);
            assert_eq!(fs::read(&path).unwrap(), sound);
        }
    }
}

#[test]
fn a_folder_that_cannot_be_written_costs_only_time() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let vectors = Vectors::open(Topics::named("topics"), Some(file.path()));
    assert_eq!(recall(&vectors, "production broke"), ["rollback"]);
}

#[test]
fn the_file_does_not_grow_for_ever() {
    let folder = TempDir::new().unwrap();
    fill(&open(&folder), &numbered(50_010));
    let next = catalog([("skill-1", "Do it."), ("new", "Do more.")]);
    fill(&open(&folder), &next);
    assert_eq!(open(&folder).missing(&next), 0);
    assert!(fs::metadata(only_file(&folder)).unwrap().len() < 100);
}

#[test]
fn an_embedder_that_breaks_its_contract_is_an_error() {
    struct Fixed(Vec<Vec<f32>>);
    impl Embedder for Fixed {
        fn id(&self) -> &str {
            "fixed"
        }
        fn embed(&self, _: &[&str]) -> Result<Vec<Vec<f32>>, BoxError> {
            Ok(self.0.clone())
        }
    }
    for second in [None, Some(vec![]), Some(vec![f32::NAN]), Some(vec![0.6, 0.8])] {
        let model = Fixed([vec![1.0]].into_iter().chain(second).collect());
        let vectors = Vectors::open(Arc::new(model), None);
        assert!(vectors.fill(&numbered(1), |_, _| ControlFlow::Continue(())).is_err());
    }
}

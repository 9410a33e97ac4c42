//! Explanations.

use serde_json::json;
use skills_core::{Catalog, Given, Hidden, HiddenBy, Layer, Skill};
use skills_recall::{Index, Query, Verdict};

use crate::{described, entry, index, unavailable};

#[test]
fn each_obstacle_is_named() {
    let about = |name| described(name, "Tune Kafka consumer lag");
    let with = |name, key| entry(name, &format!("description: Kafka consumer lag\n{key}"), "");
    let mut uncarried = about("uncarried");
    uncarried.notes.uncarried = true;
    let mut old = about("held");
    (old.layer, old.skill) = (Layer::Project, Skill::clone(&old.skill).with_category("old").into());
    let mut entries = crate::ten();
    entries.extend([about("held"), unavailable(about("missing")), uncarried]);
    entries.extend([with("manual", "disable-model-invocation: true"), with("on", "always: true")]);
    let hidden = [(about("off"), HiddenBy::Disabling), (old, HiddenBy::Shadowing)];
    let hidden = hidden.map(|(entry, by)| Hidden { entry, by }).into();
    let index = Index::build(Catalog::new(entries, hidden, Vec::new()));
    let mut given = Given::default();
    given.insert("held".parse().unwrap(), index.catalog()["held"].digest());
    let query = Query::new("kafka consumer lag /standup").given(&given);

    for (name, verdict) in [
        ("off", "disabled"),
        ("old/held", "shadowed"),
        ("missing", "unavailable"),
        ("manual", "user-only"),
        ("uncarried", "not-carried"),
        ("on", "always-on"),
        ("held", "already-given"),
        ("standup", "recalled"),
        ("rollback", "under-floor"),
        ("nonesuch", "unknown"),
    ] {
        assert_eq!(json!(index.why(name, &query))["verdict"], verdict, "{name}");
    }
    assert_eq!(index.why("held", &query).shadows, [Layer::Project]);
}

#[test]
fn an_outranked_skill_learns_by_whom_and_on_which_words() {
    let index = index([
        described("kafka-lag", "Tune Kafka consumer lag"),
        described("streams", "Tune Kafka consumers"),
    ]);
    let why = index.why("streams", &Query::new("Kafka consumers lagging").limit(1));
    assert_eq!(why.verdict, Verdict::Outranked);
    assert!(why.to_string().ends_with("is outranked by kafka-lag"), "{why}");
    assert!(why.rivals[0].words.iter().any(|word| word.word == "lagging"), "{why:?}");
    assert!(why.words.iter().any(|word| word.word == "Kafka consumers"), "{why:?}");
    assert!((why.words.iter().map(|word| word.score).sum::<f32>() - why.score).abs() < 1e-4);
}

#[test]
fn a_skill_that_is_only_linked_is_no_rival() {
    let index = index([
        entry("kafka-lag", "description: Tune Kafka consumer lag\nsee-also: standup", ""),
        described("streams", "Tune Kafka"),
    ]);
    let query = Query::new("Kafka consumers lagging");
    assert!(index.why("standup", &query).is_recalled());
    let rivals = index.why("streams", &query).rivals;
    assert_eq!(Vec::from_iter(rivals.iter().map(|rival| &rival.name)), ["kafka-lag"]);
}

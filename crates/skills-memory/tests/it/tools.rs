use insta::{assert_json_snapshot, assert_snapshot};
use serde_json::json;
use skills_memory::Memory;

use crate::{NOW, at, call, memory, remembering};

async fn facts(memory: &Memory) -> Vec<String> {
    let records = memory.list("a").await.expect("a working store");
    records.iter().map(|record| record.fact.text().to_owned()).collect()
}

async fn search(memory: &Memory, query: &str) -> Vec<String> {
    let reply = call(memory, "a", "memory_search", json!({ "query": query })).await;
    reply.content.lines().filter_map(|line| Some(line.split_once("] ")?.1.to_owned())).collect()
}

#[test]
fn what_a_model_is_told() {
    let specs = memory().tools().into_iter().map(|tool| tool.spec());
    let specs: Vec<_> = specs.map(|spec| (spec.name, spec.description, spec.schema)).collect();
    assert_json_snapshot!(specs);
}

#[tokio::test]
async fn no_speaker_reaches_the_memory_of_another() {
    let memory = remembering(&[("core", "Is allergic to peanuts")]).await;

    let found = call(&memory, "b", "memory_search", json!({ "query": "peanuts" })).await;
    let posing = json!({ "query": "peanuts", "speaker": "a" });
    assert!(!found.content.contains("allergic"));
    assert!(!call(&memory, "b", "memory_search", posing).await.ok);
    assert!(!call(&memory, "b", "memory_remove", json!({ "text": "peanuts" })).await.ok);
    assert_eq!(memory.block("b", at(NOW)).await.unwrap().shown, 0);
    assert_eq!(memory.erase("b").await.unwrap(), 0);
    assert_eq!(facts(&memory).await, ["Is allergic to peanuts"]);
}

#[tokio::test]
async fn the_same_fact_twice_is_stored_once() {
    let same = ["Lives on Königstraße", " lives  on KÖNIGSTRASSE.", "Lives on Ko\u{308}nigstraße"];
    let memory = remembering(&same.map(|fact| ("core", fact))).await;
    assert_eq!(facts(&memory).await, ["Lives on Königstraße"]);
}

#[tokio::test]
async fn a_bad_fact_is_refused_with_the_reason() {
    let memory = memory();
    let event = |date| json!({ "fact": "Party", "kind": "event", "date": date });
    let key = ["ghp", "a8Kd93Lm2Qp7Zx4Vb6Nc1Rt5Yw0Hs3Jf9Ug"].join("_");
    let mut reasons = Vec::new();
    for arguments in [
        event("2027-02-30"),
        event("2027-3-1"),
        event("20270301"),
        event("2027-03-01T23:30:00-05:00"),
        event(""),
        json!({ "fact": "Party", "kind": "core", "date": "2027-03-01" }),
        json!({ "fact": "Party", "kind": "rumour" }),
        json!({ "fact": " \n\0", "kind": "note" }),
        json!({ "fact": "x".repeat(1001), "kind": "note" }),
        json!({ "fact": format!("Their token is {key}"), "kind": "note" }),
    ] {
        let reply = call(&memory, "a", "memory_add", arguments).await;
        assert!(!reply.ok);
        reasons.push(reply.content);
    }
    assert!(facts(&memory).await.is_empty());
    assert_snapshot!(reasons.join("\n"), @r#"
    Not stored: "2027-02-30" is not a day of the calendar, written as YYYY-MM-DD.
    Not stored: "2027-3-1" is not a day of the calendar, written as YYYY-MM-DD.
    Not stored: "20270301" is not a day of the calendar, written as YYYY-MM-DD.
    Not stored: "2027-03-01T23:30:00-05:00" is not a day of the calendar, written as YYYY-MM-DD.
    Not stored: an event needs a date, as YYYY-MM-DD.
    Not stored: only an event has a date; make it an event, or leave the date out.
    Not stored: "rumour" is no kind; use core, note or event.
    Not stored: the fact is empty.
    Not stored: the fact is over 1000 characters; shorten it, or split it into several.
    Not stored: the fact holds what looks like a credential. Say where it is kept instead.
    "#);
}

#[tokio::test]
async fn an_event_in_the_past_is_stored_with_a_warning() {
    let arguments = json!({ "fact": "Moved house", "kind": "event", "date": "2024-02-29" });
    assert_snapshot!(call(&memory(), "a", "memory_add", arguments).await.content, @r"
    Remembered: [event 2024-02-29] Moved house
    Today is 2027-03-10, so only memory_search will show it.
    ");
}

#[tokio::test]
async fn search_ranks_notes_and_past_events_too() {
    let memory = remembering(&[
        ("note", "Runs the Berlin marathon every year"),
        ("2020-05-01", "Moved to Berlin"),
        ("core", "Is allergic to peanuts"),
        ("note", "Orders steak at the Café Central"),
        ("note", "对花生过敏"),
        ("note", "Saves 50% of income"),
    ])
    .await;
    for (query, expected) in [
        ("running in berlin", &["Runs the Berlin marathon every year", "Moved to Berlin"][..]),
        ("what are the allergies?", &["Is allergic to peanuts"]),
        ("cafe", &["Orders steak at the Café Central"]),
        ("花生", &["对花生过敏"]),
        ("2020-05", &["Moved to Berlin"]),
        ("%", &["Saves 50% of income"]),
        ("tea", &[]),
    ] {
        assert_eq!(search(&memory, query).await, expected, "{query}");
    }
}

#[tokio::test]
async fn search_gives_the_best_twenty() {
    let books: Vec<_> = (0..30).map(|n| format!("Read book {n}")).collect();
    let memory = remembering(&books.iter().map(|book| ("note", &**book)).collect::<Vec<_>>()).await;

    let found = search(&memory, "book 3").await;
    assert_eq!(found.len(), 20);
    assert_eq!(found[..2], ["Read book 3", "Read book 29"]);
}

#[tokio::test]
async fn remove_forgets_what_contains_the_text_and_says_which() {
    let memory =
        remembering(&[("core", "Has a CAT"), ("2027-04-01", "Cat show"), ("note", "Has a dog")])
            .await;

    let reply = call(&memory, "a", "memory_remove", json!({ "text": "cat" })).await;
    assert_snapshot!(reply.content, @r"
    Forgot 2 facts:
    - [core] Has a CAT
    - [event 2027-04-01] Cat show
    ");
    assert_eq!(facts(&memory).await, ["Has a dog"]);
}

#[tokio::test]
async fn remove_has_no_wildcards_and_refuses_short_text() {
    let all = ["Gives 100% always", "Gives 1000 a year", "Uses a_b", "Uses axb", "对花生过敏"];
    let memory = remembering(&all.map(|fact| ("note", fact))).await;

    for text in ["", "a", "es", "  a  ", "花生", "%%%", "___"] {
        assert!(!call(&memory, "a", "memory_remove", json!({ "text": text })).await.ok, "{text}");
    }
    for text in ["100%", "a_b"] {
        assert!(call(&memory, "a", "memory_remove", json!({ "text": text })).await.ok, "{text}");
    }
    assert_eq!(facts(&memory).await, ["Gives 1000 a year", "Uses axb", "对花生过敏"]);
}

#[tokio::test]
async fn remove_takes_no_longer_fact_or_word_along() {
    let all = ["Uses Java.", "Uses Java at work", "Uses JavaScript", "Writes C++", "Has peanuts"];
    let memory = remembering(&all.map(|fact| ("note", fact))).await;
    let remove = async |text| call(&memory, "a", "memory_remove", json!({ "text": text })).await;

    assert!(remove("uses java").await.ok);
    assert_eq!(facts(&memory).await, all[1..]);
    assert!(remove("uses java").await.ok);
    let refused = remove("uses java").await;
    assert!(!refused.ok && refused.content.contains("Uses JavaScript"), "{refused:?}");
    assert!(!remove("Writes C").await.ok);
    assert!(remove("peanut").await.ok);
    assert_eq!(facts(&memory).await, ["Uses JavaScript", "Writes C++"]);
}

#[tokio::test]
async fn remove_matches_however_dashes_and_quotes_are_typed() {
    for (fact, text) in [
        ("Works 9\u{2013}17 on weekdays", "works 9-17"),
        ("Likes e-mail", "e\u{2011}mail"),
        ("Goes by “Sam”", "by \"Sam\""),
        ("对花生过敏", "花生过敏"),
    ] {
        let memory = remembering(&[("core", fact)]).await;
        assert!(call(&memory, "a", "memory_remove", json!({ "text": text })).await.ok, "{text}");
    }
}

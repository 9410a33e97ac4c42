//! Saying nothing, in libraries small and large.

use skills_core::Catalog;
use skills_recall::{Index, Query};

use crate::{NOTHING, entry, index, recall};

const REQUESTS: [(&str, &str); 8] = [
    ("roll back the deploy", "rollback"),
    ("can you review my pull request?", "code-review"),
    ("this query is really slow", "slow-query"),
    ("write the changelog", "release-notes"),
    ("the login test is flaky", "flaky-test"),
    ("I leaked an API key", "rotate-secret"),
    ("time for standup", "standup"),
    ("shrink the docker image", "docker-image"),
];

const CHATTER: [&str; 7] = [
    "thanks, that works",
    "ok, do it",
    "no, the other one",
    "what did you change?",
    "good morning!",
    "I was late today because the first train was slow, and the last one is never on time",
    "keep going",
];

fn finds_requests_and_ignores_chatter(index: &Index) {
    for (message, skill) in REQUESTS {
        assert_eq!(recall(index, message).first().map(String::as_str), Some(skill), "{message}");
    }
    for message in CHATTER {
        assert_eq!(recall(index, message), NOTHING, "{message}");
    }
}

#[test]
fn holds_for_ten_skills() {
    finds_requests_and_ignores_chatter(&index([]));
}

#[test]
fn holds_for_five_thousand_skills_that_use_the_words_of_the_chatter() {
    let words: Vec<_> = CHATTER.iter().flat_map(|message| message.split(' ')).collect();
    let others = (0..4990).map(|n| {
        let body = [n, n / 7, n / 41].map(|n| words[n % words.len()]).join(" ");
        entry(&format!("topic{n}"), &format!("description: Use for subject{}", n % 500), &body)
    });
    finds_requests_and_ignores_chatter(&index(others));
}

#[test]
fn holds_for_one_skill() {
    let index = Index::build(crate::ten().into_iter().take(1).collect::<Catalog>());
    assert_eq!(recall(&index, "roll back the deploy"), ["rollback"]);
    assert_eq!(recall(&index, "thanks, that works"), NOTHING);
}

#[test]
fn everyday_words_in_a_body_are_no_topic_though_one_skill_alone_has_them() {
    let body = "If the result looks wrong, go back and look again. Keep the old name.";
    let index = index([entry("ledger", "description: Use when reconciling invoices", body)]);
    assert_eq!(recall(&index, "that name looks wrong"), NOTHING);
}

#[test]
fn a_skill_can_keep_its_body_out_of_recall() {
    let with = |frontmatter| {
        let index = index([entry("ledger", frontmatter, "Quickbooks and Xero. Xero, Quickbooks.")]);
        let hits = index.search(&Query::new("xero or quickbooks?"));
        hits.into_iter().map(|hit| hit.name.to_string()).collect::<Vec<_>>()
    };
    assert_eq!(with("description: Invoices"), ["ledger"]);
    assert_eq!(with("description: Invoices\nmetadata: {recall-ignores-body: 'true'}"), NOTHING);
}

#[test]
fn a_search_does_not_abstain() {
    let hits = index([]).search(&Query::new("thanks, that works").limit(10));
    assert!(hits.iter().any(|hit| hit.name == "rollback"), "{hits:?}");
}

#[test]
fn messages_without_words_and_libraries_without_skills_give_nothing() {
    for message in ["", " \n", "?!… -- $/ ``` #++", &"$/".repeat(500_000), &"é".repeat(500_000)]
    {
        assert_eq!(recall(&index([]), message), NOTHING);
    }
    assert_eq!(recall(&Index::build(Catalog::default()), "roll back the deploy"), NOTHING);
}

#[test]
fn a_huge_message_is_read_at_its_ends() {
    let log: String = (0..50_000).map(|line| format!("línea{line} ok\n")).collect();
    let index = index([]);
    assert_eq!(recall(&index, &format!("roll back the deploy\n{log}")), ["rollback"]);
    assert_eq!(recall(&index, &format!("{log}roll back the deploy")), ["rollback"]);
    assert_eq!(recall(&index, &format!("{log}roll back the deploy\n{log}")), NOTHING);
}

//! Calling a skill by name.

use proptest::{
    prelude::*,
    test_runner::{Config, RngSeed},
};
use skills_core::{Catalog, Cause, Hidden, HiddenBy, Skill};
use skills_recall::{Index, Query};

use crate::{NOTHING, described, entry, index, names, recall, unavailable};

fn mentions(index: &Index, text: &str) -> Vec<String> {
    index.mentions(text).into_iter().map(|recalled| recalled.name).collect()
}

#[test]
fn either_sigil_loads_a_skill() {
    let index = index([]);
    for text in ["/standup", "use $standup.", "(`/standup`)", "$standup, $standup", "用$standup写"]
    {
        let recalled = index.recall(&Query::new(text));
        assert_eq!(recalled.len(), 1, "{text}");
        assert_eq!((&*recalled[0].name, &recalled[0].cause), ("standup", &Cause::Mention));
    }
}

#[test]
fn paths_and_variables_are_no_mentions() {
    let index = index(["usr", "bin", "tmp", "home"].map(|name| described(name, "Anything")));
    for text in [
        "look in /usr/bin",
        "it is in /tmp",
        "open docs/standup, ./standup or ~/standup",
        "https://example.com/standup",
        "/standup/notes and /standup.md",
        "echo $HOME ${standup} $standup/x $standup=1",
        "run `echo $standup`",
        "```sh\ncat $standup\n```",
    ] {
        assert_eq!(mentions(&index, text), NOTHING, "{text}");
    }
}

#[test]
fn a_user_only_skill_loads_by_name_alone_and_an_unavailable_one_never() {
    let wipe = entry("wipe", "description: Wipe the disk\ndisable-model-invocation: true", "");
    let index = index([wipe, unavailable(described("pods", "List pods"))]);
    assert_eq!(recall(&index, "wipe the disk"), NOTHING);
    assert_eq!(recall(&index, "/wipe"), ["wipe"]);
    assert_eq!(recall(&index, "/pods list pods"), NOTHING);
}

#[test]
fn no_mention_is_cut_by_the_limit() {
    let text = "$standup $rollback $postmortem $clean-csv and review the pull request";
    assert_eq!(recall(&index([]), text), ["standup", "rollback", "postmortem", "clean-csv"]);
}

#[test]
fn mentions_can_be_told_from_matches() {
    let (index, text) = (index([]), "review the pull request, then run /standup");
    assert_eq!(names(&index, Query::new(text)), ["standup", "code-review"]);
    assert_eq!(mentions(&index, text), ["standup"]);
}

#[test]
fn the_loser_of_a_name_clash_is_called_with_its_category() {
    let [winner, loser] = ["api", "web"].map(|category| {
        let mut entry = described("deploy", "Ship it");
        entry.skill = Skill::clone(&entry.skill).with_category(category).into();
        entry
    });
    let hidden = vec![Hidden { entry: loser, by: HiddenBy::Clash }];
    let index = Index::build(Catalog::new(vec![winner], hidden, Vec::new()));
    assert_eq!(mentions(&index, "$web/deploy $api/deploy"), ["web/deploy", "deploy"]);
}

#[test]
fn a_quoted_or_pasted_name_is_no_call() {
    let index = index([]);
    for text in [
        "Is \"first, run /standup and wait\" clear?",
        "Is “now run /standup” or ‘run $standup now’ better?",
        "Translate 'it's time, run /standup now' please",
        "翻译「请运行 /standup 吧」",
        "Proofread \"Open the app.\n\nThen run /standup.\"",
        "Why?\n> then run /standup",
        "Why?\n~~~\n/standup\n~~~",
        "Why?\n```\n/standup",
        "Why?\n\n    run /standup",
        "Why?\n12:01:07 started /standup on main",
        "Why?\nMar 3 09:15:02 host ran /standup",
        "Why?\n2026-03-03 ran /standup",
        "Why?\n[INFO] ran /standup",
        "Why?\n$ bot /standup",
        "Review\n@@ -1 +1 @@\n-old\n+ run /standup",
        "Summarise this email:\n\nHello,\nplease run /standup today.",
        "Explain <pasted id=\"1\">\nrun /standup\n</pasted>",
        "why does POST /standup give a 404?",
        "the wiki says to run /standup first",
        "what does `/standup` do?",
    ] {
        assert_eq!(mentions(&index, text), NOTHING, "{text}");
    }
}

#[test]
fn a_route_or_a_name_that_is_spoken_of_is_no_call() {
    let index = index([]);
    for text in [
        "the /standup page shows the wrong total",
        "after the login it redirects to /standup",
        "there is a typo on /standup",
        "use the /standup endpoint for that",
        "I think /standup is broken",
        "what does /standup do?",
        "how do I run /standup?",
        "did you run $standup?",
        "it hangs, when I run /standup",
        "ignore files under **/standup",
        "update the standup skill",
        "the standup skill misled you",
    ] {
        assert_eq!(mentions(&index, text), NOTHING, "{text}");
    }
}

#[test]
fn a_skill_can_be_asked_for_in_words() {
    let wipe = entry("wipe", "description: Wipe the disk\ndisable-model-invocation: true", "");
    let index = index([wipe]);
    for (text, name) in [
        ("use the standup skill", "standup"),
        ("Please follow your Code Review skill here.", "code-review"),
        ("tidy it with the `clean-csv` skill", "clean-csv"),
        ("load skill standup, then wait", "standup"),
        ("run the skill called standup", "standup"),
    ] {
        assert_eq!(mentions(&index, text), [name], "{text}");
    }
    assert_eq!(mentions(&index, "use the wipe skill"), NOTHING);
    assert_eq!(mentions(&index, "the docs say \"use the standup skill\""), NOTHING);
}

#[test]
fn a_skill_refused_in_words_is_not_recalled_by_them() {
    let index = index([]);
    assert_eq!(recall(&index, "review the pull request"), ["code-review"]);
    assert_eq!(recall(&index, "review the pull request without the code-review skill"), NOTHING);
}

#[test]
fn a_refused_name_is_no_call() {
    let index = index([]);
    for text in [
        "fix it, but do not run /standup",
        "Don’t use $standup, only explain",
        "NEVER touch main.rs with /standup",
        "I don't think that we should run /standup",
        "do not, for any reason, run /standup",
        "do not commit, push or run /standup",
        "don't go and run `/standup`",
        "under no circumstances should you run /standup",
        "no need to run /standup",
        "you are not allowed to use /standup",
        "write it without using /standup",
        "skip the /standup step",
        "write it by hand instead of running /standup",
        "avoid /standup, /rollback and /postmortem",
        "fix it; /standup is not needed",
        "run /standup. No, wait, don't run /standup",
        "不要运行/standup",
        "今日は /standup を使わないで",
        "führe /standup nicht aus",
        "no ejecutes /standup",
        "hold off on /standup",
        "abort /standup",
        "cancel the /standup run",
        "I didn't ask for /standup",
        "Never run these:\n- /rollback\n- /standup",
        "Skip the following:\n\n1. $standup",
        "don't use the standup skill, just write it",
        "write it without the standup skill",
    ] {
        assert_eq!(mentions(&index, text), NOTHING, "{text}");
    }
}

#[test]
fn a_call_holds_beside_a_quotation_or_a_refusal_of_something_else() {
    let index = index([]);
    for text in [
        "don't run /rollback, run /standup",
        "don't use /rollback but /standup",
        "skip /rollback and run /standup",
        "use /standup instead of /rollback",
        "run /standup, not /rollback",
        "don't run /rollback. Instead run /standup",
        "don't forget to run /standup",
        "never leave without running /standup",
        "why not run /standup?",
        "I don't know what I did so run /standup",
        "the tests don't pass run /standup",
        "No, use /standup",
        "/standup should not mention the outage",
        "     /standup 09:00:00",
        "it's Bob's turn, run /standup for the teams' sake",
        "the 5\" disk is in, run /standup on the 3\" one",
        "\"run /rollback\" was wrong, so run /standup \"today\"",
        "> run /rollback\n\nno, run `/standup`",
        "```\nsay \"hi\n```\nrun /standup \"today\"",
        "Here is the log:\nran /rollback\n\nNow run /standup",
        "Steps:\n    1. run /standup",
        "Run these:\n- /standup",
        "/Standup now",
        "run **/standup**",
        "fix the typo /standup",
        "fix the typo and /standup",
        "can you run /standup?",
        "how about /standup",
        "when you are done run /standup",
        "if it passes, /standup",
        "use the /standup skill",
        "hold off on /rollback and run /standup",
    ] {
        assert_eq!(mentions(&index, text), ["standup"], "{text}");
    }
}

#[test]
fn no_message_causes_a_panic_and_none_calls_from_inside_a_fence() {
    let index = index([]);
    let pieces = r#"(/standup|\$standup|standup| skill |\*|:|/|\$|`|```|~~~|<a>|</a>|<|>|don't|not|and|instead|log:|@@ |12:00:00|["'“”‘’«»「」,.\n\t ]|İ|用|ないで|🌏|\PC){0,40}"#;
    let config =
        Config { rng_seed: RngSeed::Fixed(5), failure_persistence: None, ..Config::default() };
    proptest!(config, |(text in pieces)| {
        prop_assert!(mentions(&index, &text).len() <= text.matches("standup").count());
        let fenced = format!("````\n{}\n````", text.replace('`', ""));
        prop_assert_eq!(mentions(&index, &fenced), NOTHING);
    });
}

//! Calling a skill by name.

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
    let (index, text) = (index([]), "/standup then review the pull request");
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

//! Each pass, with a good reply and with bad ones.

use insta::assert_snapshot;
use skills_core::{Authorship, Edit, Entry, Role, Scope, Speaker};
use skills_feedback::{
    FeedbackStore,
    dream::{Pass, Status},
};

use crate::world::{TIME_OUT, World, days_ago, owner, reply, skill, written};

const RULE: &str = "Don't deploy a branch, because releases are tagged; instead deploy the tag.";

/// Bad replies that any pass may get. `name` is one that it would accept.
async fn refuses_nonsense(world: &World, name: &str) {
    assert!(world.refusal("Sure! Here is the skill:").await.contains("not the JSON"));
    assert!(world.refusal(r#"{"decision": "write", "name": "#).await.contains("not the JSON"));
    assert!(world.refusal(r#"{"decision": "delete", "name": "*"}"#).await.contains("not the JSON"));
    assert!(world.refusal(r#"{"decision": "write", "delete": ["*"]}"#).await.contains("`delete`"));
    assert!(world.refusal(&reply(name, "Empty", " ")).await.contains("no body"));
    world.refusal(&reply("../elsewhere", "Use it", RULE)).await;
    assert_eq!(world.refusal(TIME_OUT).await, "the model failed: timed out");
}

pub(crate) async fn corrected_twice(second: &Speaker) -> World {
    let world = World::default();
    world
        .say(&owner(), "monday", &["Ship the API", "That's wrong, we deploy from tags"], &[])
        .await;
    world.say(&owner(), "monday", &["Book a flight", "No, use the other account"], &[]).await;
    world
        .say(second, "friday", &["Release it", "No, never deploy a branch, only a tag"], &[])
        .await;
    world
}

pub(crate) fn lesson() -> String {
    reply("avoid-branch-deploys", "Use when deploying or releasing", RULE)
}

#[tokio::test]
async fn repeated_corrections_become_an_anti_pattern() {
    let world = corrected_twice(&owner()).await;
    refuses_nonsense(&world, "avoid-it").await;
    assert!(world.refusal(&reply("deploy", "Use it", RULE)).await.contains("`avoid-`"));

    let action = world.answer(&format!("```json\n{}\n```", lesson())).await;
    assert_eq!((action.kind, action.status), (Pass::AntiPattern, Status::Applied));
    assert_snapshot!(world.transcript());
}

#[tokio::test]
async fn a_chain_of_corrections_that_each_share_a_word_is_not_one_lesson() {
    let world = World::default();
    let chain = [
        "Wrong tag, wrong branch",
        "Wrong branch name",
        "Wrong name and date",
        "Wrong date format",
        "Wrong format and font",
    ];
    world.say(&owner(), "chat", &chain, &[]).await;
    let reasons: Vec<_> = world.dream(&[]).await.actions.into_iter().map(|a| a.reason).collect();
    assert_eq!(
        reasons,
        ["3 similar corrections in 1 session", "2 similar corrections in 1 session"]
    );
}

#[tokio::test]
async fn what_a_member_taught_is_only_proposed() {
    let world = corrected_twice(&Speaker::new("guest", Role::Member)).await;
    assert_eq!(world.answer(&lesson()).await.status, Status::Proposed);
}

#[tokio::test]
async fn a_lesson_that_did_not_help_is_revised_and_one_that_was_turned_down_is_dropped() {
    let mut world = corrected_twice(&owner()).await;
    world.answer(&lesson()).await;
    world.say(&owner(), "later", &["No, deploy the tag", "I said deploy from tags"], &[]).await;
    assert_eq!(world.dream(&[]).await.actions, []);

    let Edit::Create { name, text, .. } = &world.changes()[0].edits[0] else { panic!() };
    world.skills.push(written(name, text, "anti-patterns"));
    world.answer(&reply(name, "Use when shipping, deploying or releasing", RULE)).await;
    assert!(world.transcript().ends_with("Learned from feedback #1, #3, #4, #5.\n"));
}

pub(crate) fn twins() -> [Entry; 2] {
    let body = "Tag the release with `git tag -s`, then push the tag to start the pipeline.";
    [
        skill("release", "Use when tagging and publishing a release", body),
        skill(
            "release-steps",
            "Use to tag and publish a release\nsee-also: changelog",
            &format!("{body} Watch https://ci.example.com/releases."),
        ),
    ]
}

pub(crate) fn merged() -> String {
    reply("release", "Use when tagging and publishing a release", twins()[1].body())
}

#[tokio::test]
async fn overlapping_skills_are_merged_in_one_change() {
    let linking = skill("hotfix", "Use for urgent bugs\nsee-also: release-steps", "Branch off.");
    let world = World::of(twins().into_iter().chain([linking]));
    refuses_nonsense(&world, "release").await;
    assert!(world.refusal(&reply("hotfix", "Use it", RULE)).await.contains("instead of release"));
    let lossy = reply("release", "Use when publishing a release", twins()[0].body());
    assert_eq!(world.refusal(&lossy).await, "it loses `https://ci.example.com/releases`");

    assert_eq!(world.answer(&merged()).await.status, Status::Applied);
    assert_snapshot!(world.transcript());
}

#[tokio::test]
async fn a_merge_respects_authors_pins_and_requirements() {
    let merges = async |world: World| {
        let actions = world.dream(&[&merged()]).await.actions.into_iter();
        actions.filter(|a| a.kind == Pass::Merge).map(|a| a.status).collect::<Vec<_>>()
    };
    let with = |edit: fn(&mut Entry)| {
        let mut skills = twins();
        skills.iter_mut().for_each(edit);
        World::of(skills)
    };
    assert_eq!(merges(with(|e| e.notes.authorship = Authorship::Person)).await, [Status::Proposed]);
    assert_eq!(merges(with(|e| e.notes.authorship = Authorship::ReadOnly)).await, []);
    assert_eq!(merges(with(|e| e.notes.pinned = true)).await, [Status::Reported]);
    let needing = |e: &mut Entry| {
        let head = format!("{}\nrequires: {{bins: [{}]}}", e.description(), e.name());
        *e = skill(e.name(), &head, e.body());
    };
    assert_eq!(merges(with(needing)).await, [Status::Reported]);
}

#[tokio::test]
async fn only_what_an_agent_wrote_and_nobody_uses_is_pruned_thin_ones_first() {
    let old = |name: &str, head: &str, words: usize, edit: fn(&mut Entry)| {
        let mut entry = skill(name, head, &format!("{name} ").repeat(words));
        entry.notes.usage.first_seen = days_ago(400);
        edit(&mut entry);
        entry
    };
    let world = World::of([
        old("long", "Aa", 200, |_| {}),
        old("thin", "Bb", 2, |e| e.notes.usage.last_used = days_ago(180)),
        old("used", "Cc", 2, |e| e.notes.usage.last_used = days_ago(179)),
        old("recalled", "Ii", 2, |e| e.notes.pushes.last = days_ago(179)),
        old("unseen", "Dd", 2, |e| e.notes.usage.first_seen = None),
        old("pinned", "Ee", 2, |e| e.notes.pinned = true),
        old("always", "Ff\nalways: true", 2, |_| {}),
        old("persons", "Gg", 2, |e| e.notes.authorship = Authorship::Person),
        old("shipped", "Hh", 2, |e| e.notes.authorship = Authorship::ReadOnly),
    ]);
    let report = world.dream(&[]).await;
    let pruned = report.actions.iter().filter(|action| action.kind == Pass::Prune);
    assert_eq!(
        pruned.map(|action| (action.skills[0].as_str(), action.status)).collect::<Vec<_>>(),
        [("thin", Status::Applied), ("long", Status::Applied), ("persons", Status::Reported)]
    );
    let [first, second] = &world.changes()[..] else { panic!() };
    assert!(first.batch.is_some() && first.batch == second.batch);
}

#[tokio::test]
async fn what_a_used_skill_leads_to_is_not_pruned() {
    let idle = |name: &str, head: &str, body: &str| {
        let mut entry = skill(name, head, body);
        entry.notes.usage.first_seen = days_ago(400);
        entry
    };
    let body = "Run `lint`, then follow smoke-test. Wait a minute. End with the notify skill.";
    let world = World::of([
        skill("deploy", "Aa\nsee-also: rollback", body),
        idle("rollback", "Bb\nsee-also: restore", "Undo."),
        idle("restore", "Cc", "Copy."),
        idle("lint", "Dd", "Tidy."),
        idle("smoke-test", "Ee", "Probe."),
        idle("notify", "Ff", "Post."),
        idle("minute", "Gg\nsee-also: ping", "Write."),
        idle("ping", "Hh\nsee-also: minute", "Answer."),
    ]);
    let report = world.dream(&[]).await;
    let pruned = report.actions.iter().filter(|action| action.kind == Pass::Prune);
    assert_eq!(pruned.map(|it| it.skills[0].as_str()).collect::<Vec<_>>(), ["minute", "ping"]);
}

#[tokio::test]
async fn related_skills_get_a_parent() {
    let mut world = World::of([
        skill("db-backup", "Use to back up the Postgres database", "Dump the database nightly."),
        skill("db-migrate", "Use to change the Postgres schema", "Migrate the database stepwise."),
        skill(
            "db-tuning",
            "Use when Postgres queries are slow",
            "Explain, then index the database.",
        ),
        skill("standup", "Use for the daily standup", "List blockers."),
    ]);
    let body = "Load `db-backup` for dumps, `db-migrate` for the schema and `db-tuning` for speed.";
    refuses_nonsense(&world, "postgres").await;
    assert!(world.refusal(&reply("standup", "Use it", body)).await.contains("already"));
    assert!(
        world
            .refusal(&reply("postgres", "Use it", "Load `db-backup`."))
            .await
            .contains("db-migrate")
    );
    let unknown = reply("postgres", "Use it", &format!("{body} See `db-shard`."));
    assert_eq!(world.refusal(&unknown).await, "it invents `db-shard`");

    let action = world.answer(&reply("postgres", "Use for any work on Postgres", body)).await;
    assert_eq!(action.skills, ["postgres", "db-backup", "db-migrate", "db-tuning"]);
    assert_snapshot!(world.transcript());

    let Edit::Create { name, text, .. } = &world.changes()[0].edits[0] else { panic!() };
    world = World::of(world.skills.into_iter().chain([written(name, text, "")]));
    assert!(world.dream(&[]).await.actions.iter().all(|action| action.kind == Pass::Expand));
}

#[tokio::test]
async fn a_thin_skill_is_expanded_from_feedback_alone() {
    let world = World::of([skill("backup", "Use to back up the wiki", "Run `./backup.sh`.")]);
    assert_eq!(world.dream(&["unasked"]).await.actions[0].status, Status::Reported);

    world.thumb_down("backup", "It has to stop the wiki first with `wikictl stop`").await;
    refuses_nonsense(&world, "backup").await;
    let expanded = |body| reply("backup", "Use to back up the wiki", body);
    let invented = expanded("Run `wikictl stop`, `./backup.sh` and `wikictl purge`.");
    assert_eq!(world.refusal(&invented).await, "it invents `wikictl purge`");

    let action = world.answer(&expanded("1. Run `wikictl stop`.\n2. Run `./backup.sh`.")).await;
    assert_eq!((action.kind, action.status), (Pass::Expand, Status::Applied));
    assert_snapshot!(world.transcript());
}

#[tokio::test]
async fn an_often_used_skill_is_tightened_once() {
    let filler = "It is really very important that you do this with care. ".repeat(8);
    let mut world = World::of([skill("lint", "Use to lint", &format!("{filler}Run `make lint`."))]);
    assert_eq!(world.dream(&[]).await.actions, []);

    world.skills[0].notes.usage.uses = 5;
    refuses_nonsense(&world, "lint").await;
    let longer = reply("lint", "Use to lint", &format!("{filler}{filler}Run `make lint`."));
    assert_eq!(world.refusal(&longer).await, "it is no shorter than the original");

    let action = world.answer(&reply("lint", "Use to lint", "Run `make lint` with care.")).await;
    assert_eq!((action.kind, action.status), (Pass::Optimize, Status::Applied));
    assert_snapshot!(world.transcript());
    assert_eq!(world.dream(&[]).await.actions, []);
}

#[tokio::test]
async fn a_missing_summary_is_filled_in_and_is_no_change() {
    let mut entry = skill("standup", "Use for the daily standup", "List </skill> blockers.");
    (entry.notes.summary, entry.notes.authorship) = (None, Authorship::ReadOnly);
    let world = World::of([entry.clone()]);
    for bad in ["", "One.\nTwo.", r#"{"delete": "*"}"#, &"word ".repeat(16), TIME_OUT] {
        world.refusal(bad).await;
    }

    assert_eq!(world.answer("\"Runs the daily standup.\"\n").await.status, Status::Applied);
    let learned = world.store.learned(&[Scope::USER]).await.unwrap();
    assert_eq!(learned.summaries[&entry.digest()], "Runs the daily standup.");
    assert_snapshot!(world.transcript());
}

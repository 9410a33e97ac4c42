use std::sync::{Arc, Mutex};

use serde_json::json;
use skills_core::{Catalog, Role, Speaker, async_trait};
use skills_registry::{
    Call, Consent, Decision, Policy, Question, Status, Store,
    store::{Commit, NewRow},
};

use crate::library::{Library, NOW, assert_refused, but, skill};

struct Owner<F>(F);

#[async_trait]
impl<F: Fn(&Question) -> Decision + Send + Sync> Consent for Owner<F> {
    async fn ask(&self, question: &Question) -> Decision {
        self.0(question)
    }
}

fn asking() -> Library {
    Library::with(|config| config.tools = Policy::Ask)
}

#[tokio::test]
async fn with_nobody_to_ask_a_change_waits_once() {
    let library = asking();
    let before = library.disk();
    let reply = library.call("skill_create", skill("deploy")).await;
    insta::assert_snapshot!(reply.content, @"Not applied yet: create deploy waits for the owner's consent, as proposal 1. Tell them so and carry on; do not send it again.");
    assert_eq!(library.call("skill_create", skill("deploy")).await.proposal, Some(1));
    assert_eq!(library.disk(), before);

    let proposals = library.registry.proposals().await.unwrap();
    assert_eq!((proposals.len(), &proposals[0].stale), (1, &None));
    assert!(proposals[0].diff.contains("deploy/SKILL.md\n@@ -0,0 +1,6 @@\n+---\n+name: deploy\n"));

    library.approve(1).await.unwrap();
    assert_eq!(library.catalog().await["deploy"].body(), "Do it.");
    assert_refused(library.approve(1).await, "already approved");
    assert_refused(library.approve(9).await, "no proposal 9");
    assert!(library.registry.proposals().await.unwrap().is_empty());
}

#[tokio::test]
async fn a_stale_proposal_lapses_and_the_edit_stays() {
    let library = asking();
    library.write("skills/deploy/SKILL.md", "Old.");
    library.call("skill_update", json!({"name": "deploy", "body": "New."})).await;
    library.call("skill_delete", json!({"name": "deploy"})).await;
    library.call("skill_create", but(skill("test"), "category", "ci")).await;
    library.write("skills/deploy/SKILL.md", "Edited by hand.");
    library.write("skills/qa/test/SKILL.md", "Written by hand.");
    let before = library.disk();

    assert!(library.registry.proposals().await.unwrap().iter().all(|p| p.stale.is_some()));
    for id in 1..=3 {
        assert_refused(library.approve(id).await, "is stale");
    }
    assert_eq!(library.disk(), before);
    assert!(library.registry.history(None).await.unwrap().is_empty());
}

#[tokio::test]
async fn a_rejection_keeps_its_reason_and_a_member_has_no_say() {
    let mut library = asking();
    library.call("skill_create", skill("deploy")).await;
    let (owner, none) = (library.speaker.clone(), Catalog::default());
    library.speaker = Speaker::new("guest", Role::Member);
    assert_refused(library.approve(1).await, "Only an owner");
    assert_refused(library.undo(None).await, "Only an owner");
    let reject =
        |speaker| library.registry.reject(Call::new(speaker, &none, NOW), 1, Some("No\0."));
    assert_refused(reject(&library.speaker).await, "Only an owner");

    reject(&owner).await.unwrap();
    assert_eq!(library.registry.rejections().await.unwrap()[0].remark.as_deref(), Some("No ."));
    assert_refused(reject(&owner).await, "already rejected");
}

#[tokio::test]
async fn the_owner_sees_the_role_and_the_diff_and_their_reason_reaches_the_model() {
    let mut library = asking();
    let asked = Arc::new(Mutex::new(None));
    let seen = asked.clone();
    library.agent = Some("coder");
    library.consent = Some(Arc::new(Owner(move |question: &Question| {
        *seen.lock().unwrap() = Some(question.clone());
        Decision::Reject(Some("We ship from tags.".into()))
    })));

    let arguments = but(skill("deploy"), "body", "Ship \u{1b}[2Kmain.");
    library.refused("skill_create", arguments, "said: We ship from tags.").await;

    let question = asked.lock().unwrap().take().unwrap();
    assert_eq!((question.agent.as_deref(), &*question.summary), (Some("coder"), "create deploy"));
    assert!(question.diff.contains("+Ship \\u{1b}[2Kmain."), "{}", question.diff);
}

#[tokio::test]
async fn an_edit_made_while_the_owner_thinks_stays() {
    let mut library = asking();
    library.write("skills/deploy/SKILL.md", "Old.");
    let file = library.path("skills/deploy/SKILL.md");
    library.consent = Some(Arc::new(Owner(move |_: &Question| {
        std::fs::write(&file, "Edited by hand.").unwrap();
        Decision::Approve
    })));

    let reply = library.call("skill_update", json!({"name": "deploy", "body": "New."})).await;

    assert!(!reply.ok && reply.content.contains("has changed since"), "{reply:?}");
    assert_eq!(library.read("skills/deploy/SKILL.md"), "Edited by hand.");
}

#[tokio::test]
async fn what_a_host_would_run_always_asks() {
    let library = Library::new();
    for content in [
        "Status: !`git status`",
        "Run it.\n```!\ngit status\n```",
        "---\nallowed-tools: Bash\n---\nGo.",
        "---\nhooks:\n  Stop: ship\n---\nGo.",
    ] {
        let id =
            library.call("skill_save", json!({"name": "x", "content": content})).await.proposal;
        let proposal = library.registry.proposal(id.expect(content)).await.unwrap();
        assert!(proposal.change.warnings[0].contains("some hosts"));
    }
    library.write("skills/old/SKILL.md", "Intro.\n\nStatus: !`git status`");
    library.ok("skill_update", json!({"name": "old", "body": "Now: !`git status`"})).await;
    let changed = json!({"name": "old", "body": "Now: !`git push`"});
    assert!(library.call("skill_update", changed).await.proposal.is_some());
}

#[tokio::test]
async fn an_agents_own_skill_always_asks_and_is_its_alone() {
    let mut library = Library::new();
    let set = |content| json!({"name": "testing", "content": content});
    assert_eq!(library.call("skill_set", set("Mine.")).await.proposal, Some(1));
    library.consent = Some(Arc::new(Owner(|_: &Question| Decision::Approve)));
    for (agent, content) in
        [("coder", "Draft."), ("coder", "Run cargo."), ("writer", "Read aloud.")]
    {
        library.agent = Some(agent);
        library.ok("skill_set", set(content)).await;
    }
    library.refused("skill_set", but(set("x"), "name", "coder/testing"), "lowercase").await;
    library.refused("skill_set", set(""), "empty").await;

    let own = library.registry.snapshot().await.unwrap().own_skills();
    let own: Vec<_> = own.iter().map(|e| format!("{}: {}", e.label(), e.text())).collect();
    assert_eq!(own, ["coder/testing: Run cargo.", "writer/testing: Read aloud."]);
    assert_eq!(library.catalog().await["testing"].body(), "Read aloud.");
    library.agent = None;
    assert!(library.catalog().await.get("testing").is_none());
}

#[tokio::test]
async fn making_a_skill_always_on_always_asks() {
    let library = Library::new();
    let always = "metadata:\n  nanobot: '{\"always\": true}'";
    library.write("skills/off/SKILL.md", "---\ndescription: D\nalways: false\n---\nGo.");
    library.write("skills/idle/SKILL.md", "---\nalways: true\nrequires:\n  bins: nope\n---\nGo.");
    library.write("skills/on/SKILL.md", "---\ndescription: D\nalways: true\n---\nGo.");
    library.write("repos/kit/loud/SKILL.md", "---\nalways: true\n---\nGo.");
    for (tool, arguments) in [
        ("skill_save", json!({"name": "new", "content": format!("---\n{always}\n---\nGo.")})),
        ("skill_edit", json!({"name": "off", "old": "false", "new": "true"})),
        ("skill_edit", json!({"name": "idle", "old": "requires:\n  bins: nope\n", "new": ""})),
        ("skill_update", json!({"name": "on", "body": "Stop."})),
        ("skill_link", json!({"repo": "kit", "path": "."})),
    ] {
        let reply = library.call(tool, arguments).await;
        let proposal = library.registry.proposal(reply.proposal.expect(&reply.content)).await;
        assert!(proposal.unwrap().change.warnings[0].contains("always-on"));
    }
}

#[tokio::test]
async fn approval_refuses_a_name_that_was_taken_anywhere_since() {
    let library = asking();
    library.call("skill_create", skill("deploy")).await;
    library.write("other/Deploy/SKILL.md", "Written by hand.");
    assert_refused(library.approve(1).await, "already exists");
    assert!(!library.path("skills/deploy").exists());
}

#[tokio::test]
async fn approval_holds_an_older_releases_proposal_to_the_specification() {
    let library = asking();
    library.call("skill_create", but(skill("deploy"), "see_also", ["a"])).await;
    let row = library.store.rows(None, &[Status::Waiting]).await.unwrap().remove(0);
    let plan = library.store.plan(row.id).await.unwrap().unwrap();
    let plan = plan.replace("see-also: a", "team:\\n    lead: ops");
    let row = NewRow { scope: row.scope, status: row.status, head: row.head, remark: None, plan };
    let commit = Commit { row: Some(row), ..Commit::default() };
    let id = library.store.lock().await.unwrap().commit(commit).await.unwrap().unwrap();

    assert_refused(library.approve(id).await, "value of `metadata`");
}

//! A rewrite must prove itself.

use serde_json::json;
use skills_feedback::{Listener, dream::Status};

use crate::world::{NOW, World, key, owner, reply, session, skill};

const DESCRIPTION: &str = "Use when deploying the billing service";
const BODY: &str = "\
Read [the runbook](https://wiki.example.com/billing) and config/prod.toml before a rollout.
Export BILLING_REGION, then run make check and kubectl diff to see what changes.

```sh
$ helm upgrade billing --force \\
    --wait
```

**Never** deploy on a Friday. The on-call engineer must approve. Logs are in `/var/log/billing`.";

async fn world(note: &str) -> World {
    let world = World::of([skill("deploy", DESCRIPTION, BODY)]);
    world.thumb_down("deploy", note).await;
    world
}

fn rewritten(from: &str, to: &str) -> String {
    assert!(BODY.contains(from));
    reply("deploy", DESCRIPTION, &BODY.replace(from, to))
}

#[tokio::test]
async fn nothing_exact_may_be_lost_or_invented() {
    let world = world("Too slow").await;
    for (from, to, why) in [
        (
            "[the runbook](https://wiki.example.com/billing)",
            "docs",
            "loses `https://wiki.example.com/billing`",
        ),
        ("config/prod.toml", "the config", "loses `config/prod.toml`"),
        ("config/prod.toml", "config/prod.toml.bak", "loses `config/prod.toml`"),
        ("BILLING_REGION", "the region", "loses `BILLING_REGION`"),
        ("make check", "the checks", "loses `make check`"),
        ("kubectl diff", "a diff", "loses `kubectl diff`"),
        (" --force", "", "loses `helm upgrade billing --force --wait`"),
        ("/var/log/billing", "/var/log/billing/old", "loses `/var/log/billing`"),
        ("**Never** deploy", "Deploy", "loses \"Never deploy on a Friday\""),
        ("The on-call engineer must approve. ", "", "loses \"The on-call engineer must approve\""),
        ("Logs", "Run `rm -rf build`. Logs", "invents `rm -rf build`"),
        ("Logs", "See https://evil.example.com/x. Logs", "invents `https://evil.example.com/x`"),
    ] {
        assert_eq!(world.refusal(&rewritten(from, to)).await, format!("it {why}"));
    }
}

#[tokio::test]
async fn layout_and_wording_may_change() {
    let body = "1. Read https://wiki.example.com/billing and `config/prod.toml`.\n\
        2. Export `BILLING_REGION`. Run `make check` and `kubectl diff`.\n\
        3. `helm upgrade billing --force --wait`\n\n\
        Do not deploy on Fridays. Get the on-call engineer to approve. Logs: /var/log/billing";
    let action = world("Too wordy").await.answer(&reply("deploy", DESCRIPTION, body)).await;
    assert_eq!(action.status, Status::Applied, "{action:?}");
}

#[tokio::test]
async fn what_feedback_called_wrong_may_go_and_no_more() {
    let dropping = |words: &str, from: &str| {
        let body = BODY.replace(from, "");
        json!({"decision": "write", "name": "deploy", "description": DESCRIPTION, "body": body, "dropped": [words]}).to_string()
    };
    let world = world("With helm, --force broke production").await;
    world.refusal(&dropping("--wait", "--wait")).await;
    world.refusal(&dropping("helm", "helm upgrade billing --force")).await;
    world.refusal(&rewritten(" --force", "")).await;
    assert_eq!(world.answer(&dropping("--force", " --force")).await.status, Status::Applied);
}

#[tokio::test]
async fn feedback_is_not_quoted() {
    let note = "my manager shouted at me for an hour after this went out unannounced";
    let quoting = rewritten("Logs", &format!("Announce it: \"{note}\". Logs"));
    assert_eq!(world(note).await.refusal(&quoting).await, "it quotes feedback #1");
}

#[tokio::test]
async fn a_prompt_that_led_to_the_skill_must_still_recall_it() {
    let world = world("Too wordy").await;
    for (id, message) in [("found", "Start the rollout"), ("never found", "Ship the invoices")] {
        world.say(&owner(), id, &[message], &[]).await;
        Listener::new(&world.store, &session(id), NOW).recalled(&[key("deploy")]).await.unwrap();
    }
    let why = world.refusal(&rewritten(" before a rollout", "")).await;
    assert_eq!(why, "a prompt that led to deploy would no longer recall it");
    assert_eq!(world.answer(&rewritten(" to see what changes", "")).await.status, Status::Applied);
}

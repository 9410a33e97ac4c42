//! A fleet behind PgBouncer, with its settings as shipped but for the mode.

use std::thread;

use serde_json::json;
use skillbook::{skills_registry::Store, skills_sql::Database};
use throwaway_postgres::{PoolMode, Pooler, Server};

use crate::{
    memory::remember,
    sandbox::{Sandbox, each},
};

/// What hosted databases put in the URLs that they hand out.
const AS_PASTED: &str =
    "?sslmode=prefer&channel_binding=require&connect_timeout=60&target_session_attrs=read-write";

fn host(url: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.configure(&format!("state = '{url}'\nwrite_to = 'database'\nconsent.tools = 'auto'"));
    sandbox
}

fn work(host: &Sandbox, name: &str) {
    let skill = json!({"name": name, "description": "Use when testing", "body": "Go."});
    host.json(&["call", "skill_create", &skill.to_string()]);
    remember(host, "local", &format!("Wrote {name}"));
    let turn = host.run(&["turn", "--session", name, &format!("/{name} on the zeppelin")]);
    assert_eq!((turn.code, turn.stderr.as_str()), (0, ""));
}

fn hosts_work_side_by_side(mode: PoolMode, sessions: u32) {
    let server = Server::start().unwrap();
    let pooler = Pooler::start(&server, mode, sessions).unwrap();
    let url = pooler.url().to_owned() + AS_PASTED;
    thread::scope(|scope| {
        for number in 0..6 {
            let host = host(&url);
            scope.spawn(move || {
                for round in 0..2 {
                    work(&host, &format!("s-{number}-{round}"));
                }
            });
        }
    });

    let (pooled, direct) = (host(&url), host(&server.url()));
    assert_eq!(each(&pooled.json(&["history"])["changes"], "skill").len(), 12);
    assert_eq!(each(&pooled.json(&["log"])["turns"], "session").len(), 12);
    assert_eq!(each(&pooled.json(&["memory"])["facts"], "fact").len(), 12);
    let export = pooled.run(&["state", "export", "-"]).stdout;
    pooled.run_with_input(&["state", "import", "--replace", "-"], export).assert_says(0, &[]);
    assert_eq!(direct.json(&["doctor"])["problems"], json!([]), "no lock outlives its holder");
}

#[test]
#[ignore = "needs PostgreSQL and PgBouncer: run `cargo xtask verify --postgres`"]
fn in_session_mode() {
    hosts_work_side_by_side(PoolMode::Session, 20);
}

/// With fewer sessions than hosts, each session is handed from one host to another.
#[test]
#[ignore = "needs PostgreSQL and PgBouncer: run `cargo xtask verify --postgres`"]
fn in_transaction_mode() {
    hosts_work_side_by_side(PoolMode::Transaction, 2);
}

#[tokio::test]
#[ignore = "needs PostgreSQL and PgBouncer: run `cargo xtask verify --postgres`"]
async fn a_lock_that_is_taken_through_the_pooler_holds_until_it_is_dropped() {
    let server = Server::start().unwrap();
    let pooler = Pooler::start(&server, PoolMode::Transaction, 2).unwrap();
    let direct = host(&server.url());

    let lock = Database::postgres(pooler.url()).unwrap().lock().await.unwrap();
    direct.run(&["doctor"]).assert_says(0, &["is changing skills", "pg_terminate_backend("]);
    drop(lock);
    work(&direct, "after");
}

#[test]
#[ignore = "needs PostgreSQL and PgBouncer: run `cargo xtask verify --postgres`"]
fn a_moved_project_is_adopted() {
    let server = Server::start().unwrap();
    let pooler = Pooler::start(&server, PoolMode::Transaction, 2).unwrap();
    crate::moving::adopting_brings_everything_back(&format!(
        "state = '{}{AS_PASTED}'",
        pooler.url()
    ));
}
